import os
import tempfile
from pathlib import Path

import pytest
from harness import Host
from servers import Pages, serving

from omabox import folders
from omabox.runtimes.hyprland import find_hyprland

collect_ignore = [] if os.environ.get("OMABOX_TEST_OMARCHY") else ["test_real_omarchy.py"]


@pytest.fixture(scope="session")
def base_env(tmp_path_factory):
    """What every test inherits. No display, bus, session id or setting of this machine's is in it."""
    hyprland = find_hyprland()
    return {
        "PATH": os.environ["PATH"],
        "LANG": "C.UTF-8",
        "PYTHONPATH": str(Path(folders.__file__).parent.parent),
        "OMABOX_HYPRLAND": str(hyprland.prefix.parent) if hyprland.private else "/",
        # Shared, so that the library and the shaders are compiled once.
        "XDG_CACHE_HOME": str(tmp_path_factory.mktemp("cache")),
    }


@pytest.fixture
def host(base_env, monkeypatch):
    """A user with a HOME and a runtime folder of their own. `omabox.Box` in the test acts as that user too."""
    root = Path(tempfile.mkdtemp(prefix="omabox-test-"))
    host = Host(root, base_env)
    for name in list(os.environ):
        if name != "PYTEST_CURRENT_TEST":
            monkeypatch.delenv(name)
    for name, value in host.env.items():
        monkeypatch.setenv(name, value)
    monkeypatch.chdir(host.work)
    yield host
    host.close()
    folders.remove_tree(root)


@pytest.fixture
def desktop(host):
    """The user's own desktop, played by a real Hyprland that belongs to nobody else in the test."""
    (root := host.root / "desktop").mkdir()
    desktop = Host(root, host.env)
    desktop("up", "--size", "1280x800")
    for name in ("wayland-1", "hypr", "bus"):
        (host.runtime / name).symlink_to(desktop.runtime_of("default") / name)
    host.env |= {
        "WAYLAND_DISPLAY": "wayland-1",
        "DBUS_SESSION_BUS_ADDRESS": f"unix:path={host.runtime}/bus",
        "HYPRLAND_INSTANCE_SIGNATURE": desktop.sh("printenv HYPRLAND_INSTANCE_SIGNATURE").strip(),
    }
    yield desktop
    desktop.close()


@pytest.fixture
def omabox(host):
    """The command line, with a 1280x800 box up."""
    host("up", "--size", "1280x800")
    return host


@pytest.fixture
def site():
    """A web server on loopback. `site.page(HTML)` serves a page, and returns its URL."""
    with serving(Pages) as server:

        def page(html, path="/", host="127.0.0.1"):
            server.pages[path] = f"<!doctype html><title>Test</title>{html}"
            return f"http://{host}:{server.port}{path}"

        server.pages, server.page = {}, page
        yield server
