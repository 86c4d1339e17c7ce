"""Waiting for sound or for silence, and streaming the sound to a recording."""

import asyncio
import contextlib
import time

from omabox.actions.base import Done
from omabox.actions.hardware import SOUND_HEADER, Sound, StreamSound, WaitSound
from omabox.errors import TimedOut
from omabox.link.channels import Channel
from omabox.link.framing import Kind
from omabox.link.waiting import first_of
from omabox.session.handlers.hardware.state import running_device
from omabox.session.handlers.registry import handler
from omabox.session.hardware.audio import FakeAudio
from omabox.session.hardware.hearing import GAP, HeardSound
from omabox.session.session import Session

# About a minute of sound may wait for a stalled keeper. Any more is dropped.
MOST_PIECES_WAITING = 3000


def _running_audio(session: Session) -> FakeAudio:
    audio = running_device(session, "audio")
    assert isinstance(audio, FakeAudio)
    return audio


def _counts(sound: HeardSound, acted_at: float, waiting_since: float) -> bool:
    is_new = sound.began >= acted_at and not sound.is_reported
    # The tail of a sound that has just been stopped or muted is not enough.
    is_still_playing = sound.last_heard >= waiting_since + GAP
    return is_new or is_still_playing


@handler
async def wait_sound(session: Session, action: WaitSound) -> Sound:
    if action.gone:
        await _wait_for_silence(session, action.timeout)
        return Sound(None)
    started, acted_at = time.monotonic(), session.acted_at
    while True:
        audio = _running_audio(session)
        audio.hearing.catch_up()
        sound, now = audio.hearing.latest, time.monotonic()
        if sound and _counts(sound, acted_at, started):
            sound.is_reported = True
            return Sound(sound.peak_db)
        # Even the shortest wait finds out whether a sound goes on.
        may_be_playing = sound and now - sound.last_heard < GAP
        left = started + max(action.timeout, 2 * GAP if may_be_playing else 0) - now
        if left <= 0:
            raise await _heard_nothing(audio, action.timeout, started)
        deaths = [daemon.child.exited for daemon in audio.daemons]
        await first_of(audio.hearing.next_change.wait(), *deaths, timeout=left)


async def _heard_nothing(audio: FakeAudio, timeout: float, started: float) -> TimedOut:
    state, sound = await audio.change({}), audio.hearing.latest
    if state["muted"] or not state["volume"]:
        hint = "the speakers are muted or at 0; use `omabox fake set audio muted=false volume=100`"
    elif audio.hearing.last_fed >= started + GAP:
        hint = "a stream is open, but it has only silence in it"
    elif sound:
        why = "has ended a wait already" if sound.is_reported else "began before the last action"
        hint = f"the last sound stopped {time.monotonic() - sound.last_heard:.1f}s ago, and {why}"
    else:
        hint = "nothing has been heard since the box started"
    return TimedOut(f"no sound played in {timeout:g}s", hint=hint)


async def _wait_for_silence(session: Session, timeout: float) -> None:
    started = time.monotonic()
    while True:
        hearing = _running_audio(session).hearing
        hearing.catch_up()
        quiet_since = max(started, hearing.latest.last_heard) if hearing.latest else started
        left = quiet_since + 2 * GAP - time.monotonic()
        if left <= 0:
            return
        if quiet_since > started + timeout:
            raise TimedOut(f"a sound was still playing after {timeout:g}s", hint="")
        await first_of(hearing.next_change.wait(), timeout=left)


@handler
async def stream_sound(session: Session, action: StreamSound, channel: Channel) -> Done:
    hearing, started = _running_audio(session).hearing, time.monotonic()
    pieces: asyncio.Queue[bytes] = asyncio.Queue(MOST_PIECES_WAITING)

    def enqueue(began: float, piece: bytes) -> None:
        with contextlib.suppress(asyncio.QueueFull):
            pieces.put_nowait(SOUND_HEADER.pack(began - started) + piece)

    hearing.listeners.append(enqueue)
    try:
        await channel.send(Kind.DATA)
        while True:
            await channel.send(Kind.DATA, await pieces.get())
    finally:
        hearing.listeners.remove(enqueue)
