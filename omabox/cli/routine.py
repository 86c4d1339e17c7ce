"""Running a routine command without importing typer, msgspec or any action.

The box's keeper has all of those loaded. It is sent the words, and answers with what to print. If it declines, as it
does for help and for every mistake, nothing has happened yet and typer takes over.
"""

import _signal  # type: ignore[import-not-found]
import marshal
import os

from omabox.cli import index, streams
from omabox.errors import OmaboxError, explained
from omabox.host import default_names
from omabox.host.command_line import CommandLine, split_leading_options
from omabox.host.confinement import check_reach
from omabox.host.printing import Output, note, write
from omabox.link import blocking
from omabox.link.framing import Kind
from omabox.system import base_folders
from omabox.system.deadlines import stretched

# Typer takes over from a keeper that is this slow to answer, and can say more about it.
ACCEPTANCE_DEADLINE = stretched(1.0)


def run(words: list[str]) -> int | None:
    """Return the command's exit code, or None if it has not been carried out."""
    _, command = split_leading_options(words)
    if " ".join(command[:2]) not in index.ROUTINE and " ".join(command[:1]) not in index.ROUTINE:
        return None
    try:
        call = AcceptedCall.offer(words, ACCEPTANCE_DEADLINE)
        return call.finish() if call else None
    except KeyboardInterrupt:
        return 128 + int(_signal.SIGINT)


def _box_folder(line: CommandLine) -> str:
    boxes = os.path.join(base_folders.runtime(), "boxes")
    if not line.is_for_default_box:
        return os.path.join(boxes, os.path.basename(line.named_box or line.box_variable or ""))
    plain, hashed = (os.path.join(boxes, name) for name in default_names.for_worktree(line.worktree))
    return hashed if os.path.exists(hashed) else plain


class AcceptedCall:
    def __init__(self, channel: blocking.BlockingChannel, acceptance: bytes) -> None:
        self._channel = channel
        # `_failed` is the exit code for an error that has none of its own.
        self._box_name, self._record, channel.time_limit, self._streams, self._failed = marshal.loads(acceptance)

    @classmethod
    def offer(cls, words: list[str], deadline: float) -> "AcceptedCall | None":
        try:
            check_reach()
            line = CommandLine(words)
            folder = _box_folder(line)
            sockets = [name for name in os.listdir(folder) if name.endswith(".sock")]
            if len(sockets) != 1:
                return None
            channel = blocking.BlockingChannel(blocking.Connection(blocking.connect(folder, sockets[0])))
            channel.time_limit = deadline
            channel.send(Kind.COMMAND, line.encode())
            kind, payload = next(channel.messages(), (Kind.CLOSE, b""))
        except (OSError, OmaboxError):
            return None
        return cls(channel, payload) if kind == Kind.ACCEPTED else None

    def finish(self) -> int:
        """Tell the keeper to go ahead, and print what comes of it."""
        try:
            output = self._await_output()
            output.deliver()
        except BrokenPipeError:
            return 128 + int(_signal.SIGPIPE) if self._streams else OmaboxError.exit_code
        except (OSError, OmaboxError) as cause:
            error = explained(cause)
            note(str(error))
            return int(self._failed) if error.exit_code == OmaboxError.exit_code else error.exit_code
        return output.exit_code

    def _await_output(self) -> Output:
        self._channel.send(Kind.ACCEPTED)
        if self._streams:
            self._channel.feed = streams.stdin_feed()
        try:
            for kind, payload in self._channel.messages():
                if kind == Kind.RESULT:
                    return Output(*marshal.loads(payload))
                self._take(kind, payload)
        except TimeoutError:
            raise self._explain(is_stuck=True) from None
        raise self._explain(is_stuck=False)

    def _take(self, kind: int, payload: bytes) -> None:
        if kind == Kind.NOTE:
            note(payload.decode(errors="replace"))
        elif self._streams and kind in (Kind.DATA, Kind.STDERR):
            write(1 if kind == Kind.DATA else 2, payload)
        elif self._streams and kind == Kind.STARTED:
            self._forward_signals(int(payload))

    def _forward_signals(self, pid: int) -> None:
        def forward(number: int, _: object) -> None:
            words = ["jobs", "signal", "-b", self._box_name, str(pid), str(number)]
            call = self.offer(words, blocking.GREETING_DEADLINE)
            output = call._await_output() if call else Output(1, [f"signal {number} did not reach the box"], b"")
            if output.exit_code:
                error = OmaboxError(output.notes[-1], hint="")
                error.exit_code = output.exit_code
                raise error

        for number in streams.forwarded_signals():
            _signal.signal(number, forward)

    def _explain(self, *, is_stuck: bool) -> OmaboxError:
        """Return why the keeper gave no answer."""
        import msgspec

        from omabox.box import client
        from omabox.box.registry import Record

        record = msgspec.json.decode(self._record, type=Record)
        return client.keeper_stuck(record) if is_stuck else client.keeper_gone(record)
