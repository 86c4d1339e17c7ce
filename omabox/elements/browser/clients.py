"""Other tools' CDP clients, on the one pipe that Chromium has.

Each client gets a browser session of its own, which it takes for a whole connection. Chromium undoes what a session
has set, such as interception or a pause, when that session is detached.

Messages go through Python's `json`, since msgspec refuses the half surrogate pairs that a page's strings may hold.
"""

import asyncio
import contextlib
import json
from collections import deque
from collections.abc import AsyncIterator

from omabox.actions.browser_tools import LARGEST_CDP_MESSAGE
from omabox.elements.browser.browser import OWN_DOWNLOADS, Browser
from omabox.elements.browser.cdp import Params
from omabox.errors import OmaboxError

# A client that falls this far behind is disconnected, since the pipe cannot wait for it.
MAX_UNREAD = 4 * LARGEST_CDP_MESSAGE
TOO_LARGE = f"a message is over omabox's limit of {LARGEST_CDP_MESSAGE >> 20} MiB"

# CDP's error codes.
INVALID_REQUEST, SERVER_ERROR, SESSION_NOT_FOUND = -32600, -32000, -32001

# These bring a tab to the front, or would wait for ever in a tab that is behind another, since that is not drawn.
NEED_THE_FRONT = ("Page.bringToFront", "Page.captureScreenshot", "Page.startScreencast")


class Client:
    def __init__(self, browser: Browser, root_session: str) -> None:
        self._browser, self._cdp, self._root = browser, browser.cdp, root_session
        # The client's id and session for each unanswered command, by the command's number on the pipe.
        self._unanswered: dict[int, tuple[int, str]] = {}
        # The target of each of the client's sessions.
        self._targets: dict[str, str] = {}
        self._unread: deque[bytes] = deque()
        self._unread_size = 0
        self._changed = asyncio.Event()
        self._wants_to_leave = False
        self._failure: OmaboxError | None = None
        self._cdp.event_routes[root_session] = self._on_event

    async def send(self, data: bytes) -> None:
        """Pass one of the client's commands to the browser, or answer it here."""
        try:
            command = json.loads(data)
        except (ValueError, RecursionError):
            command = None
        match command:
            case {"id": int(its_id), "method": str(method)} if isinstance(command.get("sessionId", ""), str):
                self._carry_out(its_id, command.get("sessionId", ""), method, command.get("params") or {})
                await self._cdp.drain()
            case _:
                problem = "a command is a JSON object with an integer `id` and a `method`"
                self._queue(_encoded({"error": {"code": INVALID_REQUEST, "message": problem}}))

    async def messages(self) -> AsyncIterator[bytes]:
        """Yield the replies and events for the client, until it asks to close the browser."""
        while True:
            if self._failure:
                raise self._failure
            if self._unread:
                self._unread_size -= len(self._unread[0])
                yield self._unread.popleft()
            elif self._wants_to_leave:
                return
            else:
                self._changed.clear()
                await self._changed.wait()

    def detach(self) -> None:
        """End the client's sessions, and put back the settings of omabox's that Chromium resets with them."""
        for session in (self._root, *self._targets):
            del self._cdp.event_routes[session]
        for number in self._unanswered:
            del self._cdp.reply_routes[number]
        self._cdp.send("", "Target.detachFromTarget", sessionId=self._root)
        self._browser.apply_settings()

    def _carry_out(self, its_id: int, session: str, method: str, params: object) -> None:
        if session and session not in self._targets:
            self._refuse(its_id, session, SESSION_NOT_FOUND, "Session with given id not found.")
        elif method == "Browser.close":
            # The browser is shared, so only this client's use of it ends.
            self._wants_to_leave = True
            self._reply(its_id, session, {"result": {}})
        elif isinstance(params, dict):
            if method in NEED_THE_FRONT:
                self._make_current(self._targets.get(session))
            elif method == "Target.activateTarget":
                self._make_current(params.get("targetId"))
            self._forward(its_id, session, *_with_own_downloads(method, params))
        else:
            self._refuse(its_id, session, INVALID_REQUEST, "`params` is not an object")

    def _make_current(self, target: object) -> None:
        """Show a tab, and make it the one that omabox's own commands take to be in front."""
        if any(page.target == target for page in self._browser.pages):
            self._browser.pages.sort(key=lambda page: page.target == target)
            self._cdp.send("", "Target.activateTarget", targetId=target)

    def _forward(self, its_id: int, session: str, method: str, params: Params) -> None:
        number = self._cdp.next_number()
        data = _encoded({"id": number, "method": method, "params": params, "sessionId": session or self._root})
        if len(data) > LARGEST_CDP_MESSAGE:
            self._refuse(its_id, session, SERVER_ERROR, TOO_LARGE)
            return
        self._unanswered[number] = its_id, session
        self._cdp.reply_routes[number] = self._on_reply
        self._cdp.write(data)

    def _on_reply(self, data: bytes) -> None:
        reply = json.loads(data)
        its_id, session = self._unanswered.pop(reply["id"])
        if len(data) > LARGEST_CDP_MESSAGE:
            self._refuse(its_id, session, SERVER_ERROR, TOO_LARGE)
        else:
            self._reply(its_id, session, {key: reply[key] for key in ("result", "error") if key in reply})

    def _on_event(self, data: bytes) -> None:
        if len(data) > LARGEST_CDP_MESSAGE:
            self._fail(TOO_LARGE)
            return
        event = json.loads(data)
        self._track_sessions(event)
        if event["sessionId"] == self._root:
            del event["sessionId"]
            data = _encoded(event)
        self._queue(data)

    def _track_sessions(self, event: Params) -> None:
        match event["method"], event.get("params"):
            case "Target.attachedToTarget", {"sessionId": session, "targetInfo": {"targetId": target}}:
                self._targets[session] = target
                self._cdp.event_routes[session] = self._on_event
            case "Target.detachedFromTarget", {"sessionId": session} if session in self._targets:
                del self._targets[session], self._cdp.event_routes[session]

    def _reply(self, its_id: int, session: str, content: Params) -> None:
        reply = {"id": its_id, **content}
        if session:
            reply["sessionId"] = session
        self._queue(_encoded(reply))

    def _refuse(self, its_id: int, session: str, code: int, problem: str) -> None:
        self._reply(its_id, session, {"error": {"code": code, "message": problem}})

    def _queue(self, data: bytes) -> None:
        if self._unread_size + len(data) > MAX_UNREAD:
            self._fail("the client stopped reading its messages")
            return
        self._unread.append(data)
        self._unread_size += len(data)
        self._changed.set()

    def _fail(self, problem: str) -> None:
        self._failure = self._failure or OmaboxError(problem, hint="connect again")
        self._changed.set()


def _encoded(message: Params) -> bytes:
    return json.dumps(message, separators=(",", ":")).encode()


def _with_own_downloads(method: str, params: Params) -> tuple[str, Params]:
    """Keep downloads in the box's own folder. The one that a client names is on the host."""
    if method in ("Browser.setDownloadBehavior", "Page.setDownloadBehavior") and params.get("behavior") != "deny":
        return "Browser.setDownloadBehavior", params | OWN_DOWNLOADS
    return method, params


@contextlib.asynccontextmanager
async def attached(browser: Browser) -> AsyncIterator[Client]:
    session = (await browser.cdp.call("", "Target.attachToBrowserTarget"))["sessionId"]
    client = Client(browser, session)
    try:
        yield client
    finally:
        client.detach()
