"""Telling whether typed text goes into a password field: in a terminal, the box's browser, or an accessible app."""

import asyncio
import contextlib
import termios

from omabox.errors import OmaboxError
from omabox.session.session import Session
from omabox.session.terminals import open_terminal, terminals_of
from omabox.session.toolkits import toolkit_of
from omabox.system.deadlines import stretched
from omabox.system.hyprland_replies import ACTIVE_WINDOW

DEADLINE = stretched(3.0)
# Run in each frame. Where the focus is in a frame below, the active element is that frame.
FOCUS_IS_ON_PASSWORD = """(() => {
  let element = document.activeElement;
  while (element?.shadowRoot?.activeElement) element = element.shadowRoot.activeElement;
  return element?.type === "password";
})()"""


async def password_has_focus(session: Session) -> bool:
    """Return whether a password field has the focus. It is False if the app does not say so in time."""
    active = await session.compositor.ipc.query(ACTIVE_WINDOW)
    if not active.address:
        return False
    with contextlib.suppress(TimeoutError, OmaboxError):
        async with asyncio.timeout(DEADLINE):
            if active.pid == session.by_name.browser_pid:
                return await _in_the_browser(session)
            return _terminal_hides_input(active.pid) or await _in_an_app(session, active.pid)
    return False


def _terminal_hides_input(pid: int) -> bool:
    """Return whether a terminal of the process reads whole lines with no echo, as only password prompts do."""
    for number in terminals_of(pid):
        with contextlib.suppress(OSError, termios.error):
            with open_terminal(number) as terminal:
                modes = termios.tcgetattr(terminal)[3]
            if modes & termios.ICANON and not modes & termios.ECHO:
                return True
    return False


async def _in_the_browser(session: Session) -> bool:
    from omabox.elements.browser.handles import world_of

    page = session.by_name.open_browser().page(None)
    for frame in list(page.frames.values()):
        # A frame may have gone.
        with contextlib.suppress(OmaboxError):
            world = await world_of(page, frame)
            reply = await page.call("Runtime.evaluate", frame.session, expression=FOCUS_IS_ON_PASSWORD, contextId=world)
            if reply["result"].get("value"):
                return True
    return False


async def _in_an_app(session: Session, pid: int) -> bool:
    has_bus = session.by_name.desktop or (await session.bus.ask_daemon("NameHasOwner", "s", "org.a11y.Bus"))[0]
    # GTK starts the accessibility bus itself. Qt joins it only once another program has started it.
    if not has_bus and toolkit_of(pid) not in ("qt", "hidden"):
        return False
    from omabox.elements.retries import NotYet, retry
    from omabox.elements.widgets.describing import is_password
    from omabox.session.handlers.widgets.windows import desktop_of

    desktop = await desktop_of(session)

    async def its_names() -> list[str]:
        if names := [app for app, its_pid in (await desktop.apps()).items() if its_pid == pid]:
            return names
        raise NotYet("the app is not on the accessibility bus", hint="see `omabox widget snapshot`")

    for app in await retry(its_names, 0 if has_bus else DEADLINE):
        if await desktop.answers(app, None) and (widget := await desktop.focus.focused_in(app)):
            return await is_password(widget, await widget.kind())
    return False
