"""Tests on the checkouts of Omarchy that OMABOX_TEST_OMARCHY names, separated by colons."""

import json
import os
from pathlib import Path

import pytest
import small_omarchy as small
from harness import WAIT

from omabox.system import folders

CHECKOUTS = [Path(path).resolve() for path in os.environ.get("OMABOX_TEST_OMARCHY", "").split(":") if path]
FOURS = [path for path in CHECKOUTS if (path / "shell").is_dir()]


def each_of(checkouts, what):
    skipped = pytest.param(None, marks=pytest.mark.skip(f"OMABOX_TEST_OMARCHY names no checkout of {what}"))
    return pytest.mark.parametrize("checkout", checkouts or [skipped], ids=lambda path: path and path.name)


def up(host, checkout, *options, **how):
    options = ("--desktop", "omarchy", "--size", "1280x720", *small.quickshell_binds(), *options)
    return host("up", *options, env={"OMARCHY_PATH": str(checkout)}, **how)


def brightness(host):
    return host.shot().convert("L").getpixel((300, 2))


@each_of(CHECKOUTS, "Omarchy")
def test_terminal_browser_and_themes(host, checkout):
    host.write(".config/mimeapps.list", "[Default Applications]\nx-scheme-handler/http=probe.desktop\n")
    host.write(".config/xdg-terminals.list", "foot.desktop\n")
    assert up(host, checkout).stderr == ""
    assert brightness(host) < 64
    host("keys", "super+Return")
    host.window("foot")
    entry = "[Desktop Entry]\nType=Application\nName=probe\nExec=/tmp/browser %U\n"
    host.sh("mkdir -p ~/.local/share/applications; cat > ~/.local/share/applications/probe.desktop", input=entry)
    script = '#!/bin/sh\n[ "$1" = --help ] || exec foot --title browser\n'
    host.sh("cat > /tmp/browser; chmod +x /tmp/browser", input=script)
    host("keys", "super+shift+Return")
    host.window("title:browser")
    host("theme", "set", "catppuccin-latte")
    assert brightness(host) > 192
    assert host.sh("gsettings get org.gnome.desktop.interface color-scheme") == "'prefer-light'\n"


@each_of(FOURS, "Omarchy 4")
def test_menu_services_and_plugins(host, checkout):
    folder = small.plugin(host, host.work / "widget", "my.widget", "bar-widget", small.square("red"))
    up(host, checkout, "--plugin", folder)
    assert (255, 0, 0) in {colour for _, colour in host.shot("--window", "layer:omarchy-bar").getcolors(2**16)}
    loaded = host.sh("omarchy-shell shell listPlugins | jq -r '.[].id'").split()
    assert {"omarchy.menu", "my.widget"} <= set(loaded)
    assert not {"omarchy.idle", "omarchy.lock", "omarchy.polkit"} & set(loaded)
    host("keys", "super+space")
    host("wait", "layer", "omarchy-menu", *WAIT)
    host("keys", "-t", "app", "--wait", *WAIT)
    small.plugin(host, folder, "my.widget", "bar-widget", "Missing {}")
    assert "Missing is not a type" in host("restart-shell", code=1).stderr


@each_of(FOURS, "Omarchy 4")
def test_omaboxs_own_widget(host, checkout):
    """A box cannot reach the user's boxes, so a script replays the real feed and records what the buttons run."""
    host("up", "shop")
    host("handover", "Pay <b>now", "--timeout", "0", code=124)
    host.write(host.work / "feed", host("bar").stdout)
    script = f'#!/bin/sh\n[ "$2" = --follow ] && exec tail -f {host.work}/feed\necho "$@" > /tmp/ran\n'
    host.write(host.work / "omabox", script, 0o755)
    host.env |= {"PATH": f"{host.work}:{host.env['PATH']}", "OMABOX": "desktop"}
    up(host, checkout, "--plugin", folders.shipped("share") / "omarchy", "--ro-bind", host.work)
    [slot] = [slot for slot in json.loads(host.sh("omarchy-shell shell debugBarGeometry")) if slot["id"] == "omabox"]
    # The first button of the box's row, and then that of the last row, by how far they are above the card's bottom.
    for above, command in ((102, "bar --do peek -b shop"), (30, "bar --do stop")):
        host("wait", "still", *WAIT)
        opened = host.json("click", slot["x"] + slot["width"] // 2, slot["y"] + 10, "--wait", *WAIT)
        card = opened["change"]["region"]
        host("click", card["x"] + 35, card["y"] + card["height"] - above)
        host("wait", "cmd", *WAIT, "--", "grep", "-x", command, "/tmp/ran")
