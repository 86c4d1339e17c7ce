"""Screens, and the one place where Hyprland's logical coordinates become pixels and back."""

from dataclasses import dataclass

from omabox.actions.plan import ScreenPlan
from omabox.actions.values import SCALE_STEPS, Mode, Region
from omabox.compositor.config import OUTPUT_PREFIX
from omabox.compositor.ipc import Ipc
from omabox.errors import OmaboxError
from omabox.system.hyprland_replies import MONITORS, Monitor, Workspace


@dataclass(frozen=True)
class Screen:
    index: int
    name: str
    monitor_id: int
    # Logical, in Hyprland's layout of all screens.
    x: int
    y: int
    # Pixels of an upright screenshot.
    width: int
    height: int
    scale: float
    hertz: int
    transform: int
    powered: bool
    focused: bool
    # The active workspace, and the special one above it.
    workspaces: tuple[Workspace, Workspace]
    # Logical pixels that bars take at the left, top, right and bottom.
    reserved: tuple[int, int, int, int] = (0, 0, 0, 0)

    @classmethod
    def from_monitor(cls, index: int, monitor: Monitor) -> "Screen":
        width, height = monitor.upright_size
        return cls(
            index=index,
            name=monitor.name,
            monitor_id=monitor.id,
            x=monitor.x,
            y=monitor.y,
            width=width,
            height=height,
            scale=round(monitor.scale * SCALE_STEPS) / SCALE_STEPS,
            hertz=round(monitor.refresh_rate),
            transform=monitor.transform,
            powered=monitor.dpms_status,
            focused=monitor.focused,
            workspaces=(monitor.active_workspace, monitor.special_workspace),
            reserved=monitor.reserved,
        )

    def shows(self, workspace: Workspace) -> bool:
        return any(workspace.key == shown.key for shown in self.workspaces)

    @property
    def region(self) -> Region:
        return Region(0, 0, self.width, self.height)

    @property
    def logical_region(self) -> Region:
        return Region(self.x, self.y, *self.logical_size(self.width, self.height))

    @property
    def work_area(self) -> Region:
        """Return the logical region that the bars leave free."""
        left, top, right, bottom = self.reserved
        whole = self.logical_region
        return Region(whole.x + left, whole.y + top, whole.width - left - right, whole.height - top - bottom)

    @property
    def plan(self) -> ScreenPlan:
        sides = (self.height, self.width) if self.transform % 2 else (self.width, self.height)
        return ScreenPlan(Mode(*sides, self.hertz), self.scale, self.transform % 4 * 90, (self.x, self.y))

    def __str__(self) -> str:
        return f"screen {self.index}, which is {self.width}x{self.height}"

    def logical_point(self, x: float, y: float) -> tuple[float, float]:
        return self.x + x / self.scale, self.y + y / self.scale

    def logical_size(self, width: int, height: int) -> tuple[int, int]:
        return round(width / self.scale), round(height / self.scale)

    def pixels(self, x: float, y: float, width: float, height: float) -> Region:
        lengths = (x - self.x, y - self.y, max(width, 0), max(height, 0))
        # Halves round up, as in Hyprland.
        return Region(*(int((length * self.scale + 0.5) // 1) for length in lengths))


def _rank(monitor: Monitor) -> tuple[bool, int]:
    """Sort our screens in order of creation, then those made through hyprctl. Hyprland reuses its own ids."""
    number = monitor.name.removeprefix(OUTPUT_PREFIX)
    return (False, int(number)) if number.isdecimal() else (True, monitor.id)


async def list_screens(ipc: Ipc) -> list[Screen]:
    return screens_of(await ipc.query(MONITORS))


def screens_of(monitors: list[Monitor]) -> list[Screen]:
    # Hyprland makes up a FALLBACK output when it has no other.
    real = sorted((monitor for monitor in monitors if monitor.name != "FALLBACK"), key=_rank)
    return [Screen.from_monitor(index, monitor) for index, monitor in enumerate(real)]


def pick_screen(screens: list[Screen], index: int) -> Screen:
    if index >= len(screens):
        raise OmaboxError(f"there is no screen {index}", hint=f"the box has {len(screens)}, counted from 0")
    return screens[index]
