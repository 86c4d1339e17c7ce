"""Date pickers, sliders, completion, a colour picker and a rich text editor."""

import re
from collections.abc import Callable
from datetime import date, datetime

from benchmarks.miniwob import vision
from benchmarks.miniwob.page import Page
from benchmarks.miniwob.solvers.registry import solves
from benchmarks.miniwob.solvers.snapshots import following
from omabox import OmaboxError
from omabox.actions.elements import Element

STYLE_KEYS = {"bold": "ctrl+b", "italics": "ctrl+i", "underlined": "ctrl+u"}


def shown_month(page: Page) -> date:
    """Return the first day of the month that the open date picker shows."""
    title = page.wait_for(lambda: re.search(r"[A-Z][a-z]+\s\d{4}", page.text()), "the date picker")
    return datetime.strptime(" ".join(title[0].split()), "%B %Y").date()


def pick_date(page: Page, field: Element, written: str) -> None:
    """Open a field's date picker, turn to the month of a date such as 12/31/2016, and click the day."""
    wanted = datetime.strptime(written, "%m/%d/%Y").date()
    page.click(field)
    shown = shown_month(page)
    months_ahead = (wanted.year - shown.year) * 12 + wanted.month - shown.month
    for _ in range(abs(months_ahead)):
        page.click("Next" if months_ahead > 0 else "Prev")
    page.click(str(wanted.day), role="link")


@solves("choose-date", "choose-date-easy", "choose-date-medium", "choose-date-nodelay")
def choose_a_date(page: Page) -> None:
    (written,) = page.instruction(r"(\d+/\d+/\d+)")
    pick_date(page, page.elements("textbox")[0], written)
    page.click("Submit")


def suggestions(page: Page) -> list[Element]:
    """Wait for a field's list of completions, and return its entries."""

    def entries() -> list[Element]:
        elements = page.elements()
        lists = [element for element in elements if element.role == "list"]
        return [entry for entry in following(elements, lists[0]) if entry.name and entry.ref] if lists else []

    return page.wait_for(entries, "the list of completions")


def complete(page: Page, field: str, text: str, is_wanted: Callable[[str], bool]) -> None:
    """Put text into a field, and choose the first of its completions that is wanted."""
    page.fill(field, text)
    entries = suggestions(page)
    position = next(index for index, entry in enumerate(entries) if is_wanted(entry.name))
    try:
        page.click(entries[position], timeout=0)
    except OmaboxError:
        # An entry that wraps differently under the pointer makes the list flicker, so the keyboard must do.
        page.hover(field)
        page.press("ArrowDown")
        while not any(box.value == entries[position].name for box in page.elements("textbox")):
            page.press("ArrowDown")
        page.press("Enter")


@solves("use-autocomplete", "use-autocomplete-nodelay")
def complete_a_word(page: Page) -> None:
    start, end = page.instruction('starts with "(.*?)"(?: and ends with "(.*)")?')
    complete(page, "Tags", start, lambda name: name.startswith(start) and name.endswith(end))
    page.click("Submit")


def slide_to(page: Page, value: int, position: int = 0) -> None:
    """Move a slider with the arrow keys. It tells its value only by the number that the page writes after it."""
    elements = page.elements()
    handle = [element for element in elements if element.hint == "slider handle"][position]
    steps = value - int(following(elements, handle)[0].name)
    if steps:
        page.press(*["ArrowRight" if steps > 0 else "ArrowLeft"] * abs(steps), target=handle)


@solves("use-slider")
def set_a_slider(page: Page) -> None:
    (value,) = page.instruction(r"Select (-?\d+)")
    slide_to(page, int(value))
    page.click("Submit")


@solves("use-slider-2")
def set_three_sliders(page: Page) -> None:
    for position, value in enumerate(page.instruction(r"\[(\d+),(\d+),(\d+)\]")):
        slide_to(page, int(value), position)
    page.click("Submit")


@solves("use-spinner")
def set_a_spinner(page: Page) -> None:
    (value,) = page.instruction(r"Select (-?\d+)")
    # The field ignores keys, so only its arrows, which point north and south, will do.
    arrow = "triangle 1 n" if int(value) > 0 else "triangle 1 s"
    for _ in range(abs(int(value))):
        page.click(arrow)
    page.click("Submit")


def submit_colour(page: Page, colour: vision.Colour) -> None:
    page.fill("", bytes(colour).hex().upper(), role="textbox")
    # The picker lies over the button until the field loses the focus.
    page.press("Tab")
    page.click("Submit")


@solves("use-colorwheel")
def pick_a_named_colour(page: Page) -> None:
    (name,) = page.instruction(r"Select (\w+)")
    submit_colour(page, vision.colour_named(name))


@solves("use-colorwheel-2")
def pick_a_shown_colour(page: Page) -> None:
    swatch = page.elements("image")[0]
    submit_colour(page, vision.colour_named(swatch.hint or ""))


@solves("text-editor")
def style_text(page: Page) -> None:
    words, style, colour = page.instruction(r"(?:give|make) (?:the text )?(\S+) the (?:style (\w+)|color (\w+))")
    editor = next(field for field in page.elements("textbox") if field.value)
    if words == "everything":
        words = editor.value or ""
    page.select_text(editor, words)
    if style:
        page.press(STYLE_KEYS[style])
    else:
        pick_text_colour(page, colour)
    page.click("Submit")


def pick_text_colour(page: Page, name: str) -> None:
    """Open the editor's palette, and click the strong colour that is nearest in hue to the named one."""
    # The editor notes its selection only after a moment, and the picker takes the selection away.
    page.wait_still()
    page.click("picker label")
    wanted = vision.colour_named(name)
    swatches = [each for each in page.elements("clickable") if (each.hint or "").startswith(("#", "rgb"))]
    palette = {swatch: vision.colour_named(swatch.hint or "") for swatch in swatches}
    strong = [swatch for swatch, colour in palette.items() if max(colour) - min(colour) > 128]
    page.click(min(strong, key=lambda swatch: vision.hue_distance(palette[swatch], wanted)))
