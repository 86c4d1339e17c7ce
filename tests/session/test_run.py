import json
import random
import signal
import subprocess

import pytest
from harness import OMABOX, WAIT, Exits

pytestmark = pytest.mark.shares_box


def test_streams_and_status(omabox):
    done = omabox("run", "--", "sh", "-c", "tr a-z A-Z; echo err >&2; exit 7", input="in\n", code=7)
    assert (done.stdout, done.stderr) == ("IN\n", "err\n")
    omabox("run", "--", "sh", "-c", "kill -TERM $$", code=143)
    assert "not found" in omabox("run", "--", "no-such-program", code=127).stderr
    omabox("run", "--", "/etc/passwd", code=126)
    assert omabox("run", "echo", "-b", "--json", "", "a b").stdout == "-b --json  a b\n"


def test_output_comes_as_it_is_written(omabox):
    process = omabox.start("run", "--", "cat", stdin=subprocess.PIPE)
    for line in ("one\n", "two\n"):
        process.stdin.write(line)
        process.stdin.flush()
        assert process.stdout.readline() == line
    process.stdin.close()
    assert process.wait() == 0


def test_bytes_pass_unchanged(omabox):
    assert omabox("run", "--", "printf", r"a\377b", text=False).stdout == b"a\xffb"
    report = json.loads(omabox("run", "--json", "--", "printf", r"a\377b").stdout)
    assert report == {"exit_code": 0, "stdout": "a\ufffdb", "stderr": ""}
    data = random.Random(2).randbytes(20_000_000)
    assert omabox("run", "--", "cat", input=data, text=False).stdout == data


def test_much_stderr_does_not_deadlock(omabox):
    done = omabox("run", "--", "sh", "-c", "head -c 5000000 /dev/zero >&2; echo ok")
    assert (done.stdout, len(done.stderr)) == ("ok\n", 5_000_000)


def test_a_child_left_behind_neither_holds_the_call_nor_dies_of_it(omabox):
    line = "mkfifo /tmp/go; (cat /tmp/go; head -c 900000 /dev/zero; touch /tmp/lived; sleep 1000) & echo ok"
    assert omabox.sh(line) == "ok\n"
    omabox.sh("echo > /tmp/go")
    omabox("wait", "cmd", *WAIT, "--", "test", "-e", "/tmp/lived")


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_reaches_the_command(omabox, number):
    # Its stdin is never read, which must not hold the signal back.
    with open("/dev/zero") as endless:
        process = omabox.start("run", "--", "sh", "-c", "echo started; exec sleep 1000", stdin=endless)
    assert process.stdout.readline() == "started\n"
    process.send_signal(number)
    assert process.wait() == 128 + number
    assert omabox.sh("pgrep -c sleep; true") == "0\n"


def test_a_command_may_handle_ctrl_c(omabox):
    script = "trap 'echo caught; exit 5' INT; echo started; while :; do sleep 0.1; done"
    process = omabox.start("run", "--", "sh", "-c", script)
    process.stdout.readline()
    process.send_signal(signal.SIGINT)
    assert (process.communicate()[0], process.returncode) == ("caught\n", 5)


def test_a_command_ends_with_a_killed_caller_or_a_closed_pipe(omabox):
    process = omabox.start("run", "--", "sh", "-c", "trap '' TERM; echo started; sleep 1000")
    process.stdout.readline()
    process.kill()
    omabox("wait", "cmd", *WAIT, "--", "sh", "-c", "! pgrep -x sleep")
    process = omabox.start("run", "--", "yes")
    process.stdout.readline()
    process.stdout.close()
    assert (process.wait(), process.stderr.read()) == (141, "")
    omabox("wait", "cmd", *WAIT, "--", "sh", "-c", "! pgrep -x yes")


def test_a_stalled_reader_delays_no_other_call(omabox):
    stalled = omabox.start("run", "--", "yes")
    stalled.stdout.readline()
    assert omabox.shot().size == (1280, 800)
    assert stalled.poll() is None


def test_timeout_stops_the_whole_group(omabox):
    done = omabox("run", "--timeout", "500ms", "--", "sh", "-c", "echo early; sleep 1000 & sleep 1000", code=124)
    assert done.stdout == "early\n"
    omabox("wait", "cmd", *WAIT, "--", "sh", "-c", "! pgrep -x sleep")


def test_pass_hands_on_one_variable(omabox):
    env = {"TOKEN": "s3cret", "OTHER": "no"}
    assert omabox.sh('echo "$TOKEN/$OTHER"', "--pass", "TOKEN", env=env) == "s3cret/\n"
    assert "UNSET" in omabox("run", "--pass", "UNSET", "--", "true", code=2).stderr


@pytest.mark.own_box
def test_jobs(omabox):
    script = "mkfifo /tmp/go; echo out; echo err >&2; cat /tmp/go; exit 4"
    first = omabox("run", "-d", "--", "sh", "-c", script).stdout.strip()
    second = omabox("run", "-d", "--", "sleep", "1000").stdout.strip()
    following = omabox.start("jobs", "log", first, "-f")
    assert [following.stdout.readline() for _ in range(2)] == ["out\n", "err\n"]
    omabox("jobs", "wait", first, "--timeout", "50ms", code=124)
    omabox.sh("echo more > /tmp/go")
    omabox("jobs", "wait", first, code=4)
    assert following.communicate()[0] == "more\n"
    assert omabox("jobs", "log", first).stdout == "out\nerr\nmore\n"
    omabox("jobs", "stop", second)
    assert [(job["state"], job["exit_code"]) for job in omabox.json("jobs")] == [("exited", 4), ("exited", 143)]
    assert "no job 9" in omabox("jobs", "stop", 9, code=1).stderr
    assert "not found" in omabox("run", "-d", "--", "no-such-program", code=127).stderr


@pytest.mark.own_box
def test_a_long_log_keeps_its_end_and_says_so(omabox):
    omabox("run", "-d", "--", "sh", "-c", "head -c 6000000 /dev/zero; echo last")
    omabox("jobs", "wait", 1)
    done = omabox("jobs", "log", 1)
    assert done.stdout.endswith("last\n")
    assert "left out" in done.stderr


def test_detached_wait_returns_with_the_window_drawn_or_the_cause(omabox):
    omabox("run", "-d", "--wait", *WAIT, "--", "foot")
    assert [window["class"] for window in omabox.json("windows")] == ["foot"]
    error = omabox("run", "-d", "--wait", "--", "sh", "-c", "echo bad config; exit 3", code=125).stderr
    assert "status 3" in error
    assert "bad config" in error


def test_a_throwaway_box_discards_writes_but_for_out(host):
    host.cwd = repo = host.repo(host.root / "app")
    line = "echo changed > file.txt; mkdir build; echo kept > reports/r.txt; cat file.txt; hyprctl monitors"
    output = host.sh(line, "--out", "reports", "--size", "800x600")
    assert "changed" in output
    assert "800x600" in output
    assert (repo / "file.txt").read_text() == "tracked\n"
    assert not (repo / "build").exists()
    assert (repo / "reports/r.txt").read_text() == "kept\n"
    assert (host.json("ls"), host.leftovers()) == ([], [])
    assert "git" in host("run", "--out", ".", "--", "true", code=125).stderr


def test_a_throwaway_box_ends_with_a_killed_caller(host):
    process = host.spawn([*OMABOX, "run", "--", "sh", "-c", "echo started; sleep 1000"], stdout=subprocess.PIPE)
    process.stdout.readline()
    exits = Exits(host.processes())
    process.kill()
    assert exits.survivors() == []
    assert host.leftovers() == []


def test_run_never_replaces_a_box_that_was_asked_for(host):
    assert "no box named 'gone'" in host("run", "-b", "gone", "--", "true", code=125).stderr
    assert "omabox up" in host("run", "-d", "--", "true", code=125).stderr
    host("up", "--size", "800x600")
    assert "800x600" in host("run", "--size", "1024x768", "--", "true", code=125).stderr
    host("run", "--size", "800x600", "--", "true")
