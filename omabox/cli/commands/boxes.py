"""up, down and ls."""

from collections.abc import Sequence
from typing import Annotated

from omabox.actions.fields import Argument, Option
from omabox.actions.reports import Report, table
from omabox.api.client import Client
from omabox.box import end_reasons, lifecycle, names, registry
from omabox.box.registry import BoxInfo
from omabox.cli.handwritten import UpOptions, command
from omabox.cli.invocation import Invocation
from omabox.errors import OmaboxError, UsageError
from omabox.grammar.reach import WITHIN_A_BOX
from omabox.host.printing import note


@command("up", WITHIN_A_BOX)
def up(
    call: Invocation,
    options: UpOptions,
    name: Annotated[str | None, Argument("Default: this session's box.")] = None,
    new: Annotated[bool, Option("If the name is in use, take a free one.")] = False,
    url: Annotated[str | None, Option("Open this in the browser.")] = None,
) -> Report:
    """Start a box, and print its name when its bar is drawn."""
    if name is not None and call.box_name not in (None, name):
        raise UsageError(f"the box is named twice: {name!r} and -b {call.box_name!r}", hint="name it once")
    box = Client.up(call.box_name if name is None else name, new=new, url=url, notify=note, **options)
    return Report(box.info, box.name)


@command("down", WITHIN_A_BOX)
def down(
    call: Invocation,
    boxes: Annotated[Sequence[str], Argument("Default: this session's box.", "NAME")] = (),
    everything: Annotated[bool, Option("Every box; for an agent, every box of its own.", "--all")] = False,
) -> Report:
    """End boxes, and discard what they hold."""
    if everything and (boxes or call.box_name):
        raise UsageError("--all comes with a name", hint="give one or the other")
    if everything:
        wanted = [record.info.name for record in registry.all_boxes() if lifecycle.belongs_to_caller(record)]
    else:
        wanted = [names.checked(name) for name in boxes] or [names.chosen(call.box_name)]
    ended, status = [], 0
    for name in dict.fromkeys(wanted):
        try:
            if record := registry.find(name):
                lifecycle.down(record)
                ended.append(name)
                if record.info.state == "dead":
                    note(registry.absence(name, record).problem)
            elif reason := end_reasons.read(name):
                end_reasons.forget(name)
                note(f"box {name!r} was not up: {reason}")
            elif boxes or names.given(call.box_name):
                raise OmaboxError(f"no box named {name!r}", hint="see `omabox ls`")
            elif not everything:
                note(f"no box named {name!r} was up")
        except OmaboxError as error:
            note(str(error))
            status = error.exit_code
    return Report({"down": ended}, exit_code=status)


def _row(box: BoxInfo) -> dict[str, object]:
    return {
        "NAME": box.name,
        "STATE": box.state,
        "CONTROL": box.control,
        "SIZE": box.size,
        "DESKTOP": box.desktop,
        "RUNTIME": box.runtime,
        "CREATED": box.created,
        "REPO": box.repo or "",
        "RENDERER": box.renderer and f"{box.renderer}: {box.renderer_reason}",
    }


@command("ls", WITHIN_A_BOX)
def ls(call: Invocation) -> Report:
    """List the boxes."""
    boxes = Client.ls()
    for box in boxes:
        if box.reason:
            fate = "died" if box.state == "dead" else "cannot be used"
            note(f"box {box.name!r} {fate}: {box.reason.splitlines()[0]}")
    return Report(boxes, table(map(_row, boxes)))
