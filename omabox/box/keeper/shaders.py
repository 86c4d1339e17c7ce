"""Compiled shaders, saved from the first box so that later ones start sooner. Each box gets a copy."""

import contextlib
from pathlib import Path

from omabox.actions.base import decode, encode
from omabox.errors import OmaboxError
from omabox.system import folders

MAX_CACHE_BYTES = 32 * 1024 * 1024


def _path(key: str) -> Path:
    return folders.cache() / f"shaders-{key}"


def load(key: str) -> dict[str, bytes]:
    try:
        return decode(_path(key).read_bytes(), dict[str, bytes])
    except (OSError, OmaboxError):
        return {}


def store(key: str, shaders: dict[str, bytes]) -> None:
    if shaders and len(packed := encode(shaders)) <= MAX_CACHE_BYTES:
        with contextlib.suppress(OSError):
            folders.replace_file(_path(key), packed)
