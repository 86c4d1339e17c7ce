"""Upgrading a real installation of version 0.1, which is taken from git's history and installed by its own installer.

Run these with `tests/run -m long tests/setup`.
"""

import json
import os
import subprocess
import sys

import engines
import pytest
from harness import MACHINE, PYTHON, ROOT, WAIT, colours, copy_of_source, eventually, succeed
from servers import Site, serving
from suites import run_pytest

import omabox

pytestmark = [pytest.mark.long, pytest.mark.timeout(1800)]

FIRST_RELEASE = "e108029"
OWN_FILES = {
    ".claude/settings.json": '{"model": "mine"}\n',
    ".claude.json": '{"theme": "dark"}\n',
    ".codex/config.toml": 'model = "mine"\n',
    ".config/waybar/config": '{"layer": "top", "position": "bottom", "height": 30, "modules-right": []}\n',
    ".config/waybar/style.css": "window#waybar { background: black; color: white; }\n",
}
SANDBOX_RULES = {
    "filesystem": {"denyRead": ["~/.ssh"], "allowWrite": ["."], "denyWrite": []},
    "network": {"allowedDomains": [], "deniedDomains": []},
}
SECRETS = {"SECRET": "made-up word"}
URGENT = (0xF7, 0x76, 0x8E)


@pytest.fixture
def old_source(host):
    archive = subprocess.run(["git", "-C", ROOT, "archive", FIRST_RELEASE], capture_output=True, check=False)
    assert archive.returncode == 0, f"this needs the whole history, as after `git fetch --unshallow`: {archive.stderr}"
    (folder := host.root / "old").mkdir()
    subprocess.run(["tar", "-x", "-C", folder], input=archive.stdout, check=True)
    return folder


class User:
    """Someone whose `omabox` is whichever version was installed last."""

    def __init__(self, host):
        self.host, self.programs = host, host.home / ".local/bin"
        # The shared cache is left out too, since `uninstall` removes the cache.
        self.env = {name: value for name, value in host.env.items() if name not in ("PYTHONPATH", "XDG_CACHE_HOME")}
        self.env["PATH"] = f"{self.programs}:{self.env['PATH']}"

    def install(self, source):
        """Run a checkout's installer, and return all that it printed."""
        machine = {name: value for name, value in MACHINE.items() if name.startswith("PIP_") or "CERT" in name}
        machine |= {name: value for name, value in MACHINE.items() if name.lower().endswith("_proxy")}
        return self.shell(f"{source}/install.sh --yes --bin {self.programs} 2>&1", env=machine).stdout

    def shell(self, line, code=0, env=None, input=""):
        options = {"cwd": self.host.work, "input": input, "capture_output": True, "text": True}
        done = subprocess.run(["bash", "-c", line], env=self.env | (env or {}), check=False, **options)
        assert done.returncode == code, f"{line} gave {done.returncode}: {done.stdout}{done.stderr}"
        assert "internal error" not in done.stderr and "Traceback" not in done.stderr, done.stderr
        return done

    def __call__(self, words, **options):
        """Run an omabox command, and return its output."""
        return self.shell(f"omabox {words}", **options).stdout

    def refusal(self, words, code):
        return self.shell(f"omabox {words}", code=code).stderr

    def read(self, place):
        return (self.host.home / place).read_text()

    def hook(self, settings, event):
        """Return the line of the only hook for an event."""
        [entry] = json.loads(self.read(settings))["hooks"][event]
        [hook] = entry["hooks"]
        return hook["command"]

    def tool_event(self, command):
        return json.dumps({"cwd": str(self.host.work), "tool_name": "Bash", "tool_input": {"command": command}})


def use_the_first_release(user, url):
    user("setup --yes")
    user("guard on --approval")
    user("guard on claude --sandbox")
    user("config size 800x600")
    user.host.write(".config/omabox/allowed-commands", "omabox\ntouch\n")
    user.host.write(".config/omabox/sandbox.json", json.dumps(SANDBOX_RULES))
    user.host.write(user.host.work / "notes.txt", "notes\n")
    user(f"up first --allow {url.rpartition(':')[2]}")
    for words in (
        f"browser open {url}/login",
        "file put notes.txt notes.txt",
        f"run -d --wait {' '.join(WAIT)} -- foot",
        "keys -t 'echo typed > ~/typed' Return",
        f"wait cmd {' '.join(WAIT)} -- test -s /home/box/typed",
        "shot",
    ):
        user(f"-b first {words}")
    user("-b first secret set a=b", input=SECRETS["SECRET"])
    user("-b first save signed-in")
    user("down first")
    user(f"up kept --from signed-in --allow {url.rpartition(':')[2]}")
    user(f"-b kept run -d --wait {' '.join(WAIT)} -- foot --title left-open")


def check_has_the_saved_home(user, box, url):
    user(f"-b {box} browser open {url}/")
    assert "as user=tester" in user(f"-b {box} browser snapshot")
    assert user(f"-b {box} secret get a=b") == SECRETS["SECRET"]
    assert user(f"-b {box} run -- cat /home/box/notes.txt /home/box/typed") == "notes\ntyped\n"


def check_the_guards(user):
    assert json.loads(user("guard --json")) == {
        "claude": {"display": True, "approval": True, "sandbox": True},
        "codex": {"display": True, "approval": True, "sandbox": False},
    }
    script = user.host.root / "session.sh"
    start = user.hook(".claude/settings.json", "SessionStart")
    user.shell(start, env={"CLAUDE_ENV_FILE": str(script)}, input=user.tool_event(""))
    assert user.shell(f"source {script}; echo $WAYLAND_DISPLAY").stdout == "omabox-guard\n"

    claude, codex = (user.hook(place, "PreToolUse") for place in (".claude/settings.json", ".codex/hooks.json"))
    answer = json.loads(user.shell(claude, input=user.tool_event("touch inside ~/outside")).stdout)
    user.shell(answer["hookSpecificOutput"]["updatedInput"]["command"], code=1)
    assert (user.host.work / "inside").exists()
    assert not (user.host.home / "outside").exists()
    assert user.shell(codex, input=user.tool_event("omabox ls")).stdout == ""
    for hook in (claude, codex):
        pipes = {"stdin": subprocess.PIPE, "stderr": subprocess.PIPE}
        with subprocess.Popen(["sh", "-c", hook], env=user.env, text=True, **pipes) as waiting:
            waiting.stdin.write(user.tool_event("rm notes.txt"))
            waiting.stdin.close()
            user(f"deny {user.host.held()['id']} --reason 'Not today'")
            assert "Not today" in waiting.stderr.read()
        assert waiting.returncode == 2


def check_the_running_box(user, desktop, url):
    assert [(box["name"], box["state"]) for box in json.loads(user("ls --json"))] == [("kept", "up")]
    user("-b kept keys -t 'echo after > ~/after' Return")
    user(f"-b kept wait cmd {' '.join(WAIT)} -- test -s /home/box/after")
    user("-b kept widget snapshot")
    check_has_the_saved_home(user, "kept", url)
    user("-b kept peek --focus")
    desktop.window("omabox-peek")
    user("-b kept takeover")
    user("-b kept keys a", code=75)
    user("-b kept release")
    for words, code in (("look", 2), ("keys a --expect a", 2), ("watch", 1), ("record start", 1)):
        refusal = user.refusal(f"-b kept {words}", code)
        assert "started by omabox 0.1.0" in refusal and "omabox save SAVE -b kept" in refusal
    # These are the steps that the refusal names.
    user("save moved -b kept")
    user("down kept")
    user(f"up kept --from moved --allow {url.rpartition(':')[2]}")
    user("-b kept look")
    assert user("-b kept file get after -") == "after\n"
    check_has_the_saved_home(user, "kept", url)
    user("down kept")


def check_the_widget(user, desktop):
    user.host.spawn(["waybar", "-c", user.host.home / ".config/waybar/config"], env={"PYTHONPATH": ""})
    eventually(lambda: len(desktop.json("layers")), 2)
    bar = ("-g", "0,770 1280x30")
    assert URGENT not in colours(desktop.shot(*bar))
    user("stop --hold")
    eventually(lambda: URGENT in colours(desktop.shot(*bar)))
    user("resume")


def check_the_save_and_the_trace(user, url, old_steps):
    user(f"up restored --from signed-in --allow {url.rpartition(':')[2]}")
    check_has_the_saved_home(user, "restored", url)
    user("down restored")
    steps = json.loads(user("-b first trace --json"))
    assert [(step["seq"], step["kind"]) for step in steps] == [(step["seq"], step["kind"]) for step in old_steps]
    user("-b first trace --html page.html")
    assert "The screenshot of step 6" in (user.host.work / "page.html").read_text()
    fork = user("-b first fork --pass SECRET", env=SECRETS).strip()
    check_has_the_saved_home(user, fork, url)
    user(f"down {fork}")
    user("-b first trace --pytest > test_first.py")
    report = run_pytest(user.host, "test_first.py", env=SECRETS)
    assert "1 passed" in report, report


def test_an_installation_with_its_guards_its_widget_and_a_running_box(host, desktop, old_source):
    user = User(host)
    for place, text in OWN_FILES.items():
        host.write(place, text)
    host.repo(host.work)
    with serving(Site) as site:
        url = f"http://127.0.0.1:{site.port}"
        user.install(old_source)
        assert user("--version") == "omabox 0.1.0\n"
        use_the_first_release(user, url)
        old_steps = json.loads(user("-b first trace --json"))
        unchanged = [".codex/hooks.json", ".codex/config.toml", ".claude.json", ".config/waybar/config"]
        before = [user.read(place) for place in unchanged]

        said = user.install(copy_of_source(host.root / "new"))
        assert user("--version") == f"omabox {omabox.__version__}\n"
        assert "This replaced omabox 0.1.0" in said
        assert "setup --yes" not in said
        # Codex would skip a hook that had changed.
        assert user("guard on") == ""
        assert [user.read(place) for place in unchanged] == before
        assert '"look"' in user.read(".codex/rules/omabox.rules")
        assert user.read(".claude/skills/omabox/SKILL.md").strip() == user("skill").strip()
        assert user("config size") == "800x600\n"
        check_the_guards(user)
        check_the_running_box(user, desktop, url)
        check_the_widget(user, desktop)
        check_the_save_and_the_trace(user, url, old_steps)
    user("doctor")
    user("setup --system")
    assert not (host.home / ".local/share/omabox/retired").exists()

    host.end_processes()
    user("uninstall --yes")
    assert {place: user.read(place) for place in OWN_FILES} == OWN_FILES
    for place in (".local/bin/omabox", ".codex/hooks.json", ".codex/rules", ".claude/skills"):
        assert not os.path.lexists(host.home / place)
    assert os.listdir(host.home / ".local/share/omabox") == ["saves"]


def test_a_box_says_where_its_files_are_after_an_upgrade_that_deleted_its_code(host, old_source):
    user, environment = User(host), host.root / "venv"
    user.env["PATH"] = f"{environment}/bin:{user.env['PATH']}"

    def install(source):
        succeed("uv", "venv", "--clear", "--python", PYTHON, environment, env=MACHINE)
        succeed("uv", "pip", "install", "--python", environment, source, env=MACHINE)

    install(old_source)
    user("up --size 320x200")
    user("run -- sh -c 'echo kept > ~/file'")
    install(copy_of_source(host.root / "new"))
    [home] = host.home.glob(".local/state/omabox/boxes/default-*/home")
    assert f"copy what you need from {home}" in user.refusal("save rescued", 1)
    assert (home / "file").read_text() == "kept\n"
    user("down")


def test_an_image_that_the_first_release_built(host, old_source):
    if os.getuid():
        pytest.skip("the engines need root")
    old = [sys.executable, "-P", "-m", "omabox"]
    succeed(*old, "image", "build", "-p", "python3-gi,gir1.2-gtk-3.0", env=host.env | {"PYTHONPATH": str(old_source)})
    with engines.scratch() as root:
        host.env |= engines.podman(root)
        try:
            host("up", "--runtime", "podman", "--size", "800x600")
            assert "Go" in host("look", "--url", "data:text/html,<button>Go</button>", *WAIT).stdout
            host("browser", "click", "Go")
            # The image lacks dbus-fast and Tesseract.
            host.form("gtk3")
            assert "button" in host("widget", "snapshot").stdout
            assert "omabox image build" in host("text", "--ocr", code=1).stderr
            host("save", "from-old-image")
        finally:
            host("down", "--all")
