"""Passing the steps of the trace on to a video's editor, as captions and as activity."""

from collections.abc import Callable
from typing import Any

import msgspec

from omabox.box.keeper.video_editor import Cue, Editor
from omabox.box.keeper.video_timeline import LONGEST_VIDEO
from omabox.trace.captions import SHORTEST_READING, caption_of, is_worth_showing
from omabox.trace.format import Step

# So many fill the longest video, which then ends with an error. Any more need not be queued.
MOST_CAPTIONS = LONGEST_VIDEO / SHORTEST_READING + 2


class StepFollower:
    def __init__(
        self, editor: Editor, now: Callable[[], float], is_paused: Callable[[], bool], *, with_captions: bool
    ) -> None:
        self._editor, self._now, self._is_paused, self._with_captions = editor, now, is_paused, with_captions
        # The first line of each step that is under way, and its caption's cue, by `seq`.
        self._unfinished: dict[int, tuple[dict[str, Any], Cue | None]] = {}
        self._captions = 0

    def on_line(self, line: dict[str, Any]) -> None:
        if "kind" in line:
            self._begin(line)
        elif "ms" in line and line["seq"] in self._unfinished:
            self._end(line)

    def _begin(self, line: dict[str, Any]) -> None:
        step = _as_step(line)
        if self._is_paused() or not is_worth_showing(step):
            return
        has_ended, cue = step.ms is not None, None
        self._editor.note_activity(self._now())
        if self._with_captions and self._captions < MOST_CAPTIONS:
            self._captions += 1
            cue = self._editor.add_caption(self._now(), caption_of(step), is_final=has_ended)
        if not has_ended:
            self._unfinished[step.seq] = line, cue

    def _end(self, line: dict[str, Any]) -> None:
        first_line, cue = self._unfinished.pop(line["seq"])
        self._editor.note_activity(self._now())
        if cue:
            self._editor.finalize_caption(cue, self._now(), caption_of(_as_step(first_line | line)))


def _as_step(line: dict[str, Any]) -> Step:
    """Return the step as a reader of the trace would get it."""
    return msgspec.json.decode(msgspec.json.encode(line), type=Step)
