"""Adding what the box looked like to the trace's steps: pictures, and at a failure the apps' logs and the tree."""

import asyncio
import contextlib
from collections.abc import Coroutine
from typing import Any

from omabox.actions.base import Action, Effect, decode
from omabox.actions.evidence import ButtonPlace, LogEnd, ReadLogEnds, ReadTree, Tree
from omabox.actions.input import Keys
from omabox.actions.meanings import secret_name
from omabox.box.keeper.control import ControlLock
from omabox.box.keeper.trace_pictures import SETTLE_DELAY, TracePictures
from omabox.errors import OmaboxError
from omabox.link.calls import call
from omabox.link.channels import ChannelClosed, Link
from omabox.link.waiting import first_of
from omabox.system.deadlines import naming_the_factor, stretched
from omabox.trace import format
from omabox.trace.excerpts import LONGEST_END, plain_text
from omabox.trace.secret_placeholders import Secrets
from omabox.trace.writer import Writer

# An error is held back for at most this long, so that the caller's next step does not change what is being read.
HEAD_START = 0.15
# A box that is taken down first gets this long to finish.
FINISH_TIMEOUT = stretched(1.0)
LONGEST_TREE = 40_000
MOST_LOGS, MOST_BUTTON_EVENTS = 5, 40


def _holds_a_secret(action: Action[Any]) -> bool:
    parts = action.steps if isinstance(action, Keys) else [action]
    return any(secret_name(part) for part in parts)


class Evidence:
    def __init__(self, link: Link, control: ControlLock, writer: Writer, secrets: Secrets, *, pictures: bool) -> None:
        self._link, self._control, self._writer, self._secrets = link, control, writer, secrets
        self._pictures = TracePictures(link, writer) if pictures else None
        # The tasks that gather the evidence of failures, and among them the one that reads the latest tree.
        self._gathering: set[asyncio.Task[None]] = set()
        self._reading_tree: asyncio.Task[None] | None = None
        self._button_events: dict[int, list[ButtonPlace]] = {}
        self._is_ending = asyncio.Event()
        control.listeners.append(self._follow_control)

    @property
    def _is_suspended(self) -> bool:
        """Return whether nothing is to be gathered now."""
        return self._control.status.person_drives or self._is_ending.is_set()

    def _follow_control(self) -> None:
        if self._is_suspended:
            self.stop()

    def stop(self) -> None:
        """Drop what is being gathered, since a person is about to act."""
        for task in self._gathering:
            task.cancel()
        if self._pictures:
            self._pictures.stop()

    async def finish(self, *, is_alive: bool) -> None:
        """Complete the last steps' evidence if the box can still give it, and gather no more."""
        self._is_ending.set()
        if is_alive and self._pictures:
            self._gather(self._pictures.catch_up())
        if is_alive and self._gathering:
            await asyncio.wait(self._gathering, timeout=FINISH_TIMEOUT)
        self.stop()

    async def begin(self, seq: int, action: Action[Any]) -> None:
        if self._is_suspended:
            return
        if self._reading_tree and action.may_cause_something():
            # The tree would no longer be that of the failure.
            self._reading_tree.cancel()
        if self._pictures and action.is_replayed():
            self._pictures.begin(seq, action)
            if _holds_a_secret(action):
                # A picture that is still being taken when the typing begins is withheld, since it may show the secret.
                await self._pictures.finish_taking()
            else:
                # This lets the request for the picture go out ahead of the action.
                await asyncio.sleep(0)

    def note_button(self, seq: int, action: Action[Any], payload: bytes) -> None:
        """Note a button's place, or with an empty payload, that the first press is being sent."""
        events = self._button_events.setdefault(seq, [])
        if payload:
            if len(events) < MOST_BUTTON_EVENTS:
                events.append(decode(payload, ButtonPlace))
        elif self._pictures and action.effect is not Effect.BLIND_INPUT and not self._is_suspended:
            # An action by name may have waited for its target, or scrolled to it, since it began.
            self._pictures.retake(seq)

    def end(self, seq: int, action: Action[Any]) -> None:
        if events := self._button_events.pop(seq, None):
            self._writer.line({"seq": seq, "buttons": events})
        if self._pictures and action.is_replayed() and not self._is_suspended:
            self._pictures.end(seq, action)

    async def explain_error(self, seq: int, action: Action[Any]) -> None:
        if self._is_suspended:
            return
        if self._pictures:
            if not action.is_replayed():
                self._pictures.note_newest(seq)
            self._pictures.take_at_failure(seq)
            self._gather(self._pictures.catch_up())
        self._read_logs_and_tree(seq, action, delay=0)
        await asyncio.wait(self._gathering, timeout=HEAD_START)

    def explain_exit(self, seq: int, action: Action[Any]) -> None:
        """Gather logs and the tree for a command that failed. That is often expected, so the caller does not wait."""
        if not self._is_suspended:
            self._read_logs_and_tree(seq, action, delay=SETTLE_DELAY)

    def _read_logs_and_tree(self, seq: int, action: Action[Any], delay: float) -> None:
        tab = getattr(action, "tab", None) if action.is_on_a_page else None
        self._gather(self._read_logs(seq, ReadLogEnds(action.is_on_a_page, tab)))
        if self._reading_tree:
            self._reading_tree.cancel()
        self._reading_tree = self._gather(self._read_tree(seq, ReadTree(action.is_on_a_page, tab), delay))

    def _gather(self, work: Coroutine[Any, Any, None]) -> asyncio.Task[None]:
        task = asyncio.create_task(work)
        self._gathering.add(task)
        self._writer.expect_more(task)
        task.add_done_callback(self._gathering.discard)
        task.add_done_callback(self._writer.expect_no_more)
        return task

    async def _read_logs(self, seq: int, question: ReadLogEnds) -> None:
        with contextlib.suppress(OmaboxError, ChannelClosed, TimeoutError):
            ends = await asyncio.wait_for(call(self._link, question), format.EVIDENCE_TIMEOUT)
            if logs := [self._masked_log(end) for end in ends[:MOST_LOGS]]:
                self._writer.line({"seq": seq, "logs": logs})

    def _masked_log(self, end: LogEnd) -> LogEnd:
        text = self._secrets.masked(plain_text(end.text[-10 * LONGEST_END :]))
        if len(text) > LONGEST_END:
            text = f"…{text[-LONGEST_END:]}"
        return LogEnd(self._secrets.brief(end.source), text)

    async def _read_tree(self, seq: int, question: ReadTree, delay: float) -> None:
        if delay:
            await first_of(self._is_ending.wait(), timeout=delay)
        try:
            tree = await asyncio.wait_for(call(self._link, question), format.EVIDENCE_TIMEOUT)
        except TimeoutError:
            why = f"(it could not be read in {format.EVIDENCE_TIMEOUT:g}s; {naming_the_factor()})"
            tree = Tree("page" if question.on_a_page else "widgets", why)
        except (OmaboxError, ChannelClosed):
            return
        text = self._secrets.masked(tree.text[: 2 * LONGEST_TREE])[:LONGEST_TREE]
        self._writer.line({"seq": seq, "tree": Tree(tree.of, text)})
