"""Pressing keys and typing."""

from omabox.actions.input import Combo, InputResult, Keys, Text
from omabox.actions.meanings import DEFAULT_TIMEOUT, SECRET_NAME
from omabox.api.core import BoxCore


class KeyboardMethods(BoxCore):
    def keys(
        self,
        *steps: str | Text | Combo,
        screen: int | None = None,
        window: str | None = None,
        wait: bool = False,
        timeout: float | str = DEFAULT_TIMEOUT,
        hold: float | str = 0,
        expect: str | None = None,
    ) -> InputResult:
        """Press combinations such as `ctrl+l` or `Return`, in order. With `hold`, each stays down that long."""
        sequence = [Combo(step) if isinstance(step, str) else step for step in steps]
        return self._perform(Keys, locals() | {"steps": sequence})

    def type(
        self,
        text: str,
        *,
        secret: str | bool = "",
        screen: int | None = None,
        window: str | None = None,
        wait: bool = False,
        timeout: float | str = DEFAULT_TIMEOUT,
        expect: str | None = None,
    ) -> InputResult:
        """Type text as it stands. With `secret`, which may be a name for it, the text stays out of the trace."""
        assert SECRET_NAME.accept
        step = Text(text, SECRET_NAME.accept(secret))
        return self.keys(step, screen=screen, window=window, wait=wait, timeout=timeout, expect=expect)
