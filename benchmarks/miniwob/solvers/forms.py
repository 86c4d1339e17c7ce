"""Text fields, check boxes, radio buttons and lists."""

from datetime import datetime

from benchmarks.miniwob.page import Page
from benchmarks.miniwob.solvers.registry import solves
from benchmarks.miniwob.solvers.snapshots import named, of_role
from benchmarks.miniwob.solvers.synonyms import are_similar
from benchmarks.miniwob.solvers.widgets import slide_to
from omabox import OmaboxError
from omabox.actions.elements import Element


def submit_answer(page: Page, answer: object) -> None:
    """Put the answer into the page's last field, and submit it."""
    page.fill(page.elements("textbox")[-1], str(answer))
    page.click("Submit")


@solves("enter-text", "enter-text-dynamic")
def enter_text(page: Page) -> None:
    (text,) = page.instruction('"(.*)"')
    submit_answer(page, text)


@solves("enter-text-2")
def enter_text_in_another_case(page: Page) -> None:
    text, case = page.instruction('"(.*)" in all (upper|lower)')
    submit_answer(page, text.upper() if case == "upper" else text.lower())


@solves("enter-date")
def enter_a_date(page: Page) -> None:
    month, day, year = page.instruction(r"(\d+)/(\d+)/(\d+)")
    submit_answer(page, f"{year}-{month}-{day}")


@solves("enter-time")
def enter_a_time(page: Page) -> None:
    clock, half = page.instruction(r"(\d+:\d+)\s(AM|PM)")
    submit_answer(page, datetime.strptime(clock + half, "%I:%M%p").strftime("%H:%M"))


@solves("enter-password")
def enter_a_password_twice(page: Page) -> None:
    (password,) = page.instruction('"(.*)"')
    for field in page.elements("textbox"):
        page.fill(field, password)
    page.click("Submit")


@solves("login-user", "login-user-popup")
def log_in(page: Page) -> None:
    texts = page.instruction('username "(.*)" and the password "(.*)"')
    for field, text in zip(page.elements("textbox"), texts, strict=True):
        try:
            page.fill(field, text, timeout=0)
        except OmaboxError:
            # A field may open a popup when it gets the focus, and stay disabled until that is closed.
            page.click("Cancel")
            page.fill(field, text)
    page.click("", role="button")


@solves("click-checkboxes", "click-checkboxes-large", "click-checkboxes-transfer", "click-option")
def tick_named_boxes(page: Page) -> None:
    (names,) = page.instruction("Select (.*) and click Submit")
    elements = page.elements()
    if names != "nothing":
        for name in names.split(", "):
            page.check(named(elements, name)[0])
    page.click("Submit")


@solves("click-checkboxes-soft")
def tick_similar_words(page: Page) -> None:
    (words,) = page.instruction("similar to (.*) and click Submit")
    for box in page.elements("checkbox"):
        if any(are_similar(box.name, word) for word in words.split(", ")):
            page.check(box.name)
    page.click("Submit")


@solves("choose-list")
def choose_from_a_drop_down(page: Page) -> None:
    (name,) = page.instruction("Select (.*) from the list")
    page.select("", [name], role="combobox")
    page.click("Submit")


@solves("click-scroll-list")
def choose_from_a_list(page: Page) -> None:
    (names,) = page.instruction("Select (.*) from the scroll list")
    # A name may have a comma of its own.
    wanted = [option.name for option in page.elements("option") if f", {option.name}, " in f", {names}, "]
    page.select("", wanted, role="listbox")
    page.click("Submit")


@solves("form-sequence")
def set_a_slider_and_a_box(page: Page) -> None:
    value, number = page.instruction(r"Select (-?\d+) with the slider, click the (\d)")
    slide_to(page, int(value))
    page.check("", role="checkbox", nth=int(number) - 1)
    page.click("Submit")


@solves("form-sequence-2")
def set_a_radio_button_and_a_field(page: Page) -> None:
    radio, text, field = page.instruction(r'Check the (\d).* "(.*)" into the (\d)')
    page.check("", role="radio", nth=int(radio) - 1)
    page.fill("", text, role="textbox", nth=int(field) - 1)
    page.click("Submit")


@solves("form-sequence-3")
def choose_from_a_drawn_drop_down(page: Page) -> None:
    option, button = page.instruction('Choose (.*) from the dropdown.* "(.*)"')
    page.click(page.elements("clickable")[0])
    page.click(option, role="listitem")
    page.click(button)


@solves("multi-layouts", "multi-orderings")
def search_for_a_film(page: Page) -> None:
    genre, director, year = page.instruction(r"for (.*) movies directed by (.*) from year (\d+)")
    answers = {"Genre": genre, "Director": director, "Year": year, "Released": year}

    def answer_to(label: Element) -> str | None:
        return next((answer for word, answer in answers.items() if word in label.name), None)

    # A label may come before its field or after it, but labels and fields are in the same order.
    elements = page.elements()[1:]
    labels = [element for element in elements if answer_to(element) and element.role != "row"]
    for label, field in zip(labels, of_role(elements, "textbox"), strict=True):
        page.fill(field, answer_to(label) or "")
    page.click(next(element for element in elements if element.name in ("Submit", "Search", "Go!")))


@solves("sign-agreement")
def sign_an_agreement(page: Page) -> None:
    name, button = page.instruction('(?:name "(.*)" then press "(.*)"|cancel button)')
    if name:
        page.scroll(page.elements("textbox")[0], "down", 10_000)
        page.fill("Name", name)
    page.click(button or "Cancel")
