"""Restarting the shell, changing its theme, and starting the X server."""

from omabox.actions.base import Done
from omabox.actions.desktop import (
    RestartShell,
    SetTheme,
    StartXwayland,
    XServer,
)
from omabox.errors import OmaboxError
from omabox.session.handlers.desktop.shielding import shielded
from omabox.session.handlers.registry import handler
from omabox.session.programs import run_best_effort, start_programs, stop_programs
from omabox.session.session import Session
from omabox.session.themes import build_theme
from omabox.session.xwayland import turn_on_xwayland


@handler
@shielded
async def restart_shell(session: Session, action: RestartShell) -> Done:
    if session.watched_plugins:
        from omabox.session.shell import starting

        await starting.restart(session)
        starting.raise_for_errors(session)
        return Done()
    async with session.desktop_lock:
        await stop_programs(session, session.plan.desktop.programs)
        await start_programs(session, session.plan.desktop.programs)
    return Done()


@handler
@shielded
async def set_theme(session: Session, action: SetTheme) -> Done:
    desktop = session.plan.desktop
    if not desktop.theming:
        raise OmaboxError("the plain desktop has no themes", hint="start a box with `omabox up --desktop omarchy`")
    async with session.desktop_lock:
        running = [program for program in desktop.programs if program.name in session.daemons]
        # Omarchy 3's script kills parts of the shell, which must not be reported as crashes.
        with session.no_notices():
            await build_theme(desktop.theming, action.name, session.processes, session.env)
            await stop_programs(session, running)
        await session.compositor.ipc.command("reload")
        await run_best_effort(session, [*desktop.setup, *desktop.theming.afterwards])
        if session.watched_plugins:
            session.watched_plugins.note_start()
        await start_programs(session, running)
    return Done()


@handler
@shielded
async def start_xwayland(session: Session, action: StartXwayland) -> XServer:
    async with session.desktop_lock:
        if not session.compositor.config.xwayland:
            await turn_on_xwayland(session)
    return XServer(session.env["DISPLAY"])
