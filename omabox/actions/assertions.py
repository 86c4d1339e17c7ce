"""Assertions, which are tried again until they hold. Python's `expect` is made of these."""

from typing import Annotated, Literal

from msgspec import Meta

from omabox.actions.base import Action, Effect, Names
from omabox.actions.browser import TabOption
from omabox.actions.elements import LONGEST_FILL, TARGET_TIMEOUT, Label, Target
from omabox.actions.fields import Argument, Option
from omabox.actions.meanings import FREE_TEXT, TimeoutOption, WindowOption
from omabox.actions.reports import TextResult
from omabox.actions.text import READING_DEADLINE
from omabox.errors import UsageError

Condition = Literal["visible", "text", "contains", "value", "state", "count", "tree"]
STATES = ("checked", "enabled", "disabled", "editable", "focused", "selected", "expanded")
ON_TEXTS = ("text", "contains", "value")
READABLE = ("text", "value", "count", "tree")


class Seen(TextResult):
    # The text, value, states, count or tree that there was.
    text: str

    def __str__(self) -> str:
        return self.text


class ExpectThat(Action[Seen]):
    """Wait until a target is as expected, or else fail with what was last seen."""

    # MCP's list of tools has no room for it. Its waits become the same assertions in an exported test.
    names = Names(cli="wait that", python="expect_that")
    effect = Effect.CHANGE

    condition: Annotated[Condition, Argument("What to look at. Only contains and tree need no target.")]
    expected: Annotated[
        Annotated[str, Meta(max_length=LONGEST_FILL)] | None,
        FREE_TEXT,
        Argument(f"A text, a number, a tree, or one of {', '.join(STATES)}.", "EXPECTED"),
    ] = None
    target: Annotated[Target | None, Option("A ref, a name or a description.", "--on", metavar="TARGET")] = None
    page: Annotated[bool, Option("Look in the browser's page, and not among widgets.")] = False
    negated: Annotated[bool, Option("Wait until it is not so.", "--not")] = False
    regex: Annotated[bool, Option("The expected text is a regular expression to search for.")] = False
    mask: Annotated[list[Label], Meta(max_length=100), Option("Leave it out of the tree.", metavar="TARGET")] = []
    read: Annotated[bool, Option("Expect nothing, and return the text, value, count or tree.")] = False
    window: WindowOption = None
    tab: TabOption = None
    timeout: TimeoutOption = TARGET_TIMEOUT

    def check(self) -> None:
        if not self.read:
            self._check_expected()
        elif self.condition not in READABLE or self.expected is not None or self.negated:
            hint = f"give only one of {', '.join(READABLE)}, or else drop --read"
            raise UsageError("a reading expects nothing", hint=hint)
        if not self.target and self.condition not in ("contains", "tree"):
            raise UsageError(f"{self.condition} needs a target", hint="name one with --on")
        if self.regex and self.condition not in ON_TEXTS:
            raise UsageError(f"{self.condition} takes no regular expression", hint="drop --regex")
        if self.mask and self.condition != "tree":
            raise UsageError("only a tree has masks", hint="drop --mask")
        if self.negated and self.condition == "tree":
            raise UsageError("a tree cannot be expected to differ", hint="say what is to change, as a text or a count")
        if self.page and self.window:
            raise UsageError("a page is chosen by its tab", hint="drop --window")
        if self.tab is not None and not self.page:
            raise UsageError("only a page has a tab", hint="add --page")

    def _check_expected(self) -> None:
        condition, expected = self.condition, self.expected
        if condition == "visible" and expected is not None:
            raise UsageError("visible takes no expected value", hint="name the target with --on")
        if condition == "state" and expected not in STATES:
            raise UsageError(f"{expected!r} is not a state", hint=f"choose from {', '.join(STATES)}")
        if condition == "count" and not (expected and expected.isdecimal() and len(expected) < 10):
            raise UsageError(f"{expected!r} is not a count", hint="give a whole number, from 0")
        if condition != "visible" and expected is None:
            raise UsageError(f"{condition} needs what is expected", hint="give it, or use --read")
        if condition == "contains" and not (expected or "").strip():
            raise UsageError("every text contains an empty one", hint="give some words")

    def is_replayed(self) -> bool:
        return not self.read

    def deadline(self) -> float:
        return READING_DEADLINE + self.timeout
