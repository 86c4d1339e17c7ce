"""The live page, in a real browser that has its own box, pointer and keyboard."""

import json
import os
import re
import subprocess

from harness import PATIENCE, PICTURES, WAIT, Exits, coloured_foot, colours, eventually
from websockets.sync.client import connect

from omabox import Box

AGENT = {"OMABOX_SESSION": "agent"}
BLUE = (0, 0, 255)


def status_of(url, *options):
    command = ["curl", "-s", "--noproxy", "*", "-o", os.devnull, "-w", "%{http_code}", *options, url]
    return int(subprocess.run(command, capture_output=True, check=False).stdout)


def test_a_person_follows_the_link_takes_over_types_and_releases(host, desktop):
    host("up", "shop", "--size", "1000x600", env=AGENT)
    host.env |= {"OMABOX": "shop"}
    app = host.app("gtk3")
    reason = "Please sign in to <b>the shop</b>"
    asking = host.start("handover", reason, env=AGENT)
    desktop("wait", "notification", "sign in", *WAIT)
    link = host("watch", "--control").stdout.strip()

    desktop("notifications", "dismiss", 1)
    desktop("browser", "open", link)
    desktop("browser", "wait", reason, *WAIT)
    desktop("browser", "wait", "1000 × 600", *WAIT)
    desktop("browser", "click", "Take over")
    desktop("browser", "wait", "You are driving", *WAIT)
    host("keys", "x", env=AGENT, code=75)

    desktop("browser", "click", "The box's screen", "right")
    assert app.expect("press")[0] == 3
    desktop("keys", "-t", "Zoë 1x", "BackSpace")
    desktop("clipboard", "set", "+pasted")
    desktop("keys", "ctrl+v", "Return")
    assert app.expect("text") == ["Zoë 1+pasted"]
    if PICTURES:
        desktop("shot", "-o", f"{PICTURES}/watch.png")

    desktop("browser", "click", "Release")
    assert asking.wait() == 0 and link not in asking.stdout.read() + asking.stderr.read()
    assert BLUE not in colours(desktop.shot())
    host("run", "-d", "--", *coloured_foot("0000ff"), env=AGENT)
    eventually(lambda: BLUE in colours(desktop.shot()))
    assert [request["url"] for request in desktop.json("browser", "requests") if request["url"][:5] != "data:"] == [
        link
    ]
    assert desktop.json("browser", "console") == []

    persons = [step for step in host.json("trace") if step["actor"] == "person"]
    assert [step["kind"] for step in persons][-3:] == ["takeover", "drive", "release"]
    assert "pasted" not in json.dumps(persons)
    host("down")
    desktop("browser", "wait", "The box is down", *WAIT)
    eventually(lambda: status_of(link), 0)


def test_a_view_link_never_sends_input_and_hides_a_persons_work_from_the_agent(host):
    host("up", "b", "--size", "640x480", "--screens", "2")
    host.env |= {"OMABOX": "b"}
    app = host.app("gtk3")
    link = host("watch", "--screen", "1", env=AGENT).stdout.strip().removesuffix("#1")
    assert "for a person" in host("watch", "--control", env=AGENT, code=1).stderr
    assert "no screen 2" in host("watch", "--screen", "2", code=1).stderr
    assert [status_of(link), status_of(link[:-1]), status_of(link, "-H", "Host: rebound.example")] == [200, 404, 403]
    assert status_of(link, "-H", "Origin: http://elsewhere.example") == 403

    def news(page, key):
        while not isinstance(message := page.recv(PATIENCE), str) or key not in message:
            pass
        return json.loads(message)[key]

    with connect(link.replace("http", "ws"), proxy=None) as page:
        assert news(page, "hidden") is False
        host("takeover", "--no-window")
        assert news(page, "hidden") is True
        for message in (["TypedEvent", "x"], ["ButtonEvent", 272, True], ["GiveBack"], ["KeyEvent", 30, True], "junk"):
            page.send(json.dumps(message))
            assert re.search("only shows|malformed", news(page, "note"))
        assert Box.get("b").info.control == "person"
    host("release")
    host("keys", "-t", "only this", "Return")
    assert app.expect("text") == ["only this"]
    found = subprocess.run(["pgrep", "-f", "omabox-watch b$"], capture_output=True, text=True, check=True).stdout
    servers = Exits(map(int, found.split()))
    host("down")
    assert servers.survivors() == []
