"""What involves the user's own desktop: the window, their clipboard and their notifications."""

import html
import subprocess

from omabox.actions.people import Handover, Status
from omabox.api.box import Box
from omabox.api.links import LinkRequest, link_for
from omabox.errors import OmaboxError
from omabox.host.caller import require_person
from omabox.host.window import WindowRequest, checked_workspace, host_display, run_helper
from omabox.text.escaping import as_one_line

PEEK_WORKSPACE = "9"
NOTIFY_DEADLINE = 5


def open_window(box: Box, errand: WindowRequest) -> None:
    for note in run_helper("window", errand).notes:
        box.notify(note)


def peek(box: Box, *, screen: int = 0, workspace: str = PEEK_WORKSPACE, focus: bool = False) -> None:
    open_window(box, WindowRequest(box.name, host_display(), screen, checked_workspace(workspace), focus))


def takeover(box: Box, *, window: bool = True, screen: int = 0) -> Status:
    require_person("takeover")
    display = host_display() if window else None
    status = box.takeover()
    if display:
        try:
            open_window(box, WindowRequest(box.name, display, screen, focus=True))
        except OmaboxError as error:
            hint = f"{error.hint}; the box is yours until `omabox release`"
            raise OmaboxError(f"the window did not open: {error.problem}", hint=hint) from None
    return status


def clip(box: Box, *, from_box: bool = False) -> str | None:
    """Returns the MIME type of what was carried."""
    require_person("clip")
    return run_helper("clipboard_copy", WindowRequest(box.name, host_display(), from_box=from_box)).value


def notify_user(summary: str, body: str, *, urgent: bool = False) -> bool:
    command = ["notify-send", "--app-name=omabox", f"--urgency={'critical' if urgent else 'normal'}", "--"]
    # notify-send reads backslash escapes in the body, and a notification daemon reads markup.
    body = html.escape(body, quote=False).replace("\\", "\\\\")
    try:
        return not subprocess.run(
            [*command, summary, body], capture_output=True, timeout=NOTIFY_DEADLINE, check=False
        ).returncode
    except (OSError, ValueError, subprocess.TimeoutExpired):
        return False


def _control_link(box: Box) -> list[str]:
    """For the notification alone: the agent is never told it."""
    try:
        return [link_for(LinkRequest(box.name, control=True, for_agent=False))]
    except OmaboxError:
        return []


def handover(box: Box, reason: str, timeout: float | None) -> Status:
    def asked(*_: object) -> None:
        how = f"omabox takeover -b {box.name}"
        told = notify_user(
            f"An agent needs you in {box.name}",
            "\n".join([as_one_line(reason), *_control_link(box), how]),
            urgent=True,
        )
        box.notify(
            "waiting for a person"
            + ("" if told else f"; no notification could be shown, so ask the user to run `{how}`")
        )

    return box.call(Handover(reason, timeout), asked)
