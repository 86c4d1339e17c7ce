"""A person at the live page: real Chromium over CDP or real Firefox over WebDriver BiDi, in a box of their own."""

import base64
import contextlib
import json
import shutil
import socket
import time
from pathlib import Path

from cdp_clients import BareClient
from harness import APPS, PICTURES, eventually
from PIL import Image, ImageChops
from servers import free_port

from omabox.actions.people import Release

PORTRAIT, LANDSCAPE, LAPTOP = (390, 760), (844, 390), (1200, 640)
# The parts of tests/apps/sign_in.html.
COLOURS = {"user": (255, 255, 1), "password": (1, 255, 255), "submit": (1, 255, 1), "pad": (255, 1, 255)}
SCREEN = (800, 500)
RECORD_STATES = """
    window.states = []
    new MutationObserver(() => states.push(document.body.dataset.state))
        .observe(document.body, { attributeFilter: ["data-state"] })
"""


def bounds_of(colour, picture):
    difference = ImageChops.difference(picture, Image.new("RGB", picture.size, colour))
    red, green, blue = difference.split()
    return ImageChops.add(ImageChops.add(red, green), blue).point(lambda value: value == 0).getbbox()


class Shop:
    """The agent's box, whose browser shows a form that tells its server what it receives."""

    def __init__(self, host, server):
        self.host, self._server = host, server
        self.box = host.up(size="{}x{}".format(*SCREEN), idle="30m")
        self.link = host("watch", "--control").stdout.strip()
        self._visits = 0
        self.reset()
        eventually(lambda: all(bounds_of(colour, host.shot()) for colour in COLOURS.values()))
        host.settle()
        picture = host.shot()
        self.parts = {name: bounds_of(colour, picture) for name, colour in COLOURS.items()}

    def reset(self, query=""):
        """Give the box to the agent, and load the form anew."""
        if self.control != "agent":
            self.box.call(Release())
        self._visits += 1
        path = f"/{self._visits}"
        self._server.pages[path] = (APPS / "sign_in.html").read_text()
        self._url = f"http://127.0.0.1:{self._server.port}{path}{query}"
        self.box.browser.open(self._url)

    @property
    def control(self):
        with self.host.acting():
            return self.box.info.control

    def events(self, *kinds):
        events = [json.loads(body) for headers, body in self._server.seen if headers["Referer"] == self._url]
        return [event for event in events if event[0] in kinds]

    def expect(self, kind, count=1):
        """Wait until the server has had that many events of a kind, and return their values."""
        eventually(lambda: len(self.events(kind)) >= count)
        return [event[1:] for event in self.events(kind)]


class Page:
    """What both browsers can do. A point is a pair of the page's pixels."""

    def __init__(self, shop):
        self.shop = shop

    def text(self, part):
        return self.evaluate(f"document.getElementById('{part}')?.textContent")

    def wait_state(self, state):
        eventually(lambda: self.evaluate("document.body?.dataset.state"), state)

    def wait_picture(self):
        eventually(lambda: self.text("curtain"), "")

    def rectangle(self, selector):
        return self.evaluate(f"document.querySelector({json.dumps(selector)}).getBoundingClientRect().toJSON()")

    def middle(self, selector):
        """Return the middle of one of the page's own elements, which must be on show and not covered."""
        found = self.rectangle(selector)
        x, y = found["x"] + found["width"] / 2, found["y"] + found["height"] / 2
        assert self.evaluate(f"document.elementFromPoint({x}, {y})?.matches({json.dumps(selector)})"), selector
        return x, y

    def over(self, part, right=0, down=0):
        """Return the point over the middle of a part of the shop's form, moved by some of the box's pixels."""
        left, top, end, bottom = self.shop.parts[part]
        picture = self.rectangle("#screen")
        scale = picture["width"] / SCREEN[0]
        return picture["x"] + ((left + end) / 2 + right) * scale, picture["y"] + ((top + bottom) / 2 + down) * scale

    def open(self, size, link=None):
        self.load(link or self.shop.link, size)
        self.wait_picture()
        self.evaluate(RECORD_STATES)

    def take_over(self, size, link=None):
        self.open(size, link)
        press = self.click if size == LAPTOP else self.tap
        press(self.middle("#take"))
        self.wait_state("driving")


class ChromiumPage(Page):
    def __init__(self, shop, desktop, client):
        super().__init__(shop)
        self.desktop, self._client, self._session = desktop, client, client.attach()

    def call(self, method, **params):
        return self._client.call(method, self._session, **params)

    def evaluate(self, expression):
        reply = self.call("Runtime.evaluate", expression=expression, returnByValue=True, awaitPromise=True)
        assert "exceptionDetails" not in reply, reply
        return reply["result"].get("value")

    def load(self, url, size):
        self.leave()
        self.resize(size)
        self.call("Page.navigate", url=url)

    def leave(self):
        self.call("Page.navigate", url="about:blank")

    def resize(self, size):
        is_phone = size != LAPTOP
        width, height = size
        metrics = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": is_phone}
        self.call("Emulation.setDeviceMetricsOverride", **metrics)
        self.call("Emulation.setTouchEmulationEnabled", enabled=is_phone, maxTouchPoints=5)

    def allow_clipboard(self, setting):
        origin = self.evaluate("location.origin")
        for name in ("clipboard-read", "clipboard-write"):
            self._client.call("Browser.setPermission", permission={"name": name}, setting=setting, origin=origin)

    def touch(self, *paths, hold=0.0, began=None):
        """Move one finger along each path. The events carry their own times, so a busy machine changes nothing."""
        moment = began or time.time()
        for step, places in enumerate(zip(*paths, strict=True)):
            points = [{"x": x, "y": y, "id": finger} for finger, (x, y) in enumerate(places)]
            kind = "touchMove" if step else "touchStart"
            self.call("Input.dispatchTouchEvent", type=kind, touchPoints=points, timestamp=moment)
            moment += 0.02 if step else 0.02 + hold
        self.call("Input.dispatchTouchEvent", type="touchEnd", touchPoints=[], timestamp=moment)

    def tap(self, point):
        self.touch([point])

    def mouse(self, kind, point, button="left", buttons=0, **more):
        x, y = point
        more = {"clickCount": 1} | more
        self.call("Input.dispatchMouseEvent", type=f"mouse{kind}", x=x, y=y, button=button, buttons=buttons, **more)

    def click(self, point, count=1):
        for number in range(1, count + 1):
            self.mouse("Pressed", point, buttons=1, clickCount=number)
            self.mouse("Released", point, clickCount=number)

    def compose(self, word):
        """Spell a word as a phone's keyboard does, and leave it uncommitted."""
        for end in range(1, len(word) + 1):
            self.call("Input.imeSetComposition", text=word[:end], selectionStart=end, selectionEnd=end)

    def type(self, text):
        self.call("Input.insertText", text=text)

    def photograph(self, name):
        if PICTURES:
            Path(PICTURES, f"{name}.png").write_bytes(base64.b64decode(self.call("Page.captureScreenshot")["data"]))


class FirefoxPage(Page):
    """BiDi has the same envelope as CDP, so the same client speaks it."""

    def __init__(self, shop, client):
        super().__init__(shop)
        self._client = client
        client.call("session.new", capabilities={})
        self._context = client.call("browsingContext.getTree")["contexts"][0]["context"]

    @classmethod
    @contextlib.contextmanager
    def started(cls, shop, box):
        def is_listening():
            with socket.socket() as probe:
                return probe.connect_ex(("127.0.0.1", port)) == 0

        port, program = free_port(), shutil.which("firefox-esr") or "firefox"
        # With a proxy that is not there, Firefox reaches nothing but loopback.
        settings = {"network.proxy.type": 1, "dom.w3c_touch_events.enabled": 1}
        for scheme in ("http", "ssl"):
            settings |= {f"network.proxy.{scheme}": "127.0.0.1", f"network.proxy.{scheme}_port": free_port()}
        lines = "".join(f'user_pref("{name}", {json.dumps(value)});\n' for name, value in settings.items())
        box.run(["sh", "-c", "mkdir -p /tmp/firefox && cat > /tmp/firefox/user.js"], input=lines, check=True)
        job = box.start([program, "--headless", "--profile", "/tmp/firefox", "--remote-debugging-port", str(port)])
        try:
            eventually(is_listening)
            with BareClient(f"ws://127.0.0.1:{port}/session") as client:
                yield cls(shop, client)
        finally:
            box.stop_job(job.id)

    def evaluate(self, expression):
        script = f"JSON.stringify(eval({json.dumps(expression)}) ?? null)"
        target = {"context": self._context}
        reply = self._client.call("script.evaluate", expression=script, target=target, awaitPromise=False)
        assert reply["type"] == "success", reply
        return json.loads(reply["result"]["value"])

    def load(self, url, size):
        viewport = {"width": size[0], "height": size[1]}
        self._client.call("browsingContext.setViewport", context=self._context, viewport=viewport)
        self._client.call("browsingContext.navigate", context=self._context, url=url, wait="complete")

    def _perform(self, source, actions):
        self._client.call("input.performActions", context=self._context, actions=[source | {"actions": actions}])

    def pointer(self, kind, point, *steps):
        """Go to a point, and then take steps such as ("Down", 0)."""
        actions = [{"type": "pointerMove", "x": round(point[0]), "y": round(point[1])}]
        actions += [{"type": f"pointer{step}", "button": button} for step, button in steps]
        self._perform({"type": "pointer", "id": kind, "parameters": {"pointerType": kind}}, actions)

    def tap(self, point):
        self.pointer("touch", point, ("Down", 0), ("Up", 0))

    def click(self, point):
        self.pointer("mouse", point, ("Down", 0), ("Up", 0))

    def keys(self, *steps):
        self._perform({"type": "key", "id": "keys"}, [{"type": f"key{step}", "value": key} for step, key in steps])

    def type(self, text):
        self.keys(*[(step, key) for key in text for step in ("Down", "Up")])
