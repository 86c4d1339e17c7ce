"""Streaming a screen to the live page, in updates that fit what its link can carry."""

import asyncio
import time

from omabox.actions.base import Done, decode, encode
from omabox.actions.patches import PatchRequest, PatchUpdate, WatchPatches
from omabox.link.channels import Channel
from omabox.link.framing import Kind
from omabox.session.handlers.patches.planner import Planner
from omabox.session.handlers.registry import handler
from omabox.session.screen_follower import ScreenFollower
from omabox.session.session import Session


@handler
async def watch_patches(session: Session, action: WatchPatches, channel: Channel) -> Done:
    follower = await ScreenFollower.begin(session.compositor, action.screen)
    planner = Planner()
    sent_pointer = None
    while (message := await channel.receive())[0] == Kind.DATA:
        budget = decode(message[1], PatchRequest).budget
        is_first_wait = True
        while True:
            frame = await follower.newest()
            patches = await asyncio.to_thread(planner.patches_for, frame, budget, time.monotonic())
            pointer = follower.pointer
            if patches or pointer != sent_pointer:
                break
            timeout = planner.time_until_refinement(time.monotonic())
            await follower.wait_for_change(is_first_wait=is_first_wait, timeout=timeout)
            is_first_wait = False
        sent_pointer = pointer
        await channel.send(Kind.DATA, encode(PatchUpdate(frame.width, frame.height, patches, pointer)))
    return Done()
