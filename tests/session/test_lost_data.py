"""Ordinary mishaps, after each of which nothing may be lost, and nothing reported that did not happen."""

import concurrent.futures
import json
import os
import re
import signal
import subprocess

import pytest
from clients import Rest, inspect, mcp_client, on_stdio
from harness import PATIENCE, WAIT, App, Exits, eventually

import omabox as package
from omabox import Box, OmaboxError
from omabox.box import client
from omabox.cli.batch_files import commands_in, split_line
from omabox.link import blocking
from omabox.text.env_files import parse_env_file


@pytest.mark.shares_box
def test_a_relative_folder_starts_at_home_and_a_missing_one_is_an_error(omabox):
    box = Box.get()
    box.run(["mkdir", "build"], check=True)
    assert [box.run(["pwd"], cwd=folder).stdout for folder in ("build", "~/build")] == ["/home/box/build\n"] * 2
    for start in (box.run, box.start):
        with pytest.raises(OmaboxError, match="no folder '/nope'"):
            start(["touch", "ran"], cwd="/nope")
    failure = Rest(omabox)("POST", "/boxes/default/run", {"argv": ["touch", "ran"], "cwd": "nope"}, status=409)
    assert "/home/box/nope" in failure["error"]["problem"]
    assert omabox.sh("ls ~") == "build\n"


TWO_FIELDS = """
import gi
gi.require_version("Gtk", "3.0")
from gi.repository import Gtk
def show(title):
    window, entry = Gtk.Window(title=title), Gtk.Entry(max_length=0)
    window.add(entry)
    entry.connect("activate", lambda _: print(f'EVENT ["{title}", {len(entry.get_text())}] END', flush=True))
    window.show_all()
    return entry
show("first"), show("second")
Gtk.main()
"""


@pytest.mark.shares_box
def test_typing_stops_when_the_focus_leaves_and_says_how_much_arrived(omabox):
    box, app = Box.get(), App(omabox.start("run", "/usr/bin/python3", "-c", TWO_FIELDS))
    second = omabox.window("title:second")["address"]
    omabox.window("title:first")
    # Hyprland itself moves the focus at the 1000th key, so that it happens in mid-text on any machine.
    move = f"hl.dispatch(hl.dsp.focus({{window = 'address:{second}'}}))"
    count = f"pressed = pressed + 1; if pressed == 1000 then {move} end"
    box.hyprctl("eval", f"pressed = 0; counter = hl.bind('x', function() {count} end, {{non_consuming = true}})")
    try:
        said = omabox("keys", "--window", "title:first", "-t", "x" * 10_000, code=1).stderr
    finally:
        box.hyprctl("eval", "hl.unbind('x')")
    arrived, unsure = map(int, re.search(r"(\d+) of 10000 characters arrived, the next (\d+)", said).groups())
    box.keys("Return", window="title:first")
    box.keys("Return", window="title:second")
    (in_first,), (in_second,) = app.expect("first"), app.expect("second")
    assert second in said
    assert arrived <= in_first <= 1000
    assert in_first + in_second == arrived + unsure < 1500


@pytest.mark.shares_box
def test_a_slip_for_an_option_is_not_typed_but_other_dashes_are(omabox, site):
    omabox("browser", "open", site.page("<input aria-label=Password>"))
    for slip in ("--pas=PW", "--passw=PW", "-pass", "--timeot"):
        refusal = omabox("browser", "fill", "Password", slip, code=2).stderr
        assert f"there is no option {slip.removesuffix('=PW')};" in refusal
    assert omabox("browser", "eval", "document.querySelector('input').value").stdout.strip() in ("", '""')
    for words in (["-5"], ["--dry-run"], ["--", "--pas=PW"]):
        omabox("browser", "fill", "Password", *words)
        assert words[-1] in omabox("browser", "eval", "document.querySelector('input').value").stdout
    omabox("browser", "close")


def test_a_restart_that_cannot_work_leaves_the_box_as_it_was(host):
    with mcp_client(on_stdio(host)) as call:
        call("run", do="run", argv=["touch", "work"])
        assert "scale" in call("box", do="restart", size="1366x768", scale=1.5, fails=True)
        assert "no save" in call("box", do="restart", from_save="none", fails=True)
        assert call("run", do="run", argv=["ls", "work"]) == "exit 0\nwork\n"


@pytest.mark.no_box
def test_tools_that_change_things_do_not_claim_to_be_harmless(host):

    hints = {tool["name"]: tool["annotations"] for tool in inspect(host, "tools/list")["tools"]}
    harmless = {name for name, said in hints.items() if said.get("readOnlyHint") or not said.get("destructiveHint")}
    assert harmless == {"screenshot", "hand_over"}


def test_a_fork_repeats_every_hyprctl_command_that_changes_something(omabox):
    box = Box.get()
    changes = [["reload"], ["output", "create", "headless", "extra"], ["switchxkblayout", "all", "0"]]
    for words in (*changes, ["clients"], ["-j", "monitors"]):
        box.hyprctl(*words)
    name = omabox("fork").stdout.strip()
    replayed = [step["fields"]["args"] for step in omabox.json("-b", name, "trace") if step["kind"] == "hyprctl"]
    assert replayed == changes
    assert "extra" in Box.get(name).hyprctl("monitors")


@pytest.mark.shares_box
def test_a_pattern_that_would_take_years_times_out_and_the_box_answers(omabox):
    title = "word " * 3 + "a" * 55 + "!"
    omabox("run", "-d", "--", "foot", "--title", title, "cat")
    omabox.window("class:foot")
    omabox.sh(f"notify-send '{title}'")
    for what in (["window", r"title:^(\w+\s?)+$"], ["notification", r"^(\w+\s?)+$"]):
        waiting = omabox.start("wait", *what, "--timeout", "2s")
        while waiting.poll() is None:
            assert len(Box.get().windows()) == 1
        assert (waiting.returncode, "takes too long" in waiting.stderr.read()) == (124, True)
    assert "takes too long" in omabox("window", "close", r"title:^(\w+\s?)+$", code=124).stderr


@pytest.mark.parametrize("stopped", ["keeper and box", "box"])
def test_what_was_reported_as_failed_does_not_start_later(omabox, monkeypatch, stopped):
    box = Box.get()
    keeper, *others = omabox.processes()
    pids = others if stopped == "box" else [keeper, *others]
    # The caller gives up in the usual way, only sooner.
    monkeypatch.setattr(blocking, "GREETING_DEADLINE", 0.5)
    monkeypatch.setattr(package.actions.commands.Run, "deadline", lambda _: 0.5 - client.GRACE)
    for pid in pids:
        os.kill(pid, signal.SIGSTOP)
    try:
        with pytest.raises(package.TimedOut):
            box.run(["touch", "late"])
        monkeypatch.undo()
        if stopped == "box":
            eventually(lambda: "error" in omabox.json("trace")[-1])
    finally:
        for pid in pids:
            os.kill(pid, signal.SIGCONT)
    # A command that had been started late would be listed here until it had made its file.
    box.wait_command(["sh", "-c", "! pgrep -x touch"], timeout=PATIENCE)
    assert box.run(["ls", "late"]).exit_code == 2


def test_a_recording_that_broke_off_says_what_was_lost(omabox):
    box = Box.get()
    box.add_screen("640x480")
    omabox("record", "start", "--screen", "1")
    box.remove_screen(1)
    box.wait_still()
    said = omabox("record", "stop", code=1).stderr
    assert "broke off" in said
    assert os.path.getsize(re.search(r"is in (\S+\.mp4)", said)[1]) > 0


@pytest.mark.parametrize("damage", [b"", b'{"info": 3}', b"\xff\xfe"])
def test_a_damaged_record_marks_only_its_own_box(host, damage):
    for name in ("good", "bad"):
        host.up(name, size="320x200", no_shell=True)
    processes = Exits(host.processes("bad"))
    (host.runtime / "omabox/boxes/bad/box.json").write_bytes(damage)
    assert {box["name"]: box["state"] for box in host.json("ls")} == {"bad": "damaged", "good": "up"}
    assert "omabox down bad" in host("-b", "bad", "log", code=1).stderr
    host("down", "--all")
    assert (processes.survivors(), host.leftovers()) == ([], [])


def test_a_window_with_no_room_gets_a_clear_message(omabox):
    omabox.sh("foot --server >/dev/null 2>&1 & until [ -e $XDG_RUNTIME_DIR/foot-*.sock ]; do sleep 0.05; done")
    for number in range(18):
        Box.get().run(["footclient", "--no-wait", "--title", f"w{number}", "cat"], check=True)
        omabox.window(f"title:^w{number}$")
    assert "has no size" in omabox("shot", "--window", "title:^w17$", code=1).stderr


@pytest.mark.shares_box
def test_a_path_that_is_not_utf_8_and_a_huge_argument_get_clear_answers(omabox):
    done = omabox("shot", "-o", name := os.fsdecode(b"s\xff.png"), "--json")
    assert json.loads(done.stdout)["path"] == str(omabox.work / name)
    assert "not UTF-8" in done.stderr
    failure = Rest(omabox)("POST", "/boxes/default/hyprctl", {"args": ["eval", "x" * 10_000_000]}, status=400)
    assert "128 KiB" in failure["error"]["problem"]
    assert Box.get().windows() == []


def test_text_from_a_box_or_an_agent_stays_one_line_in_its_own_direction(omabox):
    name = "a\n0x1 forged \u202egnp"
    omabox("run", "-d", "--", "foot", "--app-id", name, "--title", name, "cat")
    listings = [omabox("wait", "window", "class:forged", *WAIT).stdout, omabox("windows").stdout.partition("\n")[2]]
    omabox("handover", name, "--timeout", "0", code=124)
    listings.append(omabox.json("bar")["tooltip"])
    for text in listings:
        assert (len(text.splitlines()), "\u202e" in text, "\\u202e" in text) == (1, False, True), text


def fail_in_a_worker():
    Box.get("absent")


@pytest.mark.no_box
def test_an_error_arrives_from_a_process_pool(host):
    with concurrent.futures.ProcessPoolExecutor(1) as pool, pytest.raises(package.NoSuchBox) as caught:
        pool.submit(fail_in_a_worker).result(PATIENCE)
    assert ("absent" in caught.value.problem, "Box.up(" in caught.value.hint) == (True, True)


@pytest.mark.no_box
def test_values_and_commands_over_several_lines_are_read_as_bash_reads_them():
    text = 'KEY="-----BEGIN\n  a b\n\n-----END" # pem\nexport B=\'x\n#y\'\nC="one \\\ntwo"\n'
    script = f'{text}printf \'%s\\0\' "$KEY" "$B" "$C"'
    expected = subprocess.run(["bash", "-c", script], capture_output=True, text=True, check=True).stdout.split("\0")
    assert list(parse_env_file(text, "f").values()) == expected[:3]
    batch = "keys \\\n  -t 'a\nb' \\\n  Return # c \\\nrun echo \"d\\\ne\" f\\\\\nls"
    assert [(number, split_line(line)) for number, line in commands_in(batch)] == [
        (1, ["keys", "-t", "a\nb", "Return"]),
        (5, ["run", "echo", "de", "f\\"]),
        (7, ["ls"]),
    ]


@pytest.mark.shares_box
def test_only_its_owner_can_read_a_trace_page(omabox):
    page = omabox.write(omabox.work / "page.html", "an older page", 0o644)
    omabox("trace", "--html", "-o", page)
    fresh = omabox("trace", "--html").stdout.strip()
    assert [os.stat(path).st_mode & 0o777 for path in (page, fresh)] == [0o600, 0o600]
