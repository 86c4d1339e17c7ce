"""Carrying out a routine command line for a caller that has not parsed it. `cli/routine.py` is the other end.

A line is declined by closing its channel. Its caller then parses it with typer, which can explain any mistake.
"""

import asyncio
import marshal
import math
import os
from functools import cache
from typing import Any

import msgspec

from omabox.actions import index
from omabox.actions.base import Caller, decode_call, encode_call
from omabox.actions.commands import RUN_FAILED, Run, run_exit_code
from omabox.actions.fields import fields_of
from omabox.box import guard_limits
from omabox.box.client import time_limit
from omabox.box.registry import Record
from omabox.errors import OmaboxError, explained
from omabox.grammar import key_steps, plain_lines
from omabox.grammar.declared import Prepared, declared_command
from omabox.grammar.parameters import BOX, JSON, TIME_LIMIT, Grammar
from omabox.grammar.plain_lines import NotPlain
from omabox.grammar.reach import WITHIN_A_BOX
from omabox.grammar.rendering import render
from omabox.grammar.run_options import RunOptions
from omabox.grammar.surroundings import Surroundings
from omabox.host import shot_files
from omabox.host.caller import GUARD_MARKER, LIMITS_VARIABLE
from omabox.host.command_line import MARSHAL_VERSION, CommandLine
from omabox.host.printing import Output
from omabox.host.time_limits import timed_out
from omabox.link.calls import Performer, perform_in_time
from omabox.link.channels import Channel, ChannelClosed
from omabox.link.framing import MAX_MESSAGE, Kind
from omabox.system.deadlines import stretched

RUN = "run"
# The keeper enforces a line's --timeout. Its caller gives up this much later, in case the keeper has stopped.
TIME_LIMIT_GRACE = stretched(1.0)


@cache
def _run_grammar() -> Grammar:
    return Grammar(fields_of(RunOptions))


class Parsed:
    """A line that is meant for this box, and the action that it stands for."""

    def __init__(self, line: CommandLine, record: Record) -> None:
        self._line, self._record = line, record
        self.path, words = plain_lines.split_command(line.words, index.COMMANDS.keys() | {RUN})
        grammar = _run_grammar() if self.path == RUN else declared_command(self.path).grammar
        values = grammar.values_of(plain_lines.parse(grammar, key_steps.keep_in_order(grammar, words)))
        self._check_box(values.pop(BOX.name, None))
        self.as_json = values.pop(JSON.name, False)
        self.time_limit: float | None = values.pop(TIME_LIMIT.name, None) or None
        self.prepared = self._prepare(values)
        guard_limits.check_fence(guard_limits.inherited(line.variables), record.spec, self.prepared.action)
        owner = line.agent_pid if record.is_owned_by(line.session) else None
        caller = Caller(owner, "unmarked" if line.session is None else "agent")
        # This checks the values as it does those of any other call.
        self.action, self.caller = decode_call(encode_call(self.prepared.action, caller))

    def _check_box(self, named: str | None) -> None:
        line, record = self._line, self._record
        if named != line.named_box:
            raise NotPlain
        if line.is_for_default_box:
            is_meant = line.worktree == record.worktree
        else:
            is_meant = record.info.name == (line.box_variable if named is None else named)
        if not is_meant:
            raise NotPlain

    def _prepare(self, values: dict[str, Any]) -> Prepared:
        line = self._line
        around = Surroundings(line.variables, line.shot_heads.__getitem__, self._picture_path, self._shared_folder)
        if self.path != RUN:
            command = declared_command(self.path)
            if command.reach is not WITHIN_A_BOX:
                raise NotPlain
            return command.prepare(values, around, as_json=self.as_json)
        options = RunOptions(**values)
        if self.as_json and not options.detach:
            raise NotPlain
        env = {name: around.variable(name) for name in options.variables}
        return Prepared(options.action(env, self._shared_folder()))

    def _shared_folder(self) -> str | None:
        return self._line.folder if self._record.has_folder(self._line.folder) else None

    def _picture_path(self, named: str | None) -> str:
        if not named:
            return shot_files.fresh_path(self._line.shots_folder, self._record.info.name)
        # Only the caller can tell whether its guard lets it write there.
        if GUARD_MARKER in self._line.variables or LIMITS_VARIABLE in self._line.variables:
            raise NotPlain
        return os.path.normpath(os.path.join(self._line.folder, named))

    def _callers_limit(self) -> float | None:
        usual = time_limit(self.action)
        if self.time_limit is None:
            return usual
        return min(self.time_limit + TIME_LIMIT_GRACE, usual or math.inf)

    def acceptance(self) -> bytes:
        failed = RUN_FAILED if self.path == RUN else OmaboxError.exit_code
        record = msgspec.json.encode(self._record)
        facts = self._record.info.name, record, self._callers_limit(), isinstance(self.action, Run), failed
        return marshal.dumps(facts, MARSHAL_VERSION)

    def output_for(self, error: OmaboxError) -> Output:
        return Output(run_exit_code(error) if self.path == RUN else error.exit_code, [str(error)], b"")


def _encoded(output: Output) -> bytes:
    facts = output.exit_code, output.notes, output.stdout, output.path, output.picture
    encoded = marshal.dumps(facts, MARSHAL_VERSION)
    if len(encoded) > MAX_MESSAGE:
        raise OmaboxError(f"the answer is over the limit of {MAX_MESSAGE >> 20} MiB", hint="ask for less")
    return encoded


async def answer(channel: Channel, payload: bytes, record: Record, perform: Performer, grace: float) -> None:
    try:
        parsed = Parsed(CommandLine.decode(payload), record)
        acceptance = parsed.acceptance()
    except (NotPlain, OmaboxError, LookupError, UnicodeError):
        return
    await channel.send(Kind.ACCEPTED, acceptance)
    # A caller that has given up on this call will make it again, so nothing is done until it confirms.
    kind, _ = await channel.receive()
    if kind != Kind.ACCEPTED:
        return
    time_limit_scope = asyncio.timeout(parsed.time_limit)
    try:
        async with time_limit_scope:
            result = await perform_in_time(perform, parsed.action, parsed.caller, channel, grace)
        encoded = _encoded(render(parsed.prepared.report(result), as_json=parsed.as_json))
    except ChannelClosed:
        raise
    except Exception as error:
        if parsed.time_limit and time_limit_scope.expired():
            encoded = _encoded(parsed.output_for(timed_out(parsed.path, parsed.time_limit)))
        else:
            encoded = _encoded(parsed.output_for(explained(error)))
    await channel.send(Kind.RESULT, encoded)
