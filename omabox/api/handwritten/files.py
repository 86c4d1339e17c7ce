"""Moving files, saves and videos between the host and a box."""

import os
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO

from omabox.actions.recording import Video
from omabox.actions.transfers import PackHome, Transferred
from omabox.api.core import BoxCore, Progress, ignore_progress
from omabox.api.handwritten import AnyPath

if TYPE_CHECKING:
    from omabox.box.saves import SaveInfo


class FileMethods(BoxCore):
    def save(self, name: str, *, force: bool = False, progress: Progress = ignore_progress) -> "SaveInfo":
        """Keep the box's HOME and keyring, for `Box.up(from_save=name)`. The result's `left_out` names the rest."""
        from omabox.box import saves

        def hear(_: int, data: bytes) -> None:
            file.write(data)
            progress(file.tell(), 0)

        with saves.writing(name, self.info.desktop, force=force) as file:
            packed = self.call(PackHome(), hear)
        saved = saves.describe(name)
        saved.left_out = packed.left_out
        return saved

    def put(
        self, source: AnyPath | bytes | BinaryIO, dest: str, *, progress: Progress = ignore_progress
    ) -> Transferred:
        """Copy a file or a folder of the host, or some content, into the box. A relative `dest` starts at its HOME."""
        from omabox.api.transfers import put

        return put(self, Path(source) if isinstance(source, str | os.PathLike) else source, dest, progress)

    def get_file(self, source: str, dest: AnyPath, *, progress: Progress = ignore_progress) -> Transferred:
        """Copy a file or a folder out of the box. Nothing lands outside `dest`."""
        from omabox.api.transfers import get

        return get(self, source, os.fspath(dest), progress)

    def read_file(self, source: str) -> bytes:
        """Return the content of a file in the box."""
        from omabox.api.transfers import read

        content = bytearray()
        read(self, source, content.extend)
        return bytes(content)

    def stop_recording(self, dest: AnyPath | None = None) -> Video:
        """Finish the video, an MP4 file, and move it to `dest` if one is given."""
        from omabox.api.transfers import fetch_video

        return fetch_video(self, dest)
