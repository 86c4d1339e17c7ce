"""A keeper's first and last steps: check the request, claim the name, start the runtime, and clean up."""

import os
import signal
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec

import omabox
from omabox import runtimes
from omabox.actions.values import utc_text
from omabox.box import registry, saves
from omabox.box.blueprint import Blueprint, build_blueprint
from omabox.box.keeper import STOP_SIGNALS, code_snapshot
from omabox.box.keeper_request import KeeperRequest
from omabox.box.mounts.mount_policy import MountPolicy
from omabox.box.registry import BoxInfo, Record
from omabox.errors import explained
from omabox.host.detach import Outcome, Starter
from omabox.host.processes import start_time
from omabox.runtimes import cgroups
from omabox.runtimes.bubblewrap import Bubblewrap
from omabox.system import gc_tuning
from omabox.system.deadlines import FACTOR

if TYPE_CHECKING:
    from omabox.runtimes.imaged import Imaged


def main() -> None:
    # Block the stop signals until there is an event loop to handle them and clean up.
    signal.pthread_sigmask(signal.SIG_SETMASK, STOP_SIGNALS)
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    gc_tuning.without_tls()
    starter = Starter(KeeperRequest)
    request, report = starter.request, starter.report
    record = None
    try:
        if request.spec.from_save:
            # Fail early if the save is missing or damaged.
            with saves.reading(request.spec.from_save):
                pass
        policy = MountPolicy()
        runtime, hyprland_version = _runtime(request, policy, code_snapshot.switch_to_snapshot())
        blueprint = build_blueprint(request, policy, hyprland_version)
        identity = os.urandom(6).hex()
        record = _record(request, blueprint, identity)
        if not (listener := registry.claim(record)):
            return report(Outcome())
        os.dup2(os.open(record.log, os.O_WRONLY | os.O_CREAT | os.O_APPEND, 0o600), 2)
        if request.out:
            Path(request.out).mkdir(parents=True, exist_ok=True)
        start = partial(runtime.start, Path(record.folder), blueprint.mounts)
        first = start(runtime.ladder.rungs[0])
        # Imported here, so that asyncio loads while the box's own Python starts.
        from omabox.box.keeper.boot import Boot
        from omabox.box.keeper.keeper import Keeper

        boot = Boot(request.spec, blueprint, runtime.ladder, first, start, record.log, starter.notify)
        Keeper.run(
            request, record, boot, listener, starter.socket, lambda notes: report(Outcome(identity, notes=notes))
        )
    except Exception as error:
        failure = explained(error)
        if record:
            registry.remove(record)
        starter.report_failure(failure)


def _runtime(
    request: KeeperRequest, policy: MountPolicy, code: list[Path]
) -> tuple["Bubblewrap | Imaged", tuple[int, ...]]:
    """Return the box's runtime, and the version of the host's Hyprland if the box runs that one."""
    spec, isolated = request.spec, request.spec.net == "isolated"
    if spec.runtime == runtimes.DEFAULT:
        cgroup = cgroups.Wanted(spec.systemd, spec.cpus, spec.memory)
        runtime = Bubblewrap(policy.private_under, code, spec.render, cgroup=cgroup, isolated=isolated)
        return runtime, runtime.hyprland.version()
    from omabox.runtimes.imaged import Imaged, Wanted

    return Imaged(Wanted(spec.runtime, spec.image, spec.cpus, spec.memory, isolated), request.name), ()


def _record(request: KeeperRequest, blueprint: Blueprint, identity: str) -> Record:
    info = BoxInfo(
        name=request.name,
        size=request.spec.size.partition("@")[0],
        scale=request.spec.scale,
        created=utc_text(),
        repo=blueprint.repo,
        desktop=blueprint.desktop.name,
        mode="interactive" if request.spec.interactive else "headless",
        net=request.spec.net,
        runtime=request.spec.runtime,
        screens=request.spec.screens,
        pid=os.getpid(),
    )
    return Record(
        info=info,
        id=identity,
        keeper_started=start_time(os.getpid()),
        worktree=request.worktree,
        session=request.session,
        owned=request.owned,
        throwaway=request.throwaway,
        folder=registry.folder_on_disk(request.name, identity),
        # The option says "omarchy" where the desktop's name has the version too.
        spec=msgspec.to_builtins(request.spec) | {"desktop": info.desktop.rstrip("34")},
        version=omabox.__version__,
        deadline_factor=FACTOR,
    )
