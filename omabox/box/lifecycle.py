"""Bringing boxes up and taking them down."""

import itertools
import os
import signal
import socket
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, NoReturn

import msgspec

from omabox.actions.plan import START_DEADLINE, AwaitReady
from omabox.box import agent_hold, client, guard_limits, names, registry
from omabox.box.keeper_request import KeeperRequest
from omabox.box.options import settings
from omabox.box.options.given import disagreements, make_spec
from omabox.box.options.runtime_support import fit_to_runtime
from omabox.box.options.spec import Spec
from omabox.box.registry import Record
from omabox.errors import BoxDied, NoSuchBox, OmaboxError, PersonHasControl
from omabox.host import default_names, detach, spawning
from omabox.host.caller import agent_pid, agent_session
from omabox.host.worktree import current_folder, find_worktree
from omabox.system.deadlines import check_variable, stretched

Notify = Callable[[str], None]

# Removing a large HOME takes a while.
DOWN_DEADLINE = stretched(45.0)


def up(
    name: str | None, given: Mapping[str, Any], notify: Notify, *, new: bool = False, **changes: Any
) -> tuple[Record, bool]:
    """Start a box, or join the running one of that name if it has the options given.

    Return its record, and whether this call started it. `changes` replace fields of the KeeperRequest.
    """
    agent_hold.check()
    explicit = names.given(name)
    first_choice = explicit or names.default()
    for attempt in itertools.count(1):
        name = default_names.with_suffixes(first_choice, str(attempt)) if new and attempt > 1 else first_choice
        record = registry.find(name)
        if record and new:
            continue
        if record and record.info.state == "damaged":
            raise registry.absence(name, record)
        if record and record.info.state != "dead":
            if _joins(record, given):
                return record, False
            continue
        request = msgspec.structs.replace(_keeper_request(name, given, owned=not explicit), **changes)
        if record:
            notify(f"{registry.absence(name, record).problem}; starting a new one")
            _end(record)
        record, tether = _start_keeper(request, notify)
        tether.close()
        if record:
            return record, True
    raise AssertionError


def up_throwaway(given: Mapping[str, Any], notify: Notify, out: str | None) -> tuple[Record, socket.socket]:
    """Start a box that ends when the returned socket closes, as it does if this process dies."""
    agent_hold.check()
    request = _keeper_request(f"run-{os.urandom(4).hex()}", given, owned=False, out=bool(out))
    request.throwaway = True
    request.out = os.path.abspath(guard_limits.writable(Path(out))) if out else None
    record, tether = _start_keeper(request, notify)
    return (record, tether) if record else up_throwaway(given, notify, out)


def require_options(record: Record, given: Mapping[str, Any]) -> None:
    """Raise unless a running box has the options given. X11 is the one that it can gain, so that is turned on."""
    if differences := disagreements(given, record.spec | {"xwayland": True}):
        raise OmaboxError(
            f"box {record.info.name!r} is already up, with {' and '.join(differences)}",
            hint=f"use `omabox down {record.info.name}` first, or start another with `omabox up --new`",
        )
    if given.get("xwayland") and not record.spec.get("xwayland"):
        from omabox.actions.desktop import StartXwayland

        client.call(record, StartXwayland())


def _joins(record: Record, given: Mapping[str, Any]) -> bool:
    """Wait for a box that someone else started. Return False if it ended instead."""
    try:
        client.call(record, AwaitReady())
    except (BoxDied, NoSuchBox):
        registry.keeper_exits(record, DOWN_DEADLINE)
        return False
    require_options(registry.find(record.info.name) or record, given)
    return True


def _spec(given: Mapping[str, Any], *, out: bool) -> Spec:
    check_variable()
    spec = make_spec(settings.load(), given)
    limits = guard_limits.current()
    if fence := limits.fence:
        spec.net, spec.deny, spec.hidden = given.get("net", "isolated"), fence.deny, limits.hidden
        fence.check(msgspec.to_builtins(spec))
        spec.allow = list(dict.fromkeys([*fence.allow, *spec.allow]))
    fit_to_runtime(spec, given, out=out)
    return spec


def _keeper_request(name: str, given: Mapping[str, Any], *, owned: bool, out: bool = False) -> KeeperRequest:
    worktree = find_worktree()
    return KeeperRequest(
        name=name,
        spec=_spec(given, out=out),
        started_in=str(current_folder()),
        worktree=str(worktree) if worktree else None,
        session=agent_session(),
        owned=owned,
        owner_pid=agent_pid() if owned else None,
        throwaway=False,
        out=None,
    )


def _start_keeper(request: KeeperRequest, notify: Notify) -> tuple[Record | None, socket.socket]:
    """Return the record and the connection to the keeper. The record is None if another box took the name first."""
    connection = detach.start(spawning.KEEPER, ["omabox-keeper"])
    try:
        outcome = detach.exchange(connection, request, 8 * START_DEADLINE, notify) or _keeper_was_killed(request.name)
        for note in outcome.notes:
            notify(note)
        if outcome.failure:
            raise outcome.failure.error()
        return registry.running(request.name) if outcome.value else None, connection
    except BaseException:
        # The keeper takes this as an order to clear up.
        connection.close()
        raise


def _keeper_was_killed(name: str) -> NoReturn:
    if record := registry.find(name):
        registry.keeper_exits(record, stretched(1.0))
        record = registry.find(name)
        if record and record.info.state == "dead":
            registry.remove(record)
    raise BoxDied(f"the keeper of box {name!r} was killed while the box started", hint="see whether memory ran out")


def belongs_to_caller(record: Record) -> bool:
    """Every box belongs to a person, but an agent has only those of its session."""
    return agent_session() is None or (record.session or "") == agent_session()


def down(record: Record, *, as_agent: bool = False) -> None:
    as_agent = as_agent or agent_session() is not None
    if as_agent and record.session and record.session != agent_session():
        raise OmaboxError(
            f"box {record.info.name!r} belongs to another agent's session",
            hint="leave it, or ask the user to end it",
        )
    # A throwaway box would end with its caller anyway.
    if as_agent and not record.throwaway:
        agent_hold.check()
    now = registry.find(record.info.name)
    if as_agent and now and now.info.state == "up" and now.info.control == "person":
        raise PersonHasControl(f"a person has control of box {now.info.name!r}", hint="wait with `omabox wait control`")
    _end(record)


def _end(record: Record) -> None:
    if not registry.keeper_exits(record, DOWN_DEADLINE, after_signal=signal.SIGTERM):
        registry.keeper_exits(record, DOWN_DEADLINE, after_signal=signal.SIGKILL)
    if now := registry.latest(record):
        if now.info.state != "dead":
            raise OmaboxError(
                f"the keeper of box {record.info.name!r} is out of this shell's reach",
                hint="run `omabox down` outside this sandbox or container",
            )
        registry.remove(record)
