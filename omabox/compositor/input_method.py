"""Committing text as an input method. Chromium accepts characters beyond U+FFFF in no other way."""

import asyncio
import contextlib
from functools import partial
from pathlib import Path

from omabox.compositor.protocols import InputMethodManager, Remote
from omabox.compositor.wayland import Wayland
from omabox.errors import OmaboxError
from omabox.system.deadlines import naming_the_factor, stretched

# An app with a text field in focus answers a new input method within this time.
ACTIVATION_DEADLINE = stretched(3.0)
# An app confirms each commit that it has applied, unless it does not report its surrounding text.
ECHO_DEADLINE = stretched(1.0)
# A Wayland message holds under 4096 bytes.
CHARACTERS_PER_COMMIT = 900


def is_chromium(pid: int) -> bool:
    """Return whether the process is Chromium or Electron, which both keep resources.pak beside their executable."""
    with contextlib.suppress(OSError):
        return Path(f"/proc/{pid}/exe").readlink().with_name("resources.pak").exists()
    return False


def needs_input_method(text: str, pid: int) -> bool:
    """Return whether the process would drop some of `text` if it came as key events."""
    return max(text, default="") > "\uffff" and is_chromium(pid)


class InputMethod:
    def __init__(self, wayland: Wayland) -> None:
        self._wayland = wayland
        self._manager: Remote = wayland.bind(InputMethodManager)

    async def commit(self, text: str) -> None:
        # A seat has only one input method. Ours exists for one commit, which leaves room for one under test.
        method: Remote = self._manager.send("get_input_method", self._wayland.seat)
        events: list[str] = []
        changed = asyncio.Event()

        def note(name: str, _: object) -> None:
            events.append(name)
            changed.set()

        for name in ("activate", "done", "unavailable"):
            method.dispatcher[name] = partial(note, name)
        try:
            await self._activate(events, changed)
            for start in range(0, len(text), CHARACTERS_PER_COMMIT):
                await self._wayland.roundtrip()
                changed.clear()
                method.send("commit_string", text[start : start + CHARACTERS_PER_COMMIT])
                method.send("commit", events.count("done"))
                with contextlib.suppress(TimeoutError):
                    await self._wayland.wait(changed, ECHO_DEADLINE)
        finally:
            method.destroy()
            self._wayland.flush()

    async def _activate(self, events: list[str], changed: asyncio.Event) -> None:
        with contextlib.suppress(TimeoutError):
            while "activate" not in events and "unavailable" not in events:
                changed.clear()
                await self._wayland.wait(changed, ACTIVATION_DEADLINE)
        if "activate" not in events:
            raise OmaboxError(
                "this app takes emoji only in a text field, and none answered",
                hint=naming_the_factor("click the field first, and stop any other input method"),
            )
