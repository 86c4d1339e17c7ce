"""config, doctor, setup and skill."""

import os
from pathlib import Path
from typing import Annotated

import typer

from omabox.bar import widgets
from omabox.box import settings
from omabox.box.caller import require_person
from omabox.cli.framework import command
from omabox.cli.options import Name
from omabox.cli.output import Report, note
from omabox.errors import UsageError


@command()
def config(
    _: Name,
    key: Annotated[str | None, typer.Argument(metavar="[KEY]", help=f"One of {', '.join(settings.KEYS)}.")] = None,
    value: Annotated[str | None, typer.Argument(metavar="[VALUE]")] = None,
    unset: Annotated[bool, typer.Option("--unset", help="Go back to the default.")] = False,
) -> Report:
    """Show or change the defaults for new boxes."""
    if unset and (key is None or value is not None):
        raise UsageError("--unset takes a key and no value", hint="write `omabox config KEY --unset`")
    if key is None:
        current = settings.current()
        return Report(current, "\n".join(f"{key} = {_text(value)}".rstrip() for key, value in current.items()))
    if value is not None or unset:
        settings.store(key, value)
        return Report({key: settings.current().get(key)})
    settings.check_key(key)
    return Report({key: (found := settings.current()[key])}, _text(found))


def _text(value: object) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    return f"{value:.4g}" if isinstance(value, float) else "" if value is None else str(value)


@command()
def doctor(_: Name) -> Report:
    """Try each thing that a box needs, and say how to fix what fails."""
    from omabox.api.doctor import examine

    findings = examine()
    lines = [
        f"{finding.status:<4}  {finding.name:<16}  {finding.detail}"
        + (f"\n{'':24}fix: {finding.fix}" if finding.fix else "")
        for finding in findings
    ]
    healthy = all(finding.status != "fail" for finding in findings)
    return Report({"ok": healthy, "checks": findings}, "\n".join(lines), exit_code=int(not healthy))


@command()
def setup(
    _: Name,
    remove: Annotated[
        bool, typer.Option("--remove", help="Take out what setup added, and turn the guards off.")
    ] = False,
    yes: Annotated[bool, typer.Option("-y", "--yes", help="Accept each offer.")] = False,
) -> Report:
    """Give your agents the omabox skill, and offer rules for Codex, the MCP server and the widget for your bar."""
    from omabox import skill as guide
    from omabox.guard import agents
    from omabox.guard.agents import codex, servers

    changed: dict[Path, str] = {}
    if remove:
        if any(guards != agents.Guards() for guards in agents.status().values()):
            require_person("removing the guards")
        changed |= {path: f"Removed the guards: {path}" for path in agents.turn_off(None)}
    done = "Removed" if remove else "Added"
    if codex.remove_rules() if remove else _offer_rules(accepted=yes):
        changed[codex.rules_path()] = f"{done} the rules for Codex: {codex.rules_path()}"
    names = " and ".join(servers.installed())
    if remove or (names and _agreed(f"register omabox's MCP server with {names}", accepted=yes)):
        changed |= {path: f"{done} the MCP server: {path}" for path in servers.register(wanted=not remove)}
    changed |= {link: f"{done} the skill: {link}" for link in (guide.remove() if remove else guide.install(note))}
    for widget in _remove_widgets() if remove else _offer_widget(accepted=yes):
        changed[widget.config] = f"{done} the widget: {widget.config}; {widget.afterwards}"
    return Report({"changed": list(map(str, changed))}, "\n".join(changed.values()))


def _agreed(deed: str, *, accepted: bool) -> bool:
    if not accepted and not os.isatty(0):
        note(f"to {deed}, run `omabox setup --yes`")
        return False
    return accepted or typer.confirm(f"{deed[0].upper()}{deed[1:]}?", default=True, err=True)


def _offer_rules(*, accepted: bool) -> bool:
    from omabox.cli.judge import BOX_COMMANDS
    from omabox.guard.agents import codex

    deed = "let Codex run omabox's box commands, but not `host`, outside its sandbox and unasked"
    return _agreed(deed, accepted=accepted or codex.has_rules()) and codex.add_rules(BOX_COMMANDS)


def _remove_widgets() -> list[widgets.Widget]:
    everywhere: list[widgets.Widget] = [widgets.WaybarModule(), widgets.ShellPlugin()]
    return [widget for widget in everywhere if widget.remove()]


def _offer_widget(*, accepted: bool) -> list[widgets.Widget]:
    if not (widget := widgets.widget_for_this_desktop()):
        note("found neither Omarchy 4 nor a Waybar config, so there is no bar to add the widget to")
    elif _agreed(f"add the omabox widget to {widget.name}, in {widget.config}", accepted=accepted):
        return [widget] if widget.add() else []
    return []


@command()
def skill(_: Name) -> Report:
    """Print the guide for agents."""
    from omabox.skill import text

    return Report({"text": text()}, text())
