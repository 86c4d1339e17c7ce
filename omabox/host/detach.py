"""Starting a process that outlives the command, such as a keeper, and hearing how its start went."""

import contextlib
import os
import socket
from collections.abc import Callable
from typing import Generic, TypeVar

import msgspec

from omabox.actions.base import Failure, encode
from omabox.errors import OmaboxError, TimedOut, explained
from omabox.host import spawning
from omabox.system.deadlines import naming_the_factor

T = TypeVar("T")


class Outcome(msgspec.Struct):
    value: str | None = None
    failure: Failure | None = None
    notes: list[str] = []
    # False if it only carries notes, and the outcome is still to come.
    is_final: bool = True


def start(module: str, label: list[str], env: dict[str, str] | None = None) -> socket.socket:
    """Run a module's `main` in a detached process, and return the connection to it."""
    has_spare = module == spawning.KEEPER and spawning.spare_keepers
    connection, pid, stderr_pipe = spawning.spare_keepers.pop() if has_spare else spawning.spawn(module, label, env)
    with open(stderr_pipe, errors="replace") as stderr:
        detail = stderr.read()
    # A caller that ignores SIGCHLD has nothing to reap.
    with contextlib.suppress(ChildProcessError):
        if os.waitpid(pid, 0)[1]:
            connection.close()
            raise OmaboxError(f"{label[0]} did not start", hint="install omabox again", detail=detail)
    return connection


def exchange(
    connection: socket.socket, request: object, deadline: float, notify: Callable[[str], None] = lambda note: None
) -> Outcome | None:
    """Send a request and return its outcome, or None if the process died first. Progress notes go to `notify`."""
    encode(request)  # Refuses text that is not UTF-8.
    connection.settimeout(deadline)
    try:
        connection.sendall(msgspec.json.encode(request) + b"\n")
        with connection.makefile("rb") as reader:
            for line in reader:
                outcome = msgspec.json.decode(line, type=Outcome)
                if outcome.is_final:
                    return outcome
                for note in outcome.notes:
                    notify(note)
    except TimeoutError:
        raise TimedOut(f"nothing came of it in {deadline:g}s", hint=naming_the_factor("see `omabox doctor`")) from None
    except ConnectionError:
        pass
    return None


class Starter(Generic[T]):
    """The detached process's connection to the command that started it."""

    def __init__(self, kind: type[T]) -> None:
        self.socket = socket.socket(fileno=0)
        with self.socket.makefile("rb") as reader:
            line = reader.readline()
        if not line:
            os._exit(0)
        self.request = msgspec.json.decode(line, type=kind)

    def report(self, outcome: Outcome) -> None:
        with contextlib.suppress(OSError):
            self.socket.sendall(msgspec.json.encode(outcome) + b"\n")

    def report_failure(self, error: Exception) -> None:
        self.report(Outcome(failure=Failure.of(explained(error))))

    def notify(self, note: str) -> None:
        """Tell the command something now, while it still waits for the outcome."""
        self.report(Outcome(notes=[note], is_final=False))
