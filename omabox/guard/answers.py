"""Answering held commands, and stopping everything."""

import contextlib
import shlex
from collections.abc import Sequence
from pathlib import Path

from msgspec import Struct

from omabox.actions.people import Halt
from omabox.api.client import Client
from omabox.box import agent_hold, registry
from omabox.box.registry import Record
from omabox.errors import BoxDied, NoSuchBox, OmaboxError, UsageError
from omabox.guard import guarded_commands, journal
from omabox.guard.guarded_commands import Answer, Guarded
from omabox.host.caller import require_person


class Halted(Struct):
    denied: list[str]
    commands: list[str]
    boxes: list[str]
    # What did not answer.
    failed: list[str]
    # Whether agents stay stopped until a person resumes.
    holds: bool = False


def approvals() -> list[Guarded]:
    """Return the commands that wait for approval, oldest first."""
    return [entry for entry in guarded_commands.all_commands() if entry.state == "held"]


def _waiting(identity: str) -> Guarded:
    for entry in approvals():
        if entry.id == identity:
            return entry
    raise _not_waiting(identity)


def _not_waiting(identity: str) -> OmaboxError:
    return OmaboxError(f"no command {identity!r} is waiting", hint="see `omabox approvals`")


def _answer(entry: Guarded, answer: Answer) -> Guarded:
    if not guarded_commands.send_answer(entry, answer):
        raise _not_waiting(entry.id)
    return entry


def approve(id: str, *, always: bool = False, prefixes: Sequence[str] = ()) -> Guarded:
    """Let a held command run once. With `always`, also allow the prefixes in its `always`, if it has any.

    `prefixes` are shorter ones to allow instead, such as `git commit`. The result's `always` then has those.
    """
    require_person("approve")
    entry = _waiting(id)
    if prefixes:
        entry.always = [_checked_prefix(prefix, entry) for prefix in prefixes]
    _answer(entry, Answer("approve"))
    if (always or prefixes) and entry.always:
        from omabox.guard.policy import remember

        remember(Path(entry.policy), entry.always)
    return entry


def _checked_prefix(text: str, entry: Guarded) -> str:
    from omabox.guard.policy import parse_prefix

    words = list(parse_prefix(text) or ())
    if not words or "\n" in "".join(words) or all(start[: len(words)] != words for start in entry.starts):
        raise UsageError(f"nothing that {entry.id} waits for starts with {text!r}", hint="see `omabox approvals`")
    return shlex.join(words)


def deny(id: str, *, reason: str = "") -> Guarded:
    """Refuse a held command. The agent is told the reason."""
    return _answer(_waiting(id), Answer("deny", guarded_commands.printable(reason)))


def stop(*, hold: bool = False) -> Halted:
    """Deny what is held, and halt every guarded command and every action under way in any box.

    With `hold`, later ones are refused too, until a person resumes.
    """
    from concurrent.futures import ThreadPoolExecutor

    if hold:
        agent_hold.turn(on=True)
    halted = Halted([], [], [], [], agent_hold.is_on())

    def halt_command(entry: Guarded) -> None:
        if guarded_commands.send_answer(entry, Answer("stop")):
            commands = halted.denied if entry.state == "held" else halted.commands
            commands.append(entry.command)
        elif entry in guarded_commands.all_commands():
            halted.failed.append(f"`{entry.command}`, under process {entry.pid}, does not answer")

    def halt_box(record: Record) -> None:
        try:
            with contextlib.suppress(NoSuchBox, BoxDied):
                Client(record).call(Halt())
                halted.boxes.append(record.info.name)
        except OmaboxError as error:
            halted.failed.append(str(error))

    boxes = [record for record in registry.all_boxes() if record.info.state == "up"]
    entries = guarded_commands.all_commands()
    with ThreadPoolExecutor(len(boxes) + len(entries) + 1) as pool:
        futures = [pool.submit(halt_command, entry) for entry in entries]
        futures += [pool.submit(halt_box, record) for record in boxes]
        for future in futures:
            future.result()
    with contextlib.suppress(OSError):
        journal.record("stop", detail="until a person resumes" if hold else "")
    return halted


def resume() -> bool:
    """Let agents go on after a stop that holds. Returns whether they were stopped."""
    require_person("resume")
    were_stopped = agent_hold.is_on()
    if were_stopped:
        agent_hold.turn(on=False)
        with contextlib.suppress(OSError):
            journal.record("resume")
    return were_stopped
