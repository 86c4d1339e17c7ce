import os
import tempfile
from pathlib import Path

import pytest
from harness import MACHINE, ROOT, Host
from pages import LOG
from servers import Pages, serving
from shared_box import SharedBox

from omabox.runtimes.hyprland import find_hyprland
from omabox.system import folders


@pytest.fixture(scope="session")
def base_env(tmp_path_factory):
    """What every test inherits. No display, bus, session id or config file of this machine's is in it."""
    hyprland = find_hyprland()
    return {
        "PATH": os.environ["PATH"],
        "LANG": "C.UTF-8",
        "PYTHONPATH": str(ROOT),
        "OMABOX_HYPRLAND": str(hyprland.prefix.parent) if hyprland.private else "/",
        # Shared, so that the library, the shaders and the snapshot of the code are made once.
        "XDG_CACHE_HOME": MACHINE.get("OMABOX_TEST_CACHE") or str(tmp_path_factory.mktemp("cache")),
        "OMABOX_DEADLINE_FACTOR": MACHINE.get("OMABOX_DEADLINE_FACTOR", ""),
    }


@pytest.fixture
def host(base_env, request):
    """A user with a HOME and a runtime folder of their own. `omabox.Box` in the test acts as that user too."""
    host = Host(Path(tempfile.mkdtemp(prefix="omabox-test-")), base_env)
    with host.acting():
        yield host
        started_a_box = (host.home / ".local/state/omabox/boxes").exists()
        host.close()
    folders.remove_tree(host.root)
    assert not (started_a_box and request.node.get_closest_marker("no_box")), "it is marked no_box, but started one"


@pytest.fixture
def desktop(host):
    """The user's own desktop, played by a real Hyprland that belongs to nobody else in the test."""
    (root := host.root / "desktop").mkdir()
    desktop = Host(root, host.env)
    desktop.up(size="1280x800")
    host.sit_at(desktop)
    yield desktop
    desktop.close()


@pytest.fixture(scope="session")
def shared_box(base_env):
    shared = SharedBox(base_env)
    yield shared
    shared.end()


@pytest.fixture
def omabox(request, shared_box):
    """The command line, with a 1280x800 box up. With the mark `shares_box`, other tests have used that box before."""
    if request.node.get_closest_marker("shares_box") and not request.node.get_closest_marker("own_box"):
        assert "host" not in request.fixturenames, "a test that needs `host` cannot share a box"
        failures = request.session.testsfailed
        with shared_box.lent() as host:
            yield host
        if request.session.testsfailed > failures:
            shared_box.end()
    else:
        host = request.getfixturevalue("host")
        host.up(size="1280x800")
        yield host


@pytest.fixture
def site():
    """A web server on loopback. `site.page(HTML)` serves a page, and returns its URL."""
    with serving(Pages) as server:

        def page(html, path="/", host="127.0.0.1"):
            server.pages[path] = f"<!doctype html><title>Test</title>{html}"
            return f"http://{host}:{server.port}{path}"

        server.pages, server.page = {}, page
        yield server


@pytest.fixture(scope="session")
def page_host(base_env):
    """One box and its browser for many tests, since starting them takes longer than most checks of a page."""
    host = Host(Path(tempfile.mkdtemp(prefix="omabox-test-")), base_env)
    host.box = host.up(size="1280x800", idle="30m")
    yield host
    host.close()
    folders.remove_tree(host.root)


@pytest.fixture
def visit(page_host, site):
    """`visit(HTML)` opens a page in that browser, and returns the browser. Mark the test `xdist_group("pages")`."""

    def visit(html):
        page_host.box.browser.open(site.page(LOG + html))
        return page_host.box.browser

    with page_host.acting():
        yield visit
