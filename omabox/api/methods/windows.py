"""The methods for `omabox.actions.windows`. `python -m tools.generate` writes this file from the declarations."""

from omabox.actions.base import Done
from omabox.actions.windows import (
    CloseWindow,
    FocusWindow,
    Layer,
    Layers,
    MoveWindow,
    ResizeWindow,
    WaitLayer,
    WaitWindow,
    Window,
    Windows,
)
from omabox.api.core import BoxCore


class WindowsMethods(BoxCore):
    def windows(self) -> list[Window]:
        """List the windows. Positions are pixels of their screen's screenshot."""
        return self._perform(Windows, locals())

    def layers(self) -> list[Layer]:
        """List the layers: bars, menus, notifications and backgrounds."""
        return self._perform(Layers, locals())

    def focus_window(self, window: str) -> Window:
        """Bring a window to the front and give it the keyboard.

        window: The window: active, 0xADDRESS, pid:N, class:REGEX, title:REGEX, layer:NAME, or a class or part of a
            title.
        """
        return self._perform(FocusWindow, locals())

    def close_window(self, window: str, timeout: float | str = 10.0, expect: str | None = None) -> Done:
        """Ask a window to close, and wait until it has.

        window: The window: active, 0xADDRESS, pid:N, class:REGEX, title:REGEX, layer:NAME, or a class or part of a
            title.
        timeout: Give up after this long.
        expect: Then wait until this text shows. Case counts.
        """
        return self._perform(CloseWindow, locals())

    def move_window(self, window: str, x: int, y: int) -> Window:
        """Float a window and put its top left corner at a pixel.

        window: The window: active, 0xADDRESS, pid:N, class:REGEX, title:REGEX, layer:NAME, or a class or part of a
            title.
        x: Pixels from the left.
        y: Pixels from the top.
        """
        return self._perform(MoveWindow, locals())

    def resize_window(self, window: str, width: int, height: int) -> Window:
        """Float a window and give it a size in pixels.

        window: The window: active, 0xADDRESS, pid:N, class:REGEX, title:REGEX, layer:NAME, or a class or part of a
            title.
        width: Its width in pixels.
        height: Its height in pixels.
        """
        return self._perform(ResizeWindow, locals())

    def wait_window(
        self, window: str, gone: bool = False, timeout: float | str = 10.0, count: int = 1
    ) -> list[Window | Layer]:
        """Wait until a window matches.

        window: The window: active, 0xADDRESS, pid:N, class:REGEX, title:REGEX, layer:NAME, or a class or part of a
            title.
        gone: Wait until there is none.
        timeout: Give up after this long.
        count: Wait until at least this many match.
        """
        return self._perform(WaitWindow, locals())

    def wait_layer(self, name: str, gone: bool = False, timeout: float | str = 10.0) -> list[Layer]:
        """Wait until a layer is shown.

        name: The layer's name.
        gone: Wait until there is none.
        timeout: Give up after this long.
        """
        return self._perform(WaitLayer, locals())
