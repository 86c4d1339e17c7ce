"""What involves the user's own desktop: the window, their clipboard and their notifications."""

import html
import subprocess

from omabox.actions.people import Handover, Status, Takeover
from omabox.api.core import BoxCore
from omabox.errors import OmaboxError
from omabox.host.caller import require_person
from omabox.host.window import WindowRequest, checked_workspace, host_display, run_helper
from omabox.system.deadlines import stretched

PEEK_WORKSPACE = "9"
NOTIFY_DEADLINE = stretched(5)


def open_window(box: BoxCore, request: WindowRequest) -> None:
    for note in run_helper("window", request).notes:
        box.notify(note)


def peek(box: BoxCore, *, screen: int = 0, workspace: str = PEEK_WORKSPACE, focus: bool = False) -> None:
    open_window(box, WindowRequest(box.name, host_display(), screen, checked_workspace(workspace), focus))


def takeover(box: BoxCore, *, window: bool = True, screen: int = 0) -> Status:
    require_person("takeover")
    display = host_display() if window else None
    status = box.call(Takeover())
    if display:
        try:
            open_window(box, WindowRequest(box.name, display, screen, focus=True))
        except OmaboxError as error:
            hint = f"{error.hint}; the box is yours until `omabox release`"
            raise OmaboxError(f"the window did not open: {error.problem}", hint=hint) from None
    return status


def clip(box: BoxCore, *, from_box: bool = False) -> str | None:
    """Copy one clipboard to the other, and return the MIME type of what was copied."""
    require_person("clip")
    return run_helper("clipboard_copy", WindowRequest(box.name, host_display(), from_box=from_box)).value


def notify_user(summary: str, body: str) -> bool:
    """Show a notification on the user's desktop, and return whether that worked."""
    command = ["notify-send", "--app-name=omabox", "--"]
    # notify-send reads backslash escapes in the body, and a notification daemon reads markup.
    body = html.escape(body, quote=False).replace("\\", "\\\\")
    try:
        subprocess.run([*command, summary, body], capture_output=True, timeout=NOTIFY_DEADLINE, check=True)
    except (OSError, ValueError, subprocess.SubprocessError):
        return False
    return True


def handover(box: BoxCore, request: Handover) -> Status:
    """Ask for a person and wait. A note says whether anyone could be told."""
    from omabox.api.announcing import announce_handover

    def asked(*_: object) -> None:
        delivery = announce_handover(box.record)
        ask = f"ask the user to run `omabox takeover -b {box.name}`"
        if delivery.reached_someone:
            box.notify(f"waiting for a person; {delivery}" if delivery.problems else "waiting for a person")
        else:
            box.notify(f"waiting for a person; {delivery}, so {ask}")

    return box.call(request, asked)
