"""shot and wait."""

import os
from pathlib import Path
from typing import Annotated

import typer

from omabox.actions.screen import Shot
from omabox.actions.values import parse_duration
from omabox.api.shots import format_for, fresh_path
from omabox.box.guard_limits import writable_picture
from omabox.cli.attached import Attached
from omabox.cli.framework import Group, Json, command
from omabox.cli.options import Argv, Geometry, ScreenOption, Selector, Timeout, WindowOption
from omabox.cli.output import Report, describe_change, note, write
from omabox.errors import UsageError


@command()
def shot(
    region: Geometry,
    box: Attached,
    file: Annotated[
        str | None,
        typer.Option("-o", "--output", metavar="FILE", help="A .png or .jpg file, or - for stdout."),
    ] = None,
    screen: ScreenOption = 0,
    window: WindowOption = None,
    fit: Annotated[int | None, typer.Option(min=1, metavar="N", help="Shrink the longer side to N pixels.")] = None,
    changed: Annotated[bool, typer.Option("--changed", help="Only what changed since the last shot.")] = False,
    marks: Annotated[bool, typer.Option("--marks", help="Draw the refs of pages and widgets on it.")] = False,
    as_json: Json = False,
) -> Report:
    """Take a screenshot, and print its path."""
    if file == "-" and as_json:
        raise UsageError("the picture and the JSON would share stdout", hint="give -o a file")
    path = writable_picture(Path(os.path.abspath(file))) if file and file != "-" else fresh_path(box.name)
    picture = box.call(Shot(screen, window, region, fit, changed, format_for(path), marks))
    if not (view := picture.view):
        note("nothing changed since the last shot")
        return Report({"path": None, "changed": False})
    if file == "-":
        write(1, picture.image)
        return Report(None)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(picture.image)
    if changed or (view.width, view.height) != (view.region.width, view.region.height):
        note(f"it shows {view.region} at {view.width}x{view.height}; aim by its pixels with --in {path}")
    facts = {name: getattr(view, name) for name in view.__struct_fields__} | {"marks": picture.marks}
    if marks and not as_json:
        note("\n  ".join(["marked:", *map(str, picture.marks)]) if picture.marks else "there is nothing to mark")
    return Report({"path": str(path), "changed": True if changed else None} | facts, str(path))


Gone = Annotated[bool, typer.Option("--gone", help="Wait until there is none.")]


@command()
def _still(
    region: Geometry,
    timeout: Timeout,
    box: Attached,
    screen: ScreenOption = 0,
    window: WindowOption = None,
    quiet: Annotated[str, typer.Option(metavar="DUR", help="How long nothing must change.")] = "300ms",
) -> Report:
    """Until the screen stops changing."""
    return Report(box.wait_still(region, screen, window, parse_duration(quiet), timeout))


@command()
def _change(
    region: Geometry, timeout: Timeout, box: Attached, screen: ScreenOption = 0, window: WindowOption = None
) -> Report:
    """Until the screen changes."""
    change = box.wait_change(region, screen, window, timeout)
    return Report(change, describe_change(change))


@command()
def _window(selector: Selector, timeout: Timeout, box: Attached, gone: Gone = False) -> Report:
    """Until a window matches."""
    found = box.wait_window(selector, gone, timeout)
    return Report(found, "\n".join(map(str, found)))


@command()
def _layer(
    name: Annotated[str, typer.Argument(metavar="NAME")], timeout: Timeout, box: Attached, gone: Gone = False
) -> Report:
    """Until a layer of that name is shown."""
    found = box.wait_layer(name, gone, timeout)
    return Report(found, "\n".join(map(str, found)))


@command(allow_interspersed_args=False)
def _cmd(argv: Argv, timeout: Timeout, box: Attached) -> Report:
    """Until a command succeeds in the box."""
    box.wait_command(argv, timeout=timeout)
    return Report({})


Pattern = Annotated[str, typer.Argument(metavar="REGEX")]


@command()
def _tray(pattern: Pattern, timeout: Timeout, box: Attached, gone: Gone = False) -> Report:
    """Until a tray item's id, title or tooltip matches."""
    found = box.wait_tray(pattern, gone, timeout)
    return Report(found, "\n".join(item.id for item in found))


@command()
def _notification(
    pattern: Pattern,
    timeout: Timeout,
    box: Attached,
    after: Annotated[int, typer.Option(metavar="ID", help="Only one that is newer than this.")] = 0,
) -> Report:
    """Until a notification's app, summary or body matches. One that came earlier counts."""
    found = box.wait_notification(pattern, after, timeout)
    return Report(found, f"{found.id} {found.summary!r} {found.body!r}")


@command()
def _control(timeout: Timeout, box: Attached) -> Report:
    """Until the agent has the box again."""
    return Report(box.wait_control(timeout))


wait = Group(
    "Wait for something to be so. Exits with 124 if it is not in time.",
    {
        "still": _still,
        "change": _change,
        "window": _window,
        "layer": _layer,
        "tray": _tray,
        "notification": _notification,
        "control": _control,
        "cmd": _cmd,
    },
)
