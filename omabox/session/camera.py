"""Taking the trace's pictures. Only the rows that have changed are encoded, and only their checksums are kept."""

import asyncio
import itertools
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

from isal import isal_zlib

from omabox.actions.evidence import Changes, Patch, ScreenChanges
from omabox.compositor.compositor import Compositor
from omabox.compositor.frame import XRGB, Frame, xrgb_frame
from omabox.compositor.screens import Screen, list_screens
from omabox.errors import OmaboxError
from omabox.session.encoding import STRIP_ROWS, encode_png

# A band is then one of the encoder's strips.
BAND_ROWS = STRIP_ROWS


class Band(NamedTuple):
    checksum: int
    # Its pixels, if they differ from the previous picture's.
    changed: Frame | None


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
        capture, size = self._compositor.capture, (screen.width, screen.height)
        if await_due and capture.serial(screen):
            await capture.published.await_due(screen.name)
        serial = capture.serial(screen) if screen.powered else None
        if earlier and serial and serial == earlier.serial:
            return earlier, []

        def compare(index: int, rows: Frame) -> Band:
            checksum = isal_zlib.crc32(rows.data)
            return Band(checksum, None if earlier and earlier.checksums[index] == checksum else rows)

        def in_place() -> tuple[Seen, list[Patch]] | None:
            bands = capture.published.scan(screen, BAND_ROWS, compare)
            return _encoded(size, serial, bands) if bands else None

        if serial and (taken := await asyncio.to_thread(in_place)):
            return taken
        frame = await capture.screen(screen, await_due=False) if screen.powered else _black(*size)
        if frame.size != size:
            self._screens_outdated = None
            raise OmaboxError(f"screen {screen.index} is being resized", hint="")
        bands = itertools.starmap(compare, enumerate(_bands_of(frame)))
        return await asyncio.to_thread(lambda: _encoded(size, serial, list(bands)))


def _black(width: int, height: int) -> Frame:
    return Frame(bytes(width * height * 4), width, height, width * 4, XRGB)


def _bands_of(frame: Frame) -> Iterator[Frame]:
    if frame.transform:
        frame = xrgb_frame(frame.image)
    for top in range(0, frame.height, BAND_ROWS):
        bottom = min(top + BAND_ROWS, frame.height)
        yield replace(frame, data=frame.data[top * frame.stride : bottom * frame.stride], height=bottom - top)


def _encoded(size: tuple[int, int], serial: int | None, bands: list[Band]) -> tuple[Seen, list[Patch]]:
    """Return what to remember of a screen, and one patch for each run of changed bands."""
    patches, index = [], 0
    for is_changed, group in itertools.groupby(bands, key=lambda band: band.changed is not None):
        run = list(group)
        if is_changed:
            patches.append(Patch(index * BAND_ROWS, _as_png([band.changed for band in run if band.changed])))
        index += len(run)
    return Seen(size, serial, [band.checksum for band in bands]), patches


def _as_png(bands: list[Frame]) -> bytes:
    def rgb_rows(top: int, bottom: int, row_size: int) -> bytes:
        return bands[top // BAND_ROWS].rgb_rows(0, bottom - top, row_size)

    return encode_png((bands[0].width, sum(band.height for band in bands)), rgb_rows, b"")
