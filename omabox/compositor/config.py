"""The config that Hyprland loads: the desktop's own, then what a box insists on."""

from pathlib import Path

from omabox import inside
from omabox.actions.plan import ScreenPlan
from omabox.compositor import lua

MAIN = Path(inside.PRIVATE, "hyprland.lua")
DESKTOP = Path(inside.HOME, ".config/hypr/hyprland.lua")

OVERRIDES = {
    # A screenshot shows where things end up, and the CPU draws no frames in between.
    "animations": {"enabled": False},
    # A cursor in the picture would hide what is under it and count as a change.
    "cursor": {"invisible": True, "no_warps": True, "sync_gsettings_theme": False},
    "debug": {"enable_stdout_logs": True, "colored_stdout_logs": False},
    "ecosystem": {"no_update_news": True, "no_donation_nag": True, "enforce_permissions": False},
    "misc": {
        "disable_autoreload": True,
        "disable_hyprland_guiutils_check": True,
        "disable_watchdog_warning": True,
        "disable_xdg_env_checks": True,
        "enable_anr_dialog": False,
    },
    "xwayland": {"enabled": False},
}


def output_name(number: int) -> str:
    return f"BOX-{number}"


def monitor_rule(name: str, screen: ScreenPlan) -> str:
    mode = f"{screen.mode.width}x{screen.mode.height}@{screen.mode.hertz}"
    return lua.call("hl.monitor", {"output": name, "mode": mode, "position": "auto", "scale": screen.scale})


def layout_rule(layout: str) -> str:
    """For layouts as setxkbmap takes them, such as `us(dvorak),de`."""
    parts = [part.removesuffix(")").partition("(") for part in layout.split(",")]
    names, _, variants = (",".join(column) for column in zip(*parts, strict=True))
    return lua.call("hl.config", {"input": {"kb_layout": names, "kb_variant": variants.rstrip(",")}})


def write_config(screens: list[ScreenPlan], layout: str | None) -> None:
    lines = [
        lua.call("dofile", str(DESKTOP)),
        lua.call("hl.config", OVERRIDES),
        *(monitor_rule(output_name(number), screen) for number, screen in enumerate(screens)),
        layout_rule(layout) if layout else "",
    ]
    MAIN.write_text("\n".join(lines))
