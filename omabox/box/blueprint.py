"""Turning what a caller asked for into what the box gets: its mounts, environment and desktop."""

import locale
import os
import subprocess
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from omabox import runtimes
from omabox.actions.plan import Bind, Copy, Desktop, Hidden, Mount, Overlay, ScreenPlan
from omabox.actions.values import parse_mode
from omabox.box.keeper_request import KeeperRequest
from omabox.box.mounts import toolchains
from omabox.box.mounts.mount_policy import MountPolicy, check_destination
from omabox.box.options.desktop_choice import choose_design
from omabox.errors import OmaboxError
from omabox.host.worktree import outside_git_folders
from omabox.system.deadlines import stretched

SYSTEM_PATH = ("/usr/local/sbin", "/usr/local/bin", "/usr/sbin", "/usr/bin", "/sbin", "/bin")
FIXED_LOCALE = {"LANG": "C.UTF-8", "TZ": "UTC"}


@dataclass
class Blueprint:
    desktop: Desktop
    screens: list[ScreenPlan]
    repo: str | None = None
    mounts: list[Mount] = field(default_factory=list)
    env: dict[str, str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)


def build_blueprint(request: KeeperRequest, policy: MountPolicy, hyprland_version: tuple[int, ...]) -> Blueprint:
    """Validate a request and return the box's blueprint. Nothing is created yet."""
    spec = request.spec
    notes: list[str] = []
    design = choose_design(request, policy, hyprland_version, notes.append)
    has_image = spec.runtime != runtimes.DEFAULT
    if spec.fixed_look:
        from omabox.desktops.fixed_look import fix_look

        fix_look(design, imaged=has_image)
    notes += design.notes
    blueprint = Blueprint(design.desktop, [ScreenPlan(parse_mode(spec.size), spec.scale)] * spec.screens, notes=notes)
    if request.worktree:
        _add_repo(blueprint, Path(request.worktree), policy, writable=request.throwaway)
    installs = toolchains.mise_installs()
    if not has_image and installs.is_dir() and not policy.objection(installs):
        blueprint.mounts.append(Bind(str(installs), str(installs)))
    asked: list[Bind | Overlay] = [
        *(Bind(source, dest) for source, dest in spec.ro_bind),
        *map(Overlay, spec.overlay),
    ]
    if request.out:
        _check_out(Path(request.out), request.worktree)
        asked.append(Bind(request.out, request.out, writable=True))
    for mount in asked:
        source = Path(mount.source if isinstance(mount, Bind) else mount.dest)
        policy.check(source)
        check_destination(source, Path(mount.dest))
    # What the caller names at the repo's own path replaces the automatic mount.
    blueprint.mounts = [*_without_places_of(asked, blueprint.mounts), *asked]
    path = ":".join([*design.path, _search_path(request.started_in, blueprint.mounts)])
    # Omarchy's folder may be the repo too.
    blueprint.mounts += _without_places_of(blueprint.mounts, design.mounts)
    blueprint.mounts += _hidden_mounts(spec.hidden, blueprint.mounts)
    if spec.fake and not has_image:
        from omabox.box.mounts.hardware import hardware_mounts

        blueprint.mounts += hardware_mounts(spec.fake, design.desktop)
    blueprint.env = {"PATH": path} | (FIXED_LOCALE if spec.fixed_look else _locale()) | spec.env
    if has_image:
        blueprint.mounts = list(_mounts_for_image(blueprint, can_mount=runtimes.OFFERS[spec.runtime].mounts))
        zone = {"TZ": os.environ["TZ"]} if "TZ" in os.environ else {}
        place = FIXED_LOCALE if spec.fixed_look else {"LANG": "C.UTF-8"} | zone
        blueprint.env = {"PATH": ":".join(SYSTEM_PATH)} | place | spec.env
    blueprint.desktop.files[".gitconfig"] = _git_identity()
    return blueprint


def _without_places_of(preferred: Sequence[Mount], mounts: Sequence[Mount]) -> list[Mount]:
    """Return the mounts whose destination none of the preferred ones has."""
    taken = {mount.dest for mount in preferred}
    return [mount for mount in mounts if mount.dest not in taken]


def _mounts_for_image(blueprint: Blueprint, *, can_mount: bool) -> Iterator[Mount]:
    """Yield the mounts for a runtime with an image, as copies where needed. A repo's copy has only tracked files."""
    for mount in blueprint.mounts:
        is_copied_repo = mount.dest == blueprint.repo and not can_mount
        if isinstance(mount, Overlay) or is_copied_repo:
            yield Copy(mount.dest, only_tracked=is_copied_repo)
        elif can_mount or isinstance(mount, Hidden):
            yield mount


def _add_repo(blueprint: Blueprint, worktree: Path, policy: MountPolicy, *, writable: bool) -> None:
    if objection := policy.objection(worktree):
        blueprint.notes.append(f"the box has no repo: {worktree} is left out because {objection}")
        return
    try:
        check_destination(worktree, worktree)
    except OmaboxError as error:
        blueprint.notes.append(f"the box has no repo: {error.problem}")
        return
    blueprint.repo = str(worktree)
    blueprint.mounts.append(Overlay(str(worktree)) if writable else Bind(str(worktree), str(worktree)))
    for folder in outside_git_folders(worktree):
        if objection := policy.objection(folder):
            blueprint.notes.append(f"git will not work in the box: {folder} is left out because {objection}")
        else:
            blueprint.mounts.append(Bind(str(folder), str(folder)))


def _hidden_mounts(places: list[str], mounts: list[Mount]) -> list[Hidden]:
    """Return the mounts that hide these host paths wherever `mounts` would show them."""
    shown = [(os.path.realpath(getattr(m, "source", m.dest)), m.dest) for m in mounts if isinstance(m, Bind | Overlay)]
    return [
        Hidden(str(dest / place.relative_to(source)), place.is_dir())
        for place in map(Path, filter(os.path.exists, places))
        for source, dest in shown
        if place.is_relative_to(source)
    ]


def _check_out(out: Path, worktree: str | None) -> None:
    real = Path(os.path.realpath(out))
    if ".git" in real.parts or (worktree and Path(worktree).is_relative_to(real)):
        raise OmaboxError(f"--out {out} would let the box write to git's own files", hint="name a folder for results")


def _search_path(started_in: str, mounts: list[Mount]) -> str:
    """Return the box's PATH: the entries of the host's that the box has too, in the same order, then the system's."""
    shared = [mount.dest for mount in mounts if not isinstance(mount, Bind) or mount.source == mount.dest]
    entries = [
        entry
        for entry in toolchains.host_path(started_in)
        if any(Path(entry).is_relative_to(place) for place in (*shared, "/usr", "/opt", "/bin", "/sbin"))
    ]
    return ":".join(dict.fromkeys([*entries, *SYSTEM_PATH]))


def _locale() -> dict[str, str]:
    """Return the user's time zone and locale variables. A locale must be installed, and UTF-8 for terminals' sake."""
    env = {"LANG": "C.UTF-8"}
    for name, value in os.environ.items():
        if name in ("TZ", "LANGUAGE"):
            env[name] = value
        elif name == "LANG" or name.startswith("LC_"):
            try:
                locale.setlocale(locale.LC_CTYPE, value or "C")
            except locale.Error:
                continue
            if locale.nl_langinfo(locale.CODESET) == "UTF-8":
                env[name] = value
    return env


def _git_identity() -> bytes:
    """Return a .gitconfig with only the user's name and email. The rest may hold tokens and credential helpers."""
    command = ["git", "config", "--global", "--includes", "--null", "--get-regexp", r"^user\.(name|email)$"]
    try:
        listing = subprocess.run(command, capture_output=True, timeout=stretched(10.0), check=False).stdout
    except (OSError, subprocess.TimeoutExpired):
        listing = b""
    lines = [b"[user]"]
    for entry in filter(None, listing.split(b"\0")):
        key, _, value = entry.removeprefix(b"user.").partition(b"\n")
        escaped = value.replace(b"\\", b"\\\\").replace(b'"', b'\\"').replace(b"\n", b"\\n")
        lines.append(b'\t%s = "%s"' % (key, escaped))
    return b"\n".join(lines) + b"\n"
