"""Putting what passes the keeper on the box's trace."""

import asyncio
import contextlib
import re
import time
from collections.abc import Awaitable, Callable
from datetime import UTC, datetime
from typing import TYPE_CHECKING, Any

import msgspec

from omabox.actions.base import Action, Effect, R, decode
from omabox.actions.commands import Exit, Job, Run, WaitJob
from omabox.actions.fields import Meaning, names_with
from omabox.actions.input import Keys, PasswordSpan, Text
from omabox.actions.meanings import SECRET, SECRET_NAME, TARGET, WINDOW, secret_name
from omabox.actions.plan import DescribeSetting, Setting
from omabox.actions.screen import picture_in
from omabox.actions.services import GetSecret
from omabox.actions.transfers import Clipping
from omabox.box import saves
from omabox.box.keeper_request import KeeperRequest
from omabox.box.registry import Record
from omabox.errors import BoxDied, OmaboxError, PersonHasControl, Stopped
from omabox.link.channels import ChannelClosed
from omabox.link.framing import Kind
from omabox.text.secret_names import is_secret_name
from omabox.trace import format
from omabox.trace.excerpts import Excerpt
from omabox.trace.format import Actor, Header, Problem
from omabox.trace.secret_placeholders import LONGEST_SEARCHED, Secrets, placeholder
from omabox.trace.writer import Writer

if TYPE_CHECKING:
    from omabox.box.keeper.trace_evidence import Evidence

PASSWORD = "PASSWORD"
MOST_NOTES = 10
LONGEST_PART = 16 * 1024
ONLY_IN_THIS_BOX = re.compile(r"@e\d+|0x[0-9a-fA-F]+|pid:\d+")


def _without_text(action: Action[Any]) -> Action[Any]:
    """Return the action with no text that could turn out to be a password. A named secret is concealed anyway."""
    if isinstance(action, Keys):
        steps = [Text("") if isinstance(step, Text) and not step.secret else step for step in action.steps]
        return msgspec.structs.replace(action, steps=steps)
    if action.is_input() and names_with(type(action), SECRET_NAME) and not secret_name(action):
        return msgspec.structs.replace(action, **dict.fromkeys(names_with(type(action), SECRET), ""))
    return action


class Tracer:
    def __init__(self, request: KeeperRequest, record: Record) -> None:
        self.secrets, self.last_seq = Secrets(), -1
        options, save = dict(record.spec), request.spec.from_save
        hidden = {name: value for name, value in request.spec.env.items() if is_secret_name(name)}
        options["env"] = request.spec.env | self.secrets.of_variables(hidden)
        mark = saves.mark(save) if save else None
        info = record.info
        self.writer = Writer(
            Header(
                format.FORMAT, record.id, info.name, info.created, request.worktree, request.throwaway, options, mark
            )
        )

    def begin(self, actor: Actor, kind: str, **more: Any) -> int:
        self.last_seq += 1
        now = datetime.now(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")
        self.writer.line({"seq": self.last_seq, "time": now, "actor": actor, "kind": kind, **more})
        return self.last_seq

    def system(self, kind: str, **fields: Any) -> None:
        self.begin("system", kind, fields=self.secrets.brief(fields), ms=0)


class Tap:
    """Sees what streams in and out of a call. This one keeps nothing."""

    async def describe(self, ask: Callable[[DescribeSetting], Awaitable[Setting]]) -> None:
        pass

    def inward(self, kind: int, payload: bytes) -> None:
        pass

    def outward(self, kind: int, payload: bytes) -> None:
        pass


class TracedCall(Tap):
    def __init__(self, tracer: Tracer, action: Action[Any], actor: Actor, evidence: Callable[[], "Evidence"]) -> None:
        self._tracer, self._action, self._began = tracer, action, time.monotonic()
        self._secrets, self._writer = tracer.secrets, tracer.writer
        # Of a person, only that they did something is kept.
        self._private = actor == "person"
        self._replays = action.is_replayed() and not self._private
        self._evidence, self._has_reached_the_box = evidence, False
        self._output, self._tail = Excerpt(), b""
        self._notes: list[str] = []
        self._end: dict[str, Any] = {}
        # Its text is held back until the server has said whether it went into a password field.
        shown = _without_text(action)
        self._holds_text_back = self._undecided = shown != action
        self._seq = tracer.last_seq + 1
        fields = {} if self._private else self._fields(shown, f"fields-{self._seq}.json")
        tracer.begin(actor, action.action_name, **fields)

    def _fields(self, action: Action[Any], name: str) -> dict[str, Any]:
        """Return the action's part of a line. If that is large, the whole goes in a file of this name."""
        concealed = self._secrets.concealed(action.as_traced())
        # A default is left out however it came to be there.
        defaults = zip(reversed(action.__struct_fields__), reversed(action.__struct_defaults__), strict=False)
        for field, default in defaults:
            if getattr(concealed, field) == default:
                setattr(concealed, field, default)
        if len(encoded := msgspec.json.encode(concealed)) <= LONGEST_PART:
            return {"fields": msgspec.Raw(encoded)}
        kept = self._replays and self._keep(name, encoded)
        return {"fields": self._within_bounds(concealed, {})} | ({"all_fields": name} if kept else {})

    def _within_bounds(self, value: object, otherwise: object) -> object:
        encoded = msgspec.json.encode(self._secrets.brief(value))
        return msgspec.Raw(encoded) if len(encoded) <= LONGEST_PART else otherwise

    def _keep(self, name: str, piece: bytes) -> bool:
        if not (kept := self._writer.input(name, piece)):
            self._give_up(name, f"its input is beyond the {format.MOST_INPUT_BYTES >> 20} MiB that a trace keeps")
        return kept

    def _give_up(self, name: str, why: str) -> None:
        self._writer.drop_input(name)
        self._end |= {"unrepeatable": why, "input": None}

    async def describe(self, ask: Callable[[DescribeSetting], Awaitable[Setting]]) -> None:
        def only_valid_here(meaning: Meaning) -> list[str]:
            values = (getattr(self._action, name) for name in names_with(type(self._action), meaning))
            return [value for value in values if value and ONLY_IN_THIS_BOX.fullmatch(value)]

        self._has_reached_the_box = not self._private
        if self._private and self._action.may_cause_something():
            self._evidence().stop()
        if not self._replays:
            return
        await self._evidence().begin(self._seq, self._action)
        selector = next(iter(only_valid_here(WINDOW)), None)
        question = DescribeSetting(only_valid_here(TARGET), selector, self._action.effect is Effect.BLIND_INPUT)
        if question.refs or question.selector or question.with_windows:
            # The action itself will say what is wrong.
            with contextlib.suppress(OmaboxError):
                setting = await ask(question)
                self._end |= self._secrets.brief(setting)

    def inward(self, kind: int, payload: bytes) -> None:
        if kind == Kind.DATA and self._replays and "unrepeatable" not in self._end:
            self._end["input"] = name = f"input-{self._seq}"
            searched, self._tail = self._tail + payload, (self._tail + payload)[-LONGEST_SEARCHED:]
            if any(secret in searched for secret in self._secrets.as_bytes()):
                self._give_up(name, "its input held a secret")
            else:
                self._keep(name, payload)

    def outward(self, kind: int, payload: bytes) -> None:
        if kind == Kind.SECRET and self._undecided:
            self._action, self._undecided = self._with_passwords_named(payload), False
        elif kind == Kind.BUTTON and self._replays:
            self._evidence().note_button(self._seq, self._action, payload)
        elif kind == Kind.NOTE and not self._private and len(self._notes) < MOST_NOTES:
            self._notes.append(Excerpt(payload).text(self._secrets))
        elif isinstance(self._action, Run) and not self._private:
            if kind == Kind.STARTED and payload[:9].isdigit():
                self._end["pid"] = int(payload[:9])
            elif kind in (Kind.DATA, Kind.STDERR):
                self._output.add(payload)

    def _with_passwords_named(self, payload: bytes) -> Action[Any]:
        """Apply the server's verdict: a list of the spans that were passwords, or no list if all of the text was."""
        if not isinstance(self._action, Keys):
            if payload:
                return self._action
            names = names_with(type(self._action), SECRET_NAME)
            return msgspec.structs.replace(self._action, **dict.fromkeys(names, PASSWORD))
        steps = list(self._action.steps)
        # From the end, so that the positions of the others still hold.
        for span in reversed(decode(payload, list[PasswordSpan])):
            if span.step in range(len(steps)) and isinstance(step := steps[span.step], Text):
                self._secrets.learn(PASSWORD, step.text[span.start : span.end])
                steps[span.step] = Text(step.text[: span.start] + placeholder(PASSWORD) + step.text[span.end :])
        return msgspec.structs.replace(self._action, steps=steps)

    async def around(self, work: Awaitable[R]) -> R:
        try:
            result = await self._recording(work)
        except OmaboxError as error:
            if self._has_reached_the_box and not isinstance(error, BoxDied | PersonHasControl | Stopped):
                await self._evidence().explain_error(self._seq, self._action)
            raise
        awaits_an_exit = self._replays and isinstance(self._action, Run | WaitJob)
        if awaits_an_exit and isinstance(result, Exit | Job) and result.exit_code:
            self._evidence().explain_exit(self._seq, self._action)
        return result

    async def _recording(self, work: Awaitable[R]) -> R:
        try:
            result = await work
        except (OmaboxError, ChannelClosed, asyncio.CancelledError) as error:
            self._secrets.watch_for(self._action.secrets_in(None))
            self._end["error"] = self._problem_of(error)
            if self._undecided:
                self._end["unrepeatable"] = "its text was not kept"
            raise
        else:
            self._undecided = False
            self._secrets.watch_for(self._action.secrets_in(result))
            if not self._private:
                self._note_result(result)
            return result
        finally:
            self._finish()

    def _problem_of(self, error: BaseException) -> Problem:
        if not isinstance(error, OmaboxError):
            return Problem(format.CUT_OFF, "" if self._private else "it was cut off")
        if self._private:
            return Problem(type(error).__name__, "")
        parts = (error.problem, error.hint, error.detail)
        texts = (Excerpt(part.encode(errors="replace")).text(self._secrets) for part in parts)
        return Problem(type(error).__name__, *texts)

    def _note_result(self, result: object) -> None:
        if isinstance(self._action, GetSecret) and isinstance(result, bytes):
            self._secrets.learn("SECRET", result)
        elif isinstance(result, Clipping) and result.sensitive:
            self._secrets.learn("CLIPBOARD", result.data)
        elif (picture := picture_in(result)) and picture.image:
            self._end["frame"] = self._writer.frame(f"frame-{self._seq}.{picture.format}", picture.image)
        if failure := self._action.failure_in(result):
            self._end["error"] = Problem(OmaboxError.__name__, self._secrets.brief(failure))
        self._end["result"] = self._within_bounds(self._action.for_trace(result), "…")

    def _finish(self) -> None:
        if self._holds_text_back and not self._undecided and not self._private:
            self._end |= self._fields(self._action, f"fields-{self._seq}-with-text.json")
        if output := self._output.text(self._secrets):
            self._end["output"] = output
        if self._notes:
            self._end["notes"] = self._notes
        if self._replays and self._has_reached_the_box:
            self._evidence().end(self._seq, self._action)
        if isinstance(self._action, Run) and self._tracer.last_seq > self._seq:
            self._end["outlasted"] = self._tracer.last_seq
        self._writer.line({"seq": self._seq, "ms": round((time.monotonic() - self._began) * 1000, 1), **self._end})
