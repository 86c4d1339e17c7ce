"""Records what a release of omabox offers to programs, by running it. From the project's root:

    source tests/environment.sh
    mkdir /tmp/release && git archive e108029 | tar -x -C /tmp/release
    PYTHONPATH=.:tests/support python tests/released/recorder.py e108029 /tmp/release [PART...]

That writes tests/released/releases/e108029/. Never record a release from any source but its own.
"""

import json
import os
import sys
import tempfile
from pathlib import Path

import cli_surface
import promises
import server_surface
from harness import PATIENCE, Host, succeed

from omabox.runtimes.hyprland import find_hyprland
from omabox.system import folders


def observe_python(host, part, *options):
    script = Path(__file__).with_name("python_surface.py")
    return json.loads(succeed(sys.executable, script, part, *options, env=host.env, cwd=host.work))


def observe_calls(host):
    script = Path(__file__).with_name("python_calls.py")
    return json.loads(succeed(sys.executable, script, PATIENCE, env=host.env, cwd=host.work))


# Each observes one part of the omabox that a host runs.
PARTS = {
    "help": lambda host: cli_surface.helps(host, cli_surface.listed_commands(host)),
    "arguments": cli_surface.arguments,
    "results": cli_surface.results,
    "python": lambda host: observe_python(host, "python", "--record"),
    "calls": observe_calls,
    "actions": lambda host: observe_python(host, "actions", "--record"),
    "routes": server_surface.routes,
    "statuses": server_surface.statuses,
    "tools": server_surface.tools,
    "replies": server_surface.replies,
}


def record(release, source, *parts):
    hyprland = find_hyprland()
    with tempfile.TemporaryDirectory() as cache:
        env = {
            "PATH": os.environ["PATH"],
            "LANG": "C.UTF-8",
            "PYTHONPATH": os.path.abspath(source),
            "OMABOX_HYPRLAND": str(hyprland.prefix.parent) if hyprland.private else "/",
            "XDG_CACHE_HOME": os.environ.get("OMABOX_TEST_CACHE", cache),
        }
        for part in parts or PARTS:
            host = Host(Path(tempfile.mkdtemp(prefix="omabox-test-")), env)
            try:
                promises.store(release, part, PARTS[part](host))
            finally:
                host.end_processes()
                host("down", "--all")
                folders.remove_tree(host.root)


if __name__ == "__main__":
    record(*sys.argv[1:])
