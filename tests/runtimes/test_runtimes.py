"""The conformance suite. A stand-in starts a docker container, so it gets only the tests of what its runtime adds."""

import json
import os
import signal
import subprocess
import urllib.request
from concurrent.futures import ThreadPoolExecutor

import pytest
from cdp_clients import check_real_clients
from harness import PATIENCE, WAIT, colours, eventually
from runtime_fixtures import (  # noqa: F401
    REAL,
    STAND_INS,
    docker_env,
    image_folder,
    kubernetes_env,
    microsandbox_env,
    podman_env,
    runtime,
)
from servers import free_port
from steady_picture import OPTIONS, check_that_it_holds_until_a_letter_changes, show
from websockets.sync.client import connect

from omabox.runtimes import OFFERS
from omabox.system import box_paths

# The first of them builds the image.
pytestmark = [pytest.mark.xdist_group("engines"), pytest.mark.timeout(20 * PATIENCE)]
SMALL = ("--size", "800x600")
AGENT = {"OMABOX_SESSION": "agent"}
LIMITS = "cd /sys/fs/cgroup; cat memory.max cpu.max memory/memory.limit_in_bytes cpu/cpu.cfs_quota_us 2>/dev/null; true"
# Prints the number of CPUs, and the memory in KiB.
SIZE_OF_MACHINE = "nproc; grep MemTotal /proc/meminfo | tr -dc '0-9\\n'"


@pytest.mark.parametrize("runtime", REAL, indirect=True)
def test_a_box_does_everything(host, desktop, runtime):
    host.repo(host.work).chmod(0o755)
    host.write(
        host.work / "index.html", "<input aria-label=Name><button onclick='document.title = 160 * 8'>Go</button>"
    )
    subprocess.run(["git", "add", "."], cwd=host.work, check=True)
    host.write(host.work / "untracked", "")
    host("up", "seed", *SMALL)
    host("-b", "seed", "secret", "set", "a=b", input="from bubblewrap")
    host("-b", "seed", "save", "first")
    host("down", "seed")

    host(
        "up",
        "b",
        "--runtime",
        runtime,
        *SMALL,
        "--from",
        "first",
        "--publish",
        f"{(port := free_port())}:{(inner := free_port())}",
    )
    host.env["OMABOX"] = "b"
    assert [(box["runtime"], box["state"]) for box in host.json("ls")] == [(runtime, "up")]
    assert host("secret", "get", "a=b").stdout.strip() == "from bubblewrap"
    assert "plugins are for Omarchy 4's shell" in host("plugin", "open", "any", code=1).stderr
    assert host.sh("pwd; cat file.txt; id -u; grep CapEff /proc/self/status").split() == [
        str(host.work),
        "tracked",
        "1000",
        "CapEff:",
        "0" * 16,
    ]
    assert (
        host.sh("ls untracked 2>/dev/null; echo x 2>/dev/null > file.txt; true")
        == "untracked\n" * OFFERS[runtime].mounts
    )
    assert (host.work / "file.txt").read_text() == "tracked\n"
    assert host.sh(f"ls {host.runtime} /run/*.sock /var/run/secrets /tmp/.X11-unix/* 2>/dev/null; true") == ""
    noise = os.urandom(3_000_000)
    assert host("run", "--", "sh", "-c", "cat; pkill python; exit 7", input=noise, text=False, code=7).stdout == noise

    assert host("run", "--", "foot", "--check-config", "--log-level", "warning").stderr == ""
    host("run", "-d", "--wait", "--", "foot", "sh", "-c", "echo Waiting; head -n1 > ~/typed")
    assert "\n  Waiting\n" in host("look", "--expect", "Waiting", *WAIT).stdout
    host("keys", "-t", "héllo 日本", "Return")
    host("wait", "window", "foot", "--gone", *WAIT)
    assert host("file", "get", "typed", "-").stdout == "héllo 日本\n"
    forkable = host.json("trace")[-1]["seq"]
    host("clipboard", "set", "copied")
    assert host("clipboard", "get").stdout == "copied"
    host.sh("notify-send Ready")
    host("wait", "notification", "Ready", *WAIT)

    host("run", "-d", "--", "python3", "-m", "http.server", "-b", "127.0.0.1", inner)
    host("wait", "cmd", *WAIT, "--", "curl", "-s", f"127.0.0.1:{inner}")
    assert b"Go" in urllib.request.urlopen(f"http://127.0.0.1:{port}").read()
    host("browser", "open", f"127.0.0.1:{inner}")
    host("browser", "click", "Go")
    assert host.json("browser", "tabs")[0]["title"] == "1280"
    if runtime == "docker":
        check_real_clients(host, f"http://127.0.0.1:{inner}/")
        host("browser", "eval", "localStorage.kept = 'in a container'")
        assert host.json("browser", "state", "save", "login.json") == {"cookies": 0, "origins": 1, "left_out": []}
    host("browser", "close")

    form = host.form("gtk3", "3")
    host("widget", "fill", "Name", "Zoë", *WAIT)
    host("wait", "that", "value", "Zoë", "--on", "Name", *WAIT)
    assert any(step.get("before") is not None for step in host.json("trace"))
    with connect(host("watch").stdout.strip().replace("http", "ws"), proxy=None, max_size=None) as page:
        page.send('["Show", 0]')
        while isinstance(frame := page.recv(PATIENCE), str):
            assert "note" not in json.loads(frame)
    host("widget", "click", "Save")
    assert form.expect("saved")[0] == "Zoë"
    host("window", "close", "GTK form")

    app = host.app("gtk3")
    host("takeover")
    host("shot", env=AGENT, code=75)
    eventually(lambda: (255, 0, 0) in colours(desktop.shot()))
    desktop("keys", "-t", "by hand", "Return")
    assert app.expect("text") == ["by hand"]
    host("release")
    assert host("screen", "add", "--size", "320x200").stdout == "1\n" and host.shot("--screen", 1).size == (320, 200)

    host("save", "second")
    host("fork", "--up-to", forkable, "--name", "again")
    host("up", "back", *SMALL, "--from", "second")
    assert [host.sh("cat ~/typed", "-b", name) for name in ("again", "back")] == ["héllo 日本\n"] * 2
    assert {box["name"]: box["runtime"] for box in host.json("ls")} == {
        "b": runtime,
        "again": runtime,
        "back": "bubblewrap",
    }
    host("down", "--all")
    eventually(host.running, [])
    assert host.leftovers() == []


@pytest.mark.parametrize("runtime", sorted({*STAND_INS, "microsandbox"}), indirect=True)
def test_a_runtime_carries_the_link_and_brings_the_repo(host, runtime):
    # A stand-in's container cannot read a folder that is private to the caller.
    host.repo(host.work).chmod(0o755 if runtime in STAND_INS else 0o700)
    host.write(host.work / "untracked", "")
    box = host.up(runtime=runtime, size="640x480")
    assert (box.info.runtime, box.info.state) == (runtime, "up")
    said = box.run(["sh", "-c", "pwd; cat file.txt; id -u; grep CapEff /proc/self/status"]).stdout
    assert said.split() == [str(host.work), "tracked", "1000", "CapEff:", "0" * 16]
    said = box.run(["sh", "-c", "ls untracked; echo x > file.txt"]).stdout
    assert said == ("untracked\n" if OFFERS[runtime].mounts else "")
    assert (host.work / "file.txt").read_text() == "tracked\n"
    assert box.run(["sh", "-c", f"ls {host.runtime} /run/*.sock /var/run/secrets /tmp/.X11-unix/*"]).stdout == ""
    # Just over 4 KiB is what an older smolvm holds back.
    for size in (4100, 6000, 3_000_000):
        done = box.run(["sh", "-c", "cat; pkill python; exit 7"], input=(noise := os.urandom(size)))
        assert (done.exit_code, done.stdout_bytes) == (7, noise)
    assert box.shot().size == (640, 480)
    if runtime not in STAND_INS:
        box.start(["foot", "sh", "-c", "head -n1 > ~/typed"], wait=True, timeout=PATIENCE)
        box.type("héllo\n")
        box.wait_window("foot", gone=True, timeout=PATIENCE)
        assert box.run(["sh", "-c", "cat ~/typed; uname -n"]).stdout.split() == ["héllo", box_paths.HOSTNAME]
    box.down()
    eventually(host.running, [])
    assert host.leftovers() == []


@pytest.mark.parametrize("runtime", ["docker", "podman"], indirect=True)
def test_a_folder_that_the_sandbox_hides_is_empty(host, runtime):
    host.repo(host.work).chmod(0o755)
    host.write(host.work / "private/key", "planted")
    rules = {"filesystem": {"denyRead": ["private"], "allowWrite": ["."], "denyWrite": []}}
    host.write(
        ".config/omabox/sandbox.json", json.dumps(rules | {"network": {"allowedDomains": [], "deniedDomains": []}})
    )
    host("guard", "run", "--allow", f"omabox up --runtime {runtime}", f"omabox up --runtime {runtime} --no-shell")
    assert host.sh("cat file.txt; ls -A private") == "tracked\n"


def test_an_option_is_honoured_or_refused_by_name(host, runtime, site):
    def refused(*option):
        said = host("run", "--runtime", runtime, *option, "--", "true", code=2).stderr
        return option[0] in said and runtime in said

    imaged, offer = runtime != "bubblewrap", OFFERS[runtime]
    for option in [["--systemd"], ["--render", "gpu"]] if imaged else [["--image", "default"]]:
        assert refused(*option)
    assert offer.mounts or refused("--ro-bind", host.work)
    assert offer.host_network or refused("--net", "host")
    assert offer.isolates or (refused("--net", "isolated") and refused("--allow", "8080"))

    host.repo(host.work)
    options = [
        "--runtime",
        runtime,
        *SMALL,
        *["--cpus", 1, "--memory", "1g"] * imaged,
        *["--allow", site.port] * offer.isolates,
    ]
    network = f"curl -s {site.page('let in')}; ls /sys/class/net > /dev/null; tail -n+3 /proc/net/dev | cut -d: -f1"
    is_a_microvm = runtime == "microsandbox" and runtime not in STAND_INS
    limits = SIZE_OF_MACHINE if is_a_microvm else LIMITS
    said = host.sh(
        f"echo changed >> file.txt; cat file.txt; {limits}; {network if offer.isolates else ''}", *options
    ).split()
    assert said[:2] == ["tracked", "changed"] and (host.work / "file.txt").read_text() == "tracked\n"
    if is_a_microvm:
        assert int(said[2]) == 1
        assert 0.8 * 2**20 < int(said[3]) < 1.1 * 2**20
    elif imaged:
        assert {str(2**30), "100000"} <= set(said)
    if offer.isolates:
        assert "in" in said
        # An isolated microVM keeps its network card, and msb drops what it sends.
        assert is_a_microvm or not any(word.startswith(("eth", "en")) for word in said)
    eventually(host.running, [])


@pytest.mark.parametrize("victim", ["keeper", "link"])
def test_a_killed_keeper_or_a_lost_link_leaves_nothing_running(host, runtime, victim):
    host("up", "--runtime", runtime, "--size", "320x200", "--no-shell")
    keeper, below, *_ = host.processes()
    assert runtime == "bubblewrap" or len(host.running()) == 1
    os.kill(keeper, signal.SIGKILL) if victim == "keeper" else (os.kill if runtime == "bubblewrap" else os.killpg)(
        below, signal.SIGKILL
    )
    eventually(lambda: host.json("ls")[0]["state"], "dead")
    assert "died" in host("shot", code=1).stderr
    eventually(host.running, [])


@pytest.mark.parametrize("runtime", ["docker"], indirect=True)
def test_a_baseline_holds_in_a_containers_second_start(host, runtime):
    baseline = host.work / "screen.png"
    with host.acting():
        with host.up("first", runtime=runtime, fixed_look=True, **OPTIONS) as box:
            assert show(box).compare_shot(baseline).outcome == "written"
        host.env["TZ"] = "Asia/Tokyo"
        with host.up("second", runtime=runtime, fixed_look=True, **OPTIONS) as box:
            check_that_it_holds_until_a_letter_changes(show(box), baseline)


@pytest.mark.parametrize("runtime", ["docker"], indirect=True)
def test_what_is_missing_is_named(host, runtime):
    def said(*options, **env):
        return host("up", *options, code=1, env=env).stderr

    assert "docker does not answer" in said("--runtime", "docker", DOCKER_HOST=f"unix://{host.root}/none")
    assert "omabox image build --name other" in said("--runtime", "docker", "--image", "other")
    assert "smolvm is not installed" in said("--runtime", "smolvm")
    assert "E2B_API_KEY" in said("--runtime", "e2b")
    assert "not the name of a Debian package" in host("image", "build", "-p", "a;b", code=2).stderr
    assert host.leftovers() == []
    ready = {check["name"]: check["status"] for check in host.json("doctor")["checks"]}
    assert [ready[name] for name in ("image", "docker", "smolvm", "e2b")] == ["ok", "ok", "off", "off"]


@pytest.mark.parametrize("runtime", ["kubernetes"], indirect=True)
def test_five_pods_at_once_and_one_whose_client_vanishes(host, runtime):
    def job(name):
        host("up", name, "--runtime", runtime, *SMALL)
        host("-b", name, "run", "-d", "--wait", "--timeout", "90s", "--", "foot", "sh", "-c", "head -n1 > ~/typed")
        host("-b", name, "keys", "-t", f"I am {name}", "Return")
        host("-b", name, "wait", "window", "foot", "--gone", *WAIT)
        return host.sh("cat ~/typed", "-b", name)

    def pods():
        return json.loads(subprocess.check_output(["kubectl", "get", "pods", "-ojson"], env=host.env))["items"]

    names = [f"pod{number}" for number in range(5)]
    with ThreadPoolExecutor(5) as pool:
        assert list(pool.map(job, names)) == [f"I am {name}\n" for name in names]
    assert sorted(pod["metadata"]["labels"]["app.kubernetes.io/instance"] for pod in pods()) == names
    host("down", *names[1:])
    eventually(lambda: len(pods()), 1)

    # Its connection stays open and silent, as when a laptop is closed.
    vanished = list(host.processes("pod0"))
    for pid in vanished:
        os.kill(pid, signal.SIGSTOP)
    reaped = ["kubectl", "wait", "--for=jsonpath={.status.phase}=Succeeded", "pods", "--all", "--timeout=150s"]
    subprocess.run(reaped, env=host.env, check=True)
    for pid in vanished:
        os.kill(pid, signal.SIGKILL)
    assert "lacks the image" in host("up", "--runtime", runtime, "--image", "localhost:1/none", code=1).stderr
    eventually(host.running, [])
