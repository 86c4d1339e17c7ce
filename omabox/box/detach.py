"""Starting a process that outlives the command, such as a keeper, and hearing how its start went."""

import contextlib
import os
import socket
import subprocess
import sys
from pathlib import Path
from typing import Generic, TypeVar

import msgspec

import omabox
from omabox.actions.base import Failure, encode
from omabox.errors import OmaboxError, TimedOut

T = TypeVar("T")

BOOTSTRAP = "import sys; sys.path += sys.argv[1].split(':'); import omabox.detached"


class Outcome(msgspec.Struct):
    value: str | None = None
    failure: Failure | None = None
    notes: list[str] = []


def own_command() -> list[str]:
    """Runs this omabox, whatever the PATH and the current folder hold."""
    script = Path(sys.executable).with_name("omabox")
    return [str(script)] if script.exists() else [sys.executable, "-P", "-m", "omabox"]


def start(module: str, label: list[str], env: dict[str, str] | None = None) -> socket.socket:
    """`label` is for people who read `ps`."""
    ours, theirs = socket.socketpair()
    search_path = [str(Path(omabox.__file__).parent.parent), *filter(os.path.isabs, sys.path)]
    with theirs:
        starter = subprocess.run(
            [sys.executable, "-I", "-S", "-c", BOOTSTRAP, ":".join(search_path), module, *label],
            stdin=theirs.fileno(),
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            cwd="/",
            env=os.environ | (env or {}),
            start_new_session=True,
            check=False,
        )
    if starter.returncode:
        ours.close()
        detail = starter.stderr.decode(errors="replace")
        raise OmaboxError(f"{label[0]} did not start", hint="run install.sh again", detail=detail)
    return ours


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
