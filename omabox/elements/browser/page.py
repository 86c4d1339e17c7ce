"""One tab: its frames, and the state that its CDP events report."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import msgspec
from msgspec import Raw

from omabox.actions.browser import Dialog
from omabox.actions.problems import Problem
from omabox.elements.browser.cdp import Connection, Params, Refusal
from omabox.elements.browser.records import MAX_MESSAGE_LENGTH, Records, Reporter
from omabox.elements.tree import Node
from omabox.errors import OmaboxError
from omabox.link.waiting import first_of

LOGIN_ERROR = "net::ERR_INVALID_AUTH_CREDENTIALS"
WEB_SCHEMES = ("http:", "https:", "file:", "about:", "data:", "blob:", "javascript:", "chrome")


class DialogOpen(OmaboxError):
    """The page is blocked until its dialog is answered."""

    @classmethod
    def of(cls, dialog: Dialog) -> "DialogOpen":
        return cls(f"the page waits on its {dialog.title}", hint=dialog.hint)


class TabClosed(OmaboxError):
    """The tab has closed. An action that has already sent its input still succeeds, since that may be the cause."""


# The errors that input can cause by blocking, changing or closing the page.
INTERRUPTIONS = (DialogOpen, Refusal, TabClosed)


@dataclass(eq=False)
class Frame:
    id: str
    parent: str | None
    # The CDP session. Each process that has frames of the tab has its own.
    session: str
    # The loader id, which changes with each document.
    loader: str = ""
    # The isolated world in which our scripts run, where the page cannot alter them.
    world: int | None = None
    url: str = ""
    mime_type: str = ""


class Place(NamedTuple):
    """Identifies an element of a page. It is the `key` of the element's Node."""

    page: "Page"
    frame: str
    loader: str
    node: int
    # The id of the node's ::before or ::after, if it is that which is meant.
    part: int = 0


@dataclass
class Unreported:
    """What has happened in the tab since the last action's report."""

    navigated: bool = False
    status: int | None = None
    chooser: bool = False


@dataclass
class Chooser:
    """A file dialog that the page has asked for."""

    frame: str
    # The node id of the file field. There is none if a script asked, to open or to save a file.
    field: int | None
    takes_several: bool
    # The address of the dialog's window, once that has been seen.
    window: str | None = None


@dataclass
class Activity:
    """The navigations, requests, windows and drag that the latest action started."""

    # The frames whose navigation has been requested, and has not yet started.
    requested: set[str] = field(default_factory=set)
    loading: set[str] = field(default_factory=set)
    fetches: set[str] = field(default_factory=set)
    windows: int = 0
    failure: str | None = None
    drag: Params | None = None
    has_requests: bool = False
    # It followed a link that is for another program, which Chromium asks about first.
    opens_app: bool = False
    # The frames that are watched for the action's effects.
    watched: list[Frame] = field(default_factory=list)


class Page:
    def __init__(self, cdp: Connection, number: int, target: str, session: str, report: Reporter) -> None:
        self.cdp, self.number, self.target, self.session = cdp, number, target, session
        self._report = report
        self.url = ""
        self.frames = {target: Frame(target, None, session)}
        self.dialog: Dialog | None = None
        self.chooser: Chooser | None = None
        # The network error for which Chromium shows a page of its own.
        self.load_error: str | None = None
        self._document_error: str | None = None
        self._document_request: str | None = None
        self.closed = False
        # How the tab's process died. Cleared when the tab has a document again.
        self.crash: str | None = None
        # Whether the main frame's document has been parsed.
        self.parsed = False
        self.unreported, self.activity = Unreported(), Activity()
        self.records = Records(number, report)
        self.last_tree: list[Node] | None = None
        # It is called with a spot, and whether a mouse button goes down or up there.
        self.on_button: Callable[[Params, bool], None] | None = None
        self._dialog_opened: asyncio.Future[None] = asyncio.get_running_loop().create_future()

    def check_responsive(self) -> None:
        if self.dialog:
            raise DialogOpen.of(self.dialog)
        if self.closed:
            raise TabClosed(f"tab {self.number} has closed", hint="see `omabox browser tabs`")
        if self.crash:
            raise self.crash_error()

    def crash_error(self) -> OmaboxError:
        hint = "use `omabox browser reload`; `omabox log browser` may say why"
        return OmaboxError(f"tab {self.number} has crashed: its process {self.crash}", hint=hint)

    def note_crash(self, how: str) -> None:
        self.crash, self.dialog = how, None
        self.activity.loading.clear()
        self._report(Problem(f"tab {self.number}", "error", f"it has crashed: its process {how}"))
        self.cdp.abandon(self.session, self.crash_error())

    def send(self, method: str, session: str = "", **params: Any) -> asyncio.Future[Raw]:
        return self.cdp.send(session or self.session, method, **params)

    async def await_reply(self, reply: asyncio.Future[Raw]) -> Raw:
        try:
            if not self.dialog:
                await first_of(reply, self._dialog_opened)
            if not reply.done():
                self.check_responsive()
            return await reply
        finally:
            reply.cancel()

    async def call(self, method: str, session: str = "", **params: Any) -> Params:
        self.check_responsive()
        return msgspec.json.decode(await self.await_reply(self.send(method, session, **params)), type=Params)

    def frame_of(self, place: Place) -> Frame | None:
        frame = self.frames.get(place.frame)
        return frame if frame and frame.loader == place.loader and not self.closed else None

    def learn_frames(self, session: str, tree: Params) -> None:
        found = tree["frame"]
        self._note_frame(session, found)
        for child in tree.get("childFrames", []):
            self.learn_frames(session, child)

    def _note_frame(self, session: str, found: Params) -> None:
        earlier = self.frames.get(found["id"])
        if not earlier or (earlier.session, earlier.loader) != (session, found["loaderId"]):
            parent = found.get("parentId") or (earlier and earlier.parent)
            self.frames[found["id"]] = Frame(found["id"], parent or None, session, found["loaderId"])
        self.frames[found["id"]].url, self.frames[found["id"]].mime_type = found["url"], found["mimeType"]
        if found["id"] == self.target:
            self.url = found.get("unreachableUrl") or found["url"] + found.get("urlFragment", "")

    def _drop_frames_under(self, parent: str) -> None:
        for frame in [frame for frame in self.frames.values() if frame.parent == parent]:
            self._drop_frames_under(frame.id)
            self.frames.pop(frame.id, None)

    def on_frame_attached(self, session: str, event: Params) -> None:
        self.frames.setdefault(event["frameId"], Frame(event["frameId"], event["parentFrameId"], session))

    def on_frame_detached(self, session: str, event: Params) -> None:
        self.on_stopped(session, event)
        if event.get("reason") != "swap":
            self._drop_frames_under(event["frameId"])
            self.frames.pop(event["frameId"], None)

    def on_navigated(self, session: str, event: Params) -> None:
        frame = event["frame"]
        self._drop_frames_under(frame["id"])
        self._note_frame(session, frame)
        self.frames[frame["id"]].world = None
        if frame["id"] == self.target:
            self.unreported.navigated, self.crash, self.last_tree = True, None, None
            self.load_error = self._document_error if frame.get("unreachableUrl") else None
            self.activity.fetches.clear()

    def on_moved_within(self, session: str, event: Params) -> None:
        self.activity.requested.discard(event["frameId"])
        if event["frameId"] == self.target and event["url"] != self.url:
            self.url, self.unreported.navigated = event["url"], True

    def on_requested(self, session: str, event: Params) -> None:
        self.activity.opens_app |= not event["url"].startswith(WEB_SCHEMES)
        if event["disposition"] == "currentTab":
            self.activity.requested.add(event["frameId"])
        elif event["disposition"] != "download":
            self.activity.windows += 1

    def on_started(self, session: str, event: Params) -> None:
        self.activity.requested.discard(event["frameId"])
        self.activity.loading.add(event["frameId"])
        if event["frameId"] == self.target:
            self.parsed = False

    def on_stopped(self, session: str, event: Params) -> None:
        self.activity.loading.discard(event["frameId"])

    def on_parsed(self, session: str, event: Params) -> None:
        if session == self.session:
            self.parsed = True

    def on_window(self, session: str, event: Params) -> None:
        self.activity.windows += 1

    def on_dialog(self, session: str, event: Params) -> None:
        self.block_on(Dialog(event["type"], event["message"][:MAX_MESSAGE_LENGTH]))

    def block_on(self, dialog: Dialog) -> None:
        self.dialog = dialog
        self._dialog_opened.set_result(None)
        self._dialog_opened = asyncio.get_running_loop().create_future()

    def on_dialog_closed(self, session: str, event: Params) -> None:
        self.dialog = None

    def on_chooser(self, session: str, event: Params) -> None:
        self.chooser = Chooser(event["frameId"], event.get("backendNodeId"), event["mode"] == "selectMultiple")
        self.unreported.chooser = True

    def on_drag(self, session: str, event: Params) -> None:
        self.activity.drag = event["data"]

    def on_frame_crash(self, session: str, event: Params) -> None:
        if session != self.session:
            self.cdp.abandon(session, OmaboxError("a frame of the page crashed", hint="use `omabox browser reload`"))

    def on_request(self, session: str, event: Params) -> None:
        self.records.on_request(event)
        self.activity.has_requests = True
        if event.get("type") == "Document" and event.get("frameId") == self.target:
            self._document_request = event["requestId"]
        if event.get("type") in ("XHR", "Fetch", "Script"):
            self.activity.fetches.add(event["requestId"])

    def on_response(self, session: str, event: Params) -> None:
        self.records.on_response(event)
        if event["type"] == "Document" and event.get("frameId") == self.target:
            self.unreported.status = event["response"]["status"]

    def on_request_ended(self, session: str, event: Params) -> None:
        self.activity.fetches.discard(event["requestId"])
        if (request := self.records.requests.get(event["requestId"])) and not event.get("canceled"):
            # The tab's own document is left to `load_error`, since Chromium tries it again and again.
            is_reported = request.failed or event["requestId"] == self._document_request
            request.error = event.get("errorText")
            if not is_reported:
                self.records.report_if_failed(request)
            if request.error and event.get("type") == "Document":
                self._document_error = request.error
                if not request.status or request.error == LOGIN_ERROR:
                    self.activity.failure = request.error


EVENTS: dict[str, Callable[[Page, str, Params], None]] = {
    "Page.frameAttached": Page.on_frame_attached,
    "Page.frameDetached": Page.on_frame_detached,
    "Page.frameNavigated": Page.on_navigated,
    "Page.navigatedWithinDocument": Page.on_moved_within,
    "Page.frameRequestedNavigation": Page.on_requested,
    "Page.frameStartedNavigating": Page.on_started,
    "Page.frameStartedLoading": Page.on_started,
    "Page.frameStoppedLoading": Page.on_stopped,
    "Page.domContentEventFired": Page.on_parsed,
    "Page.windowOpen": Page.on_window,
    "Page.javascriptDialogOpening": Page.on_dialog,
    "Page.javascriptDialogClosed": Page.on_dialog_closed,
    "Page.fileChooserOpened": Page.on_chooser,
    "Input.dragIntercepted": Page.on_drag,
    "Inspector.targetCrashed": Page.on_frame_crash,
    "Network.requestWillBeSent": Page.on_request,
    "Network.responseReceived": Page.on_response,
    "Network.loadingFinished": Page.on_request_ended,
    "Network.loadingFailed": Page.on_request_ended,
    "Runtime.consoleAPICalled": lambda page, _, event: page.records.on_console(event),
    "Runtime.exceptionThrown": lambda page, _, event: page.records.on_exception(event),
    "Log.entryAdded": lambda page, _, event: page.records.on_log(event),
}
