"""The user's own display variables, which a guarded shell has lost."""

import contextlib
import json
import os
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from omabox.host.caller import GUARD_MARKER
from omabox.host.processes import ancestors, live_process
from omabox.system import folders

GUARDED_NAME = "omabox-guard"
SAVED = "OMABOX_DESKTOP"


def real_value(name: str) -> str:
    return real_values([name]).get(name, "")


def real_values(names: Sequence[str]) -> dict[str, str]:
    source = _unguarded_environment()
    return {name: value for name in names if isinstance(value := source.get(name), str)}


def desktop_values(names: Sequence[str]) -> dict[str, str]:
    """Return the real values, also for a process that was started without them, as an MCP server may be."""
    if real_value("WAYLAND_DISPLAY"):
        return real_values(names)
    source = next((env for env in _sources() if env.get("WAYLAND_DISPLAY")), {})
    return {name: value for name in names if (value := source.get(name))}


def _unguarded_environment() -> Mapping[str, str | None]:
    if GUARD_MARKER not in os.environ:
        return os.environ
    return next((env for env in _sources() if env.get("WAYLAND_DISPLAY") or env.get("DISPLAY")), {})


def _sources() -> Iterator[Mapping[str, str | None]]:
    """Yield the environments that may name the real display, the most reliable first."""
    with contextlib.suppress(KeyError, ValueError, TypeError):
        yield dict(json.loads(os.environ[SAVED]))
    # Codex's settings cannot keep a variable's old value, but Codex itself still has it.
    for pid, _ in ancestors():
        with contextlib.suppress(OSError):
            entries = os.fsdecode(Path(f"/proc/{pid}/environ").read_bytes()).split("\0")
            env = {name: value for name, _, value in (entry.partition("=") for entry in entries)}
            if GUARD_MARKER not in env:
                if env.get("XDG_RUNTIME_DIR") == os.environ.get("XDG_RUNTIME_DIR"):
                    yield env
                break
    runtime = Path(os.environ.get("XDG_RUNTIME_DIR") or folders.runtime().parent)
    for lock in sorted(runtime.glob("hypr/*/hyprland.lock"), key=lambda path: path.stat().st_mtime):
        with contextlib.suppress(OSError, ValueError):
            owner, display = lock.read_text().split()[:2]
            if live_process(int(owner)):
                yield {"WAYLAND_DISPLAY": display, "HYPRLAND_INSTANCE_SIGNATURE": lock.parent.name}
