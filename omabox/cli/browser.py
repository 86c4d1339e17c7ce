"""browser."""

import os
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec
import typer

from omabox.actions.browser import BrowserEval, Outcome, Tab
from omabox.actions.elements import quoted
from omabox.actions.input import Button, Direction
from omabox.actions.values import parse_duration
from omabox.api.shots import format_for, fresh_path
from omabox.box.guard_limits import writable_picture
from omabox.cli.attached import Attached
from omabox.cli.framework import From, Group, command
from omabox.cli.input import Mods
from omabox.cli.naming import DASHES, Double, Narrowing, Off, Patience, Role, Target, Text, Variable, typed
from omabox.cli.options import Timeout
from omabox.cli.output import Report, note, table

TabOption = Annotated[int | None, typer.Option("--tab", metavar="ID", help="Default: the current one.")]
SomeTarget = Annotated[str | None, typer.Argument(metavar="[TARGET]", help="Default: the page.")]
On = Annotated[str | None, typer.Option("--on", metavar="TARGET", help="This element, in place of the page.")]


def _finding(timeout: Patience, role: Role = None, tab: TabOption = None) -> dict[str, Any]:
    return locals()


def _loading(
    timeout: Annotated[str, typer.Option(metavar="DUR", help="Wait this long for the page.")] = "30s",
    tab: TabOption = None,
) -> dict[str, Any]:
    return {"timeout": parse_duration(timeout), "tab": tab}


Finding = Annotated[dict[str, Any], From(_finding)]
Loading = Annotated[dict[str, Any], From(_loading)]


def _told(outcome: Outcome) -> Report:
    return Report(outcome, "\n".join(outcome.lines()))


@command()
def _open(
    url: Annotated[str, typer.Argument(metavar="URL")],
    how: Loading,
    box: Attached,
    new_tab: Annotated[bool, typer.Option("--new-tab", help="Keep the current page.")] = False,
) -> Report:
    """Go to a URL and wait for it to load. Prints the tab's id."""
    outcome = box.browser.open(url, new_tab, **how)
    expected = outcome.navigated and (outcome.status or 0) < 400 and outcome.url.rstrip("/") == url.rstrip("/")
    for line in outcome.lines()[expected:]:
        note(line)
    return Report(outcome, str(outcome.tab))


@command()
def _back(how: Loading, box: Attached) -> Report:
    """Go back a page."""
    return _told(box.browser.back(**how))


@command()
def _forward(how: Loading, box: Attached) -> Report:
    """Go forward a page."""
    return _told(box.browser.forward(**how))


@command()
def _reload(how: Loading, box: Attached) -> Report:
    """Load the page again."""
    return _told(box.browser.reload(**how))


@command()
def _snapshot(narrowing: Narrowing, how: Finding, box: Attached) -> Report:
    """Print the page, one element a line."""
    return Report(found := box.browser.snapshot(**narrowing, **how), found.text)


@command()
def _text(how: Finding, box: Attached, target: SomeTarget = None) -> Report:
    """Print the text that the page or a target shows."""
    return Report({"text": (found := box.browser.text(target, **how))}, found)


@command()
def _click(
    target: Target,
    how: Finding,
    box: Attached,
    button: Annotated[Button, typer.Argument(metavar="[left|right|middle]")] = "left",
    double: Double = False,
    mods: Mods = None,
) -> Report:
    """Scroll to a target and click it. Prints what followed."""
    return _told(box.browser.click(target, button, double, "+".join(mods or []), **how))


@command()
def _hover(target: Target, how: Finding, box: Attached) -> Report:
    """Scroll to a target and put the pointer on it."""
    return _told(box.browser.hover(target, **how))


@command(**DASHES)
def _fill(target: Target, how: Finding, box: Attached, text: Text = None, variable: Variable = None) -> Report:
    """Replace what a field holds."""
    return _told(box.browser.fill(target, *typed(text, variable), **how))


@command(**DASHES)
def _type(target: Target, how: Finding, box: Attached, text: Text = None, variable: Variable = None) -> Report:
    """Type into a field key by key, for a page that listens to keys."""
    return _told(box.browser.type(target, *typed(text, variable), **how))


@command()
def _press(
    keys: Annotated[list[str], typer.Argument(metavar="COMBO...")], how: Finding, box: Attached, on: On = None
) -> Report:
    """Press keys such as Enter or ctrl+a in the page."""
    return _told(box.browser.press(keys, on, **how))


@command(**DASHES)
def _select(
    target: Target, options: Annotated[list[str], typer.Argument(metavar="OPTION...")], how: Finding, box: Attached
) -> Report:
    """Choose options of a drop-down or a list, by label or value."""
    return _told(box.browser.select(target, options, **how))


@command()
def _check(target: Target, how: Finding, box: Attached, off: Off = False) -> Report:
    """Turn a check box, a switch or a radio button on."""
    return _told(box.browser.check(target, off, **how))


@command()
def _upload(
    target: Target, files: Annotated[list[str], typer.Argument(metavar="FILE...")], how: Finding, box: Attached
) -> Report:
    """Give files to a file field, or to the chooser that a target opens. One that the host lacks is the box's."""
    return _told(box.browser.upload(target, *files, **how))


@command()
def _drag(target: Target, onto: Annotated[str, typer.Argument(metavar="ONTO")], how: Finding, box: Attached) -> Report:
    """Drag one target onto another."""
    return _told(box.browser.drag(target, onto, **how))


@command()
def _scroll(
    direction: Annotated[Direction, typer.Argument(metavar="up|down|left|right")],
    how: Finding,
    box: Attached,
    pixels: Annotated[
        int | None, typer.Argument(metavar="[PIXELS]", min=1, help="Default: most of a screenful.")
    ] = None,
    on: On = None,
) -> Report:
    """Turn the wheel."""
    return _told(box.browser.scroll(direction, pixels, on, **how))


@command(**DASHES)
def _eval(
    script: Annotated[str, typer.Argument(metavar="JS")],
    timeout: Timeout,
    box: Attached,
    on: On = None,
    role: Role = None,
    tab: TabOption = None,
) -> Report:
    """Run JavaScript, and print its value as JSON. A function is called, with the element of --on."""
    evaluated = box.call(BrowserEval(script, on, role, tab=tab, timeout=timeout))
    for line in evaluated.outcome.lines():
        note(line)
    return Report(evaluated.value, msgspec.json.encode(evaluated.value).decode())


@command()
def _wait(
    timeout: Timeout,
    box: Attached,
    text: Text = None,
    url: Annotated[str | None, typer.Option(metavar="REGEX", help="Until the URL matches.")] = None,
    script: Annotated[str | None, typer.Option("--js", metavar="JS", help="Until this is true.")] = None,
    gone: Annotated[bool, typer.Option("--gone", help="Until it is no longer so.")] = False,
    tab: TabOption = None,
) -> Report:
    """Wait until the page shows a text. Exits with 124 if it does not in time."""
    return _told(box.browser.wait(text, url, script, gone, tab=tab, timeout=timeout))


@command()
def _dialog(
    answer: Annotated[Literal["accept", "dismiss"], typer.Argument(metavar="accept|dismiss")],
    how: Loading,
    box: Attached,
    text: Text = None,
) -> Report:
    """Answer the page's alert, confirm or prompt."""
    return _told(box.browser.dialog(answer, text, **how))


@command()
def _shot(
    timeout: Timeout,
    box: Attached,
    target: SomeTarget = None,
    file: Annotated[str | None, typer.Option("-o", "--output", metavar="FILE", help="A .png or .jpg file.")] = None,
    full: Annotated[bool, typer.Option("--full", help="The whole page, not only what is in view.")] = False,
    role: Role = None,
    tab: TabOption = None,
) -> Report:
    """Take a picture of the page, and print its path."""
    path = writable_picture(Path(os.path.abspath(file))) if file else fresh_path(box.name)
    picture = box.browser.shot(target, role=role, full=full, format=format_for(path), tab=tab, timeout=timeout)
    path.parent.mkdir(parents=True, exist_ok=True)
    return Report({"path": str(picture.save(path)), "width": picture.size[0], "height": picture.size[1]}, str(path))


@command()
def _console(
    box: Attached,
    tab: TabOption = None,
    clear: Annotated[bool, typer.Option("--clear", help="Then forget them.")] = False,
) -> Report:
    """Print the tab's console messages and errors."""
    found = box.browser.console(clear, tab=tab)
    return Report(found, "\n".join(f"{each.level} {quoted(each.text)} {each.source}".rstrip() for each in found))


@command()
def _requests(
    box: Attached, tab: TabOption = None, failed: Annotated[bool, typer.Option("--failed", help="Only errors.")] = False
) -> Report:
    """List the tab's requests."""
    found = box.browser.requests(failed, tab=tab)
    return Report(
        found, table(["STATUS", "METHOD", "URL"], ((r.status or r.error or "", r.method, r.url) for r in found))
    )


def _listed(tabs: list[Tab]) -> Report:
    rows = ((f"{tab.id}{'*' * tab.current}", quoted(tab.title[:60]), tab.url[:200]) for tab in tabs)
    return Report(tabs, table(["ID", "TITLE", "URL"], rows))


@command()
def _tabs(box: Attached) -> Report:
    """List the tabs. A star marks the current one."""
    return _listed(box.browser.tabs())


@command()
def _switch(number: Annotated[int, typer.Argument(metavar="ID")], box: Attached) -> Report:
    """Make a tab the current one, and show it."""
    return _listed(box.browser.switch(number))


@command()
def _close(
    box: Attached, number: Annotated[int | None, typer.Argument(metavar="[ID]")] = None, tab: TabOption = None
) -> Report:
    """Close a tab, and with the last one the browser."""
    return _listed(box.browser.close(number or tab))


@command()
def _downloads(
    box: Attached,
    timeout: Annotated[str, typer.Option(metavar="DUR", help="First wait this long for those under way.")] = "0",
) -> Report:
    """List the downloads, which `file get` can fetch."""
    found = box.browser.downloads(parse_duration(timeout))
    return Report(found, table(["STATE", "PATH", "URL"], ((each.state, each.path, each.url) for each in found)))


browser = Group.of(
    "Drive the box's Chromium by name. It starts on first use.",
    *(_open, _snapshot, _text, _click, _fill, _type, _select, _check, _upload, _hover, _press, _drag, _scroll, _wait),
    *(_dialog, _eval, _back, _forward, _reload, _shot, _console, _requests, _downloads, _tabs, _switch, _close),
)
