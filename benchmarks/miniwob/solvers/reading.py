"""Reading, copying and selecting text, and sums."""

import operator

from benchmarks.miniwob.page import Page
from benchmarks.miniwob.solvers.forms import submit_answer
from benchmarks.miniwob.solvers.registry import solves
from benchmarks.miniwob.solvers.snapshots import sections

OPERATORS = {"+": operator.add, "-": operator.sub, "x": operator.mul}


def texts(page: Page) -> list[str]:
    """Return each text after the instruction."""
    return [element.name for element in page.elements("text")[1:]]


@solves("copy-paste", "copy-paste-2")
def copy_and_paste(page: Page) -> None:
    (number,) = page.instruction(r"Copy the text (?:from the (\d))?")
    fields = page.elements("textbox")
    sources = [field for field in fields if field.value]
    (destination,) = [field for field in fields if not field.value]
    page.press("ctrl+a", "ctrl+c", target=sources[int(number or 1) - 1])
    page.press("ctrl+v", target=destination)
    page.click("Submit")


@solves("find-word")
def find_a_word(page: Page) -> None:
    (number,) = page.instruction(r"Find the (\d+)")
    submit_answer(page, texts(page)[0].split()[int(number) - 1].strip(".,"))


@solves("scroll-text")
def find_the_last_word(page: Page) -> None:
    whole = page.text(page.elements("textbox")[0])
    submit_answer(page, whole.split()[-1].strip(".,"))


@solves("scroll-text-2")
def scroll_to_an_end(page: Page) -> None:
    (end,) = page.instruction("to the (top|bottom)")
    page.scroll(page.elements("textbox")[0], "up" if end == "top" else "down", 10_000)
    page.click("Submit")


@solves("text-transform")
def read_skewed_letters(page: Page) -> None:
    submit_answer(page, "".join(texts(page)))


@solves("highlight-text", "highlight-text-2")
def select_a_paragraph(page: Page) -> None:
    (number,) = page.instruction(r"in the (\d?)")
    paragraph = texts(page)[int(number or 1) - 1]
    page.select_text(paragraph, paragraph)
    page.click("Submit")


def table(page: Page) -> dict[str, str]:
    """Read a table of two columns."""
    cells = [cell.name for cell in page.elements("cell")]
    return dict(zip(cells[::2], cells[1::2], strict=True))


@solves("read-table")
def copy_from_a_table(page: Page) -> None:
    (key,) = page.instruction("value of (.*) into")
    submit_answer(page, table(page)[key])


@solves("read-table-2")
def fill_a_form_from_a_table(page: Page) -> None:
    values = table(page)
    for label, field, *_ in sections(page.elements(), lambda element: element.name.endswith(":")):
        page.fill(field, values[label.name.removesuffix(":")])
    page.click("Submit")


@solves("simple-arithmetic")
def work_out_a_sum(page: Page) -> None:
    first, sign, second, _ = texts(page)[0].split()
    submit_answer(page, OPERATORS[sign](int(first), int(second)))


@solves("simple-algebra")
def solve_for_x(page: Page) -> None:
    first, sign, second, _, result = texts(page)[0].split()
    if first == "x":
        answer = int(result) - int(second) if sign == "+" else int(result) + int(second)
    else:
        answer = int(result) - int(first) if sign == "+" else int(first) - int(result)
    submit_answer(page, answer)


@solves("odd-or-even")
def mark_odd_and_even(page: Page) -> None:
    for row, number in enumerate(texts(page)):
        page.click("Odd" if int(number) % 2 else "Even", nth=row)
    page.click("Submit")


@solves("terminal")
def delete_a_file(page: Page) -> None:
    (extension,) = page.instruction(r"(?:the extension (\S+)|no file extension)")
    (keyboard,) = page.elements("textbox")
    page.type(keyboard, "ls\n")
    # The listing is the last line before the prompt.
    files = texts(page)[-2].split()
    wanted = next(name for name in files if (name.endswith(extension) if extension else "." not in name))
    page.type(keyboard, f"rm {wanted}\n")
