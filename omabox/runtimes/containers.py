"""docker, podman and nerdctl: an unprivileged container, which takes the same options from each."""

import csv
import io
import json
import os
import stat
from collections.abc import Iterator
from typing import Any

from omabox.actions.plan import Hidden
from omabox.errors import OmaboxError
from omabox.runtimes import images, payload
from omabox.runtimes.imaged import Commands, Site, Wanted, ask, load, program
from omabox.system import box_paths

RUN_ARGUMENTS = [
    *("run", "--interactive", "--rm", "--cap-drop", "ALL", "--security-opt", "no-new-privileges", "--shm-size", "1g"),
    # Without `--log-driver none`, the engine would log all that crosses the link.
    *("--log-driver", "none", "--hostname", box_paths.HOSTNAME, "--add-host", f"{box_paths.HOSTNAME}:127.0.0.1"),
]
OPEN_TO_ALL = stat.S_IROTH | stat.S_IXOTH


def _info(engine: str) -> dict[str, Any]:
    command = [program(engine, "install it, or use another --runtime"), "info", "--format", "{{json .}}"]
    problem, hint = f"{engine} does not answer", "start its daemon, and check that you may use it"
    info: dict[str, Any] = json.loads(ask(command, problem, hint))
    if faults := info.get("ServerErrors"):
        raise OmaboxError(problem, hint=hint, detail="\n".join(faults))
    return info


def check(runtime: str) -> str:
    info = _info(runtime)
    return f"version {info.get('ServerVersion') or info['version']['Version']}"


def _check_limits(wanted: Wanted, info: dict[str, Any]) -> None:
    """Raise if the engine cannot set a requested limit. The engine itself would only warn."""
    controllers = info.get("host", {}).get("cgroupControllers") or []
    for option, asked, controller, key in (
        ("cpus", wanted.cpus, "cpu", "CpuCfsQuota"),
        ("memory", wanted.memory, "memory", "MemoryLimit"),
    ):
        if asked and not (info.get(key) or controller in controllers):
            problem = f"this {wanted.runtime} cannot honour --{option}: it has no {controller} cgroup"
            raise OmaboxError(problem, hint=f"leave out --{option}")


def _mount(*fields: str) -> list[str]:
    line = io.StringIO()
    csv.writer(line, lineterminator="").writerow(fields)
    return ["--mount", line.getvalue()]


def _is_podman(info: dict[str, Any]) -> bool:
    return "host" in info


def _user(site: Site, info: dict[str, Any]) -> tuple[int, int]:
    """Return a uid and gid that can read the caller's files, and are not root's if possible."""
    caller_is_root_inside = "name=rootless" in (info.get("SecurityOptions") or []) or os.getuid() == 0
    if not caller_is_root_inside:
        return (box_paths.UID, box_paths.UID) if _is_podman(info) else (os.getuid(), os.getgid())
    modes = [0 if bind.writable else os.stat(bind.source).st_mode for bind in site.binds]
    readable = all(mode & OPEN_TO_ALL == OPEN_TO_ALL or (stat.S_ISREG(mode) and mode & stat.S_IROTH) for mode in modes)
    return (box_paths.UID, box_paths.UID) if readable else (0, 0)


def _options(wanted: Wanted, site: Site, info: dict[str, Any], uid: int, gid: int) -> Iterator[str]:
    yield from ("--name", site.label, "--label", f"omabox.box={site.box}", "--user", f"{uid}:{gid}")
    yield from ("--network", "none" if wanted.isolated else "host")
    if wanted.cpus:
        yield from ("--cpus", f"{wanted.cpus:g}")
    if wanted.memory:
        yield from ("--memory", f"{wanted.memory}m", "--memory-swap", f"{wanted.memory}m")
    empty_folder, empty_file = ["type=tmpfs", "tmpfs-size=1m"], ["type=bind", "source=/dev/null"]
    if _is_podman(info):
        # Podman would fill a tmpfs with a copy of the folder that it is meant to hide.
        empty_folder.append("notmpcopyup")
        # Under SELinux, as on Fedora, a container could not read the repo otherwise.
        yield from ("--security-opt", "label=disable")
        # Podman would pass on the host's proxy settings, passwords and all.
        yield "--http-proxy=false"
        if os.getuid() != 0:
            yield from ("--userns", f"keep-id:uid={uid},gid={gid}")
    if uid not in (0, box_paths.UID):
        passwd = site.folder / "passwd"
        passwd.write_text(f"{box_paths.USER}:x:{uid}:{gid}::{box_paths.HOME}:/bin/bash\n")
        yield from _mount("type=bind", f"source={passwd}", "target=/etc/passwd", "readonly")
    for bind in site.binds:
        access = [] if bind.writable else ["readonly"]
        yield from _mount("type=bind", f"source={bind.source}", f"target={bind.dest}", *access)
    for place in site.copies:
        yield from ("--tmpfs", f"{place}:exec,mode=1777,size=25%")
    for hidden in (each for each in site.mounts if isinstance(each, Hidden)):
        yield from _mount(*(empty_folder if hidden.folder else empty_file), f"target={hidden.dest}")


def commands(wanted: Wanted, site: Site) -> Commands:
    engine, info, image = wanted.runtime, _info(wanted.runtime), images.find(wanted.image)
    _check_limits(wanted, info)
    if image.path:
        load(engine, [engine, "image", "inspect", image.reference], [engine, "load", "--input", image.path])
    uid, gid = _user(site, info)
    options = [*_options(wanted, site, info, uid, gid), "--pull", "never" if image.path else "missing"]
    link = [engine, *RUN_ARGUMENTS, *options, image.reference, *payload.SERVER]
    return Commands(link, removal=[engine, "rm", "--force", site.label], stays_root=uid == 0)
