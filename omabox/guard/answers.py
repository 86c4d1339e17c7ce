"""Answering held commands, and stopping everything."""

import contextlib
from pathlib import Path

from msgspec import Struct

from omabox.actions.people import Halt
from omabox.api.box import Box
from omabox.box import registry
from omabox.box.caller import require_person
from omabox.box.registry import Record
from omabox.errors import BoxDied, NoSuchBox, OmaboxError
from omabox.guard import journal, roster
from omabox.guard.roster import Answer, Guarded


class Halted(Struct):
    denied: list[str]
    commands: list[str]
    boxes: list[str]
    # What did not answer.
    failed: list[str]


def approvals() -> list[Guarded]:
    """The commands that wait for approval, oldest first."""
    return [entry for entry in roster.everyone() if entry.state == "held"]


def _answer(identity: str, answer: Answer) -> Guarded:
    entry = next((entry for entry in approvals() if entry.id == identity), None)
    if not entry or not roster.tell(entry, answer):
        raise OmaboxError(f"no command {identity!r} is waiting", hint="see `omabox approvals`")
    return entry


def approve(id: str, *, always: bool = False) -> Guarded:
    """Let a held command run once. With `always`, also allow the prefixes in its `always`, if it has any."""
    require_person("approve")
    entry = _answer(id, Answer("approve"))
    if always and entry.always:
        from omabox.guard.policy import remember

        remember(Path(entry.policy), entry.always)
    return entry


def deny(id: str, *, reason: str = "") -> Guarded:
    """Refuse a held command. The agent is told the reason."""
    return _answer(id, Answer("deny", roster.printable(reason)))


def stop() -> Halted:
    """Deny what is held, and halt every guarded command and every action under way in any box."""
    from concurrent.futures import ThreadPoolExecutor

    halted = Halted([], [], [], [])

    def halt_command(entry: Guarded) -> None:
        if roster.tell(entry, Answer("stop")):
            (halted.denied if entry.state == "held" else halted.commands).append(entry.command)
        elif entry in roster.everyone():
            halted.failed.append(f"`{entry.command}`, under process {entry.pid}, does not answer")

    def halt_box(record: Record) -> None:
        try:
            with contextlib.suppress(NoSuchBox, BoxDied):
                Box(record).call(Halt())
                halted.boxes.append(record.info.name)
        except OmaboxError as error:
            halted.failed.append(str(error))

    boxes = [record for record in registry.all_boxes() if record.info.state == "up"]
    entries = roster.everyone()
    with ThreadPoolExecutor(len(boxes) + len(entries) + 1) as pool:
        for work in [*(pool.submit(halt_command, e) for e in entries), *(pool.submit(halt_box, b) for b in boxes)]:
            work.result()
    with contextlib.suppress(OSError):
        journal.record("stop")
    return halted
