"""Running a command or `hyprctl` to its end, and reading logs."""

import os
from collections.abc import Mapping, Sequence

from msgspec import Struct

from omabox.actions.commands import Run
from omabox.actions.windows import Hyprctl
from omabox.api.core import BoxCore
from omabox.api.logs import read_log
from omabox.errors import OmaboxError
from omabox.link.framing import Kind


class Completed(Struct, frozen=True):
    """A finished command. In `stdout` and `stderr`, bytes that are not UTF-8 are replaced."""

    exit_code: int
    stdout_bytes: bytes
    stderr_bytes: bytes

    @property
    def returncode(self) -> int:
        return self.exit_code

    @property
    def stdout(self) -> str:
        return self.stdout_bytes.decode(errors="replace")

    @property
    def stderr(self) -> str:
        return self.stderr_bytes.decode(errors="replace")


class OutputMethods(BoxCore):
    def run(
        self,
        argv: Sequence[str | os.PathLike[str]],
        *,
        input: str | bytes = b"",
        env: Mapping[str, str] | None = None,
        cwd: str | None = None,
        timeout: float | str | None = None,
        check: bool = False,
    ) -> Completed:
        """Run a command to its end. With `check`, a status other than 0 is an error."""
        output = {Kind.DATA: bytearray(), Kind.STDERR: bytearray(), Kind.STARTED: bytearray()}
        feed = iter([input.encode() if isinstance(input, str) else input])
        status = self.call(self._action(Run, locals()), lambda kind, data: output[kind].extend(data), feed).exit_code
        completed = Completed(status, bytes(output[Kind.DATA]), bytes(output[Kind.STDERR]))
        if check and status:
            raise OmaboxError(f"{argv[0]} exited with status {status}", hint="see its stderr", detail=completed.stderr)
        return completed

    def hyprctl(self, *args: str) -> str:
        """Send a command to the box's Hyprland, written as for `hyprctl`."""
        return self.call(Hyprctl(list(args))).text

    def log(self, source: str | int = "hyprland") -> str:
        """Read the output of a program of the desktop, or of a job."""
        output = bytearray()
        read_log(self, str(source), output.extend)
        return output.decode(errors="replace")
