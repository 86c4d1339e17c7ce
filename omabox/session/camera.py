"""Taking the trace's pictures. Only the rows that have changed are encoded, and only their checksums are kept."""

import asyncio
import itertools
from dataclasses import dataclass

from isal import isal_zlib

from omabox.actions.evidence import Changes, Patch, ScreenChanges
from omabox.compositor.compositor import Compositor
from omabox.compositor.frame import Frame
from omabox.compositor.screens import Screen, list_screens
from omabox.session.encoding import encode_png

BAND_ROWS = 24


@dataclass(frozen=True)
class Seen:
    """A screen as it was in the previous picture."""

    size: tuple[int, int]
    # The number of its frame, if the renderer gives one.
    serial: int | None
    checksums: list[int]


class Camera:
    def __init__(self, compositor: Compositor) -> None:
        self._compositor = compositor
        self._seen: list[Seen] = []
        self._screens: list[Screen] = []
        self._screens_outdated: asyncio.Event | None = None
        # The addresses of the windows and layers that may show a secret. No picture is taken while one is open.
        self.with_secrets: set[str] = set()

    async def take(self, *, whole: bool, await_due: bool) -> Changes:
        if await self._may_show_a_secret():
            return Changes(is_withheld=True)
        screens = await self._current_screens()
        earlier: list[Seen | None] = [None] * len(screens)
        if not whole and [seen.size for seen in self._seen] == [(each.width, each.height) for each in screens]:
            earlier = list(self._seen)
        taken = [await self._look_at(*pair, await_due) for pair in zip(screens, earlier, strict=True)]
        self._seen = [seen for seen, _ in taken]
        # A secret may have been typed while the frames were awaited.
        if self.with_secrets:
            return Changes(is_withheld=True)
        return Changes([ScreenChanges(*seen.size, patches) for seen, patches in taken])

    async def _may_show_a_secret(self) -> bool:
        if noted := set(self.with_secrets):
            scene = await self._compositor.scene()
            still_open = {each.address for each in scene.windows} | {each.address for each in scene.layers}
            self.with_secrets -= noted - still_open
        return bool(self.with_secrets)

    async def _current_screens(self) -> list[Screen]:
        """Return the screens. Hyprland answers only between frames, so it is asked only after an event."""
        outdated = self._screens_outdated
        if not outdated or outdated.is_set() or not all(screen.powered for screen in self._screens):
            next_event = self._compositor.ipc.next_event
            self._screens = await list_screens(self._compositor.ipc)
            self._screens_outdated = next_event
        return self._screens

    async def _look_at(self, screen: Screen, earlier: Seen | None, await_due: bool) -> tuple[Seen, list[Patch]]:
        capture = self._compositor.capture
        serial = capture.serial(screen)
        if earlier and serial and serial == earlier.serial and not await_due:
            return earlier, []
        if not screen.powered:
            frame = Frame(bytes(screen.width * screen.height * 4), screen.width, screen.height, screen.width * 4, 1)
        else:
            frame = await capture.screen(screen, await_due=await_due, in_background=True)
        return await asyncio.to_thread(_compare, frame, serial, earlier)


def _compare(frame: Frame, serial: int | None, earlier: Seen | None) -> tuple[Seen, list[Patch]]:
    if frame.transform:
        frame = Frame(frame.image.tobytes("raw", "BGRX"), *frame.size, frame.size[0] * 4, 1)
    data, band_length = memoryview(frame.data), BAND_ROWS * frame.stride
    checksums = [isal_zlib.crc32(data[start : start + band_length]) for start in range(0, len(data), band_length)]
    changed = [True] * len(checksums)
    if earlier and earlier.size == frame.size:
        changed = [old != new for old, new in zip(earlier.checksums, checksums, strict=True)]
    patches, top = [], 0
    for is_changed, bands in itertools.groupby(changed):
        bottom = min(top + BAND_ROWS * len(list(bands)), frame.height)
        if is_changed:
            patches.append(_patch(frame, top, bottom))
        top = bottom
    return Seen(frame.size, serial, checksums), patches


def _patch(frame: Frame, top: int, bottom: int) -> Patch:
    png = encode_png((frame.width, bottom - top), lambda start, end: frame.rows(top + start, top + end), b"")
    return Patch(top, png)
