"""Finding out which of Chromium's own prompts is open over a tab."""

import contextlib

from omabox.actions.browser import Dialog
from omabox.elements.browser import printing
from omabox.elements.browser.browser import Browser
from omabox.elements.browser.following import GRACE, LoadFailure
from omabox.elements.browser.own_prompts import OwnPrompts, Prompt
from omabox.elements.browser.page import LOGIN_ERROR, DialogOpen, Page
from omabox.elements.retries import comes_true
from omabox.elements.widgets.atspi import AtSpi
from omabox.errors import OmaboxError
from omabox.link.waiting import Interrupted, unless
from omabox.session.accessibility import bus_address
from omabox.session.handlers.browser import file_dialog
from omabox.session.session import Session
from omabox.system.deadlines import naming_the_factor, stretched

CERTIFICATE_ERRORS = "net::ERR_CERT_"
ANSWER_TIMEOUT = stretched(5.0)
# Chromium ignores a press that comes within half a second of the prompt's opening, or of the press before.
PRESS_INTERVAL = 0.7
# The address bar shows the answer to a request for some seconds, and holds back the next request meanwhile.
CONFIRMATION_TIMEOUT = stretched(8.0)


class LoginAsked(LoadFailure):
    """The page did not load, because its server wants a user name and a password."""


class Prompts:
    def __init__(self, session: Session, browser: Browser, bus: AtSpi | None) -> None:
        self._session, self._browser, self._bus = session, browser, bus
        self._own = OwnPrompts(bus, session.by_name.browser_pid or 0) if bus else None
        # Some requests for a permission get only an icon in the address bar, and no prompt.
        self._has_awaited_permission = False

    @classmethod
    async def of(cls, session: Session, browser: Browser) -> "Prompts":
        earlier = session.by_name.prompts
        if earlier and earlier._browser is browser:
            return earlier
        bus = earlier._bus if earlier else None
        # Without at-spi2-core these prompts go unreported, though input that one of them takes still fails.
        with contextlib.suppress(OmaboxError, OSError):
            bus = bus or await AtSpi.connect(await bus_address(session))
        session.by_name.prompts = cls(session, browser, bus)
        return session.by_name.prompts

    async def drawn(self) -> Prompt | None:
        """Return the prompt that Chromium has drawn over the current tab."""
        with contextlib.suppress(Interrupted):
            if self._own:
                return await unless(self._browser.cdp.closed, self._own.current(), ANSWER_TIMEOUT)
        return None

    async def await_drawn(self, timeout: float = GRACE) -> Prompt | None:
        async def is_drawn() -> bool:
            return await self.drawn() is not None

        return await self.drawn() if self._own and await comes_true(is_drawn, timeout) else None

    async def current(self, page: Page) -> Dialog | None:
        if page.dialog or page.closed:
            return page.dialog
        if window := await file_dialog.window_for(self._session, page):
            return Dialog("file", window.title)
        prompt = await self.drawn() if page is self._browser.pages[-1] else None
        is_asked = bool(self._own and self._own.is_permission_asked)
        is_expected = page.activity.opens_app or (is_asked and not self._has_awaited_permission)
        page.activity.opens_app = False
        if is_expected and not prompt:
            prompt = await self.await_drawn()
        self._has_awaited_permission = is_asked and not prompt
        # The page's own dialogs are drawn in the same way, and one may have opened meanwhile.
        if prompt:
            return page.dialog or prompt.dialog
        if (page.load_error or "").startswith(CERTIFICATE_ERRORS):
            return Dialog("certificate", page.load_error or "")
        return None

    async def check_unblocked(self, page: Page) -> None:
        """Raise if a prompt takes the tab's input."""
        prompt = await self.drawn()
        page.check_responsive()
        if prompt and prompt.is_modal:
            raise DialogOpen.of(prompt.dialog)

    async def explain(self, page: Page, failure: OmaboxError) -> OmaboxError:
        """Return a better error for a page that did not load, if a prompt leads on from there."""
        if page.load_error == LOGIN_ERROR:
            await self.await_drawn(ANSWER_TIMEOUT)
            return LoginAsked(f"{page.url[:500]} asks for a login", hint=Dialog("login", "").hint)
        if (page.load_error or "").startswith(CERTIFICATE_ERRORS):
            problem = f"{failure.problem}, so Chromium shows a certificate warning"
            return LoadFailure(problem, hint=Dialog("certificate", "").hint)
        return failure

    async def press(self, prompt: Prompt, *, accept: bool, label: str | None = None) -> None:
        """Press a button until its prompt closes."""
        button = prompt.buttons[label] if label else prompt.button_for(accept=accept)

        async def has_closed() -> bool:
            now = await self.drawn()
            return not now or now.root != prompt.root

        async def is_ready_for_another() -> bool:
            return bool(await self.drawn()) or not (self._own and self._own.is_permission_asked)

        for _ in range(round(ANSWER_TIMEOUT / PRESS_INTERVAL)):
            await button.call("Action.DoAction", "i", 0)
            if await comes_true(has_closed, PRESS_INTERVAL):
                await comes_true(is_ready_for_another, CONFIRMATION_TIMEOUT)
                return
        raise OmaboxError(
            f"the {prompt.dialog.title} did not take the answer", hint=naming_the_factor("look with `omabox shot`")
        )

    async def make_way(self, page: Page) -> None:
        """Dismiss what Chromium itself has opened over a page that is about to be left."""
        if self._browser.printing and self._browser.printing[1] is page:
            await printing.cancel(self._browser)
        if not page.dialog and (prompt := await self.drawn()) and prompt.is_modal:
            await self.press(prompt, accept=False)
        await file_dialog.cancel_any(self._session, page)
