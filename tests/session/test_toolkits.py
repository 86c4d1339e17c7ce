"""Apps of each toolkit put their widgets on the accessibility bus with no flag. X11's are in test_xwayland.py."""

import shlex
import shutil

import pytest
from toolkit_apps import TITLE, await_name, command_for, toolkit_in_box

from omabox import Box
from omabox.compositor.dialects import Lua
from omabox.runtimes import java


def start_as_a_bind_does(command):
    Box.get().hyprctl(*Lua().execute(shlex.join(command)).split(" ", 1))


@pytest.mark.shares_box
@pytest.mark.parametrize(
    ("kind", "toolkit"),
    [("adwaita", "gtk"), ("webkit", "gtk"), ("qt5", "qt"), ("qt quick", "qt"), ("chromium", "chromium")],
)
def test_an_app_that_hyprland_starts_shows_its_button(omabox, kind, toolkit):
    start_as_a_bind_does(command_for(omabox, kind))
    window = omabox.window(TITLE)
    await_name(omabox, window, "Approve")
    assert toolkit_in_box(omabox, window["pid"]) == toolkit


def test_firefox_and_libreoffice_show_their_widgets(host):
    box = host.up(size="1280x800", net="isolated")
    firefox = box.start([shutil.which("firefox-esr") or "firefox", host.put("one_button.html")])
    window = host.window(TITLE)
    await_name(host, window, "Approve")
    assert toolkit_in_box(host, window["pid"]) == "firefox"
    box.stop_job(firefox.id)

    box.start(["soffice", "--nologo"])
    window = host.window("title:^LibreOffice$")
    await_name(host, window, "Open File")
    assert toolkit_in_box(host, window["pid"]) == "gtk"


def test_nothing_runs_for_accessibility_or_portals_until_it_is_used(host):
    box = host.up(size="1280x800")
    # Qt does not start the accessibility bus, but must join it later.
    box.start(command_for(host, "qt5"))
    window = host.window(TITLE)
    assert [line for line in host.processes().values() if "at-spi" in line or "portal" in line] == []
    await_name(host, window, "Approve")

    # The very first request for the portal is answered.
    portal = ["--dest=org.freedesktop.portal.Desktop", "/org/freedesktop/portal/desktop"]
    setting = ["org.freedesktop.portal.Settings.Read", "string:org.freedesktop.appearance", "string:color-scheme"]
    prefers_dark = "uint32 1"
    assert prefers_dark in box.run(["dbus-send", "--print-reply", *portal, *setting], check=True).stdout


@pytest.mark.shares_box
def test_the_boxs_own_browser_is_left_to_the_browser_commands(omabox):
    omabox("browser", "open", f"file://{omabox.put('one_button.html')}")
    pid = omabox.window(TITLE)["pid"]
    assert 'button "Approve"' in omabox("browser", "snapshot").stdout
    assert omabox("widget", "snapshot").stdout.splitlines()[0].endswith("[no widgets]")
    assert toolkit_in_box(omabox, pid) is None


@pytest.mark.no_box
def test_a_jvm_without_the_bridge_is_left_alone(tmp_path, monkeypatch):
    for name in ("bridge.jar", "with/bin/java", f"with/{java.BRIDGE_LIBRARY}", "without/bin/java"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch()
    (tmp_path / "default").symlink_to("with")
    monkeypatch.setattr(java, "JVMS", tmp_path)
    monkeypatch.setattr(java, "BRIDGE", str(tmp_path / "bridge.jar"))
    covered = [mount.dest for mount in java.java_mounts() if mount.dest.startswith(str(tmp_path))]
    assert covered == [str(tmp_path / "with/bin/java")]
