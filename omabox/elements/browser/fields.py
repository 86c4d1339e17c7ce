"""Filling fields, editors and sliders, and selecting text."""

import contextlib
import math

from omabox.actions.elements import quoted
from omabox.elements import targets
from omabox.elements.browser import input, keyboard, keys
from omabox.elements.browser.browser import Browser
from omabox.elements.browser.following import GRACE, ReadBack, unless_interrupted
from omabox.elements.browser.handles import Handle
from omabox.elements.browser.page import DialogOpen
from omabox.elements.retries import NotYet, comes_true
from omabox.errors import OmaboxError, UsageError
from omabox.system.deadlines import stretched

EXPECTED_FORMATS = {
    "date": "2030-12-31",
    "time": "23:59",
    "datetime-local": "2030-12-31T23:59",
    "month": "2030-12",
    "week": "2030-W52",
    "color": "#ff8800",
    "range": "a number on its scale",
    "number": "a number",
}
# The longest code that is spread over a row of boxes.
MAX_CODE_LENGTH = 64
MAX_SLIDER_KEYS = 5000
STEP_TIMEOUT = stretched(0.3)


async def fill(browser: Browser, handle: Handle, text: str, *, secret: bool) -> ReadBack | None:
    facts = await handle.run("facts")
    if not facts["connected"]:
        raise handle.obstacle({"problem": "gone"})
    if facts["kind"] == "stepped":
        return await _step_to(handle, text)
    if facts["kind"] == "picked":
        return await _set_directly(handle, text, facts["type"])
    if facts["kind"] == "editor":
        await _fill_editor(browser, handle, text, secret=secret)
        return None
    if facts["kind"] != "text":
        hint = (
            "use `omabox browser click TARGET`, `omabox browser select TARGET OPTION` or `omabox browser check TARGET`"
        )
        raise OmaboxError(f"{handle.what} takes no text", hint=hint)
    if facts["type"] == "number" and text and not math.isfinite(targets.as_number(text)):
        raise _refused(handle, "number")
    return await _fill_text(browser, handle, text, secret=secret)


def _refused(handle: Handle, kind: str) -> OmaboxError:
    return OmaboxError(
        f"{handle.what} is a {kind} field, and would not take that", hint=f"write {EXPECTED_FORMATS[kind]}"
    )


def _holds_other(handle: Handle, held: str, *, secret: bool) -> NotYet:
    shown = targets.describe_held(held, secret=secret)
    return NotYet(
        f"{handle.what} holds {shown} after the text was put in",
        hint="it may limit or filter what it takes; `omabox browser type TARGET TEXT` sends single keys",
    )


async def _fill_text(browser: Browser, handle: Handle, text: str, *, secret: bool) -> ReadBack | None:
    room = (await handle.check("focus", "fill"))["room"]
    if room == 1 and 1 < len(text) <= MAX_CODE_LENGTH and text.isprintable():
        await keyboard.type_text(browser, handle, text, secret=secret)
        return None
    await handle.run("selectAll")
    await input.replace_selection(handle.page, text)
    await keyboard.check_arrival(browser, handle)

    async def read_back() -> None:
        held = await handle.run("value")
        if held and not targets.field_accepted(text, held["text"]):
            raise _holds_other(handle, held["text"], secret=secret)

    return read_back


async def _fill_editor(browser: Browser, handle: Handle, text: str, *, secret: bool) -> None:
    """Replace an editor's text through its own commands, since the page holds only the lines in view."""
    page = handle.page

    async def select_all() -> None:
        await input.send_keys(page, keys.for_combo("ctrl+a"))
        await handle.run("selectAll")

    await handle.check("focus", "fill")
    await select_all()
    await keyboard.check_arrival(browser, handle)
    drawn = await handle.run("value")

    async def is_redrawn() -> bool:
        return bool(await handle.run("value") != drawn)

    if await handle.run("copy") != text:
        if not text or not await handle.run("paste", text):
            await handle.check("focus", "fill")
            await input.replace_selection(page, text)
            await keyboard.check_arrival(browser, handle)
        await comes_true(is_redrawn, GRACE)
    await select_all()
    held = await handle.run("copy")
    await input.send_keys(page, keys.for_combo("ArrowRight"))
    await handle.run("leaveSelection")
    # An editor may change the line ends and the indentation.
    if held.split() != text.split():
        raise OmaboxError(_holds_other(handle, held, secret=secret).problem, hint="it may be read-only")


async def _set_directly(handle: Handle, text: str, kind: str) -> ReadBack | None:
    with contextlib.suppress(DialogOpen):
        result = await handle.check("setPicked", text)
        if "refused" in result:
            raise _refused(handle, kind)

        async def read_back() -> None:
            held = await handle.run("value")
            if held and held["text"] != result["value"]:
                raise NotYet(f"the page changed {handle.what} to {quoted(held['text'])}", hint="give another value")

        return read_back
    return None


async def _step_to(handle: Handle, text: str) -> ReadBack:
    """Set an ARIA slider or spin button with its keys."""
    wanted, scale = targets.as_number(text), await handle.run("range")
    if scale["now"] is None:
        hint = "move it with `omabox browser press Right --on TARGET`"
        raise OmaboxError(f"{handle.what} does not say what its value is", hint=hint)
    low = -math.inf if scale["low"] is None else scale["low"]
    high = math.inf if scale["high"] is None else scale["high"]
    if not (math.isfinite(wanted) and low <= wanted <= high):
        limits = f" from {low:g} to {high:g}" if math.isfinite(high - low) else ""
        raise OmaboxError(f"{handle.what} would not take {quoted(text[:200])}", hint=f"write a number{limits}")
    await handle.check("focus", "keys")
    slider = _Slider(handle, scale["now"])
    if wanted in (low, high) and wanted != slider.value:
        await slider.press("Home" if wanted == low else "End")
    for lower, higher in (("PageDown", "PageUp"), ("ArrowDown", "ArrowUp"), ("ArrowLeft", "ArrowRight")):
        await slider.approach(wanted, lower, higher)

    async def read_back() -> None:
        now = (await handle.run("range"))["now"]
        if now is not None and not math.isclose(now, wanted, rel_tol=1e-9, abs_tol=1e-9):
            raise NotYet(f"{handle.what} went to {now:g}, and its keys get no nearer", hint="give one of its steps")

    return read_back


class _Slider:
    def __init__(self, handle: Handle, value: float) -> None:
        self._handle, self.value = handle, value

    async def press(self, key: str, times: int = 1) -> float:
        """Press a key, and return by how much the value changed."""
        before = self.value
        await input.send_keys(self._handle.page, keys.for_combo(key) * times)

        async def has_moved() -> bool:
            now = (await self._handle.run("range"))["now"]
            self.value = before if now is None else now
            return self.value != before

        await comes_true(has_moved, STEP_TIMEOUT)
        return self.value - before

    async def approach(self, wanted: float, lower: str, higher: str) -> None:
        """Get as near as a pair of keys can. A first press shows the size and the direction of their step."""
        if math.isclose(self.value, wanted, abs_tol=1e-9):
            return
        key, opposite = (higher, lower) if wanted > self.value else (lower, higher)
        step = await self.press(key)
        presses_left = MAX_SLIDER_KEYS
        while step and presses_left and (count := round((wanted - self.value) / step)):
            times, gap = min(abs(count), presses_left), abs(wanted - self.value)
            await self.press(key if count > 0 else opposite, times)
            presses_left -= times
            if abs(wanted - self.value) >= gap:
                return


async def select_text(browser: Browser, handle: Handle, text: str | None, occurrence: int | None) -> None:
    result = await handle.check("selectText", text, occurrence)
    wanted = quoted(text[:200]) if text else "any text"
    if "refused" in result:
        hint = "select with keys, as in `omabox browser press shift+End --on TARGET`"
        raise OmaboxError(f"{handle.what} keeps its selection to itself", hint=hint)
    if result.get("count") == 0:
        raise NotYet(f"{handle.what} does not show {wanted}", hint="see `omabox browser text`; case counts")
    if "count" in result:
        problem = f"{handle.what} shows {wanted} {result['count']} times"
        raise UsageError(problem, hint=f"choose with --occurrence, from 0 to {result['count'] - 1}")
    selected = await unless_interrupted(browser, handle.page, handle.run("selectedText"))
    # A style may change the case of what is drawn.
    if isinstance(selected, str) and "".join(selected.casefold().split()) != "".join(result["text"].casefold().split()):
        raise OmaboxError(f"the page does not let {wanted} be selected", hint="read it with `omabox browser text`")
