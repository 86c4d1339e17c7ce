"""Checks each thing that a box needs by trying it."""

import os
import shutil
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from typing import Literal

from msgspec import Struct

from omabox.actions.plan import Overlay
from omabox.api.client import Client
from omabox.box.options import settings
from omabox.desktops.omarchy.installed import find_omarchy
from omabox.errors import OmaboxError, explained
from omabox.runtimes import DEFAULT, OFFERS, images
from omabox.runtimes.bubblewrap import NAMESPACES, find_bwrap, mount_arguments
from omabox.runtimes.hyprland import NEWEST_TESTED, build_library, find_hyprland
from omabox.runtimes.imaged import vendor
from omabox.runtimes.overlays import provide_overlays
from omabox.runtimes.renderers import forget_failures
from omabox.setup import hardware
from omabox.system import deadlines, folders, landlock
from omabox.system.browsers import find_browser

FONTS = {"text": ["JetBrains Mono", "JetBrainsMono Nerd Font"], "emoji": [":charset=1f642:color=true"]}
SETUP_HINT = "run `omabox setup`"


class Finding(Struct):
    name: str
    # With `warn`, boxes run but lack something. `off` is a runtime or an optional feature that is not ready.
    status: Literal["ok", "warn", "fail", "off"]
    detail: str
    fix: str | None = None


class Caution(OmaboxError):
    """A check has found something that earns only a warning."""


def _bubblewrap_failure(options: Iterable[str] = (), prefix: Iterable[str] = ()) -> str | None:
    """Start an empty box with these options. Return why that failed, or None."""
    system = ["--ro-bind", "/", "/", "--proc", "/proc"]
    command = [*prefix, find_bwrap(), *NAMESPACES, *system, *options, "/bin/sh", "-c", ":"]
    tried = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True, check=False)
    if tried.returncode == 0:
        return None
    return tried.stderr.strip() or f"bubblewrap exited with {tried.returncode}"


def _namespaces() -> str:
    if failure := _bubblewrap_failure():
        script = str(folders.shipped("installer") / "namespaces.sh")
        command = ["bash", "-c", 'source "$0" && namespace_cure', script]
        raise OmaboxError(failure, hint=subprocess.check_output(command, text=True).strip())
    return "bubblewrap can make a box"


def _overlays() -> str:
    with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryDirectory() as scratch:
        prefix, mounts = provide_overlays(find_bwrap(), [Overlay(folder)], Path(scratch))
        if failure := _bubblewrap_failure(mount_arguments(mounts, []), prefix):
            hint = "--overlay and throwaway boxes in a repo need user namespaces and Linux 5.11 or later"
            raise OmaboxError(failure, hint=hint)
    return "a box can write to a view of a folder" + (", mounted by unshare" if prefix else "")


def _abstract_sockets() -> str:
    if not landlock.has_socket_scope():
        raise OmaboxError(
            "a box on the host's network can reach its abstract sockets, such as an X server's",
            hint="use Linux 6.12 or later with Landlock on",
        )
    return "Landlock keeps a box from the host's"


def _hyprland() -> str:
    found = find_hyprland()
    version = ".".join(map(str, found.version()))
    about = f"{version}, private, at {found.program}" if found.private else f"{version}, at {found.program}"
    if found.version()[:2] > NEWEST_TESTED:
        newest = ".".join(map(str, NEWEST_TESTED))
        problem = f"{about}, is newer than {newest}, the newest that this omabox was tested with"
        raise Caution(problem, hint="if boxes misbehave, upgrade omabox")
    return about


def _programs() -> str:
    omarchy = find_omarchy()
    needed = ["dbus-daemon", "gnome-keyring-daemon", *(omarchy.shell_programs if omarchy else ["waybar", "mako"])]
    if missing := [program for program in needed if not shutil.which(program)]:
        raise OmaboxError(f"missing: {', '.join(missing)}", hint=SETUP_HINT)
    return ", ".join(needed) + (f"; Omarchy {omarchy.version} at {omarchy.root}" if omarchy else "")


def _fonts() -> str:
    if not shutil.which("fc-list"):
        raise OmaboxError("fontconfig is missing", hint=SETUP_HINT)
    found = []
    for purpose, patterns in FONTS.items():
        listed = "".join(
            subprocess.run(
                ["fc-list", "-f", "%{family[0]}\n", pattern], capture_output=True, text=True, check=False
            ).stdout
            for pattern in patterns
        )
        if not listed:
            raise OmaboxError(f"no font for {purpose} ({patterns[0]})", hint=SETUP_HINT)
        found.append(max(listed.splitlines()))
    return ", ".join(found)


def _settings() -> str:
    deadlines.check_variable()
    stored = f"{len(settings.load())} set in {settings.path()}"
    return stored if deadlines.FACTOR == 1 else f"{stored}; {deadlines.SETTING} is {deadlines.FACTOR:g}"


def _renderer() -> str:
    forget_failures()
    began = time.monotonic()
    with Client.up(f"doctor-{os.getpid()}", new=True, idle="1m", runtime=DEFAULT, notify=lambda _: None) as box:
        if box.shot().image().getcolors(maxcolors=1):
            raise OmaboxError("a box started, but its screen is blank", hint=SETUP_HINT)
        return f"{box.info.renderer}: {box.info.renderer_reason}; up in {time.monotonic() - began:.1f}s"


# Each check's name, its function, and the status to report if it fails.
CHECKS: list[tuple[str, Callable[[], str], Literal["warn", "fail", "off"]]] = [
    ("user namespaces", _namespaces, "fail"),
    ("overlays", _overlays, "warn"),
    ("abstract sockets", _abstract_sockets, "warn"),
    ("hyprland", _hyprland, "fail"),
    ("library", lambda: str(build_library()), "fail"),
    ("programs", _programs, "fail"),
    ("browser", lambda: find_browser(os.environ.get("PATH", os.defpath)), "warn"),
    ("fonts", _fonts, "warn"),
    ("settings", _settings, "fail"),
    ("renderer", _renderer, "fail"),
    ("fake hardware", hardware.check, "off"),
    ("image", lambda: images.find(settings.load().get("image")).reference, "off"),
    *((name, partial(vendor(name).check, name), "off") for name in OFFERS if name != DEFAULT),
]


def examine() -> list[Finding]:
    findings = []
    for name, check, severity in CHECKS:
        try:
            findings.append(Finding(name, "ok", check()))
        except (OmaboxError, OSError) as cause:
            error = explained(cause)
            fix = error.hint.replace("see `omabox doctor`", "fix the failures above first, or run `omabox setup`")
            detail = "" if severity == "off" else error.detail
            status = "warn" if isinstance(error, Caution) else severity
            findings.append(Finding(name, status, f"{error.problem}\n{detail}".strip(), fix))
    return findings
