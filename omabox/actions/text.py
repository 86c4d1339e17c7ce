"""The text that windows show, whatever draws them."""

from enum import StrEnum
from typing import Annotated

from msgspec import Meta, Struct, field

from omabox.actions.base import PROMPT_DEADLINE, Action, Effect, Names
from omabox.actions.fields import Argument, Option
from omabox.actions.meanings import DEFAULT_TIMEOUT, FREE_TEXT, Gone, RegionOption, TimeoutOption, WindowOption
from omabox.actions.reports import TextResult
from omabox.errors import UsageError
from omabox.text.escaping import one_line

# OCR of several large windows takes a while on a busy machine.
READING_DEADLINE = 4 * PROMPT_DEADLINE

Ocr = Annotated[bool, Option("Read the pixels, even if there is a better source.")]


class Source(StrEnum):
    TERMINAL = "terminal"
    PAGE = "page"
    WIDGETS = "widgets"
    OCR = "ocr"


class WindowText(Struct):
    address: str
    # For a layer, this is `layer:NAME`.
    app_class: str = field(name="class")
    title: str
    # None if the window could not be read at all.
    source: Source | None
    text: str
    # Why it was not read from its best source.
    problem: str | None = None

    @property
    def heading(self) -> str:
        return f"{self.address} {one_line(self.app_class)} {self.title!r} [{self.source or 'not read'}]"


def under_headings(windows: list[WindowText]) -> str:
    """Return each window's text under its heading, indented so that it cannot pass for another heading."""
    lines = []
    for window in windows:
        lines.append(window.heading)
        lines += [f"  {one_line(line.expandtabs())}".rstrip() for line in window.text.splitlines()]
    return "\n".join(lines)


class ShownText(TextResult):
    # The named window's text, or else that of each window under a heading.
    text: str
    windows: list[WindowText]

    def __str__(self) -> str:
        return self.text


class FoundText(TextResult):
    # The windows that show the text, each with only the lines that it is on. It is empty once the text has gone.
    windows: list[WindowText]

    def __str__(self) -> str:
        return under_headings(self.windows)


class Text(Action[ShownText]):
    """Read a window's text: from its terminal, page or widgets, or else by OCR. By default, every window on show."""

    names = Names(cli="text", python="text", mcp="desktop text")
    effect = Effect.READ

    window: WindowOption = None
    region: RegionOption = None
    ocr: Ocr = False

    def deadline(self) -> float:
        return READING_DEADLINE


class WaitText(Action[FoundText]):
    """Wait until a window shows some text."""

    names = Names(cli="wait text", python="wait_text", mcp="wait text")
    effect = Effect.CHANGE

    text: Annotated[str, Meta(max_length=2000), FREE_TEXT, Argument("Part of the text. Case counts; spacing does not.")]
    window: WindowOption = None
    gone: Gone = False
    ocr: Ocr = False
    timeout: TimeoutOption = DEFAULT_TIMEOUT

    def check(self) -> None:
        if not self.text.strip():
            raise UsageError(
                "the text to wait for is empty", hint="to wait for any window, use `omabox wait window SEL`"
            )

    def deadline(self) -> float:
        return READING_DEADLINE + self.timeout
