"""Making and answering a call on a link. A call has a channel to itself, and closing that cancels it."""

from collections.abc import Awaitable, Callable
from typing import Any, cast

from omabox.actions.base import (
    Action,
    Caller,
    Failure,
    R,
    decode,
    decode_call,
    encode,
    encode_call,
    result_type,
)
from omabox.errors import TimedOut, explained
from omabox.link.channels import Channel, ChannelClosed, Link
from omabox.link.framing import BrokenLink, Kind
from omabox.link.waiting import Interrupted, unless
from omabox.system.deadlines import naming_the_factor

Relay = Callable[[int, bytes], Awaitable[None]]
Performer = Callable[[Action[Any], Caller, Channel], Awaitable[object]]
CommandAnswerer = Callable[[Channel, bytes], Awaitable[None]]


async def begin(link: Link, action: Action[Any], caller: Caller | None = None) -> Channel:
    channel = link.open()
    await channel.send(Kind.CALL, encode_call(action, caller or Caller()))
    return channel


async def outcome(channel: Channel, action: Action[R], relay: Relay | None = None) -> R:
    """Wait for the result, passing all that comes before it on to `relay`."""
    while True:
        kind, payload = await channel.receive()
        if kind == Kind.RESULT:
            return cast(R, decode(payload, result_type(type(action))))
        if kind == Kind.FAILURE:
            raise decode(payload, Failure).error()
        if relay:
            await relay(kind, payload)


async def call(link: Link, action: Action[R]) -> R:
    with await begin(link, action) as channel:
        return await outcome(channel, action)


async def answer(
    channel: Channel, perform: Performer, *, grace: float = 0, answer_command: CommandAnswerer | None = None
) -> None:
    """Carry out the call that arrives on `channel`. It is stuck `grace` seconds after its deadline."""
    try:
        kind, payload = await channel.receive()
        if kind == Kind.COMMAND and answer_command:
            await answer_command(channel, payload)
            return
        if kind != Kind.CALL:
            raise BrokenLink("a channel did not begin with a call")
        action, caller = decode_call(payload)
        result = await perform_in_time(perform, action, caller, channel, grace)
        await channel.send(Kind.RESULT, encode(result))
    except ChannelClosed:
        raise
    except Exception as error:
        await channel.send(Kind.FAILURE, encode(Failure.of(explained(error))))


async def perform_in_time(
    perform: Performer, action: Action[Any], caller: Caller, channel: Channel, grace: float
) -> object:
    # While this process was stopped or starved, its caller may have been told that the call failed.
    if channel.is_abandoned():
        raise ChannelClosed
    work, deadline = perform(action, caller, channel), action.deadline()
    try:
        return await unless(channel.closed, work, None if deadline is None else deadline + grace)
    except Interrupted:
        if channel.closed.done():
            raise ChannelClosed from None
        raise TimedOut(
            f"the box did not finish {action.action_name} in {deadline:g}s",
            hint=naming_the_factor("see `omabox log`, or take the box down and up again"),
        ) from None
