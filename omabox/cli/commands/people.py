"""peek, handover, takeover, clip, bar and panel."""

import os
import subprocess
from typing import Annotated

import msgspec

from omabox.actions.fields import Argument, Option
from omabox.actions.meanings import ScreenOption, Timeout
from omabox.actions.reports import Report
from omabox.api import people
from omabox.bar import buttons, feed, terminal
from omabox.cli.handwritten import command
from omabox.cli.invocation import Invocation
from omabox.errors import OmaboxError, UsageError
from omabox.grammar.reach import FOR_A_PERSON, WITHIN_A_BOX
from omabox.host.caller import require_person
from omabox.host.printing import write
from omabox.host.time_limits import is_limited


@command("peek", WITHIN_A_BOX)
def peek(
    call: Invocation,
    screen: ScreenOption = 0,
    workspace: Annotated[str, Option("Where to open it, on Hyprland.", metavar="WS")] = people.PEEK_WORKSPACE,
    focus: Annotated[bool, Option("Go to the window.")] = False,
) -> Report:
    """Open a live, view-only window of the box."""
    people.peek(call.box, screen=screen, workspace=workspace, focus=focus)
    return Report(call.box.info)


@command("handover", WITHIN_A_BOX)
def handover(
    call: Invocation,
    reason: Annotated[str | None, Argument("What the person should do.")] = None,
    timeout: Annotated[Timeout | None, Option("Stop waiting; the request stands.")] = None,
    cancel: Annotated[bool, Option("Withdraw the request.")] = False,
) -> Report:
    """Ask for a person, and return when they have released the box."""
    if cancel == bool(reason):
        raise UsageError("handover takes either a reason or --cancel", hint="write `omabox handover 'Please sign in'`")
    return Report(call.box.handover(reason, timeout=timeout) if reason else call.box.cancel_handover())


@command("takeover", FOR_A_PERSON)
def takeover(
    call: Invocation, screen: ScreenOption = 0, no_window: Annotated[bool, Option("Only stop the agent.")] = False
) -> Report:
    """Take the box from the agent, and open its window with input on."""
    require_person("takeover")
    return Report(people.takeover(call.box, window=not no_window, screen=screen))


@command("clip", FOR_A_PERSON)
def clip(call: Invocation, from_box: Annotated[bool, Option("Copy the other way.")] = False) -> Report:
    """Copy your clipboard into the box, once."""
    require_person("clip")
    return Report({"type": people.clip(call.box, from_box=from_box)})


def _press_button(button: str, subject: str | None) -> Report:
    """Do what a button does, and show the outcome as a notification too, since a bar has no terminal."""
    try:
        said = buttons.perform(button, subject)
    except OmaboxError as error:
        people.notify_user("omabox", str(error))
        raise
    if said:
        people.notify_user("omabox", said)
    return Report({"said": said}, said)


@command("bar", FOR_A_PERSON)
def bar(
    call: Invocation,
    follow: Annotated[bool, Option("Print a line at each change.")] = False,
    do: Annotated[str | None, Option(f"A widget's button: {', '.join(buttons.NAMES)}.", metavar="ACTION")] = None,
    held: Annotated[str | None, Option("The held command that the button answers.", metavar="ID")] = None,
) -> Report:
    """Print the boxes and held commands as a line of JSON for a bar."""
    if do:
        return _press_button(do, held or call.box_name)
    if not follow:
        status = feed.status(feed.current())
        return Report(status, msgspec.json.encode(status).decode())
    for overview in feed.follow(hang_up=1):
        write(1, msgspec.json.encode(feed.status(overview)) + b"\n")
    return Report(None)


@command("panel", FOR_A_PERSON)
def panel(
    call: Invocation,
    held: Annotated[str | None, Option("Show this held command, and end once it is answered.", metavar="ID")] = None,
) -> Report:
    """List the boxes, with a preview and what you can do to each. With no terminal, it opens one."""
    require_person("panel")
    if held is not None and all(entry.id != held for entry in feed.current().held):
        raise OmaboxError(f"no command {held!r} is waiting", hint="see `omabox approvals`")
    if os.isatty(0) and os.isatty(1):
        from omabox.bar.panel import Panel

        Panel(held).run()
        return Report(None)
    argv = terminal.panel_command("--held", held) if held else terminal.panel_command()
    if not is_limited():
        os.execvp(argv[0], argv)
    return Report(None, exit_code=subprocess.call(argv))
