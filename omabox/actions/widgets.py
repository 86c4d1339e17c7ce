"""Native apps, through AT-SPI. With no `window`, an action looks in every one. A `role` narrows a target's name."""

from typing import Annotated, ClassVar, Generic

from msgspec import Meta

from omabox.actions.base import DEFAULT_TIMEOUT, PROMPT_DEADLINE, Action, Done, R, Seconds
from omabox.actions.elements import DEFAULT_LINES, TARGET_TIMEOUT, Element, Lines, Snapshot, Target
from omabox.actions.input import MAX_TYPED, Button, InputResult


class OnWidgets(Action[R], Generic[R], kw_only=True):
    abstract: ClassVar[bool] = True

    window: str | None = None
    role: str | None = None
    timeout: Seconds = TARGET_TIMEOUT

    def deadline(self) -> float:
        # A very long list takes a while to read.
        return 4 * PROMPT_DEADLINE + self.timeout


class WidgetInput(OnWidgets[InputResult], kw_only=True):
    abstract: ClassVar[bool] = True
    drives: ClassVar[bool] = True

    wait: bool = False


class WidgetSnapshot(OnWidgets[Snapshot]):
    """The apps' widgets, one a line: all, what is `within` a target, or what has `changed` since the last."""

    within: Target | None = None
    interactive: bool = False
    changed: bool = False
    limit: Lines = DEFAULT_LINES


class WidgetRead(OnWidgets[Element]):
    """A widget as it is now, with its whole value."""

    target: Target


class WidgetWaiting(OnWidgets[Done], kw_only=True):
    abstract: ClassVar[bool] = True

    timeout: Seconds = DEFAULT_TIMEOUT


class WidgetWait(WidgetWaiting):
    """Wait until a widget is there, with `value` if one is given; or with `gone`, until none is."""

    replays: ClassVar[bool] = True
    target: Target
    value: str | None = None
    gone: bool = False


class WidgetClick(WidgetInput):
    """Scroll to a widget and click it with the pointer."""

    target: Target
    button: Button = "left"
    double: bool = False


class WidgetFill(WidgetInput):
    """Type over what a field holds, or set a slider. With `secret`, a name for the text, it is never reported."""

    secret_field: ClassVar[str] = "text"
    target: Target
    text: Annotated[str, Meta(max_length=MAX_TYPED)]
    secret: str = ""


class WidgetCheck(WidgetInput):
    """Turn a check box, a switch or a radio button on, or `off`."""

    target: Target
    off: bool = False


class WidgetSelect(WidgetInput):
    """Choose an option of a drop-down or a list."""

    target: Target
    option: Target


class WidgetMenu(WidgetInput):
    """Follow labels down a menu, and choose the last."""

    path: Annotated[list[Target], Meta(min_length=1, max_length=16)]
