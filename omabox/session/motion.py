"""Watching a screen for changes, apart from a blinking caret."""

import asyncio
import contextlib
import time
from collections.abc import AsyncIterator
from dataclasses import dataclass
from typing import Protocol

from msgspec.structs import replace

from omabox.actions.input import InputResult
from omabox.actions.screen import QUIET, is_caret_sized
from omabox.actions.values import Change, Region
from omabox.actions.windows import Layer, Window
from omabox.compositor.compositor import Compositor
from omabox.compositor.frame import Frame, difference
from omabox.compositor.scene import Scene
from omabox.errors import TimedOut
from omabox.system.deadlines import stretched

# How long input gets to have any effect before the screen counts as settled.
REACTION_TIMEOUT = stretched(2.0)
# What moves for this long with no pause is taken for a spinner or a video, where one is allowed for.
MOTION_LIMIT = stretched(2.0)


@dataclass
class Watch:
    """Tracks the changes in part of a screen since `begin`. The caller sets the timeouts."""

    compositor: Compositor
    screen: int
    region: Region | None
    first_scene: Scene
    first: Frame
    latest: Frame
    last_motion: Region | None = None

    @classmethod
    async def begin(cls, compositor: Compositor, index: int, region: Region | None = None) -> "Watch":
        scene = await compositor.scene()
        frame = await compositor.capture.screen(scene.screen(index))
        return cls(compositor, index, region, scene, frame, frame)

    @classmethod
    async def of_focused_screen(cls, compositor: Compositor) -> "Watch":
        return await cls.begin(compositor, (await compositor.scene()).focused_screen)

    async def moves_within(self, seconds: float) -> bool:
        """Return whether the picture changes within `seconds`. It is captured once more before returning False."""
        end = time.monotonic() + seconds
        capture = self.compositor.capture
        while True:
            is_last_capture = time.monotonic() >= end
            screen = await self.compositor.screen(self.screen)
            serial = capture.serial(screen)
            frame = await capture.screen(screen)
            if motion := await self._compare(self.latest, frame, screen.scale):
                self.latest, self.last_motion = frame, motion
                return True
            if is_last_capture:
                return False
            await capture.redrawn(screen, serial, max(end - time.monotonic(), 0))

    async def still(self, quiet: float = QUIET) -> None:
        while await self.moves_within(quiet):
            pass

    async def still_or_moving(self, limit: float = MOTION_LIMIT) -> Region | None:
        """Wait for the picture to be still. If it is not after `limit`, return where it moves."""
        end = time.monotonic() + limit
        while await self.moves_within(QUIET):
            if time.monotonic() >= end:
                return self.last_motion
        return None

    async def settle_or_go_on_moving(self, timeout: float) -> Change:
        """Wait as `settle` does, but allow for something that never comes to rest."""
        moving = None
        if await self.moves_within(min(REACTION_TIMEOUT, timeout / 2)):
            moving = await self.still_or_moving(min(MOTION_LIMIT, timeout / 2))
        return replace(await self.change(), moving=moving)

    @property
    def shows_a_restless_window(self) -> bool:
        """Return whether a window is on show that never came to rest after it opened."""
        shown = {each.address for each in self.first_scene.windows if each.visible and each.screen == self.screen}
        return bool(shown & self.compositor.restless_windows)

    async def settle(self, timeout: float) -> Change:
        """Wait for input to have an effect, and then for the screen to be still. Raises TimeoutError."""
        async with asyncio.timeout(timeout):
            if await self.moves_within(min(REACTION_TIMEOUT, timeout / 2)):
                await self.still()
        return await self.change()

    async def change(self) -> Change:
        """Return what has changed since `begin`."""
        scene = await self.compositor.scene()
        before, after = _by_address(self.first_scene), _by_address(scene)
        return Change(
            await self._compare(self.first, self.latest, scene.screen(self.screen).scale),
            opened=[str(surface) for address, surface in after.items() if address not in before],
            closed=[str(surface) for address, surface in before.items() if address not in after],
        )

    def describe_motion(self) -> str:
        return f"it kept changing at {self.last_motion}" if self.last_motion else "the time was too short to tell"

    async def _compare(self, before: Frame, after: Frame, scale: float) -> Region | None:
        if before.data == after.data:
            return None
        region = await asyncio.to_thread(lambda: difference(before.image, after.image, self.region))
        if region and is_caret_sized(region, scale):
            return None
        return region


async def let_screen_settle(compositor: Compositor) -> None:
    """Wait until the focused screen is still, or is seen to keep moving."""
    watch = await Watch.of_focused_screen(compositor)
    await watch.still_or_moving()


def _by_address(scene: Scene) -> dict[str, Window | Layer]:
    return {surface.address: surface for surface in scene.surfaces}


class Waits(Protocol):
    wait: bool
    timeout: float


@contextlib.asynccontextmanager
async def observed(compositor: Compositor, action: Waits, screen: int) -> AsyncIterator[InputResult]:
    """Wrap the sending of input. With `action.wait`, wait for the screen to settle and put the change in the result."""
    result = InputResult()
    watch = await Watch.begin(compositor, screen) if action.wait else None
    was_moving = watch and watch.shows_a_restless_window and await watch.moves_within(QUIET)
    yield result
    if watch:
        settle = watch.settle_or_go_on_moving if was_moving else watch.settle
        try:
            result.change = await settle(action.timeout)
        except TimeoutError:
            if watch.shows_a_restless_window:
                result.change = replace(await watch.change(), moving=watch.last_motion)
                return
            raise TimedOut(
                f"the input was sent, but the screen did not settle in {action.timeout:g}s: {watch.describe_motion()}",
                hint="do not send it again; see `omabox look`. Where something always moves, wait with --expect",
            ) from None
