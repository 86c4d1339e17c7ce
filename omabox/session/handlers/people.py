"""Streaming frames to a person, and receiving their keyboard and mouse input."""

import asyncio
import contextlib

from isal import isal_zlib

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
from omabox.compositor.frame import Frame
from omabox.compositor.person_input import PersonInput
from omabox.link.channels import Channel
from omabox.link.framing import Kind
from omabox.session.handlers.input.page_keys import PageKeys
from omabox.session.handlers.registry import handler
from omabox.session.screen_follower import ScreenFollower
from omabox.session.session import Session

BAND_ROWS = 16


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
    follower = await ScreenFollower.begin(session.compositor, action.screen, action.within)
    sent: Frame | None = None
    sent_pointer = None
    while (await channel.receive())[0] == Kind.DATA:
        is_first_wait = True
        while True:
            frame = await follower.newest()
            bands = [] if frame is sent else await asyncio.to_thread(changed_bands, sent, frame)
            pointer = None if action.within else follower.pointer
            if bands or pointer != sent_pointer:
                break
            await follower.wait_for_change(is_first_wait=is_first_wait)
            is_first_wait = False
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
