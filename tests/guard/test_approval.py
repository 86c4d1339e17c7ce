"""Which lines wait, and what becomes of one that does."""

import contextlib
import json
import os
import random
import re
import signal
import subprocess
import sys

import pytest
from clients import Rest
from harness import OMABOX, eventually

from omabox import guard
from omabox.actions.meanings import READS_HOST_PATH, WRITES_HOST_PATH
from omabox.box import guard_limits
from omabox.cli import handwritten, index
from omabox.cli.commands import boxes
from omabox.cli.inspection import parse_line
from omabox.cli.program import command_at
from omabox.grammar.reach import WITHIN_A_BOX
from omabox.guard import policy, shell
from omabox.guard.own_calls import verdict_on

LIST = "git status\nnpm test\nls\ncd\n[\n"
ALLOWED = [
    *("git status --short", "git  status", "cd app && npm test || git status; ls", "git status | ls", "ls & ls"),
    *("cd app\nls", "ls 'a && b'", 'npm test -- -t "x|y; z > 1"', "ls '$(date)'", "npm test 2>&1", "ls 2>/dev/null"),
    *("ls >/dev/null 2>&1", "ls *.py ~/x $HOME # all", "ls \\\n  -l", "'git' \"status\"", "ls HEAD~1 é a#b", ""),
    *("ls &&\n ls", 'ls "exit: $?"', "[ -f x ] && ls", "git status HEAD@{0} @{u}", "ls -I{} {} a/{b,c} {1..3}"),
    *('[ "$A" = b ] || [ $? -ne 0 ] || [ ! -d "$HOME"/x ]', "ls ! -name ${X:-a} ${PIPESTATUS[0]}"),
]
WAITING = {
    **{line: line for line in ("git stash", "git", "lsblk", "npm test-all", "git $X")},
    **dict.fromkeys(["ls && make", "ls || make", "ls; make", "make; ls", "ls & make", "ls\nmake"], "`make`"),
    **dict.fromkeys(["ls | wc -l", "ls |& wc -l"], "wc"),
    **dict.fromkeys(["ls $(ls)", 'ls "$(ls)"', "ls `ls`"], "command substitution"),
    **dict.fromkeys(["ls <(ls)", "ls >(ls)"], "process substitution"),
    **dict.fromkeys(["(ls)", "ls && (cd app; ls)"], "subshell"),
    **dict.fromkeys(["ls > out", "ls >> out", "ls 2> out", "ls &> out", "ls >& out", "ls >/dev/nullx"], "redirection"),
    **dict.fromkeys(["CI=1 npm test", "PATH=bin ls"], "variable"),
    **dict.fromkeys(["ls &&", "ls )", 'ls "docs'], "does not parse"),
    **dict.fromkeys(["ls\\\nblk", "ls\n\\\nmake", "ls ${x@P}", "ls\rmake", "ls <<E\nx\nE", "{ ls; }", "$X"], ""),
    **dict.fromkeys(["[ $X ]", "[ -f $X ]", '[ "$A" "$B" ]', "[ -v a ]", "[[ -f x ]]", "[ a > b ]", "ls {Z..a}"], ""),
    **dict.fromkeys(["{ls,x}", "! make", "[ a || make ]", "ls ${X:=a}", "ls ${a[$X]}"], ""),
}


def reason(line, extra=()):
    limits = guard_limits.around(guard_limits.workspace_here())
    return verdict_on(line, policy.allowed_prefixes(extra), limits, parse_line).reason


@pytest.mark.no_box
def test_the_lines_that_are_allowed_and_those_that_wait(host):
    host.write(".config/omabox/allowed-commands", LIST)
    assert {line: reason(line) for line in ALLOWED if reason(line)} == {}
    assert {
        line: reason(line) for line, fault in WAITING.items() if not reason(line) or fault not in reason(line)
    } == {}
    assert host("guard", "check", "git status").stdout == "allowed\n"
    assert "`make`" in host("guard", "check", "ls && make", code=75).stderr
    assert all(
        reason(line, ["printf"]) for line in ("printf -v 'a[$(make)]' x", "printf $X", "printf %n PATH", "ls " * 40_000)
    )


@pytest.mark.no_box
def test_where_the_list_comes_from(host):
    host("guard", "check", "omabox ls")
    host("guard", "check", "--allow", "make all", "omabox ls && make all -j")
    (listed := host.write(".config/omabox/allowed-commands", "")).write_bytes(
        b"\xef\xbb\xbf  ls \r\n\r\n# No.\r\nid\r\n"
    )
    assert (reason("ls; id; make", ["make"]), bool(reason("omabox ls"))) == ("", True)
    only = {"OMABOX_POLICY": str(host.write("policy", "date\n"))}
    host("guard", "check", "date", env=only)
    for line in ("ls", "make"):
        host("guard", "check", "--allow", "make", line, env=only, code=75)
    assert "missing" in host("guard", "check", "ls", env={"OMABOX_POLICY": "nowhere"}, code=1).stderr
    listed.write_text("ls\nnpm *\n")
    assert "line 2" in host("guard", "check", "ls", code=1).stderr


@pytest.mark.no_box
def test_allowing_omabox_allows_only_what_stays_in_a_box(host):
    host.repo(host.work)
    (host.work / "away").symlink_to(host.home)
    fine = ["run -- omabox host --pass X", "-b a shot -o out/a.png", "file put file.txt /etc/x", "config size", "nope"]
    fine += ["--json --timeout 5s windows", "browser --timeout 5s reload"]
    assert {call: reason(f"omabox {call}") for call in [*fine, "host --help"] if reason(f"omabox {call}")} == {}
    for call in (
        *("host -- ls", "-b a host ls", "'ho'st ls", "config size 1x1", "guard off", "guard run ls", "setup"),
        *("--json host -- ls", "--timeout 5s host ls", "--timeout=5s --json -b a host ls", "--timeout --help host ls"),
        *("guard --json --timeout 1s off", "--json shot -o /etc/a.png", "file --timeout 1s get a ../b"),
        *("approve 1", "run --pass=KEY -- ls", "keys --pass KEY", "secret set a b --pass KEY", "--install-completion"),
        *("file get a ../b", "file get a .git/hooks/x", "file put away/x y", "file get a ~/b", "shot -o/etc/a.png"),
        *("up --ro-bind /opt:/mnt", "run --env-file /etc/x ls", "file get a .claude/settings.json", "$X", "ho* ls"),
    ):
        assert reason(f"omabox {call}"), call
    assert not (host.home / ".bashrc").exists()
    assert not reason("omabox host -- date +%s", ["omabox host -- date"])
    assert reason("omabox run --pass KEY ls", ["omabox run"])


@pytest.mark.no_box
def test_every_path_parameter_is_known_to_the_judge():
    in_the_box = {("file put", "dest"), ("file get", "source"), ("file ls", "folder"), ("guard run", "writable")}
    unmarked = {
        (path, parameter.key)
        for path in index.PATHS
        for parameter in command_at(path).grammar.parameters
        if re.search("FILE|DIR|PATH|SRC|DEST", parameter.metavar)
        and not {READS_HOST_PATH, WRITES_HOST_PATH} & set(parameter.field.meanings)
    }
    assert unmarked == in_the_box


PIECES = [
    *["ok"] * 14,
    *[" "] * 24,
    *("bad", "bad", "a", "1", "2", "-x", "é", "X", "time", "eval", "if", "then", "fi", "/dev/null", "\t", "\r", "\xa0"),
    *("\n", "\n", ";", "&", "&&", "||", "|", "|&", ">", ">>", "<", ">&", "&>", "2>&1", ">/dev/null", "<<", "<<<", "#"),
    *("'", '"', "\\", "\\\n", "`", "$", "$(", "${", "$X", "(", ")", "{", "}", "[", "]", "*", "?", "~", "=", "!", ","),
    *("' bad '", '" bad "', '"\\""', "$'\\''", "\\ ", "\\;", "''", ":", "%", "@"),
    *(
        "$?",
        "{}",
        "{a,b}",
        "{1..2}",
        "{Z..a}",
        "@{0}",
        "[ ",
        " ]",
        "[ -f ",
        "[ a = ",
        "-v ",
        '"$Y"',
        "$Y",
        "${X:-",
        "$$",
    ),
]


@pytest.mark.no_box
def test_no_allowed_line_does_more_than_its_words_say_in_real_bash(tmp_path):
    (tools := tmp_path / "bin").mkdir()
    (work := tmp_path / "work").mkdir()
    (log := tmp_path / "log").mkdir()
    for name in ("ok", "bad"):
        (tools / name).write_text(f"#!/bin/sh\nprintf '%s\\0' {name} \"$@\" > {log}/$$\n")
        (tools / name).chmod(0o755)
    # Any other name is a program outside the list too.
    (tmp_path / "rc").write_text('command_not_found_handle() { bad "$@"; }; trap wait EXIT')
    env = {
        "PATH": str(tools),
        "X": "bad",
        "Y": "-v a[$(bad)]",
        "HOME": os.path.expanduser("~"),
        "BASH_ENV": str(tmp_path / "rc"),
    }
    rng, tried, programs_run = random.Random(6), set(), 0
    while len(tried) < 1200:
        line = rng.choice(["ok ", "ok ", "ok", "[ ", ""]) + "".join(rng.choices(PIECES, k=rng.randrange(2, 10)))
        if line in tried or policy.judge_line(line, [("ok",), ("test",)], None).reasons:
            continue
        tried.add(line)
        subprocess.run(["/bin/bash", "-c", line], cwd=work, env=env, stdin=subprocess.DEVNULL, capture_output=True)
        said = [command.words for command in shell.commands_in(line)]
        for record in log.iterdir():
            ran = tuple(record.read_bytes().decode().split("\0")[:-1])
            assert ran[0] == "ok" and (ran in said or any(None in words for words in said)), (line, ran, said)
            record.unlink()
            programs_run += 1
        assert not list(work.iterdir()), line
    assert programs_run > 500


@pytest.mark.no_box
def test_a_new_command_waits_until_it_declares_its_reach(host, monkeypatch):
    monkeypatch.setattr(handwritten, "LOADED", dict(handwritten.LOADED))
    for path in ("novel", "jobs novel"):
        monkeypatch.setitem(index.PATHS, path, "boxes")
        handwritten.command(path)(boxes.ls)
        assert "not known to stay within a box" in reason(f"omabox {path}")
        handwritten.command(path, WITHIN_A_BOX)(boxes.ls)
        assert not reason(f"omabox {path}")


@pytest.mark.no_box
def test_the_commands_that_wait_for_approval():
    waiting = {path for path in index.PATHS if command_at(path).reach.objection}
    guards = {f"guard {name}" for name in ("on", "off", "exec", "run", "hook", "confine")}
    for_a_person = {"takeover", "release", "keys-to-box", "clip", "bar", "panel", "resume", "approve"}
    assert waiting == guards | for_a_person | {"host", "setup", "uninstall", "serve", "mcp", "image build", "image rm"}


def hold(host, line, *options, **spawning):
    process = host.start("guard", "run", *options, line, **spawning)
    return process, host.held()


@pytest.mark.no_box
def test_approval_runs_it_once_and_always_remembers(host):
    process, held = hold(host, "touch 'a b'")
    assert (held["command"], "touch" in held["reason"], list(host.work.iterdir())) == ("touch 'a b'", True, [])
    assert held["reason"] in host("approvals").stdout
    for agent in ({"OMABOX_SESSION": "a"}, {"OMABOX_GUARD": "1"}):
        assert "for a person" in host("approve", held["id"], env=agent, code=1).stderr
    host("approve", held["id"])
    assert (process.wait(), (host.work / "a b").exists()) == (0, True)
    host("approve", held["id"], code=1)
    process, held = hold(host, "touch 'a b'")
    host("approve", held["id"], "--always")
    assert process.wait() == 0
    host("guard", "check", "touch 'a b' && omabox ls")
    host("guard", "check", "touch c", code=75)
    process, held = hold(host, "exit $((3))")
    assert "once only" in host("approve", held["id"], "--always").stderr
    assert process.wait() == 3


@pytest.mark.no_box
def test_a_person_can_allow_just_the_first_words(host):
    process, held = hold(host, 'git commit -m "$WORDS"')
    assert f"omabox approve {held['id']} --prefix 'git commit'" in host("approvals").stdout
    assert "git push" in host("approve", held["id"], "--prefix", "git push", code=2).stderr
    host("approve", held["id"], "--prefix", "git commit")
    process.wait()
    host("guard", "check", "git commit -m second")
    process, held = hold(host, "git add a && git tag b")
    assert ["prefix", "Always git add, git tag"] in host.json("bar")["held"][0]["actions"]
    host("bar", "--do", "prefix", "--held", held["id"])
    process.wait()
    host("guard", "check", "git tag c; git add d")
    host("guard", "check", "git push", code=75)


@pytest.mark.no_box
def test_a_cut_in_a_held_command_is_marked(host):
    told = host.home / "told"
    host("config", "notify_command", f'echo "$OMABOX_NOTIFY_REASON" > {told}.new && mv {told}.new {told}')
    hold(host, f"echo {' ' * 300}; touch x")
    eventually(told.exists)
    for shown in (host.json("bar")["tooltip"], told.read_text()):
        assert "… [114 more characters]" in shown
    assert "; touch x" in host("approvals").stdout


def test_a_stop_that_holds_refuses_every_way_in_until_a_person_resumes(omabox):
    agent, feed, rest = {"OMABOX_SESSION": ""}, omabox.start("bar", "--follow"), Rest(omabox)
    assert json.loads(feed.stdout.readline())["class"] == "agent"
    omabox("stop")
    omabox("windows", env=agent)
    omabox("stop", "--hold")
    assert json.loads(feed.stdout.readline())["class"] == "stopped"
    for words in (["keys", "a"], ["run", "touch", "x"], ["up", "--new"], ["down"], ["host", "touch", "x"]):
        assert "omabox resume" in omabox(*words, env=agent, code=75).stderr
    for line in ("omabox ls", "touch x"):
        omabox("guard", "run", line, code=75)
    event = '{"tool_input": {"command": "omabox ls"}}'
    assert "omabox resume" in omabox("guard", "hook", "command", "--approval", input=event, code=2).stderr
    rest("POST", "/boxes/default/windows", status=423)
    assert "for a person" in omabox("resume", env=agent, code=1).stderr
    omabox("stop")
    omabox("takeover", "--no-window")
    omabox("release")
    omabox("windows", code=75)
    omabox("resume")
    assert omabox.json("bar")["class"] == "agent"
    assert (omabox.sh("ls ~", env=agent), list(omabox.work.iterdir())) == ("", [])


def test_a_stop_holds_for_a_keeper_of_an_earlier_release(omabox):
    """Such a keeper would admit the call, so the caller must not get as far as asking it."""
    path = omabox.runtime / "omabox/boxes/default/box.json"
    omabox("stop", "--hold")
    record = json.loads(path.read_text())
    del record["version"]
    path.write_text(json.dumps(record))
    os.kill(record["info"]["pid"], signal.SIGSTOP)
    try:
        omabox("keys", "a", code=75)
    finally:
        os.kill(record["info"]["pid"], signal.SIGCONT)


@pytest.mark.no_box
def test_a_denial_from_python_reaches_the_agent(host):
    process, _ = hold(host, "touch a\n\x1b[2Jls")
    (held,) = guard.approvals()
    assert held.command == "touch a⏎\\x1b[2Jls"
    guard.deny(held.id, reason="use the makefile")
    assert ("use the makefile" in process.communicate()[1], process.returncode) == (True, 1)
    assert (guard.approvals(), list(host.work.iterdir())) == ([], [])
    assert [event["detail"] for event in host.json("guard", "log")] == ["use the makefile"]


@pytest.mark.no_box
def test_with_no_answer_or_no_caller_it_is_denied(host):
    assert "nobody answered" in host("guard", "run", "--timeout", "100ms", "touch a", code=1).stderr
    caller = host.spawn(["sh", "-c", '"$@"; :', "sh", *OMABOX, "guard", "run", "touch a"], stderr=subprocess.PIPE)
    host.held()
    caller.kill()
    assert "its caller ended" in caller.stderr.read()
    process, held = hold(host, "touch a")
    process.kill()
    process.wait()
    assert host.json("approvals") == []
    host("approve", held["id"], code=1)
    assert list(host.work.iterdir()) == []


@pytest.mark.no_box
def test_the_bar_shows_and_answers_what_is_held(host):
    feed = host.start("bar", "--follow")
    assert json.loads(feed.stdout.readline())["held"] == []
    process, held = hold(host, "echo '<b>'")
    status = json.loads(feed.stdout.readline())
    assert (status["class"], status["held"][0]["reason"]) == ("requested", held["reason"])
    assert "&lt;b&gt;" in status["tooltip"]
    host("bar", "--do", "approve", "--held", held["id"])
    assert (process.communicate()[0], json.loads(feed.stdout.readline())["class"]) == ("<b>\n", "idle")


def test_stop_halts_commands_and_actions_and_denies_what_is_held(omabox):
    sleeper = "setsid sleep 600 & echo started; sleep 600; touch after"
    everything = ("--allow", "setsid", "--allow", "sleep", "--allow", "echo", "--allow", "touch")
    looping = "from omabox import Box\nbox = Box.get()\nprint('started', flush=True)\nwhile True: box.windows()"
    running = [
        omabox.start("guard", "run", *everything, sleeper),
        omabox.start("guard", "run", "--sandbox", "off", *everything, sleeper),
        omabox.start("host", "--", "sh", "-c", sleeper),
        omabox.start("run", "--", "sh", "-c", "echo started; sleep 600"),
        omabox.spawn([sys.executable, "-c", looping], stdout=subprocess.PIPE, stderr=subprocess.PIPE),
    ]
    assert [process.stdout.readline() for process in running] == ["started\n"] * 5
    waiting, _ = hold(omabox, "touch held")
    halted = omabox.json("stop")
    assert (halted["denied"], len(halted["commands"]), halted["boxes"]) == (["touch held"], 3, ["default"])
    for process in (*running, waiting):
        # The pipes close only when no process that the command started is left.
        assert "omabox stop" in process.communicate()[1] and process.returncode
    assert list(omabox.work.iterdir()) == []
    eventually(lambda: omabox.sh("pgrep -x sleep || echo none"), "none\n")


@pytest.mark.parametrize(
    "payload", ["", "[]", '{"tool_input": {}}', '{"cwd": "/nowhere", "tool_input": {"command": "omabox"}}']
)
@pytest.mark.no_box
def test_the_hook_denies_what_it_cannot_read(host, payload):
    refusal = host("guard", "hook", "command", "--approval", input=payload, code=2).stderr
    assert re.search("the hook's input|No such file", refusal)


@pytest.mark.no_box
def test_the_hook_waives_no_prompt_and_denies_if_omabox_fails(host):
    host("guard", "on", "claude", "--approval")
    (entry,) = json.loads((host.home / ".claude/settings.json").read_text())["hooks"]["PreToolUse"]
    line, event = entry["hooks"][0]["command"], json.dumps({"tool_input": {"command": "omabox ls"}})

    def outcome(line):
        done = subprocess.run(["sh", "-c", line], env=host.env, input=event, capture_output=True, text=True)
        return done.returncode, done.stdout

    assert outcome(line) == (0, "")
    assert int(re.search(r"KILL (\d+)", line)[1]) < entry["hooks"][0]["timeout"]
    assert outcome(re.sub(r"KILL \d+", "KILL 0.01", line)) == (2, "")
    assert outcome(re.sub(r"(KILL \d+ )", r"\1/gone", line)) == (2, "")
    with contextlib.suppress(FileNotFoundError):
        (host.home / ".config/omabox/allowed-commands").mkdir()
    assert outcome(line) == (2, "")
