"""Finding the widget that has the keyboard focus, by reading only the visible part of an app."""

import asyncio

from omabox.elements.widgets.atspi import ROOT, Accessible, AtSpi, State

MAX_WIDGETS, MAX_CHILDREN = 3000, 300


class FocusFinder:
    def __init__(self, bus: AtSpi) -> None:
        self._bus = bus
        self._last: Accessible | None = None

    async def focused_in(self, app: str) -> Accessible | None:
        """Return the app's editable widget that has the focus, once the app has handled the input sent so far."""
        root = Accessible(self._bus, app, ROOT)
        # An app may answer one call before it reads its input, but not two.
        await root.state()
        windows = await root.children()
        if self._last and self._last.app == app and _takes_text(await self._last.state()):
            return self._last
        states = await asyncio.gather(*(window.state() for window in windows))
        # GTK 4 does not say which window is active.
        level = [window for window, state in zip(windows, states, strict=True) if State.ACTIVE in state] or windows
        seen = 0
        while level and seen < MAX_WIDGETS:
            seen += len(level)
            states = await asyncio.gather(*(widget.state() for widget in level))
            for widget, state in zip(level, states, strict=True):
                if _takes_text(state):
                    self._last = widget
                    return widget
            below = await asyncio.gather(*map(_visible_children, level, states))
            level = [child for children in below for child in children][: MAX_WIDGETS - seen]
        return None


def _takes_text(state: State) -> bool:
    return State.FOCUSED in state and State.EDITABLE in state


async def _visible_children(widget: Accessible, state: State) -> list[Accessible]:
    # A spreadsheet has billions of cells, and creates each one that it is asked for.
    if State.VISIBLE not in state or State.MANAGES_DESCENDANTS in state:
        return []
    count = await widget.child_count()
    return await widget.children() if 0 < count <= MAX_CHILDREN else []
