import json
import os
import shutil
import signal
import subprocess

import pytest
from harness import OMABOX, PATIENCE, Exits, eventually

ALICE, BOB = {"CLAUDE_CODE_SESSION_ID": "0f3e-aaaa-5cc72cdc"}, {"CODEX_THREAD_ID": "bbbb-1111-2222"}


def names(host, **options):
    return [box["name"] for box in host.json("ls", **options)]


@pytest.mark.core
def test_up_lists_and_down_leaves_nothing(host):
    host.cwd = host.repo(host.root / "app")
    assert host("up", "--size", "800x600").stdout == "app\n"
    [box] = host.json("ls")
    expected = {"name": "app", "state": "up", "mode": "headless", "size": "800x600", "repo": str(host.cwd)}
    expected |= {"net": "host", "runtime": "bubblewrap", "control": "agent", "peeking": False}
    assert expected.items() <= box.items()
    assert {"created", "renderer", "pid"} <= box.keys()
    host.sh("mkdir -p ~/locked/in; chmod 0 ~/locked; setsid sleep 1000 >/dev/null &")
    exits = Exits(host.processes())
    host("down")
    assert exits.survivors(timeout=0) == []
    assert (names(host), host.leftovers()) == ([], [])
    assert "no box named 'app'" in host("shot", code=1).stderr


def test_a_second_up_joins_the_box_or_names_the_difference(omabox):
    [before] = omabox.json("ls")
    omabox("up")
    omabox("up", "--size", "1280x800")
    assert "--size 1280x800, not 640x480" in omabox("up", "--size", "640x480", code=1).stderr
    assert "--env A" in omabox("up", "--env", "A=1", code=1).stderr
    assert omabox.json("ls") == [before]
    assert omabox("up", "--new").stdout == "default-2\n"


def test_many_ups_at_once_give_one_box(host):
    racers = [host.start("up", "same", "--json") for _ in range(4)]
    reports = [json.loads(racer.communicate()[0]) for racer in racers]
    assert len({report["pid"] for report in reports}) == 1
    assert {report["state"] for report in reports} == {"up"}
    assert len(host.leftovers()) == 2


def test_each_agent_has_its_own_box_and_ends_no_other(host):
    host.cwd = host.repo(host.root / "app-tray")
    assert host("up", env=ALICE).stdout == "app-tray-5cc72cdc\n"
    assert host.sh("echo mine > ~/f; cat ~/f", env=ALICE) == "mine\n"
    # A person gets the repo's only box, and then the choices.
    assert host.sh("cat ~/f") == "mine\n"
    assert host("up", env=BOB).stdout == "app-tray-11112222\n"
    assert "app-tray-11112222, app-tray-5cc72cdc" in host("shot", code=2).stderr
    assert "another agent" in host("down", "app-tray-5cc72cdc", env=BOB, code=1).stderr
    host("down", "--all", env=BOB)
    host("down", env=BOB)
    assert names(host) == ["app-tray-5cc72cdc"]


def test_default_names(host):
    one, other = host.repo(host.root / "a/app"), host.repo(host.root / "b/app")
    assert host("up", cwd=one, env={"OMABOX_SESSION": "", **ALICE}).stdout == "app\n"
    hashed = host("up", cwd=other).stdout.strip()
    assert hashed.startswith("app-")
    host("down", cwd=one)
    assert host("up", cwd=other).stdout.strip() == hashed
    long = host("up", cwd=host.repo(host.root / ("é long" * 20)), env=ALICE).stdout.strip()
    assert (len(long), long[-9:]) == (40, "-5cc72cdc")


def test_the_box_is_picked_by_option_or_variable(host):
    for name in ("one", "two"):
        host("up", name, "--env", f"WHO={name}")
    assert host("-b", "one", "run", "printenv", "WHO").stdout == "one\n"
    assert host("run", "printenv", "WHO", env={"OMABOX": "two"}).stdout == "two\n"
    assert host("run", "-b", "one", "printenv", "WHO", env={"OMABOX": "two"}).stdout == "one\n"
    for arguments in (["wait", "-b", "one", "still"], ["wait", "still", "-b", "one"], ["-b", "one", "jobs"]):
        host(*arguments)
    host("down", "one", "two")
    assert "nowhere" in host("down", "nowhere", code=1).stderr


def test_a_box_ends_with_its_agent_and_a_resumed_one_adopts_it(host):
    first, resumed = host.spawn(["sleep", "1000"]), host.spawn(["sleep", "1000"])
    host("up", env=ALICE | {"CLAUDE_PID": str(first.pid)})
    host("up", "named", env=ALICE | {"CLAUDE_PID": str(resumed.pid)})
    host("windows", env=ALICE | {"CLAUDE_PID": str(resumed.pid)})
    first.kill()
    first.wait()
    host("windows", env=ALICE)
    exits = Exits(host.processes("default-5cc72cdc"))
    resumed.kill()
    assert exits.survivors() == []
    assert names(host) == ["named"]


def test_a_box_ends_with_its_codex_ancestor(host):
    codex = shutil.copy("/bin/sh", host.root / "codex")
    agent = host.spawn(
        [codex, "-c", '"$@"; read line', "-", *OMABOX, "up"], env=BOB, stdin=subprocess.PIPE, stdout=subprocess.PIPE
    )
    exits = Exits(host.processes(agent.stdout.readline().strip()))
    agent.stdin.close()
    assert exits.survivors() == []


def test_a_box_outlives_a_codex_server_that_sessions_share(host):
    codex = shutil.copy("/bin/sh", host.root / "codex")
    server = host.spawn([codex, "-c", '"$@"; read line', "app-server", *OMABOX, "up"], env=BOB, stdin=-1, stdout=-1)
    name = server.stdout.readline().strip()
    server.kill()
    server.wait()
    assert host.sh("echo alive", "-b", name) == "alive\n"


def test_an_idle_box_goes_down_but_not_a_busy_one(host):
    host("up", "--idle", "5s")
    exits = Exits(host.processes())
    host("run", "--", "sleep", "6")
    assert exits.survivors() == []
    assert host.leftovers() == []
    assert "after 5s idle" in host("run", "--", "true", code=125).stderr


@pytest.mark.parametrize(
    ("victim", "told"),
    [
        ("omabox-keeper", "keeper"),
        ("bwrap", "bubblewrap was killed by SIGKILL"),
        ("omabox-server", "server was killed by SIGKILL"),
        ("bin/Hyprland", "Hyprland was killed by SIGKILL"),
        ("dbus-daemon --session", "dbus was killed by SIGKILL"),
    ],
)
def test_after_kill_9_nothing_is_left_and_the_next_command_says_so(omabox, victim, told):
    omabox("run", "-d", "--", "sleep", "1000")
    processes = omabox.processes()
    exits = Exits(processes)
    pid = next(pid for pid, line in processes.items() if victim in line and (victim == "bwrap") == ("bwrap" in line))
    one = Exits([pid])
    os.kill(pid, signal.SIGKILL)
    assert one.survivors() == []
    assert told in omabox("shot", code=1).stderr
    assert exits.survivors() == []
    assert omabox.json("ls")[0]["state"] == "dead"
    assert told in omabox("run", "--", "true", code=125).stderr
    assert told in omabox("log").stderr
    assert told in omabox("up").stderr
    assert len(omabox.leftovers()) == 2


def test_the_box_outlives_its_bar_and_says_so_once(omabox):
    [pid] = [pid for pid, line in omabox.processes().items() if line == "waybar"]
    exits = Exits([pid])
    os.kill(pid, signal.SIGKILL)
    assert exits.survivors() == []
    assert "waybar was killed by SIGKILL" in omabox("shot").stderr
    assert omabox("shot").stderr == ""


def test_killing_python_in_the_box_spares_the_server(omabox):
    omabox.sh("kill -KILL 1; kill -TERM 1; kill -INT 1")
    assert omabox.sh("echo alive") == "alive\n"


@pytest.mark.parametrize("victim", ["omabox-keeper", "bin/Hyprland", "bwrap"])
def test_down_ends_a_stopped_box(omabox, victim):
    processes = omabox.processes()
    exits = Exits(processes)
    os.kill(next(pid for pid, line in processes.items() if victim in line), signal.SIGSTOP)
    omabox("down")
    assert exits.survivors() == []


def broken_bar(host, script):
    """Options that put a stand-in for Waybar first on the box's PATH."""
    folder = host.root / "bin"
    folder.mkdir()
    (folder / "waybar").write_text(f"#!/bin/sh\n{script}\n")
    (folder / "waybar").chmod(0o755)
    host.env["PATH"] = f"{folder}:{host.env['PATH']}"
    return "--ro-bind", folder


def test_a_failed_up_shows_the_cause_and_leaves_nothing(host):
    error = host("up", *broken_bar(host, "echo the bar is broken >&2; exit 3"), code=1).stderr
    assert "waybar exited with status 3" in error
    assert "the bar is broken" in error
    assert "xx" in host("up", "--layout", "xx", code=1).stderr
    assert "no Hyprland" in host("up", env={"OMABOX_HYPRLAND": "/nowhere"}, code=1).stderr
    assert (names(host), host.leftovers()) == ([], [])


def test_up_fails_when_the_bus_dies_under_it(host):
    # Stopped, the other programs cannot report the loss themselves.
    bar = broken_bar(host, "pkill -STOP 'mako|gnome-keyring'; pkill -KILL dbus-daemon; exec sleep 1000")
    starting = host.start("up", *bar)
    assert "dbus was killed" in starting.communicate(timeout=PATIENCE)[1]
    assert (starting.returncode, host.leftovers()) == (1, [])


def test_up_fails_when_bubblewrap_dies_before_its_child_is_tied_to_it(host):
    os.mkfifo(gate := host.root / "gate")
    held_back = f'#!/bin/bash\nexec {{gate}}<>{gate}\nexec {shutil.which("bwrap")} --block-fd $gate "$@"\n'
    folder = host.write(host.root / "bin/bwrap", held_back, 0o755).parent
    starting = host.start("up", env={"PATH": f"{folder}:{host.env['PATH']}"})
    eventually(lambda: len(names(host)), 1)
    eventually(lambda: sum("--block-fd" in line for line in host.processes().values()), 2)
    exits = Exits(processes := host.processes())
    os.kill([*processes][1], signal.SIGKILL)
    assert "bubblewrap was killed" in starting.communicate(timeout=PATIENCE)[1]
    assert (starting.returncode, exits.survivors(), host.leftovers()) == (1, [], [])


@pytest.mark.parametrize("how", ["down", "kill"])
def test_an_up_can_be_cancelled(host, how):
    os.mkfifo(gate := host.work / "gate")
    starting = host.start("up", *broken_bar(host, f"echo > {gate}; exec sleep 1000"), "--ro-bind", host.work)
    gate.read_text()
    assert host.json("ls")[0]["state"] == "starting"
    exits = Exits(host.processes())
    if how == "down":
        host("down")
        assert "was taken down" in starting.communicate()[1]
    else:
        starting.kill()
    assert exits.survivors() == []
    assert host.leftovers() == []


def test_homes_lost_in_a_reboot_are_swept(host):
    host("up", "old")
    exits = Exits(processes := host.processes())
    os.kill(min(pid for pid, line in processes.items() if "omabox-keeper" in line), signal.SIGKILL)
    assert exits.survivors() == []
    shutil.rmtree(host.runtime / "omabox")
    host("up", "new")
    host("down", "new")
    assert host.leftovers() == []


def test_a_long_runtime_path_works(host):
    (runtime := host.root / ("r" * 150)).mkdir()
    host.env["XDG_RUNTIME_DIR"] = str(runtime)
    host("up")
    assert host.sh("echo hi") == "hi\n"
