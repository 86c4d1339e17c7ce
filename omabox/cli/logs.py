"""log."""

from typing import Annotated

import typer

from omabox.actions.commands import ReadLog
from omabox.api.box import Box
from omabox.box import names, registry
from omabox.cli.framework import Json, command
from omabox.cli.options import Name
from omabox.cli.output import Report, harmless, note, write
from omabox.errors import UsageError

Follow = Annotated[bool, typer.Option("-f", "--follow", help="Keep printing as more is written.")]


def print_log(box: Box, source: str, follow: bool, as_json: bool) -> Report:
    if follow and as_json:
        raise UsageError("a followed log has no end, so it cannot be one JSON document", hint="drop -f or --json")
    if as_json:
        return Report({"source": source, "text": box.log(source)})
    box.call(ReadLog(source, follow), lambda _, data: write(1, data))
    return Report(None)


@command()
def log(
    chosen: Name,
    source: Annotated[
        str | None,
        typer.Argument(
            metavar="[SOURCE]",
            help="hyprland (the default), box, net, dbus, keyring, shell, waybar, mako or a job's id.",
        ),
    ] = None,
    follow: Follow = False,
    as_json: Json = False,
) -> Report:
    """Print what a part of the box wrote. A dead box has only `box`, omabox's own log."""
    record = registry.find(names.chosen(chosen))
    if record and (source == "box" or (source is None and record.info.state == "dead")):
        if follow and source:
            raise UsageError("the log `box` cannot be followed", hint=f"use `tail -f {record.log}`")
        if record.info.state == "dead":
            note(registry.absence(record.info.name, record).problem)
        text = harmless(record.log.read_text(errors="replace")) if record.log.exists() else ""
        return Report({"source": "box", "text": text}, text)
    return print_log(Box.get(chosen, notify=note), source or "hyprland", follow, as_json)
