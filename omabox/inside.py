"""Names and places that are the same in every box, whatever its host and runtime."""

USER = "box"
UID = 1000  # Hyprland refuses to run as root.
HOSTNAME = "omabox"
HOME = "/home/box"
RUNTIME_DIR = "/run/box"
WAYLAND_DISPLAY = "wayland-1"
BUS_ADDRESS = f"unix:path={RUNTIME_DIR}/bus"

# Read-only: omabox's code, its library and the private Hyprland.
TOOLS = "/run/omabox"
# The server's working files.
PRIVATE = f"{RUNTIME_DIR}/omabox"
SHIMS = f"{PRIVATE}/bin"
