"""The box's virtual keyboard. It sends the real key codes of Hyprland's layout, so that binds fire too."""

import asyncio
import contextlib
from collections.abc import Awaitable, Callable, Iterator, Sequence
from typing import cast

from omabox.compositor import x11, xkb
from omabox.compositor.ipc import Ipc
from omabox.compositor.layout import Layout, Stroke, with_spares
from omabox.compositor.pointer import RELEASE_PAUSE
from omabox.compositor.protocols import Remote, VirtualKeyboardManager
from omabox.compositor.wayland import Wayland, timestamp
from omabox.errors import OmaboxError
from omabox.system import syscalls
from omabox.system.hyprland_replies import ACTIVE_WINDOW, text_option

RELEASED, PRESSED = 0, 1
KEY_RESERVED = 0
# The number of strokes between round trips, which keep the socket's buffer from filling.
BATCH = 24


def create_keyboard(wayland: Wayland) -> Remote:
    # The manager has no request to destroy it, and dropping our end is harmless.
    return cast(Remote, wayland.bind(VirtualKeyboardManager).send("create_virtual_keyboard", wayland.seat))


def upload_keymap(device: Remote, text: bytes) -> None:
    with open(syscalls.memfd_create("omabox-keymap"), "wb") as file:
        file.write(text + b"\0")
        file.flush()
        device.send("keymap", xkb.TEXT_FORMAT, file.fileno(), len(text) + 1)


class Keyboard:
    def __init__(self, wayland: Wayland, ipc: Ipc) -> None:
        self._wayland = wayland
        self._ipc = ipc
        self._device = create_keyboard(wayland)
        self._layout: Layout | None = None
        self._reloaded = False
        # Key codes by keysym, for symbols that the layout lacks.
        self._spares: dict[int, int] = {}
        self._held: tuple[int, ...] = ()
        self._locked = 0
        self._sent_modifiers: tuple[int, ...] = ()
        ipc.listeners.append(self._on_event)

    def _on_event(self, event: str, data: str) -> None:
        # A reload may put Hyprland's own keymap on this keyboard.
        if event == "configreloaded":
            self._reloaded = True

    async def layout(self) -> Layout:
        """Return Hyprland's current layout, and upload it to this keyboard if it has changed or was reloaded."""
        queries = [text_option(f"input:kb_{name}") for name in xkb.Names._fields]
        options = await self._ipc.query_together(*queries)
        names = xkb.Names(*(option.text for option in options))
        if not self._layout or self._layout.names != names:
            try:
                self._layout = Layout(names)
            except ValueError:
                raise OmaboxError(
                    f"the keyboard layout {names.layout!r} does not exist"
                    + (f" in the variant {names.variant!r}" if names.variant else ""),
                    hint="use an XKB layout such as us, de or 'us(dvorak)'",
                ) from None
            self._reloaded = True
        if self._reloaded:
            self._reloaded = False
            self._upload(self._layout, {})
        return self._layout

    async def send_keys(
        self,
        layout: Layout,
        strokes: Sequence[Stroke],
        *,
        as_text: bool,
        check: Callable[[int], Awaitable[None]] | None = None,
        hold: float = 0,
    ) -> None:
        """Press and release each key. With `as_text`, Caps Lock has no effect; else each stays down for `hold` seconds.

        `check` gets the number of keys Hyprland has handled, and may raise to stop. It is called after each batch, and
        before the last key but not after it, since that key may well close its window.
        """
        try:
            for index, stroke in enumerate(strokes):
                if stroke.code is None and stroke.keysym not in self._spares:
                    await self._assign_spares(layout, strokes[index:])
                code = stroke.code or self._spares[stroke.keysym]
                group = 0 if stroke.code else layout.spare_group
                self._hold(layout, stroke.held, group, unlocked=as_text)
                if as_text:
                    self._key(code, PRESSED)
                    self._key(code, RELEASED)
                else:
                    # The key may itself be a modifier or a lock.
                    self._hold(layout, (*stroke.held, code), group)
                    if stroke.code:
                        self._locked ^= layout.keymap.holding((code,)).locked
                    await self._pause(hold)
                    self._hold(layout, ())
                    await self._pause(min(hold, RELEASE_PAUSE))
                sent, left = index + 1, len(strokes) - index - 1
                if left and (sent % BATCH == 0 or (check and left == 1)):
                    await self._wayland.roundtrip()
                    if check:
                        await check(sent)
        finally:
            self._hold(layout, ())
            self._wayland.flush()
        await self._wayland.roundtrip()

    async def _pause(self, seconds: float) -> None:
        """Leave the keys as they are for this long, counted from when Hyprland has handled them."""
        if seconds:
            await self._wayland.roundtrip()
            await asyncio.sleep(seconds)

    async def restore_locks(self) -> None:
        """Tell the app again that Caps Lock or Num Lock is on. A key that Hyprland itself sends turns them off."""
        if self._locked and self._layout:
            self._sent_modifiers = ()
            self._hold(self._layout, ())
            await self._wayland.roundtrip()

    async def send_unmapped_key(self) -> None:
        """Press and release a key that no layout has."""
        self._key(KEY_RESERVED, PRESSED)
        self._key(KEY_RESERVED, RELEASED)
        await self._wayland.roundtrip()

    @contextlib.contextmanager
    def holding(self, layout: Layout, codes: tuple[int, ...]) -> Iterator[None]:
        self._hold(layout, codes)
        try:
            yield
        finally:
            self._hold(layout, ())
            self._wayland.flush()

    def _hold(self, layout: Layout, wanted: tuple[int, ...], group: int = 0, *, unlocked: bool = False) -> None:
        def send_modifiers() -> None:
            depressed = layout.keymap.holding(self._held).depressed if self._held else 0
            modifiers = (depressed, 0, 0 if unlocked else self._locked, group)
            if modifiers != self._sent_modifiers:
                self._sent_modifiers = modifiers
                self._device.send("modifiers", *modifiers)

        while self._held != wanted[: len(self._held)]:
            self._key(self._held[-1], RELEASED)
            self._held = self._held[:-1]
            send_modifiers()
        send_modifiers()
        for code in wanted[len(self._held) :]:
            self._key(code, PRESSED)
            self._held += (code,)
            send_modifiers()

    def _key(self, code: int, state: int) -> None:
        self._device.send("key", timestamp(), code, state)

    async def _assign_spares(self, layout: Layout, coming: Sequence[Stroke]) -> None:
        self._hold(layout, ())
        missing = list(dict.fromkeys(stroke.keysym for stroke in coming if stroke.code is None))
        spares = with_spares(self._spares, missing)
        if missing[0] not in spares:
            # The spare keys are about to be remapped, so the app must first read those that were sent.
            await self._wayland.roundtrip()
            active = await self._ipc.query(ACTIVE_WINDOW)
            if active.xwayland:
                await x11.caught_up(active.pid)
            spares = with_spares({}, missing)
        self._upload(layout, spares)

    def _upload(self, layout: Layout, spares: dict[int, int]) -> None:
        self._spares = spares
        upload_keymap(self._device, layout.keymap_with(spares).encode())
        # A device's first event only activates it, so send the modifiers first, where a loss is harmless.
        self._sent_modifiers = ()
        self._hold(layout, ())
