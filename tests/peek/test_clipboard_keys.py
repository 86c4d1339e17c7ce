"""SUPER+V in the takeover window, when the person's own desktop has Omarchy's binds."""

import os

import pytest
import small_omarchy as small
from harness import Host, eventually
from omarchy_binds import CLIPBOARD_BINDS

FOURS = [path for path in os.environ.get("OMABOX_TEST_OMARCHY", "").split(":") if os.path.isdir(f"{path}/shell")]


def paste(desktop, terminal):
    def next_line():
        desktop("keys", "Return")
        return terminal.expect("text")

    desktop("keys", "super+v")
    # The terminal reads the clipboard in its own time, so the first lines may be empty.
    eventually(next_line, ["from the box"])


def check_super_v(host, desktop):
    terminal = host.app("foot")
    host("clipboard", "set", "from the box")
    host("takeover")
    desktop.window("class:omabox-interactive")
    desktop("keys", "ctrl+v", "Return")
    assert terminal.expect("text") == ["\x16"]
    paste(desktop, terminal)
    return terminal


def test_super_v_pastes_in_a_terminal(host, desktop):
    desktop("hyprctl", "eval", CLIPBOARD_BINDS)
    host.up(size="640x400")
    check_super_v(host, desktop)


@pytest.mark.skipif(not FOURS, reason="OMABOX_TEST_OMARCHY names no checkout of Omarchy 4")
def test_super_v_pastes_with_real_omarchy_on_both_sides(host):
    (root := host.root / "desktop").mkdir()
    desktop = Host(root, host.env)
    omarchy = ("--desktop", "omarchy", "--size", "800x600", *small.quickshell_binds())
    try:
        desktop("up", *omarchy, env={"OMARCHY_PATH": FOURS[0]})
        (host.runtime / "wayland-1").symlink_to(desktop.runtime_of("default") / "wayland-1")
        host.env |= {"WAYLAND_DISPLAY": "wayland-1"}
        host("up", *omarchy, env={"OMARCHY_PATH": FOURS[0]})
        terminal = check_super_v(host, desktop)
        # This time the box's own bind gets the keys.
        desktop("keys", "super+alt+Escape")
        desktop.window("title:SUPER")
        paste(desktop, terminal)
    finally:
        desktop.close()
