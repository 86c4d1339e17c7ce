"""One shop and one person's browser for all the tests of the live page. Mark them `xdist_group("live-page")`."""

import contextlib
import tempfile
from pathlib import Path

import pytest
from cdp_clients import BareClient
from faulty_relay import FaultyRelay
from harness import Host
from live_page import ChromiumPage, Shop
from servers import Pages, serving

from omabox.system import folders


@pytest.fixture(scope="session")
def shared_page(base_env):
    host = Host(Path(tempfile.mkdtemp(prefix="omabox-test-")), base_env)
    with contextlib.ExitStack() as stack:
        stack.callback(folders.remove_tree, host.root)
        stack.callback(host.close)
        server = stack.enter_context(serving(Pages))
        server.pages = {}
        with host.acting():
            shop = Shop(host, server)
            desktop = host.up("person", size="1280x800", idle="30m")
            desktop.browser.open("about:blank")
        client = stack.enter_context(BareClient(host("browser", "cdp", "-b", "person").stdout.strip()))
        yield ChromiumPage(shop, desktop, client)


@pytest.fixture
def page(shared_page):
    with shared_page.shop.host.acting():
        shared_page.shop.reset()
        yield shared_page
        shared_page.leave()


@pytest.fixture
def shop(page):
    return page.shop


@pytest.fixture
def relay(shop):
    with FaultyRelay(shop.link) as relay:
        yield relay
