"""Starting a process that outlives the command, such as a keeper, and hearing how its start went."""

import contextlib
import os
import socket
import sys
from pathlib import Path
from typing import Generic, TypeVar

import msgspec

from omabox import spawning
from omabox.actions.base import Failure, encode
from omabox.errors import OmaboxError, TimedOut

T = TypeVar("T")


class Outcome(msgspec.Struct):
    value: str | None = None
    failure: Failure | None = None
    notes: list[str] = []


def own_command() -> list[str]:
    """Runs this omabox, whatever the PATH and the current folder hold."""
    script = Path(sys.executable).with_name("omabox")
    return [str(script)] if script.exists() else [sys.executable, "-P", "-m", "omabox"]


def start(module: str, label: list[str], env: dict[str, str] | None = None) -> socket.socket:
    has_spare = module == spawning.KEEPER and spawning.spare_keepers
    connection, pid, complaints = spawning.spare_keepers.pop() if has_spare else spawning.spawn(module, label, env)
    with open(complaints, errors="replace") as stderr:
        detail = stderr.read()
    # A caller that ignores SIGCHLD has nothing to reap.
    with contextlib.suppress(ChildProcessError):
        if os.waitpid(pid, 0)[1]:
            connection.close()
            raise OmaboxError(f"{label[0]} did not start", hint="install omabox again", detail=detail)
    return connection


def exchange(connection: socket.socket, order: object, deadline: float) -> Outcome | None:
    """None if the process died before it answered."""
    encode(order)  # Refuses text that is not UTF-8.
    connection.settimeout(deadline)
    try:
        connection.sendall(msgspec.json.encode(order) + b"\n")
        with connection.makefile("rb") as reader:
            line = reader.readline()
    except TimeoutError:
        raise TimedOut(f"nothing came of it in {deadline:g}s", hint="see `omabox doctor`") from None
    except ConnectionError:
        return None
    return msgspec.json.decode(line, type=Outcome) if line else None


class Starter(Generic[T]):
    """The other end: the command, as the detached process sees it."""

    def __init__(self, kind: type[T]) -> None:
        self.socket = socket.socket(fileno=0)
        with self.socket.makefile("rb") as reader:
            line = reader.readline()
        if not line:
            os._exit(0)
        self.order = msgspec.json.decode(line, type=kind)

    def report(self, outcome: Outcome) -> None:
        with contextlib.suppress(OSError):
            self.socket.sendall(msgspec.json.encode(outcome) + b"\n")
