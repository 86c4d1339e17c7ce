"""The list of boxes as it changes, and as Waybar and Omarchy's shell show it."""

import contextlib
import html
import os
import select
from collections.abc import Iterator
from typing import Any

from omabox.box import registry
from omabox.box.registry import BoxInfo

MARK = "▣"


def state_of(box: BoxInfo) -> str:
    if box.state != "up":
        return box.state
    if box.control != "agent":
        return "you have control" if box.control == "person" else f"needs you: {box.request}"
    return "interactive" if box.mode == "interactive" else "agent"


def actions_for(box: BoxInfo) -> dict[str, str]:
    """Labels by what `omabox bar --do` calls them."""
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


def status(boxes: list[BoxInfo]) -> dict[str, Any]:
    """In the form of a Waybar module, with `boxes` for other bars."""
    controls = {box.control for box in boxes if box.state == "up"}
    kind = next((control for control in ("requested", "person", "agent") if control in controls), "idle")
    lines = (f"{box.name}: {' '.join(state_of(box).split())}" for box in boxes)
    return {
        "text": MARK + (f" {len(boxes)}" if boxes else "") + " !" * (kind == "requested"),
        "tooltip": html.escape("\n".join(lines), quote=False) or "No boxes",
        "class": kind,
        "boxes": [
            {
                "name": box.name,
                "state": state_of(box),
                "control": box.control,
                "actions": list(actions_for(box).items()),
            }
            for box in boxes
        ],
    }


def current() -> list[BoxInfo]:
    return [record.info for record in registry.all_boxes()]


def follow(hang_up: int) -> Iterator[list[BoxInfo]]:
    """The boxes, now and after each change, until the other end of the descriptor `hang_up` is closed."""
    from watchdog import events
    from watchdog.observers import Observer

    woken = os.eventfd(0)

    class Waker(events.FileSystemEventHandler):
        def on_any_event(self, event: events.FileSystemEvent) -> None:
            os.eventfd_write(woken, 1)

    observer = Observer()
    # A box comes and goes by a rename, and marks each change with a file. Our own reading must not count.
    observer.schedule(
        Waker(), str(registry.boxes_folder()), event_filter=[events.DirMovedEvent, events.FileCreatedEvent]
    )
    observer.start()
    try:
        shown = None
        while True:
            if (boxes := current()) != shown:
                yield (shown := boxes)
            if not _await_change(boxes, woken, hang_up):
                return
    finally:
        observer.stop()


def _await_change(boxes: list[BoxInfo], woken: int, hang_up: int) -> bool:
    poll = select.poll()
    poll.register(woken, select.POLLIN)
    poll.register(hang_up, 0)
    with contextlib.ExitStack() as handles:
        # A keeper that is killed changes no file.
        for box in boxes:
            if box.state != "dead":
                try:
                    handles.callback(os.close, handle := os.pidfd_open(box.pid))
                    poll.register(handle, select.POLLIN)
                except ProcessLookupError:
                    if current() != boxes:
                        return True
        ready = dict(poll.poll())
    if woken in ready:
        os.eventfd_read(woken)
    return hang_up not in ready
