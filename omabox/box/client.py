"""A blocking call to a box's keeper. A call has a connection to itself, so threads need no lock."""

import contextlib
from collections.abc import Callable, Iterator
from contextvars import ContextVar
from typing import cast

from omabox.actions.base import Action, Caller, Effect, Failure, R, Role, decode, encode_call, result_type
from omabox.box import agent_hold, guard_limits, other_versions, registry
from omabox.box.registry import Record
from omabox.errors import OmaboxError, TimedOut
from omabox.host.caller import agent_pid, agent_session
from omabox.host.confinement import unreachable
from omabox.link.blocking import BlockingChannel, Connection
from omabox.link.framing import Kind, Message
from omabox.system.deadlines import FACTOR, naming_the_factor, stretched

# The server and then the keeper give up on a stuck action first, and can say more about it.
GRACE = stretched(10.0)
# A killed keeper's sockets close a moment before its lock does.
DYING = stretched(2.0)

# Is given each message that comes before the result.
Listener = Callable[[int, bytes], None]
# What to stream to the action: a descriptor to read, or the pieces themselves.
Feed = int | Iterator[bytes] | None

# For a server, whose threads get no signals: calls end once this descriptor can be read.
CANCEL: ContextVar[int | None] = ContextVar("cancel", default=None)


def time_limit(action: Action[R], box_factor: float = FACTOR) -> float | None:
    """Return how long a caller waits for the keeper's answer, even from a box whose deadlines are longer than ours."""
    deadline = action.deadline()
    return None if deadline is None else (deadline + GRACE) * max(box_factor / FACTOR, 1)


def call(
    record: Record,
    action: Action[R],
    listener: Listener | None = None,
    feed: Feed = None,
    *,
    role: Role = "unmarked",
    spare: list[Connection] | None = None,
) -> R:
    """Carry out an action. The call uses a connection from `spare`, and puts it back if all goes well."""
    session = agent_session()
    if action.effect is not Effect.WATCH:
        guard_limits.check_fence(guard_limits.inherited(), record.spec, action)
    caller = Caller(agent_pid() if record.is_owned_by(session) else None, role if session is None else "agent")
    # The first release's keeper knows nothing of `stop --hold`, so its callers check that.
    if record.version == registry.FIRST_RELEASE and agent_hold.applies_to(action, caller):
        agent_hold.check()
    request = encode_call(action, caller)
    connection = _connection(record, spare or [])
    with contextlib.ExitStack() as unless_spared:
        unless_spared.callback(connection.socket.close)
        channel = BlockingChannel(connection, CANCEL.get())
        channel.feed, channel.time_limit = feed, time_limit(action, record.deadline_factor)
        channel.send(Kind.CALL, request)
        for kind, payload in _messages(record, channel):
            if kind == Kind.RESULT:
                if spare is not None:
                    unless_spared.pop_all()
                    connection.end_call()
                    spare.append(connection)
                return cast(R, decode(payload, result_type(type(action))))
            if kind == Kind.FAILURE:
                raise other_versions.explain(record, decode(payload, Failure).error())
            if listener:
                listener(kind, payload)
    raise keeper_gone(record)


def _connection(record: Record, spare: list[Connection]) -> Connection:
    # Another thread may take the last spare one at any moment.
    with contextlib.suppress(IndexError):
        while True:
            connection = spare.pop()
            if connection.is_reusable:
                return connection
    try:
        return Connection(registry.connect(record))
    except (FileNotFoundError, ConnectionRefusedError):
        raise keeper_gone(record) from None
    except BlockingIOError:
        raise keeper_stuck(record) from None
    except PermissionError:
        raise unreachable() from None


def _messages(record: Record, channel: BlockingChannel) -> Iterator[Message]:
    try:
        yield from channel.messages()
    except TimeoutError:
        raise keeper_stuck(record) from None


def keeper_stuck(record: Record) -> TimedOut:
    name, pid = record.info.name, record.info.pid
    return TimedOut(
        f"the keeper of box {name!r}, process {pid}, does not answer",
        hint=naming_the_factor(f"use `omabox down {name}`"),
    )


def keeper_gone(record: Record) -> OmaboxError:
    """Return why the keeper closed a call with no answer."""
    name = record.info.name
    registry.keeper_exits(record, DYING)
    now = registry.find(name)
    if now and now.id != record.id:
        return OmaboxError(f"box {name!r} was taken down, and another has its name", hint="attach to that anew")
    if now and now.info.state != "dead":
        return OmaboxError(f"box {name!r} dropped the call", hint="see `omabox log box`")
    return registry.absence(name, now)
