"""The methods for `omabox.actions.transfers`. `python -m tools.generate` writes this file from the declarations."""

from omabox.actions.base import Done
from omabox.actions.transfers import ClipboardTypes, Clipping, FileInfo, GetClipboard, ListFiles, SetClipboard
from omabox.api.core import BoxCore


class TransfersMethods(BoxCore):
    def list_files(self, folder: str = "") -> list[FileInfo]:
        """List a folder of the box.

        folder: Default: the box's HOME.
        """
        return self._perform(ListFiles, locals())

    def clipboard_types(self, primary: bool = False) -> list[str]:
        """List the MIME types that the clipboard offers.

        primary: The selection that a middle click pastes.
        """
        return self._perform(ClipboardTypes, locals())

    def get_clipboard(self, type: str | None = None, primary: bool = False, timeout: float | str = 10.0) -> Clipping:
        """Read the clipboard: by default its text, or else its image.

        type: A MIME type, such as text/html.
        primary: The selection that a middle click pastes.
        timeout: Give up after this long.
        """
        return self._perform(GetClipboard, locals())

    def set_clipboard(
        self,
        data: bytes | str,
        type: str = "text/plain;charset=utf-8",
        primary: bool = False,
        sensitive: bool = False,
        secret: str | bool = "",
    ) -> Done:
        """Fill the clipboard. PNG, JPEG and GIF images are recognised.

        data: The content.
        type: A MIME type, such as text/html.
        primary: The selection that a middle click pastes.
        sensitive: Keep it out of clipboard histories.
        secret: A name that hides the text in reports.
        """
        return self._perform(SetClipboard, locals())
