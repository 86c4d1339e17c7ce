"""The methods for `omabox.actions.text`. `python -m tools.generate` writes this file from the declarations."""

from omabox.actions.text import FoundText, ShownText, Text, WaitText
from omabox.actions.values import Region
from omabox.api.core import BoxCore


class TextMethods(BoxCore):
    def text(
        self,
        window: str | None = None,
        region: Region | str | tuple[int, int, int, int] | None = None,
        ocr: bool = False,
    ) -> ShownText:
        """Read a window's text: from its terminal, page or widgets, or else by OCR. By default, every window on show.

        window: This window: active, 0xADDRESS, pid:N, class:REGEX, title:REGEX, layer:NAME, or a class or part of a
            title.
        region: Only this region.
        ocr: Read the pixels, even if there is a better source.
        """
        return self._perform(Text, locals())

    def wait_text(
        self, text: str, window: str | None = None, gone: bool = False, ocr: bool = False, timeout: float | str = 10.0
    ) -> FoundText:
        """Wait until a window shows some text.

        text: Part of the text. Case counts; spacing does not.
        window: This window: active, 0xADDRESS, pid:N, class:REGEX, title:REGEX, layer:NAME, or a class or part of a
            title.
        gone: Wait until there is none.
        ocr: Read the pixels, even if there is a better source.
        timeout: Give up after this long.
        """
        return self._perform(WaitText, locals())
