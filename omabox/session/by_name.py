"""The state that the browser and widget handlers share, and the browser's start-up."""

import asyncio
import itertools
import os
import socket
from typing import TYPE_CHECKING

from omabox.elements.tree import Refs
from omabox.errors import OmaboxError, TimedOut
from omabox.session.out_of_memory import starting_an_app
from omabox.session.problems.crashes import REQUESTS_TO_END, Crash, signal_in
from omabox.system.deadlines import naming_the_factor, stretched
from omabox.trace.redaction import Redactor

if TYPE_CHECKING:
    from omabox.elements.browser.browser import Browser
    from omabox.elements.widgets.desktop import Desktop
    from omabox.elements.widgets.widget import Widget
    from omabox.session.handlers.browser.prompts import Prompts
    from omabox.session.handlers.widgets.by_ocr import Ocr
    from omabox.session.handlers.widgets.windows import KeptTrees
    from omabox.session.session import Session

START_DEADLINE = stretched(60.0)
# Tests whether the namespaces that Chromium's sandbox needs can be created.
NAMESPACE_PROBE = ["unshare", "--map-root-user", "--net", "--root=/", "true"]


class ByName:
    def __init__(self) -> None:
        self.refs = Refs()
        self.redactor = Redactor()
        self.desktop: Desktop | None = None
        self.ocr: Ocr | None = None
        self.kept_trees: KeptTrees | None = None
        self.browser_pid: int | None = None
        self.prompts: Prompts | None = None
        # Where and when a widget was last clicked.
        self.last_click: tuple[tuple[float, float], float] = (0, 0), 0
        # The field that was filled, until the next input by name.
        self.last_filled: Widget | None = None
        # When each window with no widgets was first seen so, by its address and pid.
        self.first_seen_bare: dict[tuple[str, int], float] = {}
        self._browser: Browser | None = None
        self._tab_numbers = itertools.count(1)
        self._starting = asyncio.Lock()

    @property
    def running_browser(self) -> "Browser | None":
        browser = self._browser
        return browser if browser and browser.pages and not browser.cdp.closed.done() else None

    def open_browser(self) -> "Browser":
        if not self.running_browser:
            raise OmaboxError("no page is open", hint="use `omabox browser open URL`")
        return self.running_browser

    async def browser(self, session: "Session") -> "Browser":
        async with self._starting:
            self._browser = self.running_browser or await self._start(session)
            return self._browser

    async def _start(self, session: "Session") -> "Browser":
        from omabox.elements.browser import profile
        from omabox.elements.browser.browser import Browser

        # The previous browser locks the profile until it exits.
        if earlier := session.daemons.pop("browser", None):
            earlier.child.terminate()
            await earlier.child.wait()
        plan = session.plan
        has_namespaces = os.getuid() != 0 and not await session.processes.spawn(NAMESPACE_PROBE, session.env).wait()
        argv = profile.command(
            session.env["PATH"],
            has_gpu=plan.hyprland.renderer != "cpu",
            isolated=bool(session.fence),
            has_namespaces=has_namespaces,
        )
        ours, theirs = socket.socketpair()
        with theirs, starting_an_app():
            env = session.env | profile.ENV
            daemon = session.processes.start_daemon("Chromium", argv, env, stdin=theirs.fileno())
        session.daemons["browser"], self.browser_pid = daemon, daemon.child.pid
        browser = Browser(self.refs, self._tab_numbers, session.problems.add)

        def note_exit(exited: asyncio.Future[int]) -> None:
            # With a tab open, nobody has asked it to end.
            if browser.pages and signal_in(exited.result()) not in (None, *REQUESTS_TO_END):
                session.problems.add_crash(Crash("the browser", "Chromium", exited.result()))

        daemon.child.exited.add_done_callback(note_exit)

        async def shown() -> bool | None:
            return any(window.pid == daemon.child.pid for window in (await session.compositor.scene()).windows) or None

        async def ready() -> None:
            await browser.attach(ours)
            await profile.restore_cookies(browser.cdp)
            await session.compositor.ipc.until(shown)

        try:
            async with asyncio.timeout(START_DEADLINE):
                await daemon.reach(ready(), "it showed a window")
        except TimeoutError:
            raise TimedOut(
                f"Chromium did not start in {START_DEADLINE:g}s", hint=naming_the_factor("see `omabox log browser`")
            ) from None
        return browser
