"""Tests on the checkouts of Omarchy that OMABOX_TEST_OMARCHY names, separated by colons."""

import json
import os
import shutil
import sys
import time
from pathlib import Path

import pytest
import small_omarchy as small
from harness import PICTURES, WAIT, Host, eventually

from omabox.system import folders

CHECKOUTS = [Path(path).resolve() for path in os.environ.get("OMABOX_TEST_OMARCHY", "").split(":") if path]
FOURS = [path for path in CHECKOUTS if (path / "shell").is_dir()]
# The folders of bar widgets that others have written, also separated by colons.
PLUGINS = [path for path in os.environ.get("OMABOX_TEST_PLUGINS", "").split(":") if path]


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
    host("widget", "click", "omabox", "--role", "plugin", "--expect", "Pay <b>now", *WAIT)
    host("widget", "click", "Peek")
    host("wait", "cmd", *WAIT, "--", "grep", "-x", "bar --do peek -b shop", "/tmp/ran")
    # Return does nothing until an arrow has chosen a button.
    host("plugin", "open", "omabox")
    host("keys", "Return", "Down", "Down", "Return")
    host("wait", "cmd", *WAIT, "--", "grep", "-x", "bar --do stop", "/tmp/ran")


@pytest.fixture
def omarchy_desktop(host, checkout):
    """Omarchy as the user's own desktop."""
    (root := host.root / "desktop").mkdir()
    desktop = Host(root, host.env)
    up(desktop, checkout, "--net", "isolated")
    host.sit_at(desktop)
    yield desktop
    desktop.close()


@each_of(FOURS, "Omarchy 4")
def test_a_click_on_a_toast_leads_to_the_keyboard_and_an_answer_removes_it(host, checkout, omarchy_desktop):
    desktop, agent = omarchy_desktop, {"OMABOX_SESSION": "agent"}

    def toasts():
        saved = desktop.sh("cat ~/.local/state/omarchy/notifications/*.json", code=None)
        return [json.loads(line)["body"] for line in saved.splitlines()]

    def ask(reason):
        return host("handover", "-b", "shop", reason, "--timeout", "0", env=agent, code=124).stderr

    def answer_and_see_it_go(reason):
        desktop("widget", "wait", reason, *WAIT)
        host("release", "-b", "shop")
        desktop("wait", "layer", "omarchy-notifications", "--gone", *WAIT)

    host("up", "shop", "--size", "640x480")
    ask("With no omarchy-shell")
    answer_and_see_it_go("With no omarchy-shell")

    # The shell is in a box here, so its own command must run there.
    user = f"HOME={desktop.home} XDG_RUNTIME_DIR={desktop.runtime}"
    script = f'#!/bin/sh\ncd {desktop.work}; {user} exec {sys.executable} -m omabox run -- omarchy-shell "$@"\n'
    host.env["PATH"] += f":{host.write('bin/omarchy-shell', script, 0o755).parent}"
    host("config", "notify_command", "true")
    ask("First")
    ask("Pay <b>now</b> & $(sign) in")
    eventually(toasts, ["Pay &lt;b&gt;now&lt;/b&gt; &amp; $(sign) in"])
    assert "://" not in desktop.sh("grep -rh '' ~/.local/state/omarchy/notifications")
    if PICTURES:
        desktop.settle()
        desktop("shot", "-o", f"{PICTURES}/omarchy-toast.png")
    desktop("run", "omarchy", "restart", "shell")
    desktop("widget", "wait", "An agent needs you in “shop”: click to take over", *WAIT)
    desktop("click", 1100, 70)
    assert desktop.window("class:omabox-interactive")["active"]
    assert host.json("ls")[0]["control"] == "person"
    host("release", "-b", "shop")
    desktop("window", "close", "active", *WAIT)
    ask("Answered elsewhere")
    answer_and_see_it_go("Answered elsewhere")
    assert "Answered elsewhere" in desktop.sh("cat ~/.local/state/omarchy/notifications/history/*.json")

    held = host.start("guard", "run", "touch approved", env=agent)
    desktop("widget", "wait", "touch approved", *WAIT)
    desktop("click", 1100, 70)
    desktop("wait", "text", "held since", *WAIT)
    if PICTURES:
        desktop("shot", "-o", f"{PICTURES}/omarchy-panel.png")
    assert held.poll() is None
    desktop("keys", "a")
    assert (held.wait(), (host.work / "approved").exists()) == (0, True)

    host("config", "notify_command", "--unset")
    desktop("run", "omarchy-shell", "notifications", "setDnd", "on")
    assert "nobody could be notified (the desktop is set to Do Not Disturb" in ask("Unseen")


@each_of(FOURS, "Omarchy 4")
def test_the_shell_by_name(host, checkout):
    up(host, checkout)
    host("widget", "click", "omarchy.menu", *WAIT)
    host("widget", "click", "Style", "--expect", "Screensaver", *WAIT)
    host("plugin", "close", "omarchy.menu")
    host("plugin", "set", "omarchy.clock", "format", "'It is' yyyy")
    assert f"It is {time.strftime('%Y')}" in host("widget", "snapshot", "--within", "omarchy.clock").stdout
    host("run", "notify-send", "-u", "critical", "Disk full")
    host("widget", "wait", "Disk full", *WAIT)
    host("notifications", "dismiss", 1)
    host("widget", "wait", "Disk full", "--gone", *WAIT)
    before = host.json("layers")[0]["pid"]
    host("run", "omarchy", "restart", "shell")
    host("widget", "wait", "omarchy.clock", *WAIT)
    assert host.json("layers")[0]["pid"] != before


@each_of(FOURS, "Omarchy 4")
@pytest.mark.parametrize("folder", PLUGINS or [pytest.param(None, marks=pytest.mark.skip("no OMABOX_TEST_PLUGINS"))])
def test_a_third_party_widget_loads_and_its_errors_are_reported(host, checkout, folder):
    copy = Path(shutil.copytree(folder, host.work / "plugin", ignore=shutil.ignore_patterns(".git")))
    entry = copy / json.loads((copy / "manifest.json").read_text())["entryPoints"]["barWidget"]
    up(host, checkout, "--net", "isolated")
    host("look", "--plugin", copy)
    start = entry.read_text().rstrip().removesuffix("}")
    place = f"{entry.name}:{start.count(chr(10)) + 1}: "
    for line, error in (
        ("Rectangel {}", "Rectangel is not a type"),
        ("property string planted: rooot.x", "ReferenceError: rooot is not defined"),
        ("property var planted: JSON.parse('{')", "SyntaxError"),
    ):
        entry.write_text(f"{start}{line}\n}}\n")
        assert place + error in host("look", "--plugin", copy, code=1).stdout
