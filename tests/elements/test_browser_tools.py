"""Other tools in the box's Chromium, and its logins as a file. The tests share one box and its browser."""

import json
import socket
import socketserver
import stat
import tempfile
import time
from pathlib import Path

import pytest
from cdp_clients import BareClient, ClientError, Playwright, check_real_clients
from harness import PATIENCE, Host, eventually
from servers import Site, free_port, serving
from websockets.exceptions import InvalidStatus

from omabox import Box, OmaboxError, TimedOut, UsageError
from omabox.actions import storage_state
from omabox.actions.browser_tools import LARGEST_CDP_MESSAGE
from omabox.api import repeatable_steps
from omabox.serve.tools import tools
from omabox.system import folders
from omabox.trace import store

pytestmark = pytest.mark.xdist_group("browser_tools")

FORM = "<input aria-label=Name><button onclick='document.title = 160 * 8'>Go</button>"
TOKEN = "a-token-that-must-stay-out-of-traces"


@pytest.fixture(scope="module")
def user_with_a_box(base_env):
    host = Host(Path(tempfile.mkdtemp(prefix="omabox-test-")), base_env)
    host.env["OMABOX"] = host.up("cdp-tools", size="1280x800").name
    yield host
    host.close()
    folders.remove_tree(host.root)


@pytest.fixture
def omabox(user_with_a_box):
    with user_with_a_box.acting():
        yield user_with_a_box
    user_with_a_box.end_processes()


@pytest.fixture
def box(omabox):
    return Box.get(notify=print)


def refusal(address, **options):
    """Return the status and the text with which a connection is refused."""
    with pytest.raises(InvalidStatus) as refused, BareClient(address, **options):
        pass
    return refused.value.response.status_code, refused.value.response.body.decode()


def whole_trace(host):
    files = (host.home / ".local/state/omabox/traces").rglob("*")
    return "".join(file.read_text(errors="replace") for file in files if file.is_file())


def cookie(name, value="1", **more):
    return {"name": name, "value": value, "domain": "127.0.0.1", "path": "/"} | more


def origin(address, **items):
    return {"origin": address, "localStorage": [{"name": name, "value": value} for name, value in items.items()]}


def test_playwright_and_agent_browser_drive_the_box_and_give_way_to_a_person(omabox, site):
    check_real_clients(omabox, site.page(FORM))


def test_the_address_needs_its_token_refuses_pages_and_can_be_ended(omabox, box):
    box.browser.cdp(off=True)
    port = free_port()
    address = omabox.json("browser", "cdp", "--port", port)["url"]
    base, _, token = address.rpartition("/")
    assert base == f"ws://127.0.0.1:{port}"
    assert box.browser.cdp().url == address
    with pytest.raises(OmaboxError, match=f"already on port {port}"):
        box.browser.cdp(port=free_port())
    assert [refusal(wrong)[0] for wrong in (base, f"{base}/{token[:-1]}")] == [401, 401]
    assert [refusal(address, origin=page)[0] for page in ("https://example.org", "null")] == [403, 403]

    with BareClient(address) as client:
        client.call("Browser.getVersion")
        assert box.run(["echo", address]).stdout.strip() == address
        assert omabox("browser", "cdp", "--off").stdout == ""
        assert "turned off" in client.reason_for_closing()
    with pytest.raises(ConnectionRefusedError):
        socket.create_connection(("127.0.0.1", port))
    assert box.browser.cdp(port=port).url != address
    assert refusal(address)[0] == 401

    assert token not in whole_trace(omabox)
    last = list(repeatable_steps.plan(store.find(box.record.id), None))[-1]
    assert (last.kind, last.unrepeatable) == (
        "cdp_connection",
        "a CDP client used the browser, and what it did is not kept",
    )


def test_a_stop_and_a_request_for_a_person_cut_clients_off(omabox, box):
    address = box.browser.cdp().url
    with BareClient(address) as client:
        client.call("Browser.getVersion")
        omabox("stop", "--hold")
        assert "halted by `omabox stop`" in client.reason_for_closing()
    assert "a person has stopped all agents" in refusal(address)[1]
    omabox("resume")
    with BareClient(address) as client:
        client.call("Browser.getVersion")
        with pytest.raises(TimedOut):
            box.handover("Sign in", timeout=0.01)
        assert "waiting for a person" in client.reason_for_closing()
    assert refusal(address)[0] == 423
    box.cancel_handover()
    with BareClient(address) as client:
        assert "Chrom" in client.call("Browser.getVersion")["product"]


@pytest.mark.parametrize("ending", ["Browser.close", "vanishing", "takeover"])
def test_a_client_leaves_nothing_paused_intercepted_or_redirected(box, site, ending):
    site.pages["/report.csv"] = "a,b"
    url = site.page(f"{FORM}<a href=/report.csv>Report</a><a href=/ target=_blank>Another</a>")
    box.browser.open(url)
    with BareClient(box.browser.cdp().url) as client:
        page = client.attach()
        client.call("Browser.setDownloadBehavior", behavior="allow", downloadPath="/tmp/elsewhere")
        box.browser.click("Report")
        assert box.browser.downloads(timeout=PATIENCE)[-1].state == "done"

        client.call("Browser.setDownloadBehavior", behavior="deny")
        client.call("Target.setAutoAttach", autoAttach=True, waitForDebuggerOnStart=True, flatten=True)
        client.call("Emulation.setFocusEmulationEnabled", page, enabled=True)
        client.call("Fetch.enable")
        client.call("Debugger.enable", page)
        client.send("Runtime.evaluate", page, expression="debugger; resumed = true")
        client.wait_for("Debugger.paused")
        if ending == "Browser.close":
            client.call("Browser.close")
            assert client.reason_for_closing() == ""
        elif ending == "vanishing":
            client.socket.socket.shutdown(socket.SHUT_RDWR)
        else:
            box.takeover()
            box.release()

        box.browser.wait(script="window.resumed", timeout=PATIENCE)
    terminal = box.start(["foot"], wait=True, timeout=PATIENCE)
    assert box.browser.eval("document.hasFocus()") is True
    box.stop_job(terminal.id)
    earlier = len(box.browser.downloads())
    box.browser.click("Report")
    (download,) = box.browser.downloads(timeout=PATIENCE)[earlier:]
    assert box.read_file(download.path) == b"a,b"
    box.browser.click("Another")
    assert box.browser.eval("location.href") == url
    assert len(box.browser.close()) == 1


def test_playwright_mocks_a_request_and_photographs_a_tab_that_is_behind(omabox, box, site):
    box.browser.open(site.page(FORM))
    playwright = Playwright(omabox)
    playwright.connect(box.browser.cdp().url)
    playwright("await context.route('**/mock', route => route.fulfill({body: 'mocked'}))")
    playwright(f"front = await context.newPage(); await front.goto('http://127.0.0.1:{site.port}/mock')")
    assert box.browser.text() == "mocked"
    playwright("await page.getByText('Go').click()")
    assert playwright("return (await page.screenshot()).toString('latin1', 1, 4)") == "PNG"
    assert [tab.title for tab in box.browser.tabs() if tab.current] == ["1280"]
    playwright("await front.close()")


def test_clients_are_kept_apart_and_messages_have_a_limit(box):
    box.browser.open("about:blank")
    address = box.browser.cdp().url
    with BareClient(address) as first, BareClient(address) as second:
        page = first.attach()

        def evaluate(script):
            return first.call("Runtime.evaluate", page, expression=script)["result"]["value"]

        with pytest.raises(ClientError, match="Session with given id not found"):
            second.call("Runtime.evaluate", page, expression="1")
        second.socket.send("not JSON")
        assert "JSON object" in second.receive()["error"]["message"]
        assert evaluate("'half \ud83d'") == "half \ud83d"
        large = "x" * 5_000_000
        assert evaluate(f"'{large}'") == large
        with pytest.raises(ClientError, match="limit of 64 MiB"):
            evaluate(f"'x'.repeat({LARGEST_CDP_MESSAGE})")
        assert evaluate("6 * 7") == 42

        box.browser.close()
        assert "the browser has closed" in second.reason_for_closing()
    with BareClient(address) as client:
        assert client.attach()


def test_a_login_goes_to_playwright_and_back(omabox, box):
    with serving(Site) as server:
        first, second = f"http://127.0.0.1:{server.port}", f"http://localhost:{server.port}"
        box.browser.open(f"{first}/login")
        box.browser.eval("() => { localStorage.token = 'TOKEN-'.repeat(4); localStorage.packed = '\\ud800' }")
        box.browser.eval("new Promise(done => indexedDB.open('mail').onsuccess = () => done())")
        box.browser.open("about:blank")
        tabs = box.browser.tabs()
        playwright = Playwright(omabox)
        playwright.connect(box.browser.cdp().url)
        playwright("opened = 0; context.on('page', () => opened++)")

        ours = omabox.write(omabox.work / "ours.json", "an older file", 0o644)
        saved = omabox("browser", "state", "save", ours)
        assert stat.S_IMODE(ours.stat().st_mode) == 0o600
        assert (saved.stdout, saved.stderr) == ("", f"omabox: left out: the IndexedDB of {first}\n")
        assert (box.browser.tabs(), playwright("return opened")) == (tabs, 0)

        playwright("other = await browser.newContext({storageState: 'ours.json'}); tab = await other.newPage()")
        assert playwright(f"await tab.goto('{first}'); return tab.title()") == "/ as user=tester"
        assert playwright("return tab.evaluate('({...localStorage})')") == {"token": "TOKEN-" * 4, "packed": "\ud800"}
        playwright(f"await tab.goto('{second}/login'); await tab.evaluate(`localStorage.token = '{TOKEN}'`)")
        playwright("await other.storageState({path: 'theirs.json'}); await browser.close()")
        eventually(box.browser.tabs, tabs)

        assert omabox.json("browser", "state", "load", "theirs.json")["cookies"] == 2
        box.browser.open(second)
        assert box.browser.eval("document.title") == "/ as user=tester"
        assert box.browser.eval("localStorage.token") == TOKEN
    trace = whole_trace(omabox)
    assert TOKEN not in trace
    assert "TOKEN-" * 4 not in trace


class Listener(socketserver.BaseRequestHandler):
    def handle(self):
        self.server.seen.append(self.client_address)


def test_a_load_contacts_no_site_and_names_what_it_could_not_set(omabox, box):
    with serving(Listener) as server:
        addresses = [f"{scheme}://127.0.0.1:{server.port}" for scheme in ("http", "https")]
        good = [origin(address, getItem="é") for address in addresses]
        state = {
            "cookies": [
                cookie("good"),
                cookie("old", expires=time.time() - 60),
                cookie("__Host-insecure", TOKEN),
                cookie("cross-site", TOKEN, sameSite="None"),
            ],
            "origins": [
                *good,
                origin("http://full.localhost:2", large="x" * 6_000_000) | {"indexedDB": [{"name": "mail"}]},
                origin("file:///", kept=TOKEN),
            ],
        }
        file = omabox.work / "typed.json"
        file.write_text(json.dumps(state, indent=1, ensure_ascii=False), encoding="utf-8-sig", newline="\r\n")
        said = omabox("browser", "state", "load", file, code=1).stderr
        assert said.splitlines()[1:] == [
            "rejected: the cookie '__Host-insecure' of 127.0.0.1",
            "rejected: the cookie 'cross-site' of 127.0.0.1",
            "rejected: the item 'large' of http://full.localhost:2 (its storage is full)",
            "rejected: the local storage of file:/// (it is not an origin of http or https)",
            "left out: the 'indexedDB' of http://full.localhost:2",
            "left out: the cookie 'old' of 127.0.0.1, which has expired",
        ]

        # MCP and REST carry the file's text.
        tool = tools()["browser"]
        verb, request = tool.parse({"do": "save_state"})
        saved = json.loads(tool.operations[verb].perform(box, request).state)
        assert [each for each in saved["origins"] if each["origin"] in addresses] == good
        assert {each["name"] for each in saved["cookies"]} - {"user"} == {"good"}
        verb, request = tool.parse({"do": "load_state", "state": json.dumps(saved), "secret": False})
        assert tool.operations[verb].perform(box, request).origins == len(saved["origins"])
        assert box.trace()[-1].fields == {"state": "‹secret:BROWSER_STATE›"}
        assert server.seen == []
    assert TOKEN not in whole_trace(omabox)


@pytest.mark.no_box
@pytest.mark.parametrize(
    ("text", "problem"),
    [
        ("", "is not JSON: Expecting value: line 1"),
        ("[" * 100_000, "is not JSON"),
        (f'{{"cookies": [{{"value": "{TOKEN}', "is not JSON: Unterminated string"),
        ("[]", "Expected `object`, got `array`"),
        ('{"cookies": []}', "missing required field `origins`"),
        (json.dumps({"cookies": [cookie("a", [TOKEN])], "origins": []}), "at `cookies[0].value`"),
        (json.dumps({"cookies": [cookie("a", f"{TOKEN}\ud800")], "origins": []}), "at `cookies[0].value`"),
        (json.dumps({"cookies": [cookie("a", expires=1.8e12)], "origins": []}), "at `cookies[0].expires`"),
    ],
    ids=range(8),
)
def test_a_bad_state_is_refused_without_quoting_it(text, problem):
    with pytest.raises(UsageError) as raised:
        storage_state.parse(text, "login.json")
    assert str(raised.value).startswith("login.json is not")
    assert problem in str(raised.value)
    assert TOKEN not in str(raised.value)


@pytest.mark.no_box
def test_the_guard_judges_the_file_and_lets_the_address_through(host):
    def is_allowed(line):
        return host("guard", "check", f"omabox browser {line}", code=None).returncode == 0

    lines = ["cdp", "state save login.json", "state save ~/login.json", "state load ~/login.json"]
    assert list(map(is_allowed, lines)) == [True, True, False, False]
