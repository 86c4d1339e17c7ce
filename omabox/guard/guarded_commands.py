"""The guarded commands on this machine, held or running. Each has a locked record, and a socket for its answer."""

import contextlib
import fcntl
import os
import re
import shlex
import socket
from collections.abc import Iterator
from pathlib import Path
from typing import Literal

import msgspec
from msgspec import Struct

from omabox.actions.values import utc_text
from omabox.box import agent_hold, registry
from omabox.host.caller import agent_session
from omabox.host.confinement import check_reach
from omabox.host.worktree import current_folder
from omabox.system import folders
from omabox.system.deadlines import stretched
from omabox.system.descriptors import is_locked, opened_folder, socket_address

ANSWER_DEADLINE = stretched(15.0)
SUBCOMMAND = re.compile("[a-z][a-z-]*")
CONFIRMATION = b"taken"


class Guarded(Struct, kw_only=True):
    """A command as `omabox approvals` shows it."""

    id: str = msgspec.field(default_factory=lambda: os.urandom(3).hex())
    state: Literal["held", "running"]
    command: str
    # Why it is held.
    reason: str = ""
    cwd: str = msgspec.field(default_factory=lambda: printable(str(current_folder())))
    session: str | None = msgspec.field(default_factory=agent_session)
    created: str = msgspec.field(default_factory=utc_text)
    pid: int = msgspec.field(default_factory=os.getpid)
    # What `approve --always` would add, and to which file.
    always: list[str] = []
    policy: str = ""
    # The first words of each command that is not allowed, as far as they are known.
    starts: list[list[str]] = []

    @property
    def prefixes(self) -> list[str]:
        """Return each command's program and subcommand, such as `git commit`, or [] if any has no subcommand."""
        shortened = [words[:2] for words in self.starts]
        if all(len(words) == 2 and words[0] != "omabox" and SUBCOMMAND.fullmatch(words[1]) for words in shortened):
            return list(dict.fromkeys(map(shlex.join, shortened)))
        return []


class Answer(Struct):
    verdict: Literal["approve", "deny", "stop"]
    reason: str = ""


def printable(text: str) -> str:
    """Return the text as one line with unprintable characters escaped, so that it hides nothing from a person."""
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text.replace("\n", "⏎"))


def _folder() -> Path:
    check_reach()
    folder = folders.runtime() / "guarded"
    folder.mkdir(exist_ok=True)
    return folder


@contextlib.contextmanager
def registered(entry: Guarded) -> Iterator[socket.socket]:
    """List a command as guarded for the length of the block, and yield the socket to which its answers come."""
    draft = _folder() / f".{entry.id}"
    with draft.open("xb") as record, socket.socket(socket.AF_UNIX) as listener:
        try:
            fcntl.flock(record, fcntl.LOCK_EX)
            record.write(msgspec.json.encode(entry))
            record.flush()
            with opened_folder(_folder()) as folder:
                listener.bind(socket_address(folder, f"{entry.id}.sock"))
            listener.listen(16)
            draft.rename(_folder() / f"{entry.id}.json")
            # Check only after the rename, so that a concurrent stop either sees this entry or is seen here.
            agent_hold.check()
            if entry.state == "held":
                registry.announce_change()
            yield listener
        finally:
            draft.unlink(missing_ok=True)
            _remove_files(entry.id)
            if entry.state == "held":
                registry.announce_change()


def _remove_files(identity: str) -> None:
    for suffix in ("json", "sock"):
        (_folder() / f"{identity}.{suffix}").unlink(missing_ok=True)


def all_commands() -> list[Guarded]:
    found = []
    for path in _folder().glob("*.json"):
        with contextlib.suppress(FileNotFoundError, msgspec.DecodeError), path.open("rb") as record:
            if is_locked(record.fileno()):
                found.append(msgspec.json.decode(record.read(), type=Guarded))
            else:
                _remove_files(path.stem)
    return sorted(found, key=lambda entry: (entry.created, entry.pid))


def send_answer(entry: Guarded, answer: Answer) -> bool:
    """Send an answer to a guarded command, and return whether the command accepted it."""
    with socket.socket(socket.AF_UNIX) as connection, opened_folder(_folder()) as folder:
        connection.settimeout(ANSWER_DEADLINE)
        try:
            connection.connect(socket_address(folder, f"{entry.id}.sock"))
            connection.sendall(msgspec.json.encode(answer) + b"\n")
            return connection.recv(len(CONFIRMATION)) == CONFIRMATION
        except OSError:
            return False


def take_answer(listener: socket.socket, cleanup: contextlib.ExitStack) -> Answer | None:
    """Accept a connection and return its answer, if valid. The sender gets its confirmation when `cleanup` closes."""
    connection = cleanup.enter_context(listener.accept()[0])
    connection.settimeout(ANSWER_DEADLINE)
    try:
        with connection.makefile("rb") as reader:
            answer = msgspec.json.decode(reader.readline(2**20), type=Answer)
    except (OSError, msgspec.DecodeError):
        return None

    @cleanup.callback
    def confirm() -> None:
        with contextlib.suppress(OSError):
            connection.sendall(CONFIRMATION)

    return answer
