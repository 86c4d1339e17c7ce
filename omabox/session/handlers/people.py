"""Streaming frames to a person, and receiving their keyboard and mouse input."""

import asyncio
import contextlib

from isal import isal_zlib
from PIL import Image

from omabox.actions.base import Done, decode, encode
from omabox.actions.people import (
    AwaitNoInput,
    Band,
    Drive,
    InputEvent,
    PageKeyEvent,
    Update,
    Watch,
)
from omabox.compositor.frame import RAW_MODES, SHM_FOURCC, Frame, fourcc
from omabox.compositor.person_input import PersonInput
from omabox.errors import BoxDied, OmaboxError
from omabox.link.channels import Channel
from omabox.link.framing import Kind
from omabox.link.waiting import first_of
from omabox.session.handlers.input.page_keys import PageKeys
from omabox.session.handlers.registry import handler
from omabox.session.session import Session

BAND_ROWS = 16
XRGB = next(number for number, code in SHM_FOURCC.items() if code == b"XR24")


def _to_xrgb(frame: Frame, within: tuple[int, int] | None) -> Frame:
    """Convert the frame to upright XRGB, which most already are, and shrink it to fit `within`."""
    if not within and not frame.transform and RAW_MODES.get(fourcc(frame.pixel_format)) == "BGRX":
        return frame
    image = frame.image
    if within:
        image = image.copy()
        image.thumbnail(within, Image.Resampling.BOX)
    return Frame(image.tobytes("raw", "BGRX"), *image.size, image.width * 4, XRGB)


def changed_bands(before: Frame | None, after: Frame) -> list[Band]:
    comparable = before and (before.width, before.height, before.stride) == (after.width, after.height, after.stride)
    data, step = memoryview(after.data), BAND_ROWS * after.stride
    runs: list[list[int]] = []
    for start in range(0, len(data), step):
        # `startswith` compares without copying.
        if before and comparable and before.data.startswith(data[start : start + step], start):
            continue
        if runs and runs[-1][1] == start:
            runs[-1][1] += step
        else:
            runs.append([start, start + step])
    return [Band(start // after.stride, isal_zlib.compress(data[start:end], 1)) for start, end in runs]


@handler
async def watch(session: Session, action: Watch, channel: Channel) -> Done:
    compositor = session.compositor
    sent: Frame | None = None
    sent_pointer = None
    event, screen = compositor.ipc.next_event, await compositor.screen(action.screen)
    while (await channel.receive())[0] == Kind.DATA:
        looked_twice = False
        while True:
            # Hyprland answers only between frames, so it is asked only when something has happened.
            if event.is_set() or not screen.powered:
                event, screen = compositor.ipc.next_event, await compositor.screen(action.screen)
            moved, serial = compositor.pointer.moved, compositor.capture.serial(screen)
            try:
                frame = await compositor.capture.screen(screen, await_due=False)
            except BoxDied:
                raise
            except OmaboxError:
                # The screen is off, or is being resized.
                await first_of(event.wait(), timeout=1)
                continue
            frame = await asyncio.to_thread(_to_xrgb, frame, action.within)
            bands = await asyncio.to_thread(changed_bands, sent, frame)
            pointer = None if action.within else compositor.pointer.place_on(screen)
            if bands or pointer != sent_pointer:
                break
            # Screencopy can miss damage that comes just after a frame, so check once more before a long wait.
            redrawn = compositor.capture.redrawn(screen, serial, None if looked_twice or serial else 1)
            await first_of(moved.wait(), event.wait(), redrawn)
            looked_twice = True
        sent, sent_pointer = frame, pointer
        await channel.send(Kind.DATA, encode(Update(frame.width, frame.height, frame.stride, bands, pointer)))
    return Done()


@handler
async def drive(session: Session, action: Drive, channel: Channel) -> Done:
    with (
        contextlib.closing(PersonInput(session.compositor, action.screen)) as person_input,
        contextlib.closing(PageKeys(session.compositor, channel, reports=action.reports)) as page_keys,
    ):
        while (message := await channel.receive())[0] == Kind.DATA:
            event = decode(message[1], InputEvent)  # type: ignore[arg-type, var-annotated]
            if isinstance(event, PageKeyEvent):
                await page_keys.send(event, person_input.screen)
            else:
                await person_input.forward(event)
    return Done()


@handler
async def await_no_input(session: Session, action: AwaitNoInput) -> Done:
    async with session.input_lock:
        session.compositor.pointer.release_buttons()
        await session.compositor.wayland.roundtrip()
    return Done()
