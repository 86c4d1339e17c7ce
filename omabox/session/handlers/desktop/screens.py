"""Listing, adding, changing and removing screens."""

import msgspec

from omabox.actions.desktop import (
    AddScreen,
    RemoveScreen,
    ScreenInfo,
    Screens,
    SetScreen,
)
from omabox.actions.plan import ScreenPlan
from omabox.actions.values import MOST_SCREENS, exact_scale, parse_mode
from omabox.compositor.screens import Screen, list_screens
from omabox.errors import OmaboxError
from omabox.session.handlers.desktop.shielding import shielded
from omabox.session.handlers.registry import handler
from omabox.session.programs import settle
from omabox.session.session import Session


def _listing(screens: list[Screen]) -> list[ScreenInfo]:
    return [
        ScreenInfo(s.index, s.name, (s.width, s.height), s.scale, s.transform % 4 * 90, (s.x, s.y), s.focused)
        for s in screens
    ]


@handler
async def screens(session: Session, action: Screens) -> list[ScreenInfo]:
    return _listing(await list_screens(session.compositor.ipc))


def _updated_plan(plan: ScreenPlan, action: AddScreen | SetScreen) -> ScreenPlan:
    mode = plan.mode if action.size is None else parse_mode(action.size)
    scale = exact_scale(mode, plan.scale if action.scale is None else action.scale)
    return ScreenPlan(mode, scale, plan.rotate if action.rotate is None else action.rotate, action.at or plan.at)


async def _arrange(session: Session, name: str, plan: ScreenPlan | None, *, new: bool = False) -> list[ScreenInfo]:
    """Apply `plan` to the screen `name`, or remove the screen if it is None, and wait for the change."""
    compositor, config = session.compositor, session.compositor.config
    if plan:
        _check_no_overlap(await list_screens(compositor.ipc), name, plan, config.screens)
        config.screens[name] = plan
    else:
        config.screens.pop(name, None)
        await compositor.ipc.command(f"output remove {name}")
    config.write()
    # Send all rules in one request, or Hyprland would see screens overlap in between.
    rules = (compositor.dialect.monitor(*screen) for screen in config.placed().items())
    await compositor.ipc.batch([*map(compositor.dialect.live, rules)])
    if new:
        await compositor.ipc.command(f"output create headless {name}")
    await compositor.await_screens(without=None if plan else name)
    # Bars and windows take a moment to adjust. An interactive box skips the wait, to follow a resize promptly.
    if not session.plan.interactive:
        await settle(compositor)
    return _listing(await list_screens(compositor.ipc))


def _check_no_overlap(screens: list[Screen], name: str, plan: ScreenPlan, plans: dict[str, ScreenPlan]) -> None:
    """Raise if the screen would overlap one with a fixed position. Hyprland would accept that, and show a banner."""
    for other in screens:
        fixed = other.name != name and other.name in plans and plans[other.name].at
        if fixed and plan.at and other.logical_region.overlap(plan.logical_region):
            raise OmaboxError(
                f"it would overlap screen {other.index}, at {other.logical_region}", hint="move one with --at"
            )


@handler
@shielded
async def add_screen(session: Session, action: AddScreen) -> list[ScreenInfo]:
    async with session.desktop_lock:
        config = session.compositor.config
        if len(await list_screens(session.compositor.ipc)) >= MOST_SCREENS:
            raise OmaboxError(
                f"a box has at most {MOST_SCREENS} screens", hint="remove one first with `omabox screen rm N`"
            )
        first = (await session.compositor.screen(0)).plan
        # The first screen's scale may not divide another size.
        plan = _updated_plan(ScreenPlan(first.mode, 1 if action.size else first.scale), action)
        name = config.next_name()
        return await _arrange(session, name, plan, new=True)


@handler
@shielded
async def set_screen(session: Session, action: SetScreen) -> list[ScreenInfo]:
    async with session.desktop_lock:
        screen = await session.compositor.screen(action.screen)
        known = session.compositor.config.screens.get(screen.name)
        plan = msgspec.structs.replace(screen.plan, at=known.at if known else None)
        return await _arrange(session, screen.name, _updated_plan(plan, action))


@handler
@shielded
async def remove_screen(session: Session, action: RemoveScreen) -> list[ScreenInfo]:
    async with session.desktop_lock:
        screen = await session.compositor.screen(action.screen)
        if len(await list_screens(session.compositor.ipc)) == 1:
            raise OmaboxError("that is the box's only screen", hint="add another first with `omabox screen add`")
        return await _arrange(session, screen.name, None)
