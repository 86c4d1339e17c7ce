"""Keeping xdg-desktop-portal from starting before an app asks for it."""

from pathlib import Path

from omabox.system import box_paths

PORTAL = "org.freedesktop.portal.Desktop"
# The bus looks in this folder first.
OVERRIDE = Path(box_paths.RUNTIME_DIR, "dbus-1/services", f"{PORTAL}.service")


def hold_back_portal() -> None:
    """Make requests to start the portal fail. Call this before the bus starts.

    A bar makes such a request, and would wait for half a dozen processes that most boxes never need.
    """
    OVERRIDE.parent.mkdir(parents=True)
    OVERRIDE.write_text(f"[D-BUS Service]\nName={PORTAL}\nExec=/bin/false\n")


def release_portal() -> None:
    """Let the portal start on demand, once the bus has reloaded its config."""
    OVERRIDE.unlink()
