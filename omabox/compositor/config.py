"""The config that Hyprland loads: the desktop's own, followed by a box's overrides."""

from collections.abc import Iterator
from pathlib import Path

from msgspec.structs import replace

from omabox.actions.plan import ScreenPlan, Start
from omabox.compositor.dialects import Dialect, Hyprlang, Lua
from omabox.system import box_paths

OUTPUT_PREFIX = "BOX-"
# The window that Hyprland opens when it is nested in labwc.
NESTED_OUTPUT = "WAYLAND-1"

OVERRIDES = {
    # A screenshot shows where things end up, and the CPU draws no frames in between.
    "animations:enabled": False,
    # A cursor in the picture would hide what is under it and count as a change.
    "cursor:invisible": True,
    "cursor:no_warps": True,
    "cursor:sync_gsettings_theme": False,
    "debug:enable_stdout_logs": True,
    "debug:colored_stdout_logs": False,
    "ecosystem:no_update_news": True,
    "ecosystem:no_donation_nag": True,
    "ecosystem:enforce_permissions": False,
    "misc:disable_autoreload": True,
    "misc:disable_hyprland_guiutils_check": True,
    "misc:disable_watchdog_warning": True,
    "misc:disable_xdg_env_checks": True,
    "misc:enable_anr_dialog": False,
    # On the host's network, the host's X11 apps would try an abstract socket first.
    "xwayland:create_abstract_socket": False,
}


class Config:
    """The generated config file. It always lists the current screens, so that a reload changes none of them."""

    def __init__(self, plan: Start, env: dict[str, str]) -> None:
        self.dialect: Dialect = Hyprlang() if ".config/hypr/hyprland.conf" in plan.desktop.files else Lua()
        self.path = Path(box_paths.PRIVATE, f"hyprland.{self.dialect.suffix}")
        self.screens: dict[str, ScreenPlan] = {}
        self.xwayland = plan.xwayland
        self._plan = plan
        # The desktop's config may set these too, and must not win.
        self._env = env
        self._screens_made = 0
        for screen in plan.screens:
            self.screens[self.next_name()] = screen

    def next_name(self) -> str:
        """Return a name for a new screen. Names are never reused, so that they sort in order of creation."""
        self._screens_made += 1
        return f"{OUTPUT_PREFIX}{self._screens_made - 1}"

    def placed(self) -> dict[str, ScreenPlan]:
        """Return the screens, each with a position. Left to choose, Hyprland would move a screen without its bar."""
        right = max((screen.logical_region.corners[2] for screen in self.screens.values() if screen.at), default=0)
        placed = {}
        for name, screen in self.screens.items():
            placed[name] = replace(screen, at=screen.at or (right, 0))
            if not screen.at:
                right += screen.logical_region.width
        return placed

    def write(self) -> None:
        self.path.write_text("\n".join(self._lines()) + "\n")

    def _lines(self) -> Iterator[str]:
        dialect = self.dialect
        yield dialect.include(f"{box_paths.HOME}/.config/hypr/{self.path.name}")
        yield from (dialect.option(*option) for option in OVERRIDES.items())
        yield dialect.option("xwayland:enabled", self.xwayland)
        yield from (dialect.env(*variable) for variable in self._env.items())
        yield from (dialect.monitor(*screen) for screen in self.placed().items())
        yield dialect.monitor(NESTED_OUTPUT, None)
        if self._plan.layout:
            # Written as for setxkbmap, such as `us(dvorak),de`.
            parts = [part.removesuffix(")").partition("(") for part in self._plan.layout.split(",")]
            names, _, variants = (",".join(column) for column in zip(*parts, strict=True))
            yield dialect.option("input:kb_layout", names)
            yield dialect.option("input:kb_variant", variants.rstrip(","))
        yield dialect.ending()
