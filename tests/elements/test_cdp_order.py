"""The browser's replies and events take effect in the order in which it sent them."""

import asyncio
import itertools
import json
import socket

import pytest

from omabox.elements.browser.browser import Browser
from omabox.elements.tree import Refs

pytestmark = pytest.mark.no_box


def frame_at(url):
    return {"frame": {"id": "tab", "loaderId": url, "url": url, "mimeType": "text/html"}}


def test_an_old_frame_tree_does_not_undo_a_navigation_that_arrives_with_it():
    """Chromium does this only now and then, so the test plays its part."""

    async def play():
        browser = Browser(Refs(), itertools.count(1), print)
        ours, theirs = socket.socketpair()
        await browser.cdp.open(ours)
        reader, writer = await asyncio.open_unix_connection(sock=theirs)

        def send(*messages):
            writer.write(b"".join(json.dumps(message).encode() + b"\0" for message in messages))

        tab = {"targetId": "tab", "type": "page", "url": ""}
        send({"method": "Target.attachedToTarget", "params": {"sessionId": "one", "targetInfo": tab}})
        command = {"method": ""}
        while command["method"] != "Page.getFrameTree":
            command = json.loads((await reader.readuntil(b"\0"))[:-1])
        send(
            {"id": command["id"], "result": {"frameTree": frame_at("about:blank")}},
            {"sessionId": "one", "method": "Page.frameNavigated", "params": frame_at("http://localhost/")},
        )
        writer.write_eof()
        await browser.cdp.closed
        writer.close()
        return browser.pages[0].url

    assert asyncio.run(play()) == "http://localhost/"
