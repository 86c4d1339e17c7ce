"""Screenshots as files of the host. Routine commands load this, so it imports little."""

import os
import time

from omabox.system import base_folders

# The note of what a picture shows lies within this many of its first bytes.
HEAD = 1024
SHOTS_KEPT = 200


def default_folder() -> str:
    return os.path.join(base_folders.state(), "shots")


def fresh_path(folder: str, box_name: str) -> str:
    seconds, microseconds = divmod(time.time_ns() // 1000, 10**6)
    moment = time.strftime("%Y%m%d-%H%M%S", time.gmtime(seconds))
    return os.path.join(folder, f"{moment}-{microseconds:06}-{box_name}.png")


def save(path: str, picture: bytes) -> None:
    folder = os.path.dirname(path)
    if folder == default_folder():
        os.makedirs(folder, mode=0o700, exist_ok=True)
        _make_room(folder)
    else:
        os.makedirs(folder, exist_ok=True)
    with open(path, "wb") as file:
        file.write(picture)


def _make_room(folder: str) -> None:
    # A name starts with its time, so the oldest sort first.
    for name in sorted(os.listdir(folder))[: 1 - SHOTS_KEPT]:
        try:
            os.unlink(os.path.join(folder, name))
        except FileNotFoundError:
            continue


def read_head(path: str) -> bytes:
    with open(path, "rb") as file:
        return file.read(HEAD)
