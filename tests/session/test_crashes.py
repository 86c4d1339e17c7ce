"""A crash is told on the action that caused it, or else on the next."""

import json
import re
import signal

import pytest
from clients import Rest, mcp_client, on_stdio
from harness import PATIENCE, WAIT, eventually

from omabox import Box

pytestmark = pytest.mark.shares_box

PYTHON = "/usr/bin/python3"
DIES_ON_CUE = "echo last words >&2; read cue < /tmp/cue; kill -SEGV $$"


@pytest.mark.second_pass
def test_the_click_that_caused_it_tells_once(omabox):
    job = omabox("run", "-d", "--wait", "--", PYTHON, omabox.put("faulty.py")).stdout.strip()
    told = omabox("widget", "click", "Boom", "--wait").stderr
    assert f"job {job} died of SIGSEGV (python3 faulty.py)\n  about to read address 0\n" in told
    assert "line 13 in crash" in told
    assert omabox("windows").stderr == ""
    assert "died of SIGSEGV" in omabox.json("jobs")[-1]["crash"]


def test_an_expected_text_is_not_waited_for_after_it(omabox):
    omabox("run", "-d", "--wait", "--", PYTHON, omabox.put("faulty.py"))
    told = omabox("widget", "click", "Boom", "--expect", "Saved", "--timeout", "1h", code=124).stderr
    assert "died of SIGSEGV" in told


def test_every_front_end_tells_on_its_next_action(omabox):
    notes = []
    box = Box.get(notify=notes.append)
    box.run(["mkfifo", "/tmp/cue"])

    def crash_unseen():
        box.start(["sh", "-c", DIES_ON_CUE])
        # Any action that was under way would be told, so the cue comes from outside the box.
        (omabox.runtime_of("default").parents[1] / "tmp/cue").write_text("now\n")
        eventually(lambda: [line for line in omabox.processes().values() if "cue" in line or "[sh]" in line], [])

    told = "died of SIGSEGV (sh)\n  last words"
    crash_unseen()
    box.windows()
    assert told in notes.pop()
    rest = Rest(omabox)
    for method, route in (("POST", "windows"), ("GET", "file?path=/etc/passwd")):
        crash_unseen()
        headers = rest.raw(method, f"/boxes/default/{route}", "-D", "-", "-o", "/dev/null")[1].decode()
        assert told in json.loads(re.search("(?i)omabox-notes: (.*)", headers)[1])[0]
    with mcp_client(on_stdio(omabox, "-b", "default")) as call:
        crash_unseen()
        assert told in call("desktop", do="focus_window", window="absent", fails=True)
    assert notes == []


@pytest.mark.parametrize(
    ("line", "told"),
    [
        ("sh -c 'kill -ABRT $$'; exit $?", "died of SIGABRT"),
        ("(sleep 0.2; exec sh -c 'kill -BUS $$') & exit 0", "died of SIGBUS"),
        ("exec foot sh -c 'kill -FPE $$'", "died of SIGFPE"),
        ("echo no config >&2; exit 3", "exited with status 3 (sh)\n  no config"),
    ],
    ids=["under a shell", "left by a launcher", "in a terminal", "a plain failure"],
)
def test_other_ways_to_die(omabox, line, told):
    notes = []
    box = Box.get(notify=notes.append)
    job = box.start(["sh", "-c", line])
    eventually(lambda: box.jobs() and len(notes), 1)
    assert notes[0].startswith(f"job {job.id} {told}")


def test_an_end_that_was_asked_for_is_no_crash(omabox):
    notes = []
    box = Box.get(notify=notes.append)
    box.stop_job(box.start(["sh", "-c", "trap 'exit 1' TERM; sleep 100 & wait"]).id)
    for number in (signal.SIGKILL, signal.SIGINT):
        job = box.start(["sleep", "100"])
        box.send_signal(job.pid, number)
        box.wait_job(job.id)
    assert box.wait_job(box.start(["sh", "-c", "read cue < /dev/null; sleep 0.2; exit 3"]).id).exit_code == 3
    terminal = box.start(["foot"], wait=True)
    box.close_window("foot")
    eventually(lambda: [job.state for job in box.jobs() if job.id == terminal.id], ["exited"])
    assert (notes, box.look().problems) == ([], [])


def test_gdb_adds_a_backtrace_and_keeps_the_status(omabox):
    source = "int total(int *row) { return *row; }\nint main(int count, char **_) { return count > 1 ? 7 : total(0); }"
    omabox("run", "--", "cc", "-g", "-xc", "-o", "/tmp/sum", "-", input=source)
    told = omabox("run", "-d", "--wait", "--backtrace", *WAIT, "--", "/tmp/sum", code=125).stderr
    assert "died of SIGSEGV (sum)" in told
    assert "backtrace:\n    #0 total (row=0x0) at <stdin>:1\n    #1 main" in told
    box = Box.get(notify=lambda note: None)
    job = box.start(["/tmp/sum", "no crash"], backtrace=True)
    assert (box.wait_job(job.id, PATIENCE).exit_code, box.log(job.id)) == (7, "")
    without_gdb = omabox("run", "-d", "--backtrace", "--pass", "PATH", "true", env={"PATH": "/nowhere"}, code=125)
    assert "install gdb" in without_gdb.stderr
