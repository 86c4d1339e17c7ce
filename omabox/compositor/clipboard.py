"""The clipboard and the primary selection, through ext-data-control, which needs no window."""

import asyncio
import contextlib
import os
from typing import Any

from pywayland.protocol.ext_data_control_v1 import ExtDataControlManagerV1

from omabox.actions.transfers import LARGEST_CLIPBOARD, TEXT, Clipping
from omabox.compositor.wayland import Wayland
from omabox.errors import OmaboxError
from omabox.link.pipes import CHUNK, readable, write_all
from omabox.system.deadlines import stretched

# In order of preference. X11 apps ask for the last three.
TEXT_TYPES = (TEXT, "text/plain", "UTF8_STRING", "STRING", "TEXT")
SENSITIVE = "x-kde-passwordManagerHint"
# How long to wait for a pasting app to read the data.
PASTE_DEADLINE = stretched(30.0)


class Clipboard:
    def __init__(self, wayland: Wayland) -> None:
        self._wayland = wayland
        self._manager = wayland.bind(ExtDataControlManagerV1, 1)
        self._device = self._manager.get_data_device(wayland.seat)
        self._types: dict[Any, list[str]] = {}
        # The current offer of the clipboard (False) and of the primary selection (True).
        self._offers: dict[bool, Any] = {False: None, True: None}
        self._sources: set[Any] = set()
        self._pastes: set[asyncio.Future[None]] = set()
        # Set when another app takes over what `set` offered.
        self.replaced = asyncio.Event()
        # Set, and replaced, whenever something is copied to the clipboard.
        self.filled = asyncio.Event()
        self._device.dispatcher["data_offer"] = self._on_offer
        self._device.dispatcher["selection"] = lambda _, offer: self._on_selection(False, offer)
        self._device.dispatcher["primary_selection"] = lambda _, offer: self._on_selection(True, offer)

    def _on_offer(self, _: object, offer: Any) -> None:
        # pywayland attaches an object created by an event to the first connection it finds, which may be another.
        offer._display = self._device._display
        types = self._types[offer] = []
        offer.dispatcher["offer"] = lambda _, mime_type: types.append(mime_type)

    def _on_selection(self, primary: bool, offer: Any) -> None:
        if (old := self._offers[primary]) and old is not offer:
            del self._types[old]
            old.destroy()
        self._offers[primary] = offer
        if offer and not primary:
            self.filled.set()
            self.filled = asyncio.Event()

    async def types(self, *, primary: bool = False) -> list[str]:
        await self._wayland.roundtrip()
        return list(self._types.get(self._offers[primary], []))

    async def get(self, wanted: str | None = None, *, primary: bool = False) -> Clipping:
        """Read the selection. The caller must set a timeout, since the app that owns it may never answer."""
        offered = await self.types(primary=primary)
        if not offered:
            raise OmaboxError("the clipboard is empty", hint="copy something first")
        if wanted is None:
            images = [name for name in offered if name.startswith("image/")]
            choices = [*TEXT_TYPES, "image/png", *images, *offered]
        else:
            choices = list(TEXT_TYPES) if wanted in TEXT_TYPES else [wanted]
        chosen = next((name for name in choices if name in offered), None)
        if not chosen:
            raise OmaboxError(f"the clipboard has no {wanted}", hint=f"it offers {', '.join(offered)}")
        ours, theirs = os.pipe()
        data = bytearray()
        try:
            try:
                self._offers[primary].receive(chosen, theirs)
                self._wayland.flush()
            finally:
                os.close(theirs)
            while len(data) <= LARGEST_CLIPBOARD:
                await readable(ours)
                if not (piece := os.read(ours, CHUNK)):
                    return Clipping(TEXT if chosen in TEXT_TYPES else chosen, bytes(data), SENSITIVE in offered)
                data += piece
        finally:
            os.close(ours)
        raise too_large()

    async def set(self, clipping: Clipping, *, primary: bool = False) -> None:
        if len(clipping.data) > LARGEST_CLIPBOARD:
            raise too_large()
        contents = dict.fromkeys(TEXT_TYPES if clipping.type in TEXT_TYPES else [clipping.type], clipping.data)
        if clipping.sensitive:
            contents[SENSITIVE] = b"secret"
        source = self._manager.create_data_source()
        self._sources.add(source)
        source.dispatcher["send"] = lambda _, mime_type, pipe: self._paste(pipe, contents.get(mime_type, b""))
        source.dispatcher["cancelled"] = self._on_cancelled
        for mime_type in contents:
            source.offer(mime_type)
        if primary:
            self._device.set_primary_selection(source)
        else:
            self._device.set_selection(source)
        await self._wayland.roundtrip()

    def _on_cancelled(self, source: Any) -> None:
        self._sources.discard(source)
        source.dispatcher["send"] = None
        source.destroy()
        self.replaced.set()

    def _paste(self, pipe: int, data: bytes) -> None:
        async def write() -> None:
            with open(pipe, "wb", buffering=0), contextlib.suppress(OSError):
                os.set_blocking(pipe, False)
                await asyncio.wait_for(write_all(pipe, data), PASTE_DEADLINE)

        task = asyncio.ensure_future(write())
        self._pastes.add(task)
        task.add_done_callback(self._pastes.discard)


def too_large() -> OmaboxError:
    return OmaboxError(f"the clipboard's limit is {LARGEST_CLIPBOARD >> 20} MiB", hint="move that as a file")
