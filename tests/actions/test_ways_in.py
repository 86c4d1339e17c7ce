"""The command line, Python, REST and MCP offer the same actions."""

import base64
import contextlib
import inspect
import operator
import pydoc
import re

import pytest
from clients import Rest, mcp_client, on_stdio
from harness import PATIENCE

from omabox import Box, OmaboxError
from omabox.actions.base import Effect
from omabox.actions.catalog import every_action
from omabox.actions.input import Text
from omabox.api import by_name
from omabox.cli import index
from omabox.cli.program import command_at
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
    box.keys(Text("hé"), "Return")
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
    return {action for action in every_action().values() if action.effect is not Effect.INTERNAL}


@pytest.mark.no_box
def test_rest_and_mcp_offer_every_action():
    routed = {method["operationId"] for path in openapi()["paths"].values() for method in path.values()}
    in_rest = {action for name in routed & operations().keys() for action in operations()[name].covers}
    in_mcp = {action for tool in tools().values() for each in tool.operations.values() for action in each.covers}
    # `up` is that one.
    assert {action.action_name for action in public_actions() - in_rest} == {"await_ready"}
    missing = {action.action_name for action in public_actions() - in_mcp}
    assert missing == {"await_ready", "takeover", "release", "keys_to_box", "expect_that"}


# `up`, the window and the live page make these calls, in processes of their own.
INDIRECT = {"await_ready", "watch", "watch_patches", "attend", "drive"}


@pytest.mark.no_box
def test_python_offers_every_action():
    box = Box.__new__(Box)
    for action in public_actions():
        assert bool(action.names.python) == (action.action_name not in INDIRECT)
        if action.names.python:
            assert operator.attrgetter(action.names.python)(box).__doc__
    for owner in (Box, by_name.Browser, by_name.Widgets):
        for name, member in inspect.getmembers(owner, inspect.isfunction):
            kinds = {parameter.kind for parameter in inspect.signature(member).parameters.values()}
            assert name.startswith("_") or inspect.Parameter.VAR_KEYWORD not in kinds, name


@pytest.mark.no_box
def test_help_shows_a_methods_parameters():
    text = pydoc.plain(pydoc.render_doc(Box.click))
    assert "click(self, x: int, y: int, button: " in re.sub(r"\s+", " ", text).replace("( ", "(")
    assert "double: Click twice." in text


@pytest.mark.no_box
def test_the_command_line_offers_every_action():
    # `stop` sends the last.
    assert {action.action_name for action in public_actions() if not action.names.cli} == {*INDIRECT, "halt"}
    for action in public_actions():
        for name in action.names.paths:
            path, _, flag = name.partition(" -")
            assert not flag or f"-{flag}" in command_at(path).grammar.options
            assert path in index.PATHS


@pytest.mark.no_box
def test_every_field_is_described_in_openapi():
    document = openapi()
    requests = [each["post"].get("requestBody") for each in document["paths"].values() if "post" in each]
    assert len(requests) > 80
    for request in requests:
        name = request["content"]["application/json"]["schema"]["$ref"].rpartition("/")[2]
        schema = document["components"]["schemas"][name]
        assert schema["description"], name
        assert all(field.get("description") for field in schema["properties"].values()), name


def test_the_front_ends_agree_where_a_value_is_unusual(omabox):
    box, rest = Box.get(), Rest(omabox)
    route = f"/boxes/{box.name}"
    box.start(["foot"], wait=True, timeout=PATIENCE)
    picture = box.shot(fit=20).data
    encoded = base64.b64encode(picture).decode()
    with mcp_client(on_stdio(omabox, "-b", box.name)) as call:
        # A time-out of 0 is no limit.
        slow = ["sh", "-c", "sleep 0.2; echo ended"]
        assert omabox("run", "--timeout", 0, "--", *slow).stdout == "ended\n"
        assert box.run(slow, timeout=0).stdout == "ended\n"
        assert rest("POST", f"{route}/run", {"argv": slow, "timeout": 0})["stdout"] == "ended\n"
        assert call("run", do="run", argv=slow, timeout="0s") == "exit 0\nended\n"

        # A screen may be named beside a window, if that is where the window is.
        box.add_screen()
        omabox("click", 5, 5, "--window", "foot", "--screen", 0)
        box.click(5, 5, window="foot", screen=0)
        click = {"x": 5, "y": 5, "window": "foot", "screen": 1}
        with pytest.raises(OmaboxError) as raised:
            box.click(**click)
        refusals = [
            str(raised.value),
            omabox("click", 5, 5, "--window", "foot", "--screen", 1, code=2).stderr,
            rest("POST", f"{route}/click", click, status=400)["error"]["problem"],
            call("input", do="click", **click, fails=True),
        ]
        assert ["is not on screen 1" in refusal for refusal in refusals] == [True] * 4

        for copy in (
            lambda: omabox("clipboard", "set", input=picture, text=False),
            lambda: box.set_clipboard(picture),
            lambda: rest("POST", f"{route}/set_clipboard", {"data": encoded}),
            lambda: call("files", do="set_clipboard", data=encoded, base64=True),
        ):
            box.set_clipboard("text")
            copy()
            assert box.clipboard_types() == ["image/png"]
