"""Errors that name the problem and the next step. Code raises them; only a front end prints them."""

import os


class OmaboxError(Exception):
    """An action failed or was refused."""

    exit_code = 1

    def __init__(self, problem: str, *, hint: str, detail: str = "") -> None:
        """`hint` is the next step, with any command spelt as on a command line. It is empty if there is none."""
        self.reword(problem, hint, detail)

    def reword(self, problem: str, hint: str, detail: str) -> None:
        self.problem = problem
        self.hint = hint
        self.detail = detail
        first_line = f"{problem}; {hint}" if hint else problem
        self.args = (f"{first_line}\n{detail}" if detail else first_line,)

    def __reduce__(self) -> tuple[object, ...]:
        """Let a process pool pickle it. An attribute that is not a plain value, such as a box, stays behind."""
        plain = {name: value for name, value in vars(self).items() if isinstance(value, str | int)}
        return _rebuilt, (type(self), self.problem, self.hint, self.detail), plain


def _rebuilt(kind: type[OmaboxError], problem: str, hint: str, detail: str) -> OmaboxError:
    error = kind.__new__(kind)
    error.reword(problem, hint, detail)
    return error


class InternalError(OmaboxError):
    """omabox itself is at fault."""


class UsageError(OmaboxError):
    """A value is malformed, or a target is ambiguous."""

    exit_code = 2


class TimedOut(OmaboxError):
    """A deadline passed."""

    exit_code = 124


class PersonHasControl(OmaboxError):
    """The box is a person's for now."""

    exit_code = 75


class AgentsStopped(PersonHasControl):
    """Someone used `omabox stop --hold`, and no person has resumed."""


class NoSuchBox(OmaboxError):
    """No box has that name."""


class BoxDied(OmaboxError):
    """The box ended without being asked to."""


class Refused(OmaboxError):
    """A rule forbids it."""


class Denied(Refused):
    """A held command was not approved."""


class Stopped(OmaboxError):
    """Someone used `omabox stop`."""


class DesktopFailed(OmaboxError):
    """A theme, a plugin or a save is at fault, so another renderer would not help."""


class RendererFailed(OmaboxError):
    """Hyprland runs, but cannot draw with this renderer."""


class OcrMissing(OmaboxError):
    """The box has no OCR engine."""


class CannotStart(OmaboxError):
    """A command could not be started. `shell_status` is what a shell would give."""

    shell_status = 126


class CommandNotFound(CannotStart):
    shell_status = 127


def person_only(what: str) -> Refused:
    return Refused(f"{what} is for a person, and this is an agent's shell", hint="ask the user to do it")


def stopped() -> Stopped:
    return Stopped("halted by `omabox stop`", hint="ask the user before you go on")


def from_os_error(error: OSError) -> OmaboxError:
    subject = f"{os.fsdecode(error.filename)}: " if isinstance(error.filename, str | bytes | os.PathLike) else ""
    return OmaboxError(f"{subject}{error.strerror or error}", hint="")


def explained(error: Exception) -> OmaboxError:
    """Return any exception as an OmaboxError. An unexpected one has its traceback printed, for the box's log."""
    if isinstance(error, OmaboxError):
        return error
    if isinstance(error, OSError):
        return from_os_error(error)
    import traceback

    traceback.print_exception(error)
    return InternalError(f"internal error: {error!r}", hint="please report it, with `omabox log box`")


def describe_exit(status: int) -> str:
    """Describe a status as `subprocess` gives it, where a signal is negative."""
    import signal

    if status >= 0:
        return f"exited with status {status}"
    names = {known.value: known.name for known in signal.Signals}
    return f"was killed by {names.get(-status, f'signal {-status}')}"
