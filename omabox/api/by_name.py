"""`box.browser` and `box.widget`."""

import os
from typing import TYPE_CHECKING, Any

from omabox.actions import browser, widgets
from omabox.actions.base import Action, R
from omabox.api.methods import method_for
from omabox.api.shots import Screenshot
from omabox.box.options.spec import AnyPath

if TYPE_CHECKING:
    from omabox.api.box import Box

UPLOADS = ".cache/omabox-uploads"


class Part:
    def __init__(self, box: "Box") -> None:
        self._box = box

    def call(self, action: Action[R]) -> R:
        """Carry out any declared action."""
        return self._box.call(action)


class Browser(Part):
    """The box's Chromium. A target is a ref such as `@e12`, or an accessible name."""

    open = method_for(browser.BrowserOpen)
    back = method_for(browser.BrowserBack)
    forward = method_for(browser.BrowserForward)
    reload = method_for(browser.BrowserReload)
    dialog = method_for(browser.BrowserDialog)
    snapshot = method_for(browser.BrowserSnapshot)
    click = method_for(browser.BrowserClick)
    hover = method_for(browser.BrowserHover)
    fill = method_for(browser.BrowserFill)
    type = method_for(browser.BrowserType)
    press = method_for(browser.BrowserPress)
    select = method_for(browser.BrowserSelect)
    check = method_for(browser.BrowserCheck)
    drag = method_for(browser.BrowserDrag)
    scroll = method_for(browser.BrowserScroll)
    wait = method_for(browser.BrowserWait)
    console = method_for(browser.BrowserConsole)
    requests = method_for(browser.BrowserRequests)
    tabs = method_for(browser.BrowserTabs)
    switch = method_for(browser.BrowserSwitch)
    close = method_for(browser.BrowserClose)
    downloads = method_for(browser.BrowserDownloads)

    def text(self, target: str | None = None, **options: Any) -> str:
        """The text that the page or a target shows."""
        found = self.call(browser.BrowserText(target, **options))
        if found.truncated:
            self._box.notify(f"the text is cut at {len(found.text)} characters; name a target to read a part")
        return found.text

    def eval(self, script: str, **options: Any) -> Any:
        """Run JavaScript, and return its value. A function is called, with `target` if one is given."""
        evaluated = self.call(browser.BrowserEval(script, **options))
        if evaluated.outcome.dialog:
            self._box.notify(f"the script opened a {evaluated.outcome.dialog}")
        return evaluated.value

    def shot(self, target: str | None = None, **options: Any) -> Screenshot:
        """A picture of the page: what is in view, the `full` page, or a target."""
        return Screenshot.of(self.call(browser.BrowserShot(target, **options)))

    def upload(self, target: str, *files: AnyPath, **options: Any) -> browser.Outcome:
        """Give files to a file field, or to the chooser that a target opens. One that the host lacks is the box's."""

        def in_the_box(file: AnyPath) -> str:
            return (
                self._box.put(file, f"{UPLOADS}/{os.urandom(4).hex()}/").path
                if os.path.isfile(file)
                else os.fspath(file)
            )

        return self.call(browser.BrowserUpload(target, list(map(in_the_box, files)), **options))


class Widgets(Part):
    """The widgets of the box's GTK and Qt apps. A target is a ref such as `@e12`, or an accessible name."""

    snapshot = method_for(widgets.WidgetSnapshot)
    click = method_for(widgets.WidgetClick)
    fill = method_for(widgets.WidgetFill)
    check = method_for(widgets.WidgetCheck)
    select = method_for(widgets.WidgetSelect)
    menu = method_for(widgets.WidgetMenu)
    read = method_for(widgets.WidgetRead)
    wait = method_for(widgets.WidgetWait)
