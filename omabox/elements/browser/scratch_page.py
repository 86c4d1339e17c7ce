"""A page that omabox opens for its own use, and that neither its tabs nor a client's pages include."""

import contextlib
from collections.abc import AsyncIterator
from functools import partial
from typing import Any

import msgspec

from omabox.elements.browser.cdp import SCRATCH_URL, Connection, Params, Refusal
from omabox.errors import OmaboxError

HTML_HEADERS = [{"name": "Content-Type", "value": "text/html"}]
# Chromium connects to a navigation's first address ahead of the request, even if that is intercepted. It never
# connects to this port, nor ahead of a redirect.
DETOUR = "http://127.0.0.1:1/"


class ScratchPage:
    def __init__(self, cdp: Connection, session: str) -> None:
        self._cdp, self._session = cdp, session
        self._destination = ""

    async def cut_off_from_network(self) -> None:
        """Answer each of the page's requests with an empty page, so that no site and no service worker sees it."""
        await self._call("Network.enable")
        await self._call("Network.setBypassServiceWorker", bypass=True)
        await self._call("Fetch.enable")

    async def go_to(self, url: str) -> None:
        reply = await self._call("Page.navigate", url=url)
        if reply.get("errorText"):
            raise Refusal(reply["errorText"], hint="")

    async def stand_in_for(self, origin: str) -> None:
        """Load an empty page with this origin. The page must first be cut off from the network."""
        self._destination = origin
        await self.go_to(DETOUR)

    async def evaluate(self, script: str) -> Any:
        """Return the value of a script. If it throws, raise a Refusal that has only the exception's class."""
        reply = await self._call("Runtime.evaluate", expression=script, awaitPromise=True, returnByValue=True)
        if "exceptionDetails" in reply:
            raise Refusal(reply["result"].get("className", "an exception"), hint="")
        return reply["result"].get("value")

    def on_event(self, data: bytes) -> None:
        event = msgspec.json.decode(data, type=Params)
        if event["method"] == "Fetch.requestPaused":
            self._answer(event["params"])
        elif event["method"] in ("Inspector.targetCrashed", "Inspector.detached"):
            self._cdp.abandon(self._session, OmaboxError("omabox's own page ended", hint="see `omabox log browser`"))

    def _answer(self, paused: Params) -> None:
        send = partial(self._cdp.send, self._session, requestId=paused["requestId"])
        url = paused["request"]["url"]
        if url == DETOUR:
            redirect = [{"name": "Location", "value": self._destination}]
            send("Fetch.fulfillRequest", responseCode=302, responseHeaders=redirect, body="")
        elif url.startswith("https:") and self._destination.startswith("http:"):
            # Chromium tries https first, and goes back to http if that fails.
            send("Fetch.failRequest", errorReason="ConnectionRefused")
        else:
            send("Fetch.fulfillRequest", responseCode=200, responseHeaders=HTML_HEADERS, body="")

    async def _call(self, method: str, **params: Any) -> Params:
        return await self._cdp.call(self._session, method, **params)


@contextlib.asynccontextmanager
async def scratch_page(cdp: Connection, *, hidden: bool) -> AsyncIterator[ScratchPage]:
    """Open a page with no window if it is `hidden`, and otherwise a tab in the background."""
    created = await cdp.call("", "Target.createTarget", url=SCRATCH_URL, background=True, hidden=hidden)
    session = None
    try:
        session = (await cdp.call("", "Target.attachToTarget", targetId=created["targetId"], flatten=True))["sessionId"]
        page = ScratchPage(cdp, session)
        cdp.event_routes[session] = page.on_event
        yield page
    finally:
        cdp.event_routes.pop(session or "", None)
        cdp.send("", "Target.closeTarget", targetId=created["targetId"])
