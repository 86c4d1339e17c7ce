"""Clients for `omabox browser cdp`: real Playwright, real agent-browser, and a bare WebSocket."""

import contextlib
import itertools
import json
import subprocess
import tempfile

import pytest
from harness import APPS, PATIENCE, eventually
from pages import node_modules
from websockets.exceptions import ConnectionClosed
from websockets.sync.client import connect


class ClientError(Exception):
    """A client was given an error."""


class Playwright:
    """Calling it runs JavaScript. After `connect`, that has `browser`, its first `context`, and that one's `page`."""

    def __init__(self, host):
        modules = node_modules()
        argv, env = ["node", APPS / "playwright_client.js"], {"NODE_PATH": str(modules), "TMPDIR": str(host.root)}
        self.process = host.spawn(argv, env, stdin=subprocess.PIPE, stdout=subprocess.PIPE)

    def __call__(self, script):
        print(json.dumps(script), file=self.process.stdin, flush=True)
        reply = json.loads(self.process.stdout.readline())
        if "error" in reply:
            raise ClientError(reply["error"])
        return reply["value"]

    def connect(self, address):
        self(f"browser = await chromium.connectOverCDP('{address}'); [context] = browser.contexts()")
        self("[page] = context.pages()")


@contextlib.contextmanager
def agent_browser(host, address):
    """Yield a function that runs one command of agent-browser. Its daemon ends with the block."""

    def run(*words):
        command = ["agent-browser", *map(str, words)]
        return subprocess.run(command, env=env, cwd=host.cwd, capture_output=True, text=True, timeout=PATIENCE)

    def drive(*words):
        done = run("--cdp", address, *words)
        if done.returncode:
            raise ClientError(done.stdout + done.stderr)
        return done.stdout.strip()

    with tempfile.TemporaryDirectory() as sockets:
        env = host.env | {"AGENT_BROWSER_SOCKET_DIR": sockets, "AGENT_BROWSER_IDLE_TIMEOUT_MS": f"{PATIENCE}000"}
        try:
            yield drive
        finally:
            run("close")


class BareClient:
    def __init__(self, address, **options):
        self._connecting = connect(address, max_size=None, proxy=None, open_timeout=PATIENCE, **options)
        self._numbers, self._events = itertools.count(1), []

    def __enter__(self):
        self.socket = self._connecting.__enter__()
        return self

    def __exit__(self, *_):
        self.socket.close()

    def receive(self):
        return json.loads(self.socket.recv(PATIENCE))

    def send(self, method, session=None, **params):
        command = {"id": next(self._numbers), "method": method, "params": params}
        self.socket.send(json.dumps(command | ({"sessionId": session} if session else {})))
        return command["id"]

    def call(self, method, session=None, **params):
        number = self.send(method, session, **params)
        while (message := self.receive()).get("id") != number:
            self._events.append(message)
        if "error" in message:
            raise ClientError(message["error"]["message"])
        return message["result"]

    def wait_for(self, method):
        while not any(event.get("method") == method for event in self._events):
            self._events.append(self.receive())

    def attach(self):
        """Return a session of the browser's one page."""
        (page,) = self.call("Target.getTargets", filter=[{"type": "page"}])["targetInfos"]
        return self.call("Target.attachToTarget", targetId=page["targetId"], flatten=True)["sessionId"]

    def reason_for_closing(self):
        with pytest.raises(ConnectionClosed) as closed:
            while True:
                self.receive()
        return closed.value.rcvd.reason


def check_real_clients(host, url):
    """Have both real clients drive a page with a field `Name` and a button `Go`, before, in and after a takeover."""
    address, playwright = host("browser", "cdp").stdout.strip(), Playwright(host)
    with agent_browser(host, address) as agent:
        playwright.connect(address)
        playwright(f"await page.goto('{url}'); await page.getByLabel('Name').fill('by Playwright')")
        assert agent("get", "value", "input") == "by Playwright"
        agent("fill", "input", "by agent-browser")
        assert playwright("return page.getByLabel('Name').inputValue()") == "by agent-browser"
        assert 'value="by agent-browser"' in host("browser", "snapshot").stdout

        host("takeover", "--no-window")
        eventually(lambda: playwright("return browser.isConnected()"), False)
        with pytest.raises(ClientError, match="a person has control of the box"):
            playwright.connect(address)
        with pytest.raises(ClientError, match="423 Locked"):
            agent("fill", "input", "in a takeover")
        host("release")

        playwright.connect(address)
        assert playwright("return page.getByLabel('Name').inputValue()") == "by agent-browser"
        agent("click", "button")
        assert playwright("return page.title()") == "1280"
    playwright("await browser.close()")
