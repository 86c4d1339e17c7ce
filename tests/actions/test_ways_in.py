"""The command line, Python, REST and MCP offer the same actions."""

import base64
import contextlib
import inspect
import itertools
import re
from pathlib import Path

import pytest
import typer
from clients import Rest, mcp_client, on_stdio
from harness import PATIENCE

import omabox.api
from omabox import Box, OmaboxError
from omabox.actions.base import every_action
from omabox.api import by_name, people
from omabox.api.core import BoxCore
from omabox.cli import main
from omabox.serve.operations import operations
from omabox.serve.routes import openapi
from omabox.serve.tools import tools

TERMINAL = ["foot", "sh", "-c", "cat note - > typed"]
CHECK = ["grep", "-q", "xhé", "/home/box/typed"]
STEPS = [{"type": "text", "text": "hé"}, {"type": "combo", "combo": "Return"}]
SIZE = "800x600"


def by_command_line(host):
    host("up", "cli", "--size", SIZE)
    for line in (
        ["file", "put", "-", "note"],
        ["run", "-d", "--", *TERMINAL],
        ["wait", "window", "foot", "--timeout", PATIENCE],
        ["click", 300, 300],
        ["keys", "-t", "hé", "Return"],
        ["wait", "cmd", "--timeout", PATIENCE, "--", *CHECK],
        ["clipboard", "set", "copied"],
        ["shot", "--fit", 200],
    ):
        host("-b", "cli", *line, input="x")
    host("-b", "cli", "click", 5000, 1, code=1)
    return host("-b", "cli", "run", "cat", "typed").stdout


def by_python(host):
    box = Box.up("python", size=SIZE)
    box.put(b"x", "note")
    box.start(TERMINAL)
    box.wait_window("foot", timeout=PATIENCE)
    box.click(300, 300)
    box.keys(omabox.actions.input.Text("hé"), "Return")
    box.wait_command(CHECK, timeout=PATIENCE)
    box.set_clipboard("copied")
    box.shot(fit=200)
    with contextlib.suppress(OmaboxError):
        box.click(5000, 1)
    return box.run(["cat", "typed"]).stdout


def by_rest(host):
    (rest := Rest(host))("POST", "/boxes", {"name": "rest", "size": SIZE})
    assert rest.raw("PUT", "/boxes/rest/file?path=note", "-T", "-", input=b"x")[0] == 200
    for action, body in {
        "start_job": {"argv": TERMINAL},
        "wait_window": {"window": "foot", "timeout": PATIENCE},
        "click": {"x": 300, "y": 300},
        "keys": {"steps": STEPS},
        "wait_command": {"argv": CHECK, "timeout": PATIENCE},
        "set_clipboard": {"data": base64.b64encode(b"copied").decode()},
        "shot": {"fit": 200},
    }.items():
        rest("POST", f"/boxes/rest/{action}", body)
    rest("POST", "/boxes/rest/click", {"x": 5000, "y": 1}, status=409)
    return rest("POST", "/boxes/rest/run", {"argv": ["cat", "typed"]})["stdout"]


def by_mcp(host):
    host("up", "mcp", "--size", SIZE)
    with mcp_client(on_stdio(host, "-b", "mcp")) as call:
        call("files", do="write_file", path="note", data="x")
        call("run", do="start_job", argv=TERMINAL)
        call("wait", do="window", window="foot", timeout=PATIENCE)
        call("input", do="click", x=300, y=300)
        call("input", do="keys", steps=STEPS)
        call("wait", do="command", argv=CHECK, timeout=PATIENCE)
        call("files", do="set_clipboard", data="copied")
        call("screenshot", fit=200)
        call("input", do="click", x=5000, y=1, fails=True)
        return call("run", do="run", argv=["cat", "typed"]).removeprefix("exit 0\n")


def test_one_scenario_leaves_the_same_trace_by_every_way(host):
    traces = []
    for name, way in {"cli": by_command_line, "python": by_python, "rest": by_rest, "mcp": by_mcp}.items():
        assert way(host) == "xhé\n"
        host("down", name)
        keys = ("seq", "actor", "kind", "fields", "error", "output", "frame")
        traces.append([[step.get(key) for key in keys] for step in host.json("-b", name, "trace")])
    assert len(traces[0]) == 12
    assert traces[1:] == traces[:1] * 3


def public_actions():
    return {action for action in every_action().values() if not action.internal}


@pytest.mark.no_box
def test_rest_and_mcp_offer_every_action():
    routed = {method["operationId"] for path in openapi()["paths"].values() for method in path.values()}
    in_rest = {action for name in routed & operations().keys() for action in operations()[name].covers}
    in_mcp = {action for tool in tools().values() for each in tool.operations.values() for action in each.covers}
    # `up` is that one.
    assert {action.action_name for action in public_actions() - in_rest} == {"await_ready"}
    missing = {action.action_name for action in public_actions() - in_mcp}
    assert missing == {"await_ready", "takeover", "release", "keys_to_box"}


# `up`, the window and the live page make these calls, in processes of their own.
INDIRECT = {"await_ready", "watch", "attend", "drive"}


@pytest.mark.no_box
def test_python_offers_every_action():
    source = "".join(path.read_text() for path in Path(omabox.api.__file__).parent.glob("*.py"))
    made = {
        action
        for action in public_actions()
        if re.search(rf"method_for\((\w+\.)?{action.__name__}\)|\b{action.__name__}\(", source)
    }
    assert {action.action_name for action in public_actions() - made} == INDIRECT
    for owner in (Box, by_name.Browser, by_name.Widgets):
        for name, member in inspect.getmembers(owner, inspect.isfunction):
            assert name.startswith("_") or member.__doc__, f"{owner.__name__}.{name} has no description"


class Called(Exception):
    pass


def every_line(command, path=()):
    """Each command with made-up arguments: alone, and with each of its switches."""
    words = []
    for parameter in command.params:
        if parameter.param_type_name == "argument" and (parameter.required or parameter.name in ("text", "reason")):
            choices = getattr(parameter.type, "choices", ["a=b" if parameter.name == "attributes" else "1"])
            words += [str(choices[0])] * max(parameter.nargs, 1)
    switches = [[each.opts[0]] for each in command.params if getattr(each, "is_flag", False)]
    for extra, given in itertools.product([[], *switches], (words, [])):
        yield [*path, *extra, *given]
    for name in command.list_commands(None) if hasattr(command, "list_commands") else ():
        yield from every_line(command.get_command(None, name), (*path, name))


def test_the_command_line_offers_every_action(omabox, monkeypatch):
    made = set()

    def call(box, action, *_, **__):
        made.add(action.action_name)
        raise Called

    monkeypatch.setattr(BoxCore, "call", call)
    monkeypatch.setattr(people, "host_display", lambda: "")
    monkeypatch.setenv("1", "1")
    omabox.write(omabox.work / "1", "")
    program = typer.main.get_command(main.app)
    apart = ("up", "down", "guard", "host", "stop", "setup", "doctor", "serve", "mcp", "bar", "panel", "peek", "clip")
    lines = [
        line
        for line in every_line(program)
        if line and line[0] in set(main.MODULES) - {*apart, "fork", "watch", "image", "uninstall"}
    ]
    for line in [
        *lines,
        ["secret", "set", "a=b", "--pass", "1"],
        ["screen", "set", "0", "--scale", "1"],
        ["browser", "upload", "a", "b"],
    ]:
        with contextlib.suppress(Called, OmaboxError, OSError):
            main.execute(program, line)
    # `stop` sends the one, and a signal to `run` the other.
    assert {action.action_name for action in public_actions()} - made == {*INDIRECT, "halt", "send_signal"}
