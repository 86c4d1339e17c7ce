"""How each kind of control is worked, and what effect the oracle must then see."""

import math
import re
from functools import partial

from benchmarks.sweep.oracle import State
from benchmarks.sweep.page import Page, appeared, comes_true, is_enabled, refs_of
from benchmarks.sweep.pairing import plain
from benchmarks.sweep.trial import EFFECT_TIMEOUT, Outcome, Trial, Verdict
from omabox import OmaboxError
from omabox.actions.elements import Element

# How long omabox may wait for a control that is already on show.
TIMEOUT = 1.5
TEXT = "Sweep 42"
ROWS = ("listitem", "treeitem", "cell")
OPTIONS = ("menuitem", "menuitemradio", "menuitemcheckbox", *ROWS)


def work(page: Page, element: Element) -> Verdict:
    ref = str(element.ref)
    if ref not in page.objects:
        return Verdict(Outcome.UNCHECKED, "the oracle found no such control")
    try:
        return WAYS.get(element.role, click)(page, element, ref)
    except OmaboxError as error:
        return Verdict(Outcome.REFUSED, f"while preparing: {error.problem}")


def click(page: Page, element: Element, ref: str, *, aimed_at: str | None = None) -> Verdict:
    """Click a control. `aimed_at` makes omabox click another one, to test the oracle."""
    trial = Trial(page, ref)
    # The focus follows the cursor in a table that selects nothing. A button gets it without being clicked.
    signs = {"selected", "focused"} if element.role in (*ROWS, "menuitem") else {"selected", "checked"}

    def has_effect() -> bool:
        return trial.got_click() or bool(signs & trial.after.flags - trial.before.flags)

    return trial.judge(partial(page.box.widget.click, aimed_at or ref, timeout=TIMEOUT), has_effect)


def choose_tab(page: Page, element: Element, ref: str) -> Verdict:
    if "selected" in element.states:
        # Choosing it shows nothing unless another tab has been chosen first.
        parent = page.objects[ref].parent
        for other in page.elements:
            is_sibling = other.ref != ref and other.ref in page.objects and page.objects[other.ref].parent == parent
            if is_sibling and other.role == "tab" and is_enabled(other):
                page.box.widget.click(str(other.ref), timeout=TIMEOUT)
                break
        else:
            return Verdict(Outcome.UNCHECKED, "it is the only tab, so a click on it shows nothing")
    return click(page, element, ref)


def choose_radio(page: Page, element: Element, ref: str) -> Verdict:
    if "checked" in element.states:
        return click(page, element, ref)
    return _turn(page, Trial(page, ref), ref, on=True)


def flip(page: Page, element: Element, ref: str) -> Verdict:
    """Turn a control over, and back again unless it has opened something."""
    trial = Trial(page, ref)
    was_on = "checked" in trial.before.flags
    there = _turn(page, trial, ref, on=not was_on)
    if there.outcome is not Outcome.WORKED or page.has_opened_something():
        return there
    back = _turn(page, trial, ref, on=was_on)
    return there if back.outcome is Outcome.VETOED else back


def _turn(page: Page, trial: Trial, ref: str, *, on: bool) -> Verdict:
    def has_effect() -> bool:
        if not trial.after.flags:
            # The click has destroyed the control.
            return trial.got_click()
        return ("checked" in trial.after.flags) == on and "mixed" not in trial.after.flags

    verdict = trial.judge(partial(page.box.widget.check, ref, off=not on, timeout=TIMEOUT), has_effect)
    if verdict.outcome is not Outcome.REFUSED or has_effect() or not trial.is_alone_affected():
        return verdict
    if trial.signalled_click() or trial.ignores_its_action(has_effect):
        return Verdict(Outcome.VETOED, verdict.message)
    return verdict


def fill_text(page: Page, element: Element, ref: str) -> Verdict:
    trial = Trial(page, ref)
    # Fields that share a buffer must each get a text that they do not have yet.
    text = TEXT if trial.before.length != len(TEXT) else f"{TEXT}0"
    return _fill(page, trial, element, text)


def fill_number(page: Page, element: Element, ref: str) -> Verdict:
    trial = Trial(page, ref)
    state = trial.before
    if state.number is not None and state.lowest != state.highest:
        return _fill(page, trial, element, _another_number(state))
    # A spin button for a date or a time does not tell its range, so try a step down, and then one up.
    text = state.text or ""
    number = next((each for each in re.finditer(r"\d+", text) if int(each[0]) > 1), None)
    if not number:
        return Verdict(Outcome.UNCHECKED, "the oracle can read no number in it")
    for step in (-1, 1):
        digits = str(int(number[0]) + step).zfill(len(number[0]))
        verdict = _fill(page, trial, element, text[: number.start()] + digits + text[number.end() :])
        if verdict.outcome is not Outcome.REFUSED:
            break
    return verdict


def _another_number(state: State) -> float:
    assert state.number is not None and state.lowest is not None and state.highest is not None
    for number in (math.floor(state.number) + 1, math.ceil(state.number) - 1):
        if state.lowest <= number <= state.highest:
            return float(number)
    return state.lowest if state.number != state.lowest else state.highest


def _fill(page: Page, trial: Trial, element: Element, value: str | float) -> Verdict:
    def has_effect() -> bool:
        state = trial.after
        if isinstance(value, float):
            return state.number is not None and math.isclose(state.number, value, abs_tol=1e-6)
        if "password" in element.states:
            return state.length == len(value)
        return state.text == value

    text = value if isinstance(value, str) else f"{value:.10g}"
    verdict = trial.judge(partial(page.box.widget.fill, str(element.ref), text, timeout=TIMEOUT), has_effect)
    if verdict.outcome is not Outcome.REFUSED or has_effect() or not trial.is_alone_affected():
        return verdict
    # Typing that never reached a field is omabox's failure, whatever the field would have made of it.
    was_reached = isinstance(value, float) or (element.role == "textbox" and "focused" in trial.after.flags)
    if was_reached and not trial.takes_directly(value, has_effect):
        return Verdict(Outcome.VETOED, verdict.message)
    return verdict


def select(page: Page, element: Element, ref: str) -> Verdict:
    shown = {plain(text) for text in Trial(page, ref).before.choice}
    option = _another_option(page, element, shown)
    if not option:
        return Verdict(Outcome.UNCHECKED, "a snapshot of it, opened, names no other option")
    elements = page.look()
    if ref not in refs_of(elements) or appeared(page.elements, elements):
        # Escape has closed the whole dialog, or has left the options open.
        control = next(control for control, each in page.controls.items() if each.ref == ref)
        page.open()
        ref = str(page.controls[control].ref)
    trial = Trial(page, ref)

    def has_effect() -> bool:
        # An option with a subtitle is shown by its title alone.
        texts = {plain(text) for text in trial.after.choice} - shown
        return any(plain(option) == text or plain(option).startswith(f"{text} ") for text in texts)

    # The drop-down's own button and field may be pressed on the way.
    trial.allow_parts()
    verdict = trial.judge(partial(page.box.widget.select, ref, option, timeout=TIMEOUT), has_effect)
    return Verdict(verdict.outcome, f'choosing "{option}": {verdict.message}') if verdict.message else verdict


def _another_option(page: Page, drop_down: Element, shown: set[str]) -> str | None:
    """Open a drop-down as a user would to see its options, and close it again."""
    others: list[Element] = []

    def has_opened() -> bool:
        options = [each for each in appeared(page.elements, page.look()) if each.role in OPTIONS]
        names = [each.name for each in options]
        unique = [each for each in options if each.name and names.count(each.name) == 1]
        others[:] = [each for each in unique if is_enabled(each) and plain(each.name) not in shown]
        return bool(others)

    page.box.widget.click(str(drop_down.ref), timeout=TIMEOUT)
    comes_true(has_opened, EFFECT_TIMEOUT)
    page.box.keys("Escape")
    comes_true(lambda: not refs_of(others) & refs_of(page.look()), EFFECT_TIMEOUT)
    return next((each.name for each in others if "selected" not in each.states), None)


WAYS = {
    "checkbox": flip,
    "switch": flip,
    "togglebutton": flip,
    "radio": choose_radio,
    "tab": choose_tab,
    "textbox": fill_text,
    "spinbutton": fill_number,
    "slider": fill_number,
    "combobox": select,
}
