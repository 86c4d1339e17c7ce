import os
import socket
import subprocess

import pytest
from harness import WAIT

pytestmark = pytest.mark.second_pass

STORE = "printf %s {} | secret-tool store --label=test app {}"
CONNECT = "import socket, sys; socket.socket(socket.AF_UNIX).connect('\\0' + sys.argv[1])"


def test_a_box_neither_sees_nor_changes_the_host(host, desktop):
    desktop.sh(STORE.format("host-secret", "host"))
    hosts_app = desktop.app("gtk3")
    host.env |= {"DISPLAY": ":77", "API_TOKEN": "host-token"}

    def on_the_host(*argv):
        return subprocess.run(argv, env=host.env, capture_output=True, text=True, check=False).stdout

    assert on_the_host("secret-tool", "lookup", "app", "host") == "host-secret"
    (host.home / "secret.txt").write_text("host-secret")
    (host.runtime / "marker").touch()
    before = desktop.json("windows"), desktop.json("hyprctl", "cursorpos")

    host.cwd = host.repo(host.home / "app")
    host("up")
    terminal = host.app("foot", "terminal")
    host("click", 200, 200)
    host("keys", "-t", "for the box", "Return")
    assert terminal.expect("text") == ["for the box"]
    host.sh("notify-send -t 0 from-the-box")
    host("wait", "layer", "notifications", *WAIT)
    assert host.sh(STORE.format("box-secret", "box") + "; secret-tool lookup app box") == "box-secret"

    assert host.sh("secret-tool lookup app host; true") == ""
    assert [window["title"] for window in host.json("windows")] == ["terminal"]
    host.sh(f"test ! -e {host.home}/secret.txt && test ! -e {host.runtime} && test ! -e $XDG_RUNTIME_DIR/marker")
    environments = host.sh("cat /proc/[0-9]*/environ 2>/dev/null; true")
    assert "HOME=/home/box" in environments
    for leak in ("host-token", ":77", str(host.runtime), host.env["HYPRLAND_INSTANCE_SIGNATURE"]):
        assert leak not in environments

    assert (desktop.json("windows"), desktop.json("hyprctl", "cursorpos")) == before
    assert on_the_host("secret-tool", "lookup", "app", "box") == ""
    assert [layer["name"] for layer in desktop.json("layers")] == ["waybar"]
    on_the_host("notify-send", "from-the-host")
    desktop("wait", "layer", "notifications", *WAIT)
    desktop("keys", "-t", "first", "Return")
    assert hosts_app.expect("text") == ["first"]
    assert hosts_app.all("press") == []


@pytest.mark.shares_box
def test_the_hosts_abstract_sockets_are_out_of_reach(omabox):
    name = f"omabox-test-{os.getpid()}"
    with socket.socket(socket.AF_UNIX) as listener:
        listener.bind(f"\0{name}")
        listener.listen()
        subprocess.run(["/usr/bin/python3", "-c", CONNECT, name], check=True)
        refused = omabox("run", "--", "sh", "-c", '/usr/bin/python3 -c "$0" "$1" 2>&1 | tail -n1', CONNECT, name)
    assert "PermissionError" in refused.stdout


@pytest.mark.shares_box
def test_no_devices_system_bus_or_privileges(omabox):
    for path in ("/dev/input", "/dev/uinput", "/dev/dri/card0", "/run/dbus", "/tmp/.X11-unix"):
        omabox("run", "--", "test", "!", "-e", path)
    assert omabox.sh("cat /etc/shadow 2>/dev/null; true") == ""
    assert "refused" in omabox("run", "--", "pkexec", "true", code=127).stderr
    assert omabox("run", *WAIT, "--", "/usr/bin/pkexec", "true", code=None).returncode in (1, 126, 127)
    for folder in ("/usr", "/run/omabox/python/omabox"):
        assert "Read-only" in omabox("run", "--", "touch", f"{folder}/x", code=1).stderr


@pytest.mark.shares_box
def test_programs_that_hyprland_starts_get_a_clean_environment(omabox):
    omabox("hyprctl", "dispatch", 'hl.dsp.exec_cmd("env > ~/env.tmp; mv ~/env.tmp ~/env")')
    omabox("wait", "cmd", *WAIT, "--", "test", "-e", "/home/box/env")
    env = omabox.sh("cat ~/env")
    assert "WAYLAND_DISPLAY=wayland-1" in env
    for private in ("LD_", "hyprland/share", "omabox/shaders", "omabox/frames"):
        assert private not in env


@pytest.mark.shares_box
def test_the_bar_has_a_tray(omabox):
    asked = "gdbus call --session -d org.kde.StatusNotifierWatcher -o /StatusNotifierWatcher"
    asked += " -m org.freedesktop.DBus.Properties.Get org.kde.StatusNotifierWatcher IsStatusNotifierHostRegistered"
    assert "true" in omabox.sh(asked)
