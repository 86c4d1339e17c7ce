"""`box.browser` and `box.widget`."""

import os
from pathlib import Path

from omabox.actions.browser import BrowserUpload, Outcome
from omabox.actions.browser_tools import STATE_TIMEOUT, MovedState
from omabox.actions.elements import TARGET_TIMEOUT
from omabox.api import browser_state, transfers
from omabox.api.core import ignore_progress
from omabox.api.locators import Locator, Scope
from omabox.api.methods.browser import BrowserMethods
from omabox.api.methods.browser_tools import BrowserToolsMethods
from omabox.api.methods.widgets import WidgetsMethods

UPLOADS = ".cache/omabox-uploads"


class Browser(BrowserMethods, BrowserToolsMethods):
    """The box's Chromium. A target is a ref such as `@e12`, or an accessible name."""

    def get(
        self,
        name: str = "",
        *,
        role: str | None = None,
        text: str | None = None,
        id: str | None = None,
        within: Locator | str | None = None,
        nth: int | None = None,
        tab: int | None = None,
    ) -> Locator:
        """Describe an element of the page, to act on or for `expect`. `text` is a part of what it shows."""
        return Scope(self._box, page=True, tab=tab).get(name, role, text, id, within, nth)

    def upload(
        self,
        target: str,
        *files: str | os.PathLike[str],
        tab: int | None = None,
        role: str | None = None,
        within: str | None = None,
        nth: int | None = None,
        id: str | None = None,
        timeout: float | str = TARGET_TIMEOUT,
        wait: bool = False,
        expect: str | None = None,
    ) -> Outcome:
        """Give files to a file field, or to the chooser that a target opens. One that the host lacks is the box's."""
        paths = [self._in_the_box(file) for file in files]
        return self._perform(BrowserUpload, locals() | {"files": paths})

    def save_state(self, file: str | os.PathLike[str], *, timeout: float | str = STATE_TIMEOUT) -> MovedState:
        """Write the cookies and local storage to a file that only you can read, in Playwright's format."""
        return browser_state.save(self._box, Path(file), timeout)

    def load_state(self, file: str | os.PathLike[str], *, timeout: float | str = STATE_TIMEOUT) -> MovedState:
        """Add the cookies and local storage of a file in Playwright's format. No site is contacted."""
        return browser_state.load(self._box, Path(file), timeout)

    def _in_the_box(self, file: str | os.PathLike[str]) -> str:
        if not os.path.isfile(file):
            return os.fspath(file)
        return transfers.put(self._box, Path(file), f"{UPLOADS}/{os.urandom(4).hex()}/", ignore_progress).path


class Widgets(WidgetsMethods):
    """The widgets of the box's GTK and Qt apps. A target is a ref such as `@e12`, or an accessible name."""

    def get(
        self,
        name: str = "",
        *,
        role: str | None = None,
        text: str | None = None,
        id: str | None = None,
        within: Locator | str | None = None,
        nth: int | None = None,
        window: str | None = None,
    ) -> Locator:
        """Describe a widget, to act on or for `expect`. `text` is a part of what it shows."""
        return Scope(self._box, window=window).get(name, role, text, id, within, nth)
