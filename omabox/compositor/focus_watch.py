"""Stopping typed text when the keyboard's focus leaves the window that the text was meant for."""

from typing import Self

from omabox.compositor.compositor import Compositor
from omabox.errors import OmaboxError
from omabox.system.hyprland_replies import ACTIVE_WINDOW

EXCLUSIVE, ON_DEMAND = 1, 2


async def keyboard_layers(compositor: Compositor) -> dict[str, int]:
    """Return the keyboard interactivity of each layer that asks for keys, by its name."""
    if not compositor.dialect.keyboard_layers:
        # Without Lua, Hyprland does not report interactivity. Launchers and menus are overlays, so assume those.
        return {layer.name: ON_DEMAND for layer in (await compositor.scene()).layers if layer.level == "overlay"}
    listing = await compositor.ipc.evaluate(compositor.dialect.keyboard_layers)
    rows = (line.partition(" ") for line in listing.split("\n") if line)
    return {name: int(interactivity) for interactivity, _, name in rows}


class FocusWatch:
    """Follows Hyprland's events while `total` characters are typed. `address` is empty if a layer has the keyboard."""

    def __init__(self, compositor: Compositor, address: str, total: int) -> None:
        self._compositor, self._address, self._total = compositor, address, total
        self._arrived = 0
        # The window that took the focus, even if it has given it back since.
        self._other_window: str | None = None
        self._changed_layers: dict[str, str] = {}

    def __enter__(self) -> Self:
        self._compositor.ipc.listeners.append(self._on_event)
        return self

    def __exit__(self, *_: object) -> None:
        self._compositor.ipc.listeners.remove(self._on_event)

    def _on_event(self, event: str, data: str) -> None:
        if event == "activewindowv2" and data and f"0x{data}" != self._address:
            self._other_window = f"0x{data}"
        elif event in ("openlayer", "closelayer"):
            self._changed_layers[data] = event

    async def check(self, sent: int) -> None:
        """Raise if the focus has moved. Hyprland must have handled the `sent` characters so far."""
        new_focus = await self._new_focus()
        if not new_focus:
            self._arrived = sent
            return
        unsure = f", the next {sent - self._arrived} may have gone there," if sent > self._arrived else ""
        raise OmaboxError(
            f"the keyboard went to {new_focus}, so typing stopped: "
            f"{self._arrived} of {self._total} characters arrived{unsure} and the rest were not sent",
            hint="look with `omabox shot` before you type the rest",
        )

    async def _new_focus(self) -> str | None:
        active = await self._compositor.ipc.query(ACTIVE_WINDOW)
        if self._other_window or active.address != self._address:
            address = self._other_window or active.address
            return f"the window {address}" if address else "no window"
        changed, self._changed_layers = self._changed_layers, {}
        if changed:
            layers = await keyboard_layers(self._compositor)
            for name, event in changed.items():
                if event == "openlayer" and layers.get(name) == EXCLUSIVE:
                    return f"the layer {name!r}"
            if not self._address and not layers:
                return "no window"
        return None
