import asyncio
import json
import os
import random
import signal

import pytest
import small_omarchy as small
from harness import WAIT, colours, eventually
from textual.widgets import DataTable, Static

from omabox import Box
from omabox.bar.panel import Panel
from omabox.text import jsonc

WAYBAR = """\ufeff// My bar.\r
{\r
  "height": 30, /* Tall. */\r
  "modules-right": [\r
    "custom/x" // Mine.\r
  ],\r
  "custom/x": {"format": "] } // not a comment"},\r
}\r
"""
STYLE = "window#waybar { background: black; color: white; }"


def test_the_feed_follows_every_change_and_ends_with_its_reader(host):
    feed = host.start("bar", "--follow")

    def expect(*states):
        for line in feed.stdout:
            if [box["state"] for box in json.loads(line)["boxes"]] == list(states):
                return json.loads(line)
        raise AssertionError(feed.stderr.read())

    assert expect()["class"] == "idle"
    host.up()
    assert [name for name, _ in expect("agent")["boxes"][0]["actions"]] == ["peek", "shot", "takeover", "down"]
    host("handover", "<i>Pay", "--timeout", "0", code=124)
    assert expect("needs you: <i>Pay")["tooltip"] == "default: needs you: &lt;i&gt;Pay"
    assert os.path.exists(host("bar", "--do", "shot").stdout.split()[1])
    host("bar", "--do", "release")
    expect("agent")
    os.kill(host.json("ls")[0]["pid"], signal.SIGKILL)
    expect("dead")
    host("bar", "--do", "down")
    expect()
    feed.stdout.close()
    assert feed.wait() == 0


def test_the_module_in_a_real_waybar_opens_the_panel(host, desktop):
    config = host.write(".config/waybar/config", '{"layer": "top", "position": "bottom", "height": 30}')
    host.write(".config/waybar/style.css", STYLE)
    host("setup", "--yes")
    host.spawn(["waybar", "-c", config])
    host("up", "shop")
    eventually(lambda: len(desktop.json("layers")), 2)
    bar = ("-g", "0,770 1280x30")
    assert (0xF7, 0x76, 0x8E) not in colours(desktop.shot(*bar))
    host("handover", "Pay", "--timeout", "0", code=124)
    eventually(lambda: (0xF7, 0x76, 0x8E) in colours(desktop.shot(*bar)))
    desktop("click", 1260, 785)
    desktop.window("foot")

    def release():
        desktop("keys", "r", "--wait", code=None)
        return host.json("ls")[0]["control"]

    eventually(release, "agent")
    desktop("keys", "q")
    desktop("wait", "window", "foot", "--gone", *WAIT)


def test_the_panel_by_keyboard_and_mouse(host):

    for name in ("a", "b"):
        host("up", name, "--size", "800x600")
    host.env["OMABOX"] = "b"
    host.app("qt")
    Box.get("b").takeover()

    async def use():
        async with (panel := Panel()).run_test(size=(100, 40)) as pilot:

            async def until(fact):
                while not fact():
                    await pilot.pause(0.05)

            def preview_is_blue():
                return any(
                    "#0000ff" in str(span.style)
                    for span in getattr(panel.query_one("#preview", Static).content, "spans", [])
                )

            table = panel.query_one(DataTable)
            await until(lambda: table.row_count == 2)
            await pilot.press("down")
            await until(preview_is_blue)
            await pilot.click("#release")
            await until(lambda: panel.chosen.control == "agent")
            await pilot.press("d")
            await until(lambda: table.row_count == 1)

    asyncio.run(use())
    assert [box.name for box in Box.ls()] == ["a"]


@pytest.mark.no_box
def test_the_panel_answers_what_is_held_and_stops_on_two_escapes(host):
    async def use():
        async with (panel := Panel()).run_test(size=(100, 24)) as pilot:

            async def outcome(line, *keys):
                process = host.start("guard", "run", line)
                while getattr(panel.chosen, "command", None) != line:
                    await pilot.pause(0.05)
                assert "not an allowed command" in str(panel.query_one("#preview", Static).content)
                await pilot.press(*keys)
                return "".join(await asyncio.to_thread(process.communicate))

            approved = await outcome("echo one", "escape", "a")
            assert approved.startswith("one\n")
            assert "the user said no" in await outcome("echo two", "n")
            assert "omabox stop" in await outcome("echo three", "escape", "escape")
            host("guard", "run", "omabox ls", code=75)
            while "stopped" not in str(panel.query_one("#title", Static).content):
                await pilot.pause(0.05)
            await pilot.press("R")
            while "stopped" in str(panel.query_one("#title", Static).content):
                await pilot.pause(0.05)
            # What does not fit in the panel cannot be approved there.
            assert "the user said no" in await outcome(f"echo {'x' * 3000}; touch end", "a", "A", "n")

    asyncio.run(use())


@pytest.mark.no_box
def test_setup_adds_the_module_once_and_removes_it_exactly(host):
    assert "no bar" in host("setup").stderr
    (real := host.write("dotfiles/config.jsonc", "", 0o640)).write_bytes(WAYBAR.encode())
    style = host.write(".config/waybar/style.css", STYLE)
    (config := style.with_name("config.jsonc")).symlink_to(real)
    assert "--yes" in host("setup").stderr
    assert real.read_bytes() == WAYBAR.encode()
    for _ in range(2):
        host("setup", "--yes")
    text = real.read_bytes().decode()
    assert [child.kind for child in jsonc.parse(text).get("modules-right").children] == [
        '"custom/omabox"',
        '"custom/x"',
    ]
    assert (text.count('"custom/omabox"'), style.read_text().count("/* omabox */")) == (2, 1)
    host("setup", "--remove")
    assert (real.read_bytes(), style.read_text()) == (WAYBAR.encode(), STYLE)
    assert (config.is_symlink(), real.stat().st_mode & 0o777) == (True, 0o640)
    real.write_text('{\n"height" 30}')
    assert "line 2" in host("setup", "--yes", code=1).stderr
    assert real.read_text() == '{\n"height" 30}'


@pytest.mark.no_box
def test_setup_adds_the_plugin_to_omarchy_4(host):
    small.four(host)
    config, plugin = host.home / ".config/omarchy/shell.json", host.home / ".config/omarchy/plugins/omabox"
    for _ in range(2):
        host("setup", "--yes")
    assert [entry["id"] for entry in json.loads(config.read_text())["bar"]["layout"]["right"]] == [
        "omabox",
        "omarchy.system-update",
    ]
    assert (plugin / "Widget.qml").is_file()
    host("setup", "--remove")
    assert (json.loads(config.read_text()), plugin.exists()) == (small.SHELL_CONFIG, False)


@pytest.mark.no_box
def test_json_edits_keep_the_rest_and_undo_exactly():
    rng = random.Random(10)

    def gap():
        return rng.choice(["", " ", "\n  ", " /* ], */ ", ' // "{\n'])

    for _ in range(1000):
        values = [rng.choice([1, "a // b", [], {"k": [2]}]) for _ in range(rng.randrange(4))]
        text = f"[{gap()}" + f",{gap()}".join(json.dumps(value) + gap() for value in values) + "]"
        added = jsonc.insert_first(text, jsonc.parse(text), '"new"')
        root = jsonc.parse(added)
        assert jsonc.remove(added, root, root.children[0]) == text
        del (expected := ["new", *values])[index := rng.randrange(len(root.children))]
        cut = jsonc.remove(added, root, root.children[index])
        left = jsonc.parse(cut).children
        assert [json.loads(cut[child.start : child.end]) for child in left] == expected
        assert not left or left[-1].comma is None
        assert cut.count("/* ], */") == text.count("/* ], */")
        with pytest.raises(jsonc.Malformed):
            jsonc.parse(text[:-1])
