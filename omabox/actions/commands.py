"""Running commands in a box, and reading what they and the desktop wrote."""

from typing import Annotated, ClassVar, Literal

from msgspec import Meta, Struct

from omabox.actions.base import DEFAULT_TIMEOUT, Action, Done, Seconds
from omabox.actions.values import Change

Argv = Annotated[list[str], Meta(min_length=1)]


class Exit(Struct):
    exit_code: int


class Job(Struct):
    id: int
    pid: int
    argv: list[str]
    state: Literal["running", "exited"]
    exit_code: int | None
    started: str
    # Set by a `wait`.
    change: Change | None = None


class Run(Action[Exit]):
    """Run a command to its end. Its stdin, stdout and stderr stream on the call."""

    replays: ClassVar[bool] = True
    secret_field: ClassVar[str] = "env"
    argv: Argv
    env: dict[str, str] = {}
    # A relative folder starts at HOME, which is also the default.
    cwd: str | None = None
    timeout: Seconds | None = None

    def deadline(self) -> None:
        # A slow reader of the output may keep the call open past the command's time-out.
        return None


class SendSignal(Action[Done]):
    """Signal the process group of a command that `run` started."""

    replays: ClassVar[bool] = True
    pid: int
    signal: Annotated[int, Meta(ge=1, le=64)]


class StartJob(Action[Job]):
    """Start a command in the background. With `wait`, return once it has drawn and the screen has settled."""

    replays: ClassVar[bool] = True
    secret_field: ClassVar[str] = "env"
    argv: Argv
    env: dict[str, str] = {}
    cwd: str | None = None
    wait: bool = False
    timeout: Seconds = 30.0


class Jobs(Action[list[Job]]):
    """List the background commands."""


class WaitJob(Action[Job]):
    """Wait for a background command to end."""

    replays: ClassVar[bool] = True
    id: int
    timeout: Seconds | None = None


class StopJob(Action[Job]):
    """End a background command and its process group."""

    replays: ClassVar[bool] = True
    id: int


class ReadLog(Action[Done]):
    """Stream the output of a program of the desktop, or of a job, named by its id."""

    source: str = "hyprland"
    follow: bool = False

    def deadline(self) -> None:
        return None


class WaitCommand(Action[Done]):
    """Run a command again and again until it succeeds."""

    replays: ClassVar[bool] = True
    argv: Argv
    cwd: str | None = None
    timeout: Seconds = DEFAULT_TIMEOUT
