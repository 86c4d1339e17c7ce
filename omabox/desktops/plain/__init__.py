"""The desktop for hosts without Omarchy: Waybar and mako, in Omarchy's default colours."""

import json
import shutil
from pathlib import Path

import msgspec

from omabox.actions.plan import Desktop, Program
from omabox.desktops import Design, PortableOptions, foot

HERE = Path(__file__).parent
FILES = {
    ".config/hypr/hyprland.lua": "hyprland.lua",
    ".config/waybar/style.css": "waybar.css",
    ".config/mako/config": "mako.ini",
    foot.CONFIG: "foot.ini",
    ".bashrc": "bashrc",
}

WAYBAR = Program("waybar", ["waybar"], ["org.kde.StatusNotifierWatcher"], layers=["waybar"])
MAKO = Program("mako", ["mako"], ["org.freedesktop.Notifications"])


def design(options: PortableOptions) -> Design:
    files = {place: (HERE / name).read_bytes() for place, name in FILES.items()}
    files[".config/waybar/config"] = json.dumps(_bar(options.box_name), indent=2).encode()
    # foot 1.26 renamed this section, and each version shows an error for the other's name.
    if options.imaged or ((program := shutil.which("foot")) and b"colors-dark" in Path(program).read_bytes()):
        files[foot.CONFIG] = files[foot.CONFIG].replace(b"[colors]", b"[colors-dark]")
    files[foot.CONFIG] = foot.with_binding(files[foot.CONFIG])
    dark = ["gsettings", "set", "org.gnome.desktop.interface", "color-scheme", "prefer-dark"]
    # The bar has nothing to click by name, and would otherwise start the accessibility bus in every box.
    bar = msgspec.structs.replace(WAYBAR, env={"NO_AT_BRIDGE": "1"})
    return Design(Desktop("plain", files, [bar, MAKO], setup=[dark], own_places=[".config/hypr", ".config/waybar"]))


def _bar(box_name: str) -> dict[str, object]:
    # There is no clock: it would make a still screen change.
    return {
        "layer": "top",
        "height": 30,
        "modules-left": ["custom/mark", "wlr/taskbar"],
        "modules-right": ["tray", "custom/name"],
        "custom/mark": {"format": "▣ omabox", "tooltip": False},
        # A box's name has no character that means anything to Waybar or Pango.
        "custom/name": {"format": box_name, "tooltip": False},
        "wlr/taskbar": {"format": "{app_id}", "on-click": "activate", "tooltip": False},
        "tray": {"icon-size": 16, "spacing": 12},
    }
