"""notify_command, and the links that it carries."""

import json
import os
import re
import socket
import subprocess
from urllib.parse import urlsplit

import pytest
from clients import Rest, mcp_client, on_stdio
from harness import PATIENCE, PICTURES, ROOT, Exits, eventually
from PIL import Image
from websockets.sync.client import connect

AGENT = {"OMABOX_SESSION": "agent"}


def fetch(url, *options):
    """Return the status, which is 0 if nothing listens, and the body."""
    command = ["curl", "-s", "--noproxy", "*", "-w", "%{http_code}", *options, url]
    printed = subprocess.run(command, capture_output=True, text=True, check=False).stdout
    return int(printed[-3:]), printed[:-3]


def configure(host, **values):
    path = host.home / ".config/omabox/config.toml"
    kept = [line for line in path.read_text().splitlines() if line.partition(" ")[0] not in values]
    path.write_text("\n".join([*kept, *(f"{key} = {json.dumps(value)}" for key, value in values.items())]))


@pytest.fixture
def messages(host, site):
    """Set the manual's own example as the command, with a server on loopback in place of ntfy's."""
    example = re.search(r"^omabox config notify_command '(.*?)'$", (ROOT / "docs/people.md").read_text(), re.M | re.S)
    configure(host, notify_command=re.sub(r"https://ntfy\S+", site.page("ok"), example[1]))

    def messages(count):
        eventually(lambda: len(site.seen), count)
        return [body.decode().splitlines() for _, body in site.seen]

    return messages


def test_a_handovers_link_controls_the_box_and_ends_with_the_request(host, messages):
    host.env["OMABOX"] = name = f"shop-{os.getpid()}"
    host.up(name, size="640x480", net="isolated")
    reason = "Pay $(touch ~/ran) `now` %s"
    # A program that the agent put in its workspace must not get the link.
    host.write(host.work / "bin/curl", f"#!/bin/sh\ntouch {host.home}/ran\n", 0o755)
    sandboxed = AGENT | {"PATH": f"{host.work}/bin:{host.env['PATH']}"}
    line = f"omabox handover '{reason}' --timeout 0"
    told = host("guard", "run", "--sandbox", "required", line, env=sandboxed, code=124).stderr
    ((title, text, link),) = messages(1)
    assert (title, text, (host.home / "ran").exists()) == (f"An agent needs you in “{name}”", reason, False)
    assert "nobody could be notified" not in told
    host("handover", "Again", "--timeout", "0", env=AGENT, code=124)
    assert messages(2)[1][1:] == ["Again", link]

    token = urlsplit(link).path[1:]
    assert token not in told + subprocess.run(["ps", "-eww", "-o", "args"], capture_output=True, text=True).stdout
    assert subprocess.run(["grep", "-rqsF", "-D", "skip", "-e", token, host.root]).returncode != 0
    assert (fetch(link)[0], fetch(link[:-1])[0]) == (200, 404)
    with connect(link.replace("http", "ws"), proxy=None) as page:
        page.send(json.dumps(["TakeOver"]))
        eventually(lambda: host.json("ls")[0]["control"], "person")
        assert fetch(link)[0] == 200
        found = subprocess.run(["pgrep", "-f", f"omabox-announcer {name}$"], capture_output=True, text=True).stdout
        announcers = Exits(map(int, found.split()))
        page.send(json.dumps(["GiveBack"]))
        while "this link has ended" not in str(page.recv(PATIENCE)):
            pass
        eventually(lambda: fetch(link)[0], 0)
    assert announcers.survivors() == []


def test_the_agent_is_told_when_nobody_could_be_notified(omabox):
    rest = Rest(omabox)
    status, reply = rest.raw("POST", "/boxes/default/handover", "--include", "-d", '{"reason": "Pay", "timeout": 0}')
    assert status == 408
    assert re.search(rb"(?i)omabox-notes: .*nobody could be notified", reply)
    assert omabox.json("ls")[0]["control"] == "requested"

    configure(omabox, notify_command='echo "printed $OMABOX_NOTIFY_LINK" | tee /dev/stderr; exit 7')
    with mcp_client(on_stdio(omabox, "-b", "default")) as call:
        told = call("hand_over", reason="Pay", timeout=0, fails=True)
    assert "nobody could be notified" in told
    assert "notify_command exited with status 7" in told
    assert not re.search("printed|http", told + omabox("log", "box").stdout)

    configure(omabox, notify_command="sleep 1000", notify_timeout="100ms")
    asking = omabox.start("handover", "Pay")
    assert "notify_command did not end in 100ms" in asking.stderr.readline()
    omabox("release")
    assert asking.wait() == 0


def two_free_ports():
    """Return the first of two neighbours, below those that the kernel hands out."""
    for port in range(20000 + os.getpid() % 5000 * 2, 32000, 2):
        try:
            with socket.create_server(("127.0.0.1", port)), socket.create_server(("127.0.0.1", port + 1)):
                return port
        except OSError:
            continue
    raise AssertionError("no two ports are free")


@pytest.mark.no_box
def test_each_held_command_has_its_own_page_which_acts_only_on_post(host, messages):
    port = two_free_ports()
    configure(host, notify_listen=f"{port}-{port + 1}", notify_url="https://me.example:{port}")
    held = []
    for name in ("first", "second", "third"):
        held.append(host.start("guard", "run", f"touch {name}", env=AGENT))
        messages(len(held))
    public = [lines[2] for lines in messages(3)]
    assert [urlsplit(link).netloc for link in public] == [f"me.example:{port}", f"me.example:{port + 1}", ""]
    assert "waiting for approval" in held[2].stderr.readline()
    assert "every port of notify_listen is in use" in held[2].stderr.readline()

    first, second = (link.replace("https://me.example", "http://127.0.0.1") for link in public[:2])
    status, page = fetch(f"{first}?answer=approve", "-H", "Host: me.example")
    assert (status, "touch first" in page) == (200, True)
    approve = ("-d", "answer=approve")
    assert fetch(first, *approve, "-H", "Origin: https://elsewhere.example")[0] == 403
    assert fetch(first, *approve, "-H", "Host: rebound.example")[0] == 403
    assert fetch(f"http://127.0.0.1:{port}{urlsplit(second).path}", *approve)[0] == 404
    assert fetch(first, "-d", "answer=maybe")[0] == 400
    assert len(host.json("approvals")) == 3

    assert "Approved" in fetch(first, *approve)[1]
    assert "Denied" in fetch(second, "-d", "answer=deny&reason=Use+make")[1]
    assert (held[0].wait(), held[1].wait(), os.listdir(host.work)) == (0, 1, ["first"])
    assert "Use make" in held[1].stderr.read()
    for link in (first, second):
        eventually(lambda link=link: fetch(link)[0], 0)


def test_a_command_is_read_whole_and_approved_on_a_phone_sized_page(host, messages):
    browser = host.up(size="800x900").browser
    line = f"touch '<b>bold</b>' 2>/dev/null; echo {'unbroken' * 30} > the-end"
    held = host.start("guard", "run", line, env=AGENT)
    browser.open(messages(1)[0][2])
    browser.viewport("390x700", mobile=True)
    assert browser.eval("document.querySelector('pre').innerText") == line
    assert browser.eval("document.documentElement.scrollWidth") == 390
    if PICTURES:
        host("shot", "-o", f"{PICTURES}/approval-page.png")
    browser.click("Approve", expect="Approved", timeout=PATIENCE)
    assert (held.wait(), (host.work / "the-end").exists()) == (0, True)


@pytest.mark.no_box
def test_a_denial_for_lack_of_an_answer_says_that_nobody_was_notified(host):
    denial = host("guard", "run", "--timeout", "0.05s", "touch x", code=1).stderr.splitlines()[-1]
    assert "nobody answered in 0.05s, and nobody could be notified" in denial


@pytest.mark.no_box
def test_the_settings_are_checked_and_are_for_a_person(host):
    file = host.home / ".config/omabox/config.toml"
    host("config", "notify_command", " send secret-topic ")
    assert (host("config", "notify_command").stdout, file.stat().st_mode & 0o777) == ("send secret-topic\n", 0o600)
    assert "secret-topic" not in host("config", env=AGENT).stdout
    assert "changes settings" in host("guard", "check", "omabox config notify_command x", code=75).stderr
    assert "for a person" in host("config", "notify_url", "https://me.example", env=AGENT, code=1).stderr
    before = file.read_text()
    for key, value in [("notify_listen", "7809-7800"), ("notify_url", "me.example"), ("notify_timeout", "0")]:
        assert repr(value) in host("config", key, value, code=2).stderr
    assert file.read_text() == before


def picture_of(lines):
    """Draw half blocks as a terminal does, white on black."""
    rows = [re.sub(r"\x1b\[[\d;]*m", "", line) for line in lines]
    picture = Image.new("L", (len(rows[0]), 2 * len(rows)))
    for y, row in enumerate(rows):
        for x, character in enumerate(row):
            picture.putpixel((x, 2 * y), 255 if character in "█▀" else 0)
            picture.putpixel((x, 2 * y + 1), 255 if character in "█▄" else 0)
    return picture.resize((picture.width * 8, picture.height * 8), Image.Resampling.NEAREST)


@pytest.mark.shares_box
def test_the_qr_code_holds_the_link(omabox, tmp_path):
    done = omabox("watch", "--qr", "--url", "https://me.example:{port}")
    *code, link = done.stdout.splitlines()
    picture_of(code).save(tmp_path / "code.png")
    decoded = subprocess.run(["zbarimg", "-q", "--raw", "--nodbus", tmp_path / "code.png"], capture_output=True)
    assert (decoded.stdout.decode().strip(), done.stderr) == (link, "")
    assert fetch(link.replace("https://me.example", "http://127.0.0.1"), "-H", "Host: me.example")[0] == 200
    assert "on loopback" in omabox("watch", "--qr").stderr
