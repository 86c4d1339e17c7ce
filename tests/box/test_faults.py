"""What goes wrong gives a clear error in bounded time, harms no other box, and loses no save or trace."""

import contextlib
import os
import random
import re
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
from harness import APPS, PATIENCE, WAIT, Exits, eventually, memory_of, scaled

from omabox import Box
from omabox.actions.base import Caller, encode_call
from omabox.actions.screen import Shot
from omabox.box import registry
from omabox.link import framing

SMALL = ("--size", "640x480")
FILL_HOME = "head -c 60000000 /dev/urandom > ~/big"


def below(pid):
    """With each one's command line. It does not ask omabox, which may be in no state to answer."""
    found = {}
    with contextlib.suppress(OSError):
        found[pid] = Path(f"/proc/{pid}/cmdline").read_bytes().replace(b"\0", b" ").decode()[-70:]
        for task in Path(f"/proc/{pid}/task").iterdir():
            for child in (task / "children").read_text().split():
                found |= below(int(child))
    return found


@pytest.mark.timeout(scaled(180, 1800))
@pytest.mark.parametrize("moment", ["up", "run", "save", "takeover"])
def test_kill_9_of_any_process_at_any_moment(host, moment):
    rng, bystander = random.Random(moment), Box.up("bystander", size="320x200")
    bystander.put(b"first", "kept")
    bystander.save("s")
    up = ("up", "victim", *SMALL, "--from", "s")
    for turn in range(scaled(2, 24)):
        if moment != "up":
            host(*up)
            host.sh(FILL_HOME if moment == "save" else "true", "-b", "victim")
        agents = (
            [host.start("-b", "victim", "hold", "a", "2s", env={"OMABOX_SESSION": "a"})] if moment == "takeover" else []
        )
        line = {
            "up": up,
            "run": ("-b", "victim", "run", "--", "sh", "-c", "for n in $(seq 50); do echo $n; sleep 0.01; done"),
            "save": ("-b", "victim", "save", "s", "--force"),
            "takeover": ("-b", "victim", "takeover", "--no-window"),
        }[moment]
        command = host.start(*line)
        eventually(lambda: bool(registry.find("victim")))
        time.sleep(rng.uniform(0, 0.8))
        processes = below(registry.find("victim").info.pid)
        # Each in turn: the keeper, bubblewrap, the server, Hyprland, and the rest.
        victim = [*processes][(turn * 3 + len(moment) + turn // 4) % len(processes)]
        exits = Exits(processes)
        with contextlib.suppress(ProcessLookupError):
            os.kill(victim, signal.SIGKILL)
        for each in (command, *agents):
            said = each.communicate(timeout=PATIENCE)[1]
            assert "Traceback" not in said and "internal error" not in said, (processes[victim], said)
            is_explained = re.search("^omabox: .*(victim|keeper|box)", said, re.MULTILINE)
            assert each.returncode in (0, 137) or is_explained, (processes[victim], each.returncode, said)
        # It lives and works, or says that it died.
        asked = host("-b", "victim", "run", "--", "cat", "kept", code=None)
        assert asked.stdout == "first" or asked.returncode in (75, 125), (processes[victim], asked)
        host("down", "victim", code=None)
        assert exits.survivors() == [] and [box.name for box in Box.ls()] == ["bystander"], processes[victim]
        assert moment == "up" or [step["kind"] for step in host.json("-b", "victim", "trace")][:2] == ["up", "run"]
        assert bystander.read_file("kept") == b"first"
        assert bystander.shot(fit=64).size[0] == 64
    assert host.sh("cat ~/kept", "-b", host(*up).stdout.strip()) == "first"
    host("down", "--all")
    assert host.leftovers() == []


def test_a_crash_of_hyprland_is_told_to_a_caller_that_waits(omabox):
    waiting = omabox.start("wait", "window", "never", "--timeout", "10m")
    eventually(lambda: omabox.json("trace")[-1]["kind"], "wait_window")
    os.kill(next(pid for pid, line in omabox.processes().items() if "bin/Hyprland" in line), signal.SIGSEGV)
    said = waiting.communicate(timeout=PATIENCE)[1]
    assert waiting.returncode == 1
    # The crash report has gone with the box, so the error quotes it and does not send the reader there.
    assert "Hyprland received signal 11" in said and "\n  #0 | " in said and ".txt" not in said
    assert omabox.json("trace")[-1]["kind"] == "died"


def test_a_stopped_app_holds_nothing_up(omabox):
    app = omabox.app("gtk3")
    omabox.sh(f"kill -STOP {app.window['pid']}")
    omabox("keys", "-t", "later", "Return")
    omabox("click", 300, 300)
    assert omabox.shot("--window", "probe").size == tuple(app.window["size"])
    omabox("save", "s")
    omabox("window", "close", "probe", "--timeout", "200ms", code=124)
    omabox.sh(f"kill -CONT {app.window['pid']}")
    assert app.expect("text") == ["later"]


def test_readers_that_never_read_cost_little_and_hold_up_nobody(omabox):
    own = list(omabox.processes())[:3]
    omabox.shot()
    before = sum(map(memory_of, own))
    omabox.start("run", "yes")
    job = omabox("run", "-d", "--", "sh", "-c", "yes | head -c 200000000; touch ~/done").stdout.strip()
    omabox.start("jobs", "log", job, "-f")
    with contextlib.closing(registry.connect(Box.get().record)) as deaf:
        call = encode_call(Shot(), Caller())
        calls = (
            framing.frame(number, framing.Kind.OPEN) + framing.frame(number, framing.Kind.CALL, call)
            for number in range(1, 200, 2)
        )
        deaf.sendall(framing.GREETING + b"".join(calls))
        omabox("wait", "cmd", *WAIT, "--", "test", "-e", "done")
        assert omabox.shot().size == (1280, 800)
        assert sum(map(memory_of, own)) - before < 80_000_000


@pytest.mark.parametrize("way", ["garbage", "flood", "opens", "long calls", "nonsense"])
def test_a_box_that_misuses_its_link_can_neither_crash_nor_bloat_its_keeper(host, way):
    program = host.write("bin/smolvm", f"#!/bin/sh\nexec {sys.executable} {APPS}/unruly_server.py", 0o755)
    env = {"PATH": f"{program.parent}:{host.env['PATH']}", "UNRULY": way}
    said = host("up", "--runtime", "smolvm", "--image", "any/thing", env=env, code=1).stderr
    assert "internal error" not in said and ("link" in said or "malformed" in said), said
    # At most one message of the largest size.
    assert int((host.home / "peak").read_text()) * 1024 < (200_000_000 if way == "flood" else 70_000_000)
    assert host.leftovers() == []


@pytest.mark.skipif(os.getuid() != 0, reason="a small disk needs root")
def test_a_full_disk(host):
    (disk := host.home / ".local").mkdir()
    subprocess.run(["mount", "-t", "tmpfs", "-o", "size=30m", "none", disk], check=True)
    try:
        host("up", *SMALL)
        host.sh("echo first > ~/kept")
        host("save", "s")
        host.sh("head -c 9000000 /dev/urandom > ~/more")
        subprocess.run(f"cat /dev/zero > {disk}/filler", shell=True, capture_output=True, check=False)
        for line in (["save", "s", "--force"], ["file", "put", "-", "new"], ["shot"], ["up", "other"]):
            assert "No space left" in host(*line, input="x" * 100_000, code=1).stderr
        assert host("shot", "-o", "-", text=False).stdout.startswith(b"\x89PNG")
        (disk / "filler").unlink()
        assert host.sh("cat ~/kept; ls ~/new 2>/dev/null; true") == "first\n"
        kinds = [step["kind"] for step in host.json("trace")]
        assert (kinds[:4], kinds[-1]) == (["up", "run", "pack_home", "run"], "run")
        assert host.sh("cat ~/kept", "-b", host("up", "other", *SMALL, "--from", "s").stdout.strip()) == "first\n"
    finally:
        host("down", "--all")
        subprocess.run(["umount", "--lazy", disk], check=True)
