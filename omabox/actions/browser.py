"""The box's Chromium. With no `tab`, an action is for the current one."""

import re
from typing import Annotated, Generic, Literal

from msgspec import Meta

from omabox.actions.base import PROMPT_DEADLINE, Action, Effect, Handwritten, Names, R
from omabox.actions.browser_results import ConsoleMessage as ConsoleMessage
from omabox.actions.browser_results import Dialog as Dialog
from omabox.actions.browser_results import Download as Download
from omabox.actions.browser_results import Evaluated as Evaluated
from omabox.actions.browser_results import Outcome as Outcome
from omabox.actions.browser_results import PageText as PageText
from omabox.actions.browser_results import Request as Request
from omabox.actions.browser_results import Tab as Tab
from omabox.actions.elements import (
    DEFAULT_LINES,
    LONGEST_FILL,
    TARGET_TIMEOUT,
    Changed,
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
    quoted,
)
from omabox.actions.fields import Argument, Described, Option
from omabox.actions.input import MAX_TYPED, ButtonArgument, DirectionArgument, Double, Modifiers, Wait
from omabox.actions.meanings import (
    DEFAULT_TIMEOUT,
    FREE_TEXT,
    SECRET,
    TARGET,
    Expect,
    SecretName,
    Timeout,
    TimeoutOption,
)
from omabox.actions.reports import Report
from omabox.actions.screen import Format, Picture
from omabox.errors import UsageError
from omabox.system.deadlines import stretched

LOAD_TIMEOUT = 30.0
# For a page that loads as the effect of an action, whose own timeout is for something else.
LOAD_DEADLINE = stretched(LOAD_TIMEOUT)
MIN_VIEWPORT, MAX_VIEWPORT = 100, 8192

OptionalTarget = Annotated[str, Meta(max_length=2000), TARGET] | None
SomeTarget = Annotated[OptionalTarget, Argument("A ref or a name. Default: the page.")]
On = Annotated[OptionalTarget, Option("A ref or a name. Default: the page.", "--on", metavar="TARGET")]
IdOption = Annotated[Label | None, Option("Only a target with this test id or DOM id.", metavar="ID")]
User = Annotated[str | None, Option("The user name, if a login is asked for.")]
TAB_HELP = "A tab's id. Default: the current one."
TabOption = Annotated[int | None, Option(TAB_HELP, metavar="ID")]


class OnTab(Action[R], Generic[R], kw_only=True):
    abstract = True
    is_on_a_page = True

    tab: TabOption = None
    timeout: TimeoutOption = DEFAULT_TIMEOUT

    def deadline(self) -> float:
        # The browser may have to start, and a page to load afterwards.
        return PROMPT_DEADLINE + 2 * LOAD_DEADLINE + self.timeout


class OnElement(OnTab[R], Generic[R], kw_only=True):
    """An action that has a `target` and a `role`."""

    abstract = True

    within: TargetWithin = None
    nth: Nth = None
    id: IdOption = None

    def has_target(self) -> bool:
        """Return whether it is for an element, and not for the whole page."""
        given = getattr(self, "target", None), getattr(self, "role", None), self.within, self.nth, self.id
        return any(each is not None for each in given)

    def check(self) -> None:
        if self.has_target():
            check_target(getattr(self, "target", None) or "", getattr(self, "role", None), self.id)


class OnTarget(OnElement[Outcome], kw_only=True):
    abstract = True
    effect = Effect.INPUT

    role: RoleOption = None
    timeout: TargetTimeout = TARGET_TIMEOUT
    wait: Wait = False
    expect: Expect = None

    def report(self, result: Outcome) -> Report:
        return Report(result, "", notes=result.lines()) if result.no_effect else super().report(result)


class Navigation(OnTab[Outcome], kw_only=True):
    abstract = True
    effect = Effect.INPUT

    timeout: Annotated[Timeout, Option("Wait this long for the page.")] = LOAD_TIMEOUT
    expect: Expect = None


class BrowserOpen(Navigation):
    """Go to a URL and wait for it to load, starting the browser if need be."""

    names = Names(cli="browser open", python="browser.open", mcp="browser open")

    url: Annotated[str, Meta(min_length=1, max_length=2**21), Argument("The page's address.")]
    new_tab: Annotated[bool, Option("Keep the current page.")] = False
    user: User = None
    password: Annotated[str | None, SECRET, Option("The password for that login.")] = None
    secret: SecretName = ""

    def check(self) -> None:
        if self.user is not None and self.password is None:
            raise UsageError("--user needs a password", hint="add --pass VAR")

    def report(self, result: Outcome) -> Report:
        loaded = result.navigated and (result.status or 0) < 400
        went_as_asked = loaded and result.url.rstrip("/") == self.url.rstrip("/")
        # The first line then only repeats the URL.
        return Report(result, str(result.tab), notes=result.lines()[1:] if went_as_asked else result.lines())


class BrowserBack(Navigation):
    """Go back a page."""

    names = Names(cli="browser back", python="browser.back", mcp="browser back")


class BrowserForward(Navigation):
    """Go forward a page."""

    names = Names(cli="browser forward", python="browser.forward", mcp="browser forward")


class BrowserReload(Navigation):
    """Load the page again."""

    names = Names(cli="browser reload", python="browser.reload", mcp="browser reload")


class BrowserDialog(Navigation):
    """Answer the page's dialog, or one of the browser's own prompts."""

    names = Names(cli="browser dialog", python="browser.dialog", mcp="browser dialog")

    answer: Annotated[Literal["accept", "dismiss"], Argument("The dialog's answer.")]
    text: Annotated[str | None, SECRET, Argument("A prompt's answer, a password, a path in the box or a button.")] = (
        None
    )
    user: User = None
    secret: SecretName = ""


class BrowserSnapshot(OnTab[Snapshot]):
    """Read the page, one element a line."""

    names = Names(cli="browser snapshot", python="browser.snapshot", mcp="browser snapshot")
    effect = Effect.READ

    within: Within = None
    role: RoleOption = None
    interactive: Interactive = False
    changed: Changed = False
    limit: Limit = DEFAULT_LINES
    find: Find = None


class BrowserText(OnElement[PageText]):
    """Read the text that the page or a target shows."""

    names = Names(cli="browser text", python="browser.text", mcp="browser text")
    effect = Effect.READ

    target: SomeTarget = None
    role: RoleOption = None

    def report(self, result: PageText) -> Report:
        return Report({"text": result.text}, result.text, notes=result.notes())


class BrowserClick(OnTarget):
    """Scroll to a target and click it, and report what followed."""

    names = Names(cli="browser click", python="browser.click", mcp="browser click")

    target: NarrowedTarget = ""
    button: ButtonArgument = "left"
    double: Double = False
    mods: Modifiers = ""


class BrowserHover(OnTarget):
    """Scroll to a target and put the pointer on it."""

    names = Names(cli="browser hover", python="browser.hover", mcp="browser hover")

    target: NarrowedTarget = ""


class BrowserFill(OnTarget):
    """Replace what a field or an editor holds, or set a slider to a number."""

    names = Names(cli="browser fill", python="browser.fill", mcp="browser fill")

    target: NarrowedTarget
    text: Annotated[str, Meta(max_length=LONGEST_FILL), SECRET, FREE_TEXT, Argument("The new text.")]
    secret: SecretName = ""


class BrowserType(OnTarget):
    """Type into a field key by key, for a page that listens to keys."""

    names = Names(cli="browser type", python="browser.type", mcp="browser type")

    target: NarrowedTarget
    text: Annotated[str, Meta(max_length=MAX_TYPED), SECRET, FREE_TEXT, Argument("The text to type.")]
    secret: SecretName = ""


class BrowserPress(OnTarget):
    """Press keys in the page, after focusing a target if one is given."""

    names = Names(cli="browser press", python="browser.press", mcp="browser press")

    keys: Annotated[list[str], Meta(min_length=1, max_length=1000), Argument("Such as Enter or ctrl+a.", "COMBO")]
    target: On = None


class BrowserSelect(OnTarget):
    """Choose options of a drop-down or a list, and no others."""

    names = Names(cli="browser select", python="browser.select", mcp="browser select")

    target: NarrowedTarget
    options: Annotated[list[str], Meta(min_length=1), FREE_TEXT, Argument("Labels or values.", "OPTION")]


class BrowserCheck(OnTarget):
    """Turn a check box, a switch or a radio button on."""

    names = Names(cli="browser check", python="browser.check", mcp="browser check")

    target: NarrowedTarget = ""
    off: Off = False


class BrowserUpload(OnTarget):
    """Give files of the box to a file field, or to the chooser that a target opens."""

    names = Names(cli=Handwritten("browser upload"), python=Handwritten("browser.upload"), mcp="browser upload")

    target: NarrowedTarget
    files: Annotated[list[str], Meta(min_length=1), Described("Paths in the box.")]


class BrowserDrag(OnTarget):
    """Drag one target onto another."""

    names = Names(cli="browser drag", python="browser.drag", mcp="browser drag")

    target: NarrowedTarget
    onto: Annotated[Target, Argument("The target to drop it on.")]
    side: Annotated[Literal["before", "after"] | None, Option("In a list, drop it on this side of that target.")] = None


class BrowserSelectText(OnTarget):
    """Select a range of text in the page or in a target."""

    names = Names(cli="browser select-text", python="browser.select_text", mcp="browser select_text")

    text: Annotated[Label | None, FREE_TEXT, Argument("The text to select. Default: all of it.")] = None
    target: On = None
    occurrence: Annotated[Annotated[int, Meta(ge=0)] | None, Option("If the text recurs, this one, from 0.")] = None

    def check(self) -> None:
        super().check()
        if self.text and not self.text.strip():
            raise UsageError("the text is blank", hint="give the words to select")


class BrowserViewport(OnTab[Outcome]):
    """Lay out every tab's page at a size, or with no size at the window's again."""

    names = Names(cli="browser viewport", python="browser.viewport", mcp="browser viewport")
    effect = Effect.INPUT

    size: Annotated[str | None, Argument("In CSS pixels, such as 390x844.", "WxH")] = None
    mobile: Annotated[bool, Option("As a phone does: with touch, and by the page's viewport tag.")] = False
    expect: Expect = None

    def check(self) -> None:
        if not self.sides() and self.mobile:
            raise UsageError("--mobile needs a size", hint="give one, such as 390x844")

    def sides(self) -> tuple[int, int] | None:
        if self.size is None:
            return None
        found = re.fullmatch(r"([0-9]{1,5})x([0-9]{1,5})", self.size.strip().lower())
        if not found or not all(MIN_VIEWPORT <= int(side) <= MAX_VIEWPORT for side in found.groups()):
            hint = f"write one such as 390x844, with sides from {MIN_VIEWPORT} to {MAX_VIEWPORT}"
            raise UsageError(f"{self.size[:50]!r} is not a viewport's size", hint=hint)
        return int(found[1]), int(found[2])


class BrowserScroll(OnTarget):
    """Turn the wheel over the page or a target."""

    names = Names(cli="browser scroll", python="browser.scroll", mcp="browser scroll")

    direction: DirectionArgument
    pixels: Annotated[
        Annotated[int, Meta(ge=1, le=10**7)] | None, Argument("Default: most of a screenful.", "PIXELS")
    ] = None
    target: On = None


class BrowserEval(OnElement[Evaluated]):
    """Run JavaScript, and return its value as JSON. A function is called, with the target if one is given."""

    names = Names(cli="browser eval", python="browser.eval", mcp="browser eval")
    effect = Effect.INPUT

    script: Annotated[str, FREE_TEXT, Argument("JavaScript.", "JS")]
    target: On = None
    role: RoleOption = None
    expect: Expect = None

    def report(self, result: Evaluated) -> Report:
        return Report(result.value, str(result), notes=result.outcome.lines())


class BrowserWait(OnTab[Outcome]):
    """Wait until the page shows a text, its URL matches and a script is true."""

    names = Names(cli="browser wait", python="browser.wait", mcp="browser wait")
    effect = Effect.CHANGE

    text: Annotated[str | None, Argument("Wait until the page shows this.")] = None
    url: Annotated[str | None, Option("Wait until the URL matches.", metavar="REGEX")] = None
    script: Annotated[str | None, Option("Wait until this is true.", "--js", metavar="JS")] = None
    gone: Annotated[bool, Option("Wait until it is no longer so.")] = False

    def check(self) -> None:
        if not (self.text or self.url or self.script):
            raise UsageError("there is nothing to wait for", hint="give a text, --url or --js")


class BrowserShot(OnElement[Picture]):
    """Take a picture of what is in view, of the whole page or of a target."""

    names = Names(cli="browser shot", python="browser.shot", mcp="browser shot")
    effect = Effect.READ

    target: SomeTarget = None
    role: RoleOption = None
    full: Annotated[bool, Option("The whole page.")] = False
    format: Format = "png"

    def report_file(self, result: Picture, path: str) -> Report:
        assert result.view
        facts = {"path": path, "width": result.view.width, "height": result.view.height}
        return Report(facts, path, file=(path, result.image))


class BrowserConsole(OnTab[list[ConsoleMessage]]):
    """Read the tab's last 1,000 console messages and errors."""

    names = Names(cli="browser console", python="browser.console", mcp="browser console")
    effect = Effect.READ

    clear: Annotated[bool, Option("Then forget them.")] = False

    def report(self, result: list[ConsoleMessage]) -> Report:
        lines = (f"{message.level} {quoted(message.text)} {message.source}".rstrip() for message in result)
        return Report(result, "\n".join(lines))


class BrowserRequests(OnTab[list[Request]]):
    """List the tab's last 1,000 requests."""

    names = Names(cli="browser requests", python="browser.requests", mcp="browser requests")
    effect = Effect.READ

    failed: Annotated[bool, Option("Only those that failed.")] = False


class BrowserTabs(Action[list[Tab]]):
    """List the tabs. On the command line, a star marks the current one."""

    names = Names(cli="browser tabs", python="browser.tabs", mcp="browser tabs")
    effect = Effect.READ


class BrowserSwitch(Action[list[Tab]]):
    """Make a tab the current one, and show it."""

    names = Names(cli="browser switch", python="browser.switch", mcp="browser switch")
    effect = Effect.INPUT

    tab: Annotated[int, Argument("The tab's id.", "ID")]


class BrowserClose(Action[list[Tab]]):
    """Close a tab, and with the last one the browser. It lists the rest."""

    names = Names(cli="browser close", python="browser.close", mcp="browser close")
    effect = Effect.INPUT

    tab: Annotated[int | None, Argument(TAB_HELP, "ID", or_option=True)] = None


class BrowserDownloads(Action[list[Download]]):
    """List the downloads, which are files of the box."""

    names = Names(cli="browser downloads", python="browser.downloads", mcp="browser downloads")
    effect = Effect.CHANGE

    timeout: Annotated[Timeout, Option("First wait this long for those under way.")] = 0.0
