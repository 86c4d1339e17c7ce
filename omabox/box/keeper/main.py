"""A keeper's first and last steps: check the order, claim the name, start the runtime, and clear up."""

import os
import signal
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec

from omabox import runtimes
from omabox.actions.base import Failure
from omabox.actions.values import utc_text
from omabox.box import registry, saves
from omabox.box.blueprint import Blueprint, draw_up
from omabox.box.keeper import STOP_SIGNALS, code_snapshot
from omabox.box.keeper_request import KeeperRequest
from omabox.box.mounts.mount_policy import MountPolicy
from omabox.box.registry import BoxInfo, Record
from omabox.errors import explained
from omabox.host.caller import start_time
from omabox.host.detach import Outcome, Starter
from omabox.runtimes import cgroups
from omabox.runtimes.bubblewrap import Bubblewrap
from omabox.system import folders, gc_tuning

if TYPE_CHECKING:
    from omabox.runtimes.imaged import Imaged


def main() -> None:
    # A request to stop waits until there is an event loop to clear up.
    signal.pthread_sigmask(signal.SIG_SETMASK, STOP_SIGNALS)
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    gc_tuning.without_tls()
    starter = Starter(KeeperRequest)
    order, report, record = starter.order, starter.report, None
    try:
        if order.spec.from_save:
            with saves.reading(order.spec.from_save):
                pass
        exposure = MountPolicy()
        runtime, hyprland_version = _runtime(order, exposure, code_snapshot.switch_to_snapshot())
        blueprint = draw_up(order, exposure, hyprland_version)
        record = _record(order, blueprint, identity := os.urandom(6).hex())
        if not (listener := registry.claim(record)):
            return report(Outcome())
        os.dup2(os.open(record.log, os.O_WRONLY | os.O_CREAT | os.O_APPEND, 0o600), 2)
        if order.out:
            Path(order.out).mkdir(parents=True, exist_ok=True)
        start = partial(runtime.start, Path(record.folder), blueprint.mounts)
        first = start(runtime.ladder.rungs[0])
        # asyncio loads while the box's own Python starts.
        from omabox.box.keeper.boot import Boot
        from omabox.box.keeper.keeper import Keeper

        boot = Boot(order.spec, blueprint, runtime.ladder, first, start, record.log, starter.notify)
        Keeper.run(order, record, boot, listener, starter.socket, lambda notes: report(Outcome(identity, notes=notes)))
    except Exception as error:
        failure = explained(error)
        if record:
            registry.remove(record)
        report(Outcome(failure=Failure.of(failure)))


def _runtime(
    order: KeeperRequest, exposure: MountPolicy, code: list[Path]
) -> tuple["Bubblewrap | Imaged", tuple[int, ...]]:
    """Return the box's runtime, and the version of the host's Hyprland if the box runs that one."""
    spec, isolated = order.spec, order.spec.net == "isolated"
    if spec.runtime == runtimes.DEFAULT:
        cgroup = cgroups.Wanted(spec.systemd, spec.cpus, spec.memory)
        runtime = Bubblewrap(exposure.private_under, code, spec.render, cgroup=cgroup, isolated=isolated)
        return runtime, runtime.hyprland.version()
    from omabox.runtimes.imaged import Imaged, Wanted

    return Imaged(Wanted(spec.runtime, spec.image, spec.cpus, spec.memory, isolated), order.name), ()


def _record(order: KeeperRequest, blueprint: Blueprint, identity: str) -> Record:
    info = BoxInfo(
        name=order.name,
        size=order.spec.size.partition("@")[0],
        scale=order.spec.scale,
        created=utc_text(),
        repo=blueprint.repo,
        desktop=blueprint.desktop.name,
        mode="interactive" if order.spec.interactive else "headless",
        net=order.spec.net,
        runtime=order.spec.runtime,
        screens=order.spec.screens,
        pid=os.getpid(),
    )
    return Record(
        info=info,
        id=identity,
        keeper_started=start_time(os.getpid()),
        worktree=order.worktree,
        session=order.session,
        owned=order.owned,
        throwaway=order.throwaway,
        folder=str(folders.state() / "boxes" / f"{order.name}-{identity}"),
        spec=msgspec.to_builtins(order.spec) | {"desktop": info.desktop.rstrip("34")},
        checks_hold=True,
    )
