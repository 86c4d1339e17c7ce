"""up, down and ls."""

from typing import Annotated

import typer

from omabox.api.box import Box
from omabox.box import lifecycle, names, registry
from omabox.box.registry import BoxInfo
from omabox.cli.framework import command
from omabox.cli.options import Name
from omabox.cli.output import Report, note, table
from omabox.cli.up_options import UpOptions
from omabox.errors import OmaboxError, UsageError


@command()
def up(
    chosen: Name,
    options: UpOptions,
    name: Annotated[str | None, typer.Argument(metavar="[NAME]", help="Default: this session's box.")] = None,
    new: Annotated[bool, typer.Option("--new", help="If the name is in use, take a free one.")] = False,
    url: Annotated[str | None, typer.Option("--url", metavar="URL", help="Open this in the browser.")] = None,
) -> Report:
    """Start a box, and print its name when its bar is drawn."""
    if name is not None and chosen not in (None, name):
        raise UsageError(f"the box is named twice: {name!r} and -b {chosen!r}", hint="name it once")
    box = Box.up(chosen if name is None else name, new=new, url=url, notify=note, **options)
    return Report(box.info, box.name)


@command()
def down(
    chosen: Name,
    boxes: Annotated[list[str] | None, typer.Argument(metavar="[NAME]...", help="Default: this session's box.")] = None,
    everything: Annotated[bool, typer.Option("--all", help="Every box; for an agent, every box of its own.")] = False,
) -> Report:
    """End boxes, and discard what they hold."""
    if everything and (boxes or chosen):
        raise UsageError("--all comes with a name", hint="give one or the other")
    if everything:
        wanted = [record.info.name for record in registry.all_boxes() if lifecycle.belongs_to_caller(record)]
    else:
        wanted = [names.checked(name) for name in boxes] if boxes else [names.chosen(chosen)]
    ended, status = [], 0
    for name in dict.fromkeys(wanted):
        try:
            if record := registry.find(name):
                lifecycle.down(record)
                ended.append(name)
                if record.info.state == "dead":
                    note(registry.absence(name, record).problem)
            elif epitaph := registry.read_epitaph(name, erase=True):
                note(f"box {name!r} was not up: {epitaph}")
            elif boxes or names.given(chosen):
                raise OmaboxError(f"no box named {name!r}", hint="see `omabox ls`")
            elif not everything:
                note(f"no box named {name!r} was up")
        except OmaboxError as error:
            note(str(error))
            status = error.exit_code
    return Report({"down": ended}, exit_code=status)


def _renderer(box: BoxInfo) -> str:
    return box.renderer and f"{box.renderer}: {box.renderer_reason}"


@command()
def ls(_: Name) -> Report:
    """List the boxes."""
    boxes = Box.ls()
    for box in boxes:
        if box.reason:
            fate = "died" if box.state == "dead" else "cannot be used"
            note(f"box {box.name!r} {fate}: {box.reason.splitlines()[0]}")
    rows = (
        (
            box.name,
            box.state,
            box.control,
            box.size,
            box.desktop,
            box.runtime,
            box.created,
            box.repo or "",
            _renderer(box),
        )
        for box in boxes
    )
    return Report(
        boxes, table(["NAME", "STATE", "CONTROL", "SIZE", "DESKTOP", "RUNTIME", "CREATED", "REPO", "RENDERER"], rows)
    )
