"""Filling a field, a cell or a slider, and reading it back."""

import math

from omabox.actions.elements import quoted
from omabox.actions.input import InputResult
from omabox.actions.widgets import WidgetFill
from omabox.elements import targets
from omabox.elements.retries import NotYet, comes_true
from omabox.elements.targets import FIELDS
from omabox.elements.tree import Node
from omabox.elements.widgets.describing import range_of
from omabox.errors import OmaboxError, UsageError
from omabox.session.handlers.input.keyboard import type_text
from omabox.session.handlers.registry import redacting_handler
from omabox.session.handlers.widgets import reach, shell_input
from omabox.session.handlers.widgets.aiming import caught_up
from omabox.session.handlers.widgets.found import Found
from omabox.session.handlers.widgets.input import act, confirm
from omabox.session.handlers.widgets.labels import control_of
from omabox.session.handlers.widgets.search import Search
from omabox.session.session import Session
from omabox.session.shown_secrets import guard_typed_text

TAKE_TEXT = ("textbox", "slider", "spinbutton")
MAX_STEPS = 1000


@redacting_handler
async def fill(session: Session, action: WidgetFill) -> InputResult:
    layout = await session.compositor.keyboard.layout()
    layout.text(action.text)

    async def perform(search: Search, found: Found) -> None:
        found = control_of(found, TAKE_TEXT)
        if found.is_in_shell:
            await shell_input.fill(search, found, action)
            return
        is_sheet_cell = found.widget.is_sheet_cell
        if found.node.role not in TAKE_TEXT and not is_sheet_cell:
            hint = (
                "use `omabox widget click TARGET`, `omabox widget select TARGET OPTION` or `omabox widget check TARGET`"
            )
            raise OmaboxError(f"{found} takes no text", hint=hint)
        if blocked := {"disabled", "readonly"} & set(found.node.states):
            raise NotYet(
                f"{found} is {blocked.pop()}", hint="`omabox widget snapshot` may show what the app wants first"
            )
        await guard_typed_text(session, action, is_password_field="password" in found.node.states)
        if is_sheet_cell:
            await _fill_cell(search, found, action)
        elif found.node.role == "textbox":
            await _replace_text(search, found, action)
        else:
            await _set_number(search, found, action)

    return await act(session, action, action.target, perform, FIELDS)


async def _type(search: Search, found: Found, text: str) -> None:
    compositor, window = search.session.compositor, found.window.surface
    if not await reach.has_focus(search, found):
        raise OmaboxError(f"{found} lost the focus, so nothing was typed", hint="look with `omabox shot`")
    address = window.address if found.window.stage.is_window else ""
    await type_text(compositor, await compositor.keyboard.layout(), text, window=address)
    await caught_up(found.widget)


def _fault(action: WidgetFill, node: Node) -> str:
    shown = targets.describe_held(node.value or "", secret=bool(action.secret))
    return f"holds {shown} after the text was typed"


async def _replace_text(search: Search, found: Found, action: WidgetFill) -> None:
    text, before = action.text, found.node.value or ""
    if set(text) & {"\n", "\t"} and not found.toolkit.takes_lines(found.widget):
        raise UsageError(
            f"{found} takes one line, with no tab", hint="press Return or Tab afterwards with `omabox keys COMBO`"
        )
    if not await reach.takes_focus(search, found):
        await _set_text(search, found, text)
        search.session.notices.append(f"{found} does not confirm its focus, so the toolkit's own action was used")
    elif found.node.role == "spinbutton" and not found.toolkit.types_dates:
        await _set_text(search, found, text)
    elif text:
        await reach.press(search, found, "ctrl+a")
        await _type(search, found, text)
        await _drop_completion(search, found, text)
    else:
        await reach.press(search, found, "ctrl+a", "BackSpace")
    search.session.by_name.last_filled = found.widget

    def holds(node: Node) -> bool:
        if "password" in node.states:
            return ("filled" in node.states) == bool(text)
        held = node.value or ""
        was_added_to = bool(before.strip()) and _is_insertion(text, before, held)
        return targets.field_accepted(text, held) and not was_added_to

    await confirm(search, found, holds, lambda node: _fault(action, node))


async def _set_text(search: Search, found: Found, text: str) -> None:
    """Have the toolkit put the text in the field. Keys would go to whichever widget has the focus."""
    field = found.widget.accessible
    can_be_set = await search.ask(found, field.has("EditableText")) and await reach.window_has_keyboard(search, found)
    if not (can_be_set and await search.ask(found, field.call("EditableText.SetTextContents", "s", text))):
        raise NotYet(f"{found} does not take the focus, so nothing was typed", hint="look with `omabox shot`")


def _is_insertion(text: str, before: str, after: str) -> bool:
    """Return whether `after` is `before` with the text put into it."""
    return len(after) == len(before) + len(text) and after.replace(text, "", 1) == before


async def _drop_completion(search: Search, found: Found, text: str) -> None:
    """Delete what the app has added after the text, and selected, as its guess of the rest."""
    field = found.widget.accessible
    length = await search.ask(found, field.get("Text.CharacterCount")) or 0
    if length > len(text) and await search.ask(found, field.call("Text.GetNSelections")):
        await reach.press(search, found, "Delete")


async def _fill_cell(search: Search, found: Found, action: WidgetFill) -> None:
    text, cell = action.text, found.widget.accessible
    if set(text) & {"\n", "\t"}:
        raise UsageError(f"{found} takes one line, with no tab", hint="fill each cell by its own name")
    await reach.focus(search, found)
    if text:
        await _type(search, found, text)
    # Delete empties the cell, or else drops the completion that the sheet offers from other cells.
    await reach.press(search, found, *(["Delete", "Return"] if text else ["Delete"]))

    async def holds() -> bool:
        # The app may have refused the text with a dialog.
        if not await reach.window_has_keyboard(search, found):
            return False
        # A formula comes without its equals sign, and is cut off at its first colon or comma.
        if formula := (await search.ask(found, cell.attributes())).get("Formula", ""):
            return targets.field_accepted(formula, text)
        held = await search.ask(found, cell.text()) or ""
        return targets.field_accepted(text, held) or await _is_same_number(search, found, text)

    if not await comes_true(holds, reach.EFFECT_TIMEOUT):
        held = Node("cell", value=await search.ask(found, cell.text()))
        raise OmaboxError(f"{found} {_fault(action, held)}", hint="look with `omabox shot`")


async def _is_same_number(search: Search, found: Found, text: str) -> bool:
    """Return whether a cell has the typed number, whatever format it shows it in."""
    value = await search.ask(found, found.widget.accessible.get("Value.CurrentValue"))
    return bool(value) and math.isclose(value, targets.as_number(text))


async def _set_number(search: Search, found: Found, action: WidgetFill) -> None:
    accessible, number = found.widget.accessible, targets.as_number(action.text)
    low, high = await search.ask(found, range_of(accessible))
    if low == high and found.node.role == "spinbutton":
        # It states no range, as a page's number field or a date may not.
        await _replace_text(search, found, action)
        return
    if not low <= number <= high:
        raise OmaboxError(
            f"{found} would not take {quoted(action.text)}", hint=f"write a number from {low:g} to {high:g}"
        )
    await reach.check_unblocked(search, found)
    if found.toolkit.sets_values:
        await search.ask(found, accessible.set_value(number))
    else:
        await _step_to(search, found, number)
    await confirm(
        search,
        found,
        lambda node: math.isclose(targets.as_number(node.value or ""), number, rel_tol=1e-6),
        lambda node: f"went to {node.value}",
    )


async def _step_to(search: Search, found: Found, number: float) -> None:
    """Press the arrow keys until the value reaches the number, or stops moving."""
    await reach.focus(search, found)

    async def value() -> float:
        return float(await search.ask(found, found.widget.accessible.get("Value.CurrentValue")) or 0)

    before = await value()
    is_rising = before < number
    for _ in range(MAX_STEPS):
        if before == number or (before < number) != is_rising:
            return

        async def has_moved(before: float = before) -> bool:
            return await value() != before

        await reach.press(search, found, "Up" if is_rising else "Down")
        if not await comes_true(has_moved, reach.SETTLE_TIMEOUT):
            return
        before = await value()
