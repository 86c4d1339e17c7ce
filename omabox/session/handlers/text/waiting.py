"""Waiting for a window to show some text, or to stop showing it."""

from msgspec.structs import replace

from omabox.actions.elements import quoted
from omabox.actions.text import FoundText, Source, WaitText, WindowText, under_headings
from omabox.actions.windows import Layer, Window
from omabox.compositor.own_pixels import own_pixels
from omabox.compositor.scene import Scene
from omabox.elements.retries import NotYet, retry
from omabox.errors import BoxDied, OcrMissing, OmaboxError, TimedOut
from omabox.session.handlers.registry import redacting_handler
from omabox.session.handlers.text import matching, terminal
from omabox.session.handlers.text.sources import cut, not_read, on_show, panels_of_shell, read_window
from omabox.session.session import Session

# In characters, for each window that a result or an error quotes.
MAX_DETAIL_LENGTH = 3000


class WindowReader:
    """Reads windows again and again, for one wait."""

    def __init__(self, session: Session, *, ocr: bool = False, needs_ocr: bool = False) -> None:
        """With `needs_ocr`, a missing OCR engine is an error. Otherwise the text may yet appear in another window."""
        self._session, self._ocr, self._needs_ocr = session, ocr, needs_ocr
        # By address: a terminal's pixels, and the text that goes with them.
        self._terminals: dict[str, tuple[bytes, WindowText]] = {}

    async def read(self, scene: Scene, surface: Window | Layer) -> WindowText:
        try:
            if self._ocr:
                return await read_window(self._session, scene, surface, ocr=True)
            if isinstance(surface, Window) and not surface.active and terminal.has_binding(surface):
                return await self._read_if_redrawn(scene, surface)
            return await read_window(self._session, scene, surface)
        except OmaboxError as error:
            if isinstance(error, BoxDied) or (isinstance(error, OcrMissing) and self._needs_ocr):
                raise
            return not_read(surface, error)

    async def _read_if_redrawn(self, scene: Scene, window: Window) -> WindowText:
        """Ask a terminal only when it looks different. Each time, the active window loses the keyboard for a moment."""
        capture = self._session.compositor.capture
        before = (await own_pixels(capture, scene, window)).tobytes()
        pixels, known = self._terminals.get(window.address, (None, None))
        if known and pixels == before:
            return known
        result = await read_window(self._session, scene, window)
        if result.source is Source.TERMINAL and (await own_pixels(capture, scene, window)).tobytes() == before:
            self._terminals[window.address] = before, result
        return result


def not_yet(session: Session, problem: str, windows: list[WindowText]) -> NotYet:
    """Return the error for a text that is not as wanted, with what the windows do show."""
    if not windows:
        return NotYet(problem, hint="none is on show; see `omabox windows` and `omabox jobs`")
    shown = [replace(window, text=cut(session, window.text, MAX_DETAIL_LENGTH)) for window in windows]
    problems = [f"{window.heading}: {window.problem}" for window in windows if window.problem]
    return NotYet(problem, hint="this is what there is:", detail="\n".join([under_headings(shown), *problems]))


class _Wait:
    """The attempts of one `wait text`."""

    def __init__(self, session: Session, action: WaitText) -> None:
        self._session, self._action = session, action
        self._named_window_was_open = False
        self._reader = WindowReader(session, ocr=action.ocr, needs_ocr=action.gone or action.window is not None)

    async def attempt(self) -> FoundText:
        scene = await self._session.compositor.scene()
        windows = [await self._reader.read(scene, surface) for surface in self._surfaces(scene)]
        wanted = self._action.text
        if not self._action.gone:
            if found := [self._with_lines_of(window) for window in windows if matching.shows(window.text, wanted)]:
                return FoundText(found)
            raise not_yet(self._session, f"no window shows {quoted(wanted)}", windows)
        if showing := [window for window in windows if matching.may_show(window, wanted)]:
            raise not_yet(self._session, f"{quoted(wanted)} is still shown", showing)
        if unread := [window for window in windows if window.problem]:
            raise not_yet(self._session, f"cannot tell whether {quoted(wanted)} has gone", unread)
        return FoundText([])

    def _surfaces(self, scene: Scene) -> list[Window | Layer]:
        selector = self._action.window
        if selector is None:
            return [*on_show(scene), *panels_of_shell(self._session, scene)]
        if scene.matches(selector):
            self._named_window_was_open = True
            return [scene.find(selector)]
        # Text goes with its window. But a selector that never matched may be misspelt, and proves nothing.
        if self._action.gone and self._named_window_was_open:
            return []
        advice = "to wait for it to close, use `omabox wait window SEL --gone`. " if self._action.gone else ""
        raise NotYet(f"no window matches {selector!r}", hint=advice + scene.describe(selector))

    def _with_lines_of(self, window: WindowText) -> WindowText:
        lines = matching.lines_with(window.text, self._action.text)
        return replace(window, text=cut(self._session, lines, MAX_DETAIL_LENGTH))


@redacting_handler
async def wait_text(session: Session, action: WaitText) -> FoundText:
    return await retry(_Wait(session, action).attempt, action.timeout, TimedOut)
