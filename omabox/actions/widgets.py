"""Native apps, through AT-SPI. With no `window`, an action looks in every one."""

from typing import Annotated, Generic

from msgspec import Meta

from omabox.actions.base import PROMPT_DEADLINE, Action, Done, Effect, Names, R
from omabox.actions.elements import (
    DEFAULT_LINES,
    TARGET_TIMEOUT,
    Changed,
    Element,
    Find,
    Interactive,
    Label,
    Limit,
    NarrowedTarget,
    Nth,
    Off,
    RoleOption,
    Snapshot,
    Target,
    TargetTimeout,
    TargetWithin,
    Within,
    check_target,
)
from omabox.actions.fields import Argument, Option
from omabox.actions.input import MAX_TYPED, ButtonArgument, Double, Hold, InputResult, Wait
from omabox.actions.meanings import (
    DEFAULT_TIMEOUT,
    FREE_TEXT,
    SECRET,
    Expect,
    Gone,
    SecretName,
    TimeoutOption,
    WindowOption,
)
from omabox.actions.reports import Report
from omabox.errors import UsageError

CHECKABLE_ROLES = ("checkbox", "radio", "switch", "togglebutton", "menuitemcheckbox", "menuitemradio")


class OnWidgets(Action[R], Generic[R], kw_only=True):
    abstract = True

    window: WindowOption = None
    role: RoleOption = None
    timeout: TargetTimeout = TARGET_TIMEOUT

    def deadline(self) -> float:
        # A very long list takes a while to read.
        return 4 * PROMPT_DEADLINE + self.timeout


class OnWidget(OnWidgets[R], Generic[R], kw_only=True):
    """An action on one widget. Its first field is the target."""

    abstract = True

    within: TargetWithin = None
    nth: Nth = None
    id: Annotated[Label | None, Option("Only a target with this id or object name.", metavar="ID")] = None

    def check(self) -> None:
        check_target(getattr(self, "target", None), self.role, self.id)


class WidgetInput(OnWidget[InputResult], kw_only=True):
    abstract = True
    effect = Effect.INPUT

    wait: Wait = False
    expect: Expect = None


class WidgetSnapshot(OnWidgets[Snapshot]):
    """Read the widgets on show, one a line. A window with none is read by OCR."""

    names = Names(cli="widget snapshot", python="widget.snapshot", mcp="widget snapshot")
    effect = Effect.READ

    within: Within = None
    interactive: Interactive = False
    changed: Changed = False
    limit: Limit = DEFAULT_LINES
    find: Find = None


class WidgetRead(OnWidget[Element]):
    """Read a widget's whole value, or for one with none its state or its name."""

    names = Names(cli="widget read", python="widget.read", mcp="widget read")
    effect = Effect.READ

    target: NarrowedTarget = ""

    def report(self, result: Element) -> Report:
        if result.role in CHECKABLE_ROLES:
            return Report(result, "checked" if "checked" in result.states else "unchecked")
        return Report(result, result.name if result.value is None else result.value)


class WidgetSeen(Done, omit_defaults=True):
    # No widget had the target as its name, but a field held it.
    by_value: bool = False


class WidgetWaiting(OnWidget[WidgetSeen], kw_only=True):
    abstract = True

    timeout: TimeoutOption = DEFAULT_TIMEOUT


class WidgetWait(WidgetWaiting):
    """Wait until a widget is there."""

    names = Names(cli="widget wait", python="widget.wait", mcp="widget wait")
    effect = Effect.CHANGE

    target: NarrowedTarget = ""
    value: Annotated[str | None, Option("Wait until it has this value.", metavar="TEXT")] = None
    gone: Gone = False


class WidgetClick(WidgetInput):
    """Scroll to a widget and click it with the pointer."""

    names = Names(cli="widget click", python="widget.click", mcp="widget click")

    target: NarrowedTarget = ""
    button: ButtonArgument = "left"
    double: Double = False
    hold: Hold = 0

    def check(self) -> None:
        super().check()
        if self.hold and self.double:
            raise UsageError("a held click cannot be a double one", hint="drop --hold, or click once")

    def deadline(self) -> float:
        return super().deadline() + self.hold


class WidgetHover(WidgetInput):
    """Scroll to a widget and rest the pointer on it."""

    names = Names(cli="widget hover", python="widget.hover", mcp="widget hover")

    target: NarrowedTarget = ""


class WidgetDrag(WidgetInput):
    """Drag a widget onto another."""

    names = Names(cli="widget drag", python="widget.drag", mcp="widget drag")

    target: NarrowedTarget
    onto: Annotated[Target, Argument("Where to drop it: a ref or a name.")]


class WidgetFill(WidgetInput):
    """Type over what a field holds, or set a slider to a number."""

    names = Names(cli="widget fill", python="widget.fill", mcp="widget fill")

    target: NarrowedTarget
    text: Annotated[str, Meta(max_length=MAX_TYPED), SECRET, FREE_TEXT, Argument("The new text.")]
    secret: SecretName = ""


class WidgetCheck(WidgetInput):
    """Turn a check box, a switch or a radio button on."""

    names = Names(cli="widget check", python="widget.check", mcp="widget check")

    target: NarrowedTarget = ""
    off: Off = False


class WidgetSelect(WidgetInput):
    """Choose an option of a drop-down or a list."""

    names = Names(cli="widget select", python="widget.select", mcp="widget select")

    target: NarrowedTarget
    option: Annotated[Label, FREE_TEXT, Argument("The option's label.")]


class WidgetMenu(WidgetInput):
    """Follow labels down a menu, and choose the last."""

    names = Names(cli="widget menu", python="widget.menu", mcp="widget menu")

    path: Annotated[list[Label], Meta(min_length=1, max_length=16), Argument("The menu's labels, in order.", "LABEL")]
