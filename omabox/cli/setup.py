"""config and doctor."""

from typing import Annotated

import typer

from omabox.box import settings
from omabox.cli.framework import command
from omabox.cli.options import Name
from omabox.cli.output import Report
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
