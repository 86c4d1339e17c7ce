"""peek, handover, takeover, release, keys-to-box, clip, bar and panel."""

import os
import shutil
from typing import Annotated, Literal

import msgspec
import typer

from omabox.actions.values import parse_duration
from omabox.api import people
from omabox.bar import buttons, feed
from omabox.cli.attached import Attached
from omabox.cli.framework import From, command
from omabox.cli.options import Name, ScreenOption
from omabox.cli.output import Report, write
from omabox.errors import OmaboxError, UsageError
from omabox.host.caller import require_person

TERMINALS = (
    ["xdg-terminal-exec"],
    ["foot"],
    ["alacritty", "-e"],
    ["kitty"],
    ["ghostty", "-e"],
    ["x-terminal-emulator", "-e"],
)


def _not_an_agent(context: typer.Context) -> None:
    require_person(context.info_name or "")


# Listed first, this refuses an agent before anything else is looked at.
Person = Annotated[None, From(_not_an_agent)]


@command()
def peek(
    box: Attached,
    screen: ScreenOption = 0,
    workspace: Annotated[
        str, typer.Option(metavar="WS", help="Where to open it, on Hyprland.")
    ] = people.PEEK_WORKSPACE,
    focus: Annotated[bool, typer.Option("--focus", help="Go to the window.")] = False,
) -> Report:
    """Open a live, view-only window of the box."""
    people.peek(box, screen=screen, workspace=workspace, focus=focus)
    return Report(box.info)


@command()
def handover(
    box: Attached,
    reason: Annotated[str | None, typer.Argument(metavar="REASON", help="What the person should do.")] = None,
    timeout: Annotated[str | None, typer.Option(metavar="DUR", help="Stop waiting; the request stands.")] = None,
    cancel: Annotated[bool, typer.Option("--cancel", help="Withdraw the request.")] = False,
) -> Report:
    """Ask for a person, and return when they have released the box."""
    if cancel == bool(reason):
        raise UsageError("handover takes either a reason or --cancel", hint="write `omabox handover 'Please sign in'`")
    if not reason:
        return Report(box.cancel_handover())
    return Report(box.handover(reason, timeout=None if timeout is None else parse_duration(timeout)))


@command()
def takeover(
    _: Person,
    box: Attached,
    screen: ScreenOption = 0,
    no_window: Annotated[bool, typer.Option("--no-window", help="Only stop the agent.")] = False,
) -> Report:
    """Take the box from the agent, and open its window with input on."""
    return Report(people.takeover(box, window=not no_window, screen=screen))


@command()
def release(_: Person, box: Attached) -> Report:
    """Give the box back to the agent."""
    return Report(box.release())


@command()
def keys_to_box(
    _: Person, box: Attached, state: Annotated[Literal["on", "off"] | None, typer.Argument(metavar="[on|off]")] = None
) -> Report:
    """Whether your SUPER keys follow the focus and the pointer into the box's window."""
    status = box.keys_to_box(None if state is None else state == "on")
    return Report(status, "" if state else "on" if status.keys_to_box else "off")


@command()
def clip(
    _: Person, box: Attached, from_box: Annotated[bool, typer.Option("--from-box", help="The other way.")] = False
) -> Report:
    """Copy your clipboard into the box, once."""
    return Report({"type": people.clip(box, from_box=from_box)})


@command()
def bar(
    name: Name,
    follow: Annotated[bool, typer.Option("--follow", help="Print a line at each change.")] = False,
    do: Annotated[
        str | None, typer.Option(metavar="ACTION", help=f"A widget's button: {', '.join(buttons.NAMES)}.")
    ] = None,
    held: Annotated[str | None, typer.Option(metavar="ID", help="The held command that the button answers.")] = None,
) -> Report:
    """Print the boxes and held commands as a line of JSON for a bar."""
    if do:
        # A bar has no terminal to tell.
        try:
            if said := buttons.perform(do, held or name):
                people.notify_user("omabox", said)
        except OmaboxError as error:
            people.notify_user("omabox", str(error))
            raise
        return Report({"said": said}, said)
    if not follow:
        return Report(status := feed.status(feed.current()), msgspec.json.encode(status).decode())
    for overview in feed.follow(hang_up=1):
        write(1, msgspec.json.encode(feed.status(overview)) + b"\n")
    return Report(None)


@command()
def panel(_: Person, name: Name) -> Report:
    """List the boxes, with a preview and what you can do to each. With no terminal, it opens one."""
    if not (os.isatty(0) and os.isatty(1)):
        from omabox.host.launcher import own_command

        for terminal in filter(lambda terminal: shutil.which(terminal[0]), TERMINALS):
            os.execvp(terminal[0], [*terminal, *own_command(), "panel"])
        raise OmaboxError("there is no terminal to open the panel in", hint="run `omabox panel` in one")
    from omabox.bar.panel import Panel

    Panel().run()
    return Report(None)
