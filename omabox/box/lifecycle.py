"""Bringing boxes up and taking them down."""

import itertools
import os
import signal
import socket
import subprocess
import sys
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import msgspec

import omabox
from omabox.actions.base import encode
from omabox.actions.plan import START_DEADLINE, AwaitReady
from omabox.box import names, registry, settings
from omabox.box.caller import agent_pid, agent_session
from omabox.box.client import Call
from omabox.box.order import Order, Outcome
from omabox.box.registry import Record
from omabox.box.repo import current_folder, find_worktree
from omabox.box.spec import disagreements, make_spec
from omabox.errors import BoxDied, NoSuchBox, OmaboxError, TimedOut

Notify = Callable[[str], None]

# Removing a large HOME takes a while.
DOWN_DEADLINE = 30.0


def up(name: str | None, given: Mapping[str, Any], notify: Notify, *, new: bool = False) -> tuple[Record, bool]:
    """Start a box, or join the running one of that name if it has the options given. Also says if it started one."""
    explicit = names.given(name)
    first_choice = explicit or names.default()
    for attempt in itertools.count(1):
        name = names.with_suffixes(first_choice, str(attempt)) if new and attempt > 1 else first_choice
        record = registry.find(name)
        if record and new:
            continue
        if record and record.info.state != "dead":
            if _joins(record, given):
                return record, False
            continue
        order = _order(name, given, owned=not explicit)
        if record:
            notify(f"{registry.absence(name, record).problem}; starting a new one")
            _end(record)
        record, tether = _start_keeper(order, notify)
        tether.close()
        if record:
            return record, True
    raise AssertionError


def up_throwaway(given: Mapping[str, Any], notify: Notify, out: str | None) -> tuple[Record, socket.socket]:
    """Start a box that ends when the returned socket closes, as it does if this process dies."""
    order = _order(f"run-{os.urandom(4).hex()}", given, owned=False)
    order.throwaway, order.out = True, out and os.path.abspath(out)
    record, tether = _start_keeper(order, notify)
    return (record, tether) if record else up_throwaway(given, notify, out)


def check_options(record: Record, given: Mapping[str, Any]) -> None:
    if differences := disagreements(given, record.spec):
        raise OmaboxError(
            f"box {record.info.name!r} is already up, with {' and '.join(differences)}",
            hint=f"use `omabox down {record.info.name}` first, or start another with `omabox up --new`",
        )


def _joins(record: Record, given: Mapping[str, Any]) -> bool:
    """Wait for a box that someone else started. False if it ended instead."""
    try:
        Call(record, AwaitReady(), lambda kind, payload: None).result()
    except (BoxDied, NoSuchBox):
        registry.keeper_exits(record, DOWN_DEADLINE)
        return False
    check_options(registry.find(record.info.name) or record, given)
    return True


def _order(name: str, given: Mapping[str, Any], *, owned: bool) -> Order:
    worktree = find_worktree()
    return Order(
        name=name,
        spec=make_spec(settings.load(), given),
        started_in=str(current_folder()),
        worktree=str(worktree) if worktree else None,
        session=agent_session(),
        owned=owned,
        owner_pid=agent_pid() if owned else None,
        throwaway=False,
        out=None,
    )


def _start_keeper(order: Order, notify: Notify) -> tuple[Record | None, socket.socket]:
    """The record is None if another box took the name first."""
    encode(order)  # Refuses paths that are not UTF-8.
    ours, theirs = socket.socketpair()
    search_path = [str(Path(omabox.__file__).parent.parent), *filter(os.path.isabs, sys.path)]
    bootstrap = "import sys; sys.path += sys.argv[1].split(':'); import omabox.box.keeper.main"
    try:
        with theirs:
            # This returns when the keeper has forked itself free of us.
            starter = subprocess.run(
                [
                    sys.executable,
                    "-I",
                    "-S",
                    "-c",
                    bootstrap,
                    ":".join(search_path),
                    "omabox-keeper",
                    order.name,
                ],
                stdin=theirs.fileno(),
                stdout=subprocess.DEVNULL,
                stderr=subprocess.PIPE,
                cwd="/",
                start_new_session=True,
                check=False,
            )
        if starter.returncode:
            detail = starter.stderr.decode(errors="replace")
            raise OmaboxError("the box's keeper did not start", hint="run install.sh again", detail=detail)
        outcome = _exchange(ours, order)
        for note in outcome.notes:
            notify(note)
        if outcome.failure:
            raise outcome.failure.error()
        return registry.running(order.name) if outcome.id else None, ours
    except BaseException:
        # The keeper takes this as an order to clear up.
        ours.close()
        raise


def _exchange(connection: socket.socket, order: Order) -> Outcome:
    connection.settimeout(8 * START_DEADLINE)
    try:
        connection.sendall(msgspec.json.encode(order) + b"\n")
        with connection.makefile("rb") as reader:
            line = reader.readline()
    except TimeoutError:
        raise TimedOut(f"box {order.name!r} did not start in time", hint="see `omabox doctor`") from None
    except ConnectionError:
        line = b""
    if line:
        return msgspec.json.decode(line, type=Outcome)
    if record := registry.find(order.name):
        registry.keeper_exits(record, 1)
        if (record := registry.find(order.name)) and record.info.state == "dead":
            registry.remove(record)
    raise BoxDied(f"the keeper of box {order.name!r} was killed while the box started", hint="try again")


def belongs_to_caller(record: Record) -> bool:
    """A person has every box; an agent has those of its session."""
    return agent_session() is None or (record.session or "") == agent_session()


def down(record: Record) -> None:
    if record.session and not belongs_to_caller(record):
        raise OmaboxError(
            f"box {record.info.name!r} belongs to another agent's session",
            hint="leave it, or ask the user to end it",
        )
    _end(record)


def _end(record: Record) -> None:
    if not registry.keeper_exits(record, DOWN_DEADLINE, after_signal=signal.SIGTERM):
        registry.keeper_exits(record, DOWN_DEADLINE, after_signal=signal.SIGKILL)
    now = registry.find(record.info.name)
    if now and now.id == record.id:
        if now.info.state != "dead":
            raise OmaboxError(
                f"the keeper of box {record.info.name!r} is out of this shell's reach",
                hint="run `omabox down` outside this sandbox or container",
            )
        registry.remove(record)
