"""Observes REST and MCP, as their clients do."""

import json
import os
import signal
import subprocess

from cli_surface import facts_of_output, keys_in
from clients import Rest
from harness import eventually

BOX = "/boxes/default"
MCP_CALLS = [
    ("box", {"do": "status"}),
    ("run", {"do": "run", "argv": ["echo", "hello"]}),
    ("run", {"do": "start_job", "argv": ["foot"]}),
    ("wait", {"do": "window", "window": "foot", "timeout": 60}),
    ("run", {"do": "jobs"}),
    ("desktop", {"do": "windows"}),
    ("desktop", {"do": "screens"}),
    ("desktop", {"do": "focus_window", "window": "absent"}),
    ("input", {"do": "click", "x": 100, "y": 100}),
    ("input", {"do": "find_pointer"}),
    ("files", {"do": "write_file", "path": "note", "data": "text"}),
    ("files", {"do": "read_file", "path": "note"}),
    ("files", {"do": "list_files"}),
    ("services", {"do": "notifications"}),
    ("screenshot", {"fit": 100}),
]


def _fields(schema, components, path="", enclosing=()):
    """Yield the path and the schema of each field, at any depth. A type that holds itself is entered once."""
    if "$ref" in schema:
        name = schema["$ref"].rpartition("/")[2]
        if name not in enclosing:
            yield from _fields(components[name], components, path, (*enclosing, name))
        return
    for choice in [*schema.get("anyOf", ()), *schema.get("oneOf", ())]:
        yield from _fields(choice, components, path, enclosing)
    if isinstance(schema.get("items"), dict):
        yield from _fields(schema["items"], components, f"{path}[]", enclosing)
    for key, field in schema.get("properties", {}).items():
        yield f"{path}.{key}", field
        yield from _fields(field, components, f"{path}.{key}", enclosing)


def _describe_default(value):
    if value in ([], {}):
        return "empty"
    return repr(int(value) if isinstance(value, float) and value.is_integer() else value)


def _facts_of_route(route, components):
    for parameter in route.get("parameters", ()):
        yield f"takes {parameter['name']} in the {parameter['in']}"
    for media_type, content in route.get("requestBody", {}).get("content", {}).items():
        yield f"takes {media_type}"
        for path, field in _fields(content["schema"], components):
            yield f"takes {path}"
            if "default" in field:
                yield f"takes {path} = {_describe_default(field['default'])}"
        request = components.get(content["schema"].get("$ref", "").rpartition("/")[2], content["schema"])
        yield from (f"requires .{key}" for key in request.get("required", ()))
    for media_type, content in route["responses"].get("200", {}).get("content", {}).items():
        yield f"gives {media_type}"
        yield from (f"gives {path}" for path, _ in _fields(content["schema"], components))


def routes(host):
    """Return what each route of /openapi.json takes and gives."""
    document = Rest(host)("GET", "/openapi.json")
    return {
        f"{method.upper()} {path}": list(_facts_of_route(route, document["components"]["schemas"]))
        for path, methods in document["paths"].items()
        for method, route in methods.items()
    }


def statuses(host):
    """Return the status and the body's keys for each kind of error."""
    rest, surface = Rest(host, "--person"), {}

    def observe(case, method, path, body=None, *options, token=None):
        if body is not None:
            options = ("--data-binary", "@-", *options)
        status, answer = rest.raw(method, path, *options, token=token, input=json.dumps(body).encode())
        document = json.loads(answer)
        error = document.get("error", {})
        values = [f"{key} = {error.get(key)}" for key in ("kind", "exit_code")]
        surface[case] = [f"status = {status}", *values, *keys_in(document)]

    observe("a wrong token", "GET", "/boxes", token="wrong")
    observe("a foreign Host header", "GET", "/boxes", None, "-H", "Host: rebound.example")
    observe("no such route", "GET", "/nothing")
    observe("a wrong method", "PATCH", "/boxes")
    observe("no such box", "POST", f"{BOX}/windows", {})
    observe("a bad value", "POST", "/boxes", {"size": "huge"})
    observe("an unknown key", "POST", "/boxes", {"colour": 1})
    observe("too large a request", "POST", "/boxes", {"theme": "x" * 17_000_000})
    host("up", "--size", "640x480")
    observe("a timeout", "POST", f"{BOX}/wait_window", {"window": "absent", "timeout": 0})
    observe("a failed action", "GET", f"{BOX}/file?path=absent")
    observe("a person's action with the agent's token", "POST", f"{BOX}/takeover", {})
    rest("POST", f"{BOX}/takeover", token=rest.person_token)
    observe("a person has control", "POST", f"{BOX}/shot", {})
    rest("POST", f"{BOX}/release", token=rest.person_token)
    os.kill(host.json("ls")[0]["pid"], signal.SIGKILL)
    eventually(lambda: host.json("ls")[0]["state"], "dead")
    observe("a dead box", "POST", f"{BOX}/windows", {})
    return surface


def _mcp_session(host):
    """Start `omabox mcp`, and return a function that sends it a request and returns the result."""
    server = host.start("mcp", stdin=subprocess.PIPE)

    def send(**message):
        print(json.dumps({"jsonrpc": "2.0", **message}), file=server.stdin, flush=True)

    def request(method, **params):
        send(id=method, method=method, params=params)
        return json.loads(server.stdout.readline())["result"]

    request("initialize", protocolVersion="2025-06-18", capabilities={}, clientInfo={"name": "test", "version": "1"})
    send(method="notifications/initialized")
    return request


def tools(host):
    """Return each tool's fields, with the choices of those that have some. The choices of `do` are its verbs."""
    surface = {}
    for tool in _mcp_session(host)("tools/list")["tools"]:
        schema = tool["inputSchema"]
        facts = surface[tool["name"]] = [f"requires .{key}" for key in schema.get("required", ())]
        for path, field in _fields(schema, {}):
            facts.append(path)
            for choice in [field, *field.get("anyOf", ())]:
                facts += [f"{path} may be {value}" for value in choice.get("enum", ())]
    return surface


def replies(host):
    """Return the form of the reply to each of MCP_CALLS."""
    request, surface = _mcp_session(host), {}
    for tool, arguments in MCP_CALLS:
        result = request("tools/call", name=tool, arguments=arguments)
        first = result["content"][0]
        facts = [f"is an error = {result.get('isError', False)}", f"type = {first['type']}"]
        if first["type"] == "text":
            facts += facts_of_output(first["text"]) or ["is plain text"]
        surface[f"{tool} {arguments.get('do', '')}".strip()] = facts
    return surface
