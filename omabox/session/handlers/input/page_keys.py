"""Typing what a person types on the live page, which sends text and the names of keys."""

import asyncio
import contextlib

from omabox.actions.base import encode
from omabox.actions.people import ClipboardKeyEvent, ComboEvent, DriveReport, HeldEvent, PageKeyEvent, TypedEvent
from omabox.compositor.compositor import Compositor
from omabox.compositor.terminals import terminal_has_focus
from omabox.errors import OmaboxError
from omabox.link.channels import Channel, ChannelClosed
from omabox.link.framing import Kind
from omabox.session.handlers.input.keyboard import type_text

CLIPBOARD_KEYS = {"copy": "c", "paste": "v"}


class PageKeys:
    def __init__(self, compositor: Compositor, channel: Channel, *, reports: bool) -> None:
        self._compositor, self._channel, self._reports = compositor, channel, reports
        self._held_modifiers = contextlib.ExitStack()
        self._reporting_copies = asyncio.create_task(self._report_copies()) if reports else None

    async def send(self, event: PageKeyEvent, screen: int) -> None:
        """Send the keys to that screen. A problem becomes a note for the person, whose input goes on."""
        self._held_modifiers.close()
        try:
            if not isinstance(event, HeldEvent):
                await self._focus(screen)
            await self._press(event)
        except OmaboxError as error:
            await self._channel.send(Kind.NOTE, error.problem.encode())
        if isinstance(event, TypedEvent):
            await self._report("typed")

    def close(self) -> None:
        self._held_modifiers.close()
        if self._reporting_copies:
            self._reporting_copies.cancel()

    async def _focus(self, index: int) -> None:
        screen = await self._compositor.screen(index)
        if not screen.focused:
            await self._compositor.ipc.command(self._compositor.dialect.focus_screen(screen.name))

    async def _press(self, event: PageKeyEvent) -> None:
        keyboard = self._compositor.keyboard
        layout = await keyboard.layout()
        match event:
            case TypedEvent(text):
                await type_text(self._compositor, layout, text)
            case ComboEvent(combo):
                await keyboard.send_keys(layout, [layout.combo(combo)], as_text=False)
            case ClipboardKeyEvent(verb):
                modifiers = "ctrl+shift" if await terminal_has_focus(self._compositor.ipc) else "ctrl"
                await keyboard.send_keys(layout, [layout.combo(f"{modifiers}+{CLIPBOARD_KEYS[verb]}")], as_text=False)
            case HeldEvent(mods):
                self._held_modifiers.enter_context(keyboard.holding(layout, layout.modifiers(list(mods))))

    async def _report(self, report: DriveReport) -> None:
        if self._reports:
            await self._channel.send(Kind.DATA, encode(report))

    async def _report_copies(self) -> None:
        with contextlib.suppress(ChannelClosed):
            while await self._compositor.clipboard.filled.wait():
                await self._report("copied")
