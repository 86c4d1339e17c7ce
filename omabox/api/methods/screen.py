"""The methods for `omabox.actions.screen`. `python -m tools.generate` writes this file from the declarations."""

from omabox.actions.screen import WaitChange, WaitStill
from omabox.actions.values import Change, Region
from omabox.api.core import BoxCore


class ScreenMethods(BoxCore):
    def wait_still(
        self,
        region: Region | str | tuple[int, int, int, int] | None = None,
        screen: int = 0,
        window: str | None = None,
        quiet: float | str = 0.3,
        timeout: float | str = 10.0,
    ) -> Change:
        """Wait until the screen stops changing. A caret does not count.

        region: Only this region.
        screen: The screen, counted from 0.
        window: This window: active, 0xADDRESS, pid:N, class:REGEX, title:REGEX, layer:NAME, or a class or part of a
            title.
        quiet: How long nothing must change.
        timeout: Give up after this long.
        """
        return self._perform(WaitStill, locals())

    def wait_change(
        self,
        region: Region | str | tuple[int, int, int, int] | None = None,
        screen: int = 0,
        window: str | None = None,
        timeout: float | str = 10.0,
    ) -> Change:
        """Wait until the screen differs from what it shows now. A caret does not count.

        region: Only this region.
        screen: The screen, counted from 0.
        window: This window: active, 0xADDRESS, pid:N, class:REGEX, title:REGEX, layer:NAME, or a class or part of a
            title.
        timeout: Give up after this long.
        """
        return self._perform(WaitChange, locals())
