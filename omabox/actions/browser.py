"""The box's Chromium. With no `tab`, an action is for the current one. A `role` narrows a target's name."""

from typing import Annotated, Any, ClassVar, Generic, Literal

from msgspec import Meta, Struct

from omabox.actions.base import DEFAULT_TIMEOUT, PROMPT_DEADLINE, Action, R, Seconds
from omabox.actions.elements import DEFAULT_LINES, LONGEST_FILL, TARGET_TIMEOUT, Lines, Snapshot, Target, quoted
from omabox.actions.input import MAX_TYPED, Button, Direction
from omabox.actions.screen import ImageFormat, Picture

LOAD_TIMEOUT = 30.0


class Dialog(Struct):
    kind: str
    message: str

    def __str__(self) -> str:
        return f"{self.kind} dialog {quoted(self.message)}; answer it with `omabox browser dialog accept` or `dismiss`"


class Tab(Struct):
    id: int
    url: str
    title: str
    current: bool


class Download(Struct):
    url: str
    # In the box, for `file get`.
    path: str
    state: Literal["running", "done", "failed"]


class Outcome(Struct):
    """What has happened in the browser since the last action's report."""

    tab: int
    url: str
    navigated: bool = False
    # The HTTP status of the page that it went to.
    status: int | None = None
    new_tabs: list[Tab] = []
    dialog: Dialog | None = None
    downloads: list[Download] = []
    file_chooser: bool = False
    closed: bool = False

    def lines(self) -> list[str]:
        status = f" (HTTP {self.status})" if self.status and self.status >= 400 else ""
        return [
            *[f"navigated to {self.url[:500]}{status}"] * self.navigated,
            *(f"opened tab {tab.id}: {tab.url[:500]}" for tab in self.new_tabs),
            *(f"download {download.state}: {download.path}" for download in self.downloads),
            *["a file chooser opened; to give it a file, use `omabox browser upload`"] * self.file_chooser,
            *[f"tab {self.tab} closed"] * self.closed,
            *([str(self.dialog)] if self.dialog else []),
        ]


class PageText(Struct):
    text: str
    truncated: bool = False


class Evaluated(Struct):
    value: Any
    outcome: Outcome


class ConsoleMessage(Struct):
    level: str
    text: str
    source: str


class Request(Struct):
    method: str
    url: str
    status: int | None = None
    error: str | None = None

    @property
    def failed(self) -> bool:
        return bool(self.error) or (self.status or 0) >= 400


class OnTab(Action[R], Generic[R], kw_only=True):
    abstract: ClassVar[bool] = True

    tab: int | None = None
    timeout: Seconds = DEFAULT_TIMEOUT

    def deadline(self) -> float:
        # The browser may have to start, and a page to load afterwards.
        return PROMPT_DEADLINE + 2 * LOAD_TIMEOUT + self.timeout


class OnTarget(OnTab[Outcome], kw_only=True):
    abstract: ClassVar[bool] = True
    drives: ClassVar[bool] = True

    role: str | None = None
    timeout: Seconds = TARGET_TIMEOUT


class Navigation(OnTab[Outcome], kw_only=True):
    abstract: ClassVar[bool] = True
    drives: ClassVar[bool] = True

    timeout: Seconds = LOAD_TIMEOUT


class BrowserOpen(Navigation):
    """Go to a URL and wait for it to load, starting the browser if need be."""

    url: Annotated[str, Meta(min_length=1, max_length=2**21)]
    new_tab: bool = False


class BrowserBack(Navigation):
    """Go back a page."""


class BrowserForward(Navigation):
    """Go forward a page."""


class BrowserReload(Navigation):
    """Load the page again."""


class BrowserDialog(Navigation):
    """Answer the page's alert, confirm or prompt."""

    answer: Literal["accept", "dismiss"]
    text: str | None = None


class BrowserSnapshot(OnTab[Snapshot]):
    """The page, one element a line: all of it, what is `within` a target, or what has `changed` since the last."""

    within: Target | None = None
    role: str | None = None
    interactive: bool = False
    changed: bool = False
    limit: Lines = DEFAULT_LINES


class BrowserText(OnTab[PageText]):
    """The text that the page or a target shows."""

    target: Target | None = None
    role: str | None = None


class BrowserClick(OnTarget):
    """Scroll to a target and click it."""

    target: Target
    button: Button = "left"
    double: bool = False
    mods: str = ""


class BrowserHover(OnTarget):
    """Scroll to a target and put the pointer on it."""

    target: Target


class BrowserFill(OnTarget):
    """Replace what a field holds. With `secret`, a name for the text, it is kept out of all that is reported."""

    secret_field: ClassVar[str] = "text"
    target: Target
    text: Annotated[str, Meta(max_length=LONGEST_FILL)]
    secret: str = ""


class BrowserType(OnTarget):
    """Type into a field key by key, for a page that listens to keys."""

    secret_field: ClassVar[str] = "text"
    target: Target
    text: Annotated[str, Meta(max_length=MAX_TYPED)]
    secret: str = ""


class BrowserPress(OnTarget):
    """Press combinations such as `Enter` or `ctrl+a`, after focusing `target` if one is given."""

    keys: Annotated[list[str], Meta(min_length=1, max_length=1000)]
    target: Target | None = None


class BrowserSelect(OnTarget):
    """Choose options of a drop-down or a list, by label or value."""

    target: Target
    options: Annotated[list[str], Meta(min_length=1)]


class BrowserCheck(OnTarget):
    """Turn a check box, a switch or a radio button on, or `off`."""

    target: Target
    off: bool = False


class BrowserUpload(OnTarget):
    """Give files of the box to a file field, or to the chooser that a target opens."""

    target: Target
    files: Annotated[list[str], Meta(min_length=1)]


class BrowserDrag(OnTarget):
    """Drag one target onto another."""

    target: Target
    onto: Target


class BrowserScroll(OnTarget):
    """Turn the wheel over the page or a target: by `pixels`, or by most of a screenful."""

    direction: Direction
    pixels: Annotated[int, Meta(ge=1, le=10**7)] | None = None
    target: Target | None = None


class BrowserEval(OnTab[Evaluated]):
    """Run JavaScript, and return its value as JSON. A function is called, with `target` if one is given."""

    drives: ClassVar[bool] = True

    script: str
    target: Target | None = None
    role: str | None = None


class BrowserWait(OnTab[Outcome]):
    """Wait until the page shows `text`, its URL matches `url` and `script` is true; with `gone`, until none is."""

    replays: ClassVar[bool] = True
    text: str | None = None
    url: str | None = None
    script: str | None = None
    gone: bool = False


class BrowserShot(OnTab[Picture]):
    """A picture of the page: what is in view, the `full` page, or a target."""

    target: Target | None = None
    role: str | None = None
    full: bool = False
    format: ImageFormat = "png"


class BrowserConsole(OnTab[list[ConsoleMessage]]):
    """The tab's last 1,000 console messages and errors."""

    clear: bool = False


class BrowserRequests(OnTab[list[Request]]):
    """The tab's last 1,000 requests, or those of them that failed."""

    failed: bool = False


class BrowserTabs(Action[list[Tab]]):
    """List the tabs."""


class BrowserSwitch(Action[list[Tab]]):
    """Make a tab the current one, and show it."""

    drives: ClassVar[bool] = True

    tab: int


class BrowserClose(Action[list[Tab]]):
    """Close a tab, and with the last one the browser. Returns the rest."""

    drives: ClassVar[bool] = True

    tab: int | None = None


class BrowserDownloads(Action[list[Download]]):
    """List the downloads, after waiting up to `timeout` for those under way."""

    replays: ClassVar[bool] = True
    timeout: Seconds = 0.0
