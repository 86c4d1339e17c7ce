import base64
import io
import json
import subprocess

import pytest
from clients import Rest, inspect, mcp_client, on_stdio
from harness import PATIENCE, eventually
from PIL import Image

# GPT-2's tokenizer, which is wasteful on JSON, gives 3.7 for this list.
CHARACTERS_A_TOKEN = 3


def test_the_inspector_lists_few_tools_and_gets_a_picture(host):
    listed = inspect(host, "tools/list")["tools"]
    text = json.dumps(listed, separators=(",", ":"))
    assert len(text) / CHARACTERS_A_TOKEN < 5000
    assert {"look", "batch", "hand_over"} <= {tool["name"] for tool in listed}
    verbs = {verb for tool in listed for verb in tool["inputSchema"]["properties"].get("do", {}).get("enum", ())}
    assert verbs & {"cancel_handover", "takeover", "release", "keys_to_box"} == {"cancel_handover"}
    assert "Replace what a field or an editor holds" in text
    assert host.json("trace", "--list") == []
    picture = inspect(host, "tools/call", "--tool-name", "screenshot", "--tool-arg", "fit=640")["content"][0]
    assert Image.open(io.BytesIO(base64.b64decode(picture["data"]))).size == (640, 400)
    eventually(host.leftovers, [])


def test_a_client_browses_hands_over_forks_and_leaves_nothing(host, site):
    with mcp_client(on_stdio(host)) as call:
        assert "set `do` to one of" in call("box", do="release", fails=True)
        assert "it takes x, y" in call("input", do="click", x="left", fails=True)
        assert host.json("ls") == []
        call("browser", do="open", url=site.page("<input aria-label=Name>"))
        call("browser", do="fill", target="Name", text="Zoë")
        assert 'textbox "Name" value="Zoë"' in call("browser", do="snapshot")
        assert "come near" in call("browser", do="click", target="Nam", timeout=0, fails=True)
        assert call("run", do="run", argv=["printf", "a\\377"]) == "exit 0\na\ufffd"

        assert "`wait do=control`" in call("hand_over", reason="Sign in", timeout=0.1, fails=True)
        host("takeover", "--no-window")
        assert "a person has control" in call("screenshot", fails=True)
        host("release")
        call("wait", do="control")

        assert json.loads(call("box", do="fork", up_to=2))["name"] == "mcp-fork"
        assert (call("browser", do="text", target="Name").count("Zoë"), len(host.json("ls"))) == (1, 1)
        host("down", "--all")
        assert "starts afresh" in call("desktop", do="windows", fails=True)
        assert json.loads(call("box", do="restart", size="640x480"))["size"] == "640x480"
    eventually(host.leftovers, [])


def test_a_client_is_told_that_another_box_has_taken_the_name(host):
    options = ("--size", "320x200", "--no-shell")
    host("up", "shared", *options)
    with mcp_client(on_stdio(host, "-b", "shared")) as call:
        call("desktop", do="windows")
        host("down", "shared")
        host("up", "shared", *options)
        assert "the box was replaced" in call("desktop", do="windows", fails=True)
        call("desktop", do="windows")


def test_the_box_ends_with_a_server_that_is_killed(host):
    server = host.start("mcp", stdin=subprocess.PIPE)
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}}
    for message in (
        {"id": 1, "method": "initialize", "params": hello},
        {"method": "notifications/initialized"},
        {"id": 2, "method": "tools/call", "params": {"name": "box", "arguments": {"do": "status"}}},
    ):
        print(json.dumps(message | {"jsonrpc": "2.0"}), file=server.stdin, flush=True)
        assert "id" not in message or "result" in json.loads(server.stdout.readline())
    assert len(host.json("ls")) == 1
    server.kill()
    eventually(host.leftovers, [])


@pytest.mark.parametrize("mode", ["legacy", "auto"])
def test_over_http_a_box_ends_with_its_session_or_else_the_server(host, mode):
    import httpx2
    from mcp.client.streamable_http import streamable_http_client

    rest = Rest(host)
    http = httpx2.AsyncClient(headers={"Authorization": f"Bearer {rest.token}"}, timeout=PATIENCE, trust_env=False)
    with mcp_client(streamable_http_client(f"{rest.url}/mcp", http_client=http), mode=mode) as call:
        call("files", do="write_file", path="kept", data="/w==", base64=True)
        assert call("files", do="read_file", path="kept") == "base64: /w=="
    if mode == "auto":
        assert len(host.json("ls")) == 1
        rest.process.terminate()
    eventually(host.leftovers, [])


@pytest.mark.no_box
def test_setup_registers_it_once_and_takes_it_out(host):
    config = host.write(".codex/config.toml", '# Mine\nmodel = "m"\n')
    settings = host.write(".claude.json", '{\n  "theme": "dark"\n}\n')
    host("setup", "--yes")
    assert host.json("setup", "--yes")["changed"] == []
    assert json.loads(settings.read_text())["mcpServers"]["omabox"]["args"][-1] == "mcp"
    assert "[mcp_servers.omabox]" in config.read_text()
    host("setup", "--remove")
    assert (config.read_text(), json.loads(settings.read_text())) == ('# Mine\nmodel = "m"\n', {"theme": "dark"})
