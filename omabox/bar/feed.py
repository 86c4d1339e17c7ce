"""The list of boxes as it changes, and as Waybar and Omarchy's shell show it."""

import contextlib
import html
import os
import select
from collections.abc import Iterator
from typing import Any, NamedTuple

from omabox.box import agent_hold, registry
from omabox.box.registry import BoxInfo
from omabox.guard import Guarded, approvals
from omabox.system import syscalls
from omabox.text.escaping import as_one_line, shortened

MARK = "▣"
STOPPED = "Agents are stopped until you resume"


class Overview(NamedTuple):
    boxes: list[BoxInfo]
    held: list[Guarded]
    agents_stopped: bool = False


def state_of(box: BoxInfo) -> str:
    if box.state != "up":
        return box.state
    if box.control == "person":
        return "you have control"
    if box.control == "requested":
        return f"needs you: {as_one_line(str(box.request))}"
    return "interactive" if box.mode == "interactive" else "agent"


def actions_for(box: BoxInfo) -> dict[str, str]:
    """Return the labels of a box's buttons, keyed by the names that `omabox bar --do` takes."""
    if box.state != "up":
        return {"down": "Down"}
    actions = {"peek": "Peek", "shot": "Screenshot"}
    if box.control != "person":
        actions["takeover"] = "Take over"
    if box.control != "agent":
        actions["release"] = "Release"
    if box.mode == "interactive" or box.control == "person":
        actions |= {
            "keys": f"Keys: {'box' if box.keys_to_box else 'yours'}",
            "clip-in": "Clip in",
            "clip-out": "Clip out",
        }
    return actions | {"down": "Down"}


def answers_for(held: Guarded) -> dict[str, str]:
    answers = {"approve": "Approve"}
    if held.always:
        answers["always"] = "Always"
    if held.prefixes and held.prefixes != held.always:
        answers["prefix"] = f"Always {', '.join(held.prefixes)}"
    return answers | {"deny": "Deny"}


def status(overview: Overview) -> dict[str, Any]:
    """Return the overview as a Waybar module's JSON, with `boxes` and `held` added for other bars."""
    boxes, held, agents_stopped = overview
    controls = {box.control for box in boxes if box.state == "up"}
    if held:
        controls.add("requested")
    kind = next((control for control in ("requested", "person", "agent") if control in controls), "idle")
    lines = [STOPPED] if agents_stopped else []
    lines += [f"{e.id} waits for approval: {shortened(e.command, 200)} ({shortened(e.reason, 200)})" for e in held]
    lines += [f"{box.name}: {state_of(box)}" for box in boxes]
    text = f"{MARK} {len(boxes)}" if boxes else MARK
    if agents_stopped:
        kind, text = "stopped", f"{text} stopped"
    elif kind == "requested":
        text += " !"
    return {
        "text": text,
        "tooltip": html.escape("\n".join(lines), quote=False) or "No boxes",
        "class": kind,
        "actions": [("resume", "Resume agents") if agents_stopped else ("stop", "Stop agents")],
        "boxes": [
            {
                "name": box.name,
                "state": state_of(box),
                "control": box.control,
                "actions": list(actions_for(box).items()),
            }
            for box in boxes
        ],
        "held": [
            {"id": e.id, "command": e.command, "reason": e.reason, "actions": list(answers_for(e).items())}
            for e in held
        ],
    }


def current() -> Overview:
    return Overview([record.info for record in registry.all_boxes()], approvals(), agent_hold.is_on())


def follow(hang_up: int) -> Iterator[Overview]:
    """Yield the overview now and after each change, until the other end of the descriptor `hang_up` is closed."""
    from watchdog import events
    from watchdog.observers import Observer

    woken = os.eventfd(0)

    class Waker(events.FileSystemEventHandler):
        def on_any_event(self, event: events.FileSystemEvent) -> None:
            os.eventfd_write(woken, 1)

    observer = Observer()
    # A box starts and ends with a rename, and creates a file on each change. Our own reads must not wake us.
    observer.schedule(
        Waker(), str(registry.boxes_folder()), event_filter=[events.DirMovedEvent, events.FileCreatedEvent]
    )
    observer.start()
    try:
        shown = None
        while True:
            if (overview := current()) != shown:
                shown = overview
                yield overview
            if not _await_change(overview, woken, hang_up):
                return
    finally:
        observer.stop()


def _await_change(overview: Overview, woken: int, hang_up: int) -> bool:
    poll = select.poll()
    poll.register(woken, select.POLLIN)
    poll.register(hang_up, 0)
    with contextlib.ExitStack() as handles:
        # A killed process changes no file, so watch the processes too.
        for pid in [*(box.pid for box in overview.boxes if box.state != "dead"), *(e.pid for e in overview.held)]:
            try:
                handle = syscalls.pidfd_open(pid)
                handles.callback(os.close, handle)
                poll.register(handle, select.POLLIN)
            except ProcessLookupError:
                if current() != overview:
                    return True
        ready = dict(poll.poll())
    if woken in ready:
        os.eventfd_read(woken)
    return hang_up not in ready
