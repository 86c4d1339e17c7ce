"""config, doctor and setup."""

import os
from typing import Annotated

import typer

from omabox.box import settings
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
    remove: Annotated[bool, typer.Option("--remove", help="Take out what setup added.")] = False,
    yes: Annotated[bool, typer.Option("-y", "--yes", help="Accept each offer.")] = False,
) -> Report:
    """Offer to add the omabox widget to your bar."""
    from omabox.bar import widgets

    changed: list[widgets.Widget] = []
    if remove:
        everywhere: list[widgets.Widget] = [widgets.WaybarModule(), widgets.ShellPlugin()]
        changed = [widget for widget in everywhere if widget.remove()]
    elif not (widget := widgets.widget_for_this_desktop()):
        note("found neither Omarchy 4 nor a Waybar config, so there is no bar to add the widget to")
    elif not yes and not os.isatty(0):
        note(f"to add the widget to {widget.name}, run `omabox setup --yes`")
    elif yes or typer.confirm(f"Add the omabox widget to {widget.name}, in {widget.config}?", default=True, err=True):
        changed = [widget] * widget.add()
    lines = (f"{'Removed from' if remove else 'Added to'} {widget.config}; {widget.afterwards}" for widget in changed)
    return Report({"changed": [str(widget.config) for widget in changed]}, "\n".join(lines))
