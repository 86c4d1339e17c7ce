"""Copying folders into a box whose runtime cannot mount them."""

import asyncio
import contextlib
import os
import subprocess
import sys
from collections.abc import Iterator
from pathlib import PurePosixPath

from omabox.actions.plan import Copy, Mount
from omabox.actions.transfers import PutFiles
from omabox.errors import OmaboxError
from omabox.link import archive
from omabox.link.calls import begin, outcome
from omabox.link.channels import ChannelClosed, Link
from omabox.link.framing import Kind


def _tracked(folder: str) -> set[bytes]:
    """Return the paths of the files that git tracks in a folder, and of their parent folders."""
    command = ["git", "-C", folder, "ls-files", "-z", "--recurse-submodules"]
    listed = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, check=False)
    if listed.returncode:
        raise OmaboxError(f"git cannot list {folder}", hint="", detail=listed.stderr.decode(errors="replace"))
    parts = [path.split(b"/") for path in listed.stdout.split(b"\0")]
    return {b"/".join(each[:depth]) for each in parts for depth in range(1, len(each) + 1)}


def _records(copy: Copy, mounts: list[Mount]) -> Iterator[bytes]:
    root = os.fsencode(copy.dest)
    tracked = _tracked(copy.dest) if copy.only_tracked else None
    places = (PurePosixPath(mount.dest) for mount in mounts)
    mount_points = {os.fsencode(place.relative_to(copy.dest)) for place in places if place.is_relative_to(copy.dest)}

    def is_wanted(path: bytes, _: os.stat_result) -> bool:
        return path not in mount_points and (tracked is None or path in tracked)

    for path, found in archive.walk(root, is_wanted):
        yield from archive.pack_place(root, path, found, lambda note: print(note, file=sys.stderr))
    yield archive.pack_end()


async def copy_in(link: Link, mounts: list[Mount]) -> None:
    for copy in (mount for mount in mounts if isinstance(mount, Copy)):
        pieces = archive.gathered(_records(copy, mounts))
        action = PutFiles(copy.dest, "")
        with await begin(link, action) as channel:
            # If the server refuses part way, its answer says why.
            with contextlib.suppress(ChannelClosed):
                while (piece := await asyncio.to_thread(next, pieces, None)) is not None:
                    await channel.send(Kind.DATA, piece)
                await channel.send(Kind.END)
            await outcome(channel, action)
