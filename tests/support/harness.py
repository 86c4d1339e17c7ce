"""Runs omabox as a user does, and listens to the apps in its boxes."""

import contextlib
import json
import os
import queue
import re
import select
import shutil
import subprocess
import sys
import threading
import time
from pathlib import Path

import msgspec
from PIL import Image

from omabox import Box
from omabox.box import lifecycle, registry
from omabox.system import syscalls

ROOT = Path(__file__).parents[2]
APPS = ROOT / "tests/apps"
# The environment that the tests were started in. Installers need its way to the machine's packages.
MACHINE = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
PYTHON = os.path.realpath(sys.executable)
# Generous, since a busy CI machine is slow. Nothing that works waits this long.
PATIENCE = int(os.environ.get("OMABOX_TEST_PATIENCE", "60"))
RENDER = os.environ.get("OMABOX_TEST_RENDER", "cpu")
# A folder for screenshots of our own pages, to look at.
PICTURES = os.environ.get("OMABOX_TEST_PICTURES")
SOAKING = bool(os.environ.get("OMABOX_TEST_SOAK"))
WAIT = ("--timeout", f"{PATIENCE}s")
OMABOX = [sys.executable, "-m", "omabox"]

CHROMIUM = [
    *("chromium", "--ozone-platform=wayland", "--no-first-run", "--enable-logging=stderr", "--disable-gpu"),
    *("--disable-background-networking", "--disable-component-update", "--disable-sync"),
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]


class Host:
    def __init__(self, root, base_env):
        self.root = root
        self.home, self.runtime, self.work = root / "home", root / "run", root / "work"
        for folder in (self.home, self.runtime, self.work):
            folder.mkdir(mode=0o700)
        self.env = base_env | {"HOME": str(self.home), "XDG_RUNTIME_DIR": str(self.runtime)}
        self.cwd = self.work
        self._started = []
        self.write(".config/omabox/config.toml", f'desktop = "plain"\nrender = "{RENDER}"\n')

    @contextlib.contextmanager
    def acting(self):
        """Make this process the user for a while, so that the Python API reaches that user's boxes."""
        env, folder = dict(os.environ), os.getcwd()
        _set_environment(self.env)
        os.chdir(self.cwd)
        try:
            yield
        finally:
            _set_environment(env)
            os.chdir(folder)

    def up(self, name=None, **options):
        """Start a box through the Python API, which saves starting a process. For a test's set-up."""
        with self.acting():
            return Box.up(name, **options)

    def write(self, place, text, mode=0o644):
        """Write a file under HOME, or at an absolute path."""
        (path := self.home / place).parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
        path.chmod(mode)
        return path

    def __call__(self, *args, code=0, env=None, cwd=None, input="", text=True):
        """Run a command and check its exit code, unless `code` is None."""
        done = subprocess.run(
            [*OMABOX, *map(str, args)],
            env=self.env | (env or {}),
            cwd=cwd or self.cwd,
            input=input if text else input or b"",
            capture_output=True,
            text=text,
            timeout=2.5 * PATIENCE,
            check=False,
        )
        assert "Traceback" not in str(done.stderr), done.stderr
        assert code is None or done.returncode == code, f"omabox {args} gave {done.returncode}: {done.stderr}"
        return done

    def json(self, *args, **options):
        return json.loads(self(*args, "--json", **options).stdout)

    def sh(self, line, *before, **options):
        """What a shell line prints in the box."""
        return self("run", *before, "--", "sh", "-c", line, **options).stdout

    def spawn(self, argv, env=None, **options):
        """Start any process, which ends with the test."""
        options = {"stdin": subprocess.DEVNULL, "cwd": self.cwd, "text": True} | options
        process = subprocess.Popen(list(map(str, argv)), env=self.env | (env or {}), **options)
        self._started.append(process)
        return process

    def start(self, *args, **options):
        return self.spawn([*OMABOX, *args], **({"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | options))

    def shot(self, *args):
        return Image.open(self("shot", *args).stdout.strip()).convert("RGB")

    def window(self, selector):
        """Wait for a window, and return it as `windows --json` gives it."""
        with self.acting():
            return json.loads(msgspec.json.encode(Box.get().wait_window(selector, timeout=PATIENCE)[0]))

    def settle(self):
        with self.acting():
            Box.get().wait_still(timeout=PATIENCE)

    def repo(self, path):
        path.mkdir(parents=True, exist_ok=True)
        (path / "file.txt").write_text("tracked\n")
        for command in ("init -q", "add file.txt", "-c user.name=t -c user.email=t@example.org commit -qm first"):
            subprocess.run(["git", *command.split()], cwd=path, env=self.env, check=True)
        return path

    def put(self, source):
        """Copy a file of tests/apps into the box, and return its path there."""
        with self.acting():
            Box.get().run(["sh", "-c", f"cat > /tmp/{source}"], input=(APPS / source).read_text(), check=True)
        return f"/tmp/{source}"

    def app(self, toolkit, title="probe", env=()):
        """Open a window that reports what it receives."""
        if toolkit == "chromium":
            argv = [*CHROMIUM, f"--app=file://{self.put('probe.html')}"]
        elif toolkit == "foot":
            argv = ["foot", "--title", title, "/usr/bin/python3", self.put("terminal_probe.py")]
            argv = ["sh", "-c", 'mkfifo /tmp/events; cat /tmp/events & "$@"', "sh", *argv]
        else:
            argv = ["/usr/bin/python3", self.put("qt_probe.py" if toolkit == "qt" else "gtk_probe.py"), toolkit, title]
        app = App(self.start("run", "--", "env", *env, *argv, stderr=subprocess.STDOUT))
        app.expect("ready")
        app.window = self.window(f"title:^{title}$")
        self.settle()
        return app

    def form(self, toolkit, *arguments):
        """Open a form of tests/apps, in `qt`, `gtk3` or `gtk4`."""
        program = [self.put("qt_form.py")] if toolkit == "qt" else [self.put("gtk_form.py"), toolkit[-1]]
        # GTK 4 draws with OpenGL by default, which is slow with no GPU. The probes still do.
        python = ["env", "GSK_RENDERER=cairo", "/usr/bin/python3"]
        app = App(self.start("run", "--", *python, *program, *arguments, stderr=subprocess.STDOUT))
        app.expect("ready")
        return app

    def processes(self, name=None):
        """The keeper of a box and all below it, as {pid: command line}."""
        with self.acting():
            keeper = next(record.info.pid for record in registry.all_boxes() if name in (None, record.info.name))
        listing = subprocess.run(["ps", "-eww", "-o", "pid=,ppid=,args="], capture_output=True, text=True, check=True)
        rows = [line.split(None, 2) for line in listing.stdout.splitlines()]
        found = {}
        while more := {
            int(pid): args
            for pid, ppid, args in rows
            if int(pid) not in found and (int(pid) == keeper or int(ppid) in found)
        }:
            found |= more
        return found

    def runtime_of(self, name):
        """A box's runtime folder, as seen from outside, so that the box can play the user's desktop."""
        lines = self.processes(name).items()
        server = next(pid for pid, line in lines if "omabox-server" in line and "bwrap" not in line)
        return Path(f"/proc/{server}/root/run/box")

    def sit_at(self, desktop):
        """Make another user's default box this user's own display and session bus."""
        runtime = desktop.runtime_of("default")
        for name in ("wayland-1", "hypr", "bus"):
            (self.runtime / name).symlink_to(runtime / name)
        # Left to itself, xdg-terminal-exec may choose an X11 terminal, and that desktop has no X11.
        self.write(".config/xdg-terminals.list", "foot.desktop\n")
        self.env |= {
            "WAYLAND_DISPLAY": "wayland-1",
            "DBUS_SESSION_BUS_ADDRESS": f"unix:path={self.runtime}/bus",
            "HYPRLAND_INSTANCE_SIGNATURE": os.listdir(runtime / "hypr")[0],
        }

    def held(self):
        """The one command that waits for approval, once there is one."""
        eventually(lambda: len(self.json("approvals")), 1)
        return self.json("approvals")[0]

    def leftovers(self):
        """What omabox still holds for boxes, on disk and in the runtime folder."""
        return [*(self.runtime / "omabox/boxes").glob("*"), *(self.home / ".local/state/omabox/boxes").glob("*")]

    def end_processes(self):
        while self._started:
            process = self._started.pop(0)
            process.kill()
            process.wait()

    def close(self):
        self.end_processes()
        with self.acting():
            for record in registry.all_boxes():
                lifecycle.down(record)


def _set_environment(wanted):
    """Change only what differs, since another thread may be reading the rest."""
    for name in set(os.environ) - set(wanted) - {"PYTEST_CURRENT_TEST"}:
        del os.environ[name]
    os.environ.update({name: value for name, value in wanted.items() if name != "PYTEST_CURRENT_TEST"})


class App:
    """The events of a probe, each a JSON list on a line after `EVENT `."""

    def __init__(self, process):
        self.process = process
        self.seen = []
        self._noise = []
        self._events = queue.Queue()
        threading.Thread(target=self._read, daemon=True).start()

    def _read(self):
        for line in self.process.stdout:
            if found := re.search(r"EVENT (\[.*\]) END", line):
                self._events.put(json.loads(found[1]))
            else:
                self._noise.append(line)
        self._events.put(None)

    def expect(self, *start):
        """The rest of the next event that begins with these values."""
        with contextlib.suppress(queue.Empty):
            while event := self._events.get(timeout=PATIENCE):
                self.seen.append(event)
                if tuple(event[: len(start)]) == start:
                    return event[len(start) :]
        raise AssertionError(f"no event {start} in {self.seen[-30:]}\n{''.join(self._noise[-20:])}")

    def all(self, kind):
        return [event[1:] for event in self.seen if event[0] == kind]


class Exits:
    """Holds on to some processes, to tell later whether they have all ended."""

    def __init__(self, pids):
        self._handles = {}
        for pid in pids:
            with contextlib.suppress(ProcessLookupError):
                self._handles[pid] = syscalls.pidfd_open(pid)
        assert self._handles, "none of the processes is running, so there is nothing to watch"

    def survivors(self, timeout=PATIENCE):
        alive = [pid for pid, handle in self._handles.items() if not select.select([handle], [], [], timeout)[0]]
        for handle in self._handles.values():
            os.close(handle)
        return alive


def eventually(look, wanted=True):
    """For what has no event to wait on, such as one desktop's picture of another."""
    deadline, pause = time.monotonic() + PATIENCE, 0.01
    while (seen := look()) != wanted:
        assert time.monotonic() < deadline, f"{seen!r} never became {wanted!r}"
        # Looking without a pause would take a core from what is being waited for.
        time.sleep(pause)
        pause = min(2 * pause, 0.25)


def succeed(*command, env, **options):
    """Run a program that must exit with 0, and return what it printed."""
    done = subprocess.run(list(map(str, command)), env=env, capture_output=True, text=True, check=False, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def copy_of_source(folder):
    left_out = shutil.ignore_patterns(".*", "__pycache__", "tests", "docs", "pkg", "src")
    return shutil.copytree(ROOT, folder, ignore=left_out)


def unpacked_clients():
    """Return the folder into which tests/prepare has unpacked nmcli and the like, if it has, for a box to bind."""
    folder = Path(shutil.which("nmcli")).parent
    return [] if folder.is_relative_to("/usr") else [str(folder)]


def scaled(quick, whole):
    """How much to do: in CI, and under tests/soak."""
    return whole if SOAKING else quick


def colours(picture):
    return {colour for _, colour in picture.getcolors(2**20)}


def coloured_foot(colour):
    """Return the start of a command for a terminal with that background. foot 1.26 renamed the option's section."""
    section = "colors-dark" if b"colors-dark" in Path(shutil.which("foot")).read_bytes() else "colors"
    return ["foot", "-o", f"{section}.background={colour}"]


def memory_of(pid):
    return int(re.search(r"RssAnon:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())[1]) * 1024
