"""Turning the X server on in a running box. Hyprland starts it when a reload finds it enabled."""

from omabox.compositor import x11
from omabox.compositor.compositor import Compositor
from omabox.session.accessibility import publish_bus_on_x11
from omabox.session.session import Session
from omabox.session.startup import share_env


async def turn_on_xwayland(session: Session) -> None:
    # Hyprland takes the first display that is not locked.
    display = x11.free_display()
    is_up = False
    x11.block_displays(but=display)
    try:
        await _reload(session.compositor, xwayland=True)
        is_up = await x11.answers(display)
    finally:
        x11.unblock_displays()
        # This covers a cancelled call too, so that the next one starts afresh.
        if not is_up:
            await _reload(session.compositor, xwayland=False)
    if not is_up:
        raise x11.no_server()
    session.env["DISPLAY"] = f":{display}"
    await share_env(session.bus, session.env, with_systemd=session.plan.systemd)
    await publish_bus_on_x11(session)


async def _reload(compositor: Compositor, *, xwayland: bool) -> None:
    compositor.config.xwayland = xwayland
    compositor.config.write()
    await compositor.ipc.command("reload")
