"""MCP's tools. Each offers several operations, chosen by `do`, so that the list stays short."""

import base64
from dataclasses import dataclass
from functools import cache
from typing import Annotated, Any

import msgspec
from msgspec import Meta

from omabox.actions.people import Handover
from omabox.box.registry import BoxInfo
from omabox.errors import UsageError
from omabox.serve.operations import Operation, PortableOptions, Request, operations

# Agents give up on a tool after five minutes.
HANDOVER_WAIT = 240
BY_MODULE = {
    "input": "input",
    "commands": "run",
    "browser": "browser",
    "widgets": "widget",
    "windows": "desktop",
    "desktop": "desktop",
    "transfers": "files",
    "services": "services",
}
BY_NAME = {"shot": "screenshot", "handover": "hand_over", "save": "box"}
ABOUT = {
    "screenshot": "See the screen, a window or a region. A snapshot is cheaper. `fit` caps the longer side; "
    "`changed` crops to what is new; `marks` draws refs.",
    "input": "Pointer and keyboard, in pixels of the full screenshot, or of `window`. `wait` returns once the screen "
    "has settled. A combo is like ctrl+l or Return.",
    "run": "Commands in the box, which sees the repo read-only. Start GUI apps with start_job and wait=true.",
    "browser": "Chromium. A target is a ref from a snapshot, such as @e12, or an accessible name, narrowed by `role`. "
    "Actions wait for their target and report what followed. `secret` names a text to keep out of reports.",
    "widget": "GTK and Qt apps, with targets as in browser.",
    "wait": "Wait for a fact, in place of sleeping. Patterns are regular expressions.",
    "desktop": "Windows and screens. `window` is active, 0xADDRESS, class:REGEX, title:REGEX, layer:NAME or a word.",
    "files": "The box's files and clipboard. Paths start at its HOME. `data` is text, unless `base64` is set.",
    "services": "The box's keyring, notifications and tray.",
    "hand_over": "Ask a person to take the box, at a login, CAPTCHA or payment. Returns when they have released it. "
    "After a time-out, go on with wait do=control.",
    "box": "Your box starts on first use. restart replaces it; fork goes on in a copy made by redoing the trace's "
    "steps; watch gives a link for the user.",
}
# Left out of a signature when most of a tool's operations take them.
COMMON = ("timeout", "tab", "role", "screen", "window", "wait")


class Nothing(Request):
    pass


class ForkRequest(Request):
    up_to: Annotated[int, Meta(ge=0)] | None = None


OWN = [
    Operation("status", Nothing, BoxInfo, lambda box, _: box.info, ()),
    Operation("trace", Nothing, list, lambda box, _: box.trace(), ()),
]


@dataclass(frozen=True)
class Tool:
    name: str
    requests: dict[str, type[msgspec.Struct]]
    operations: dict[str, Operation]

    @property
    def description(self) -> str:
        if len(self.requests) == 1:
            return ABOUT[self.name]
        every = [name for request in self.requests.values() for name in request.__struct_fields__]
        common = [name for name in COMMON if every.count(name) > len(self.requests) / 2]

        def signature(verb: str) -> str:
            fields = (
                each for each in msgspec.structs.fields(self.requests[verb]) if each.required or each.name not in common
            )
            return f"{verb}({','.join(each.name + '?' * (not each.required) for each in fields)})"

        signatures = " ".join(map(signature, self.requests))
        return f"{ABOUT[self.name]}\ndo: {signatures}" + (f"\nMost also take {', '.join(common)}." * bool(common))

    @property
    def schema(self) -> dict[str, Any]:
        several = len(self.requests) > 1
        properties: dict[str, Any] = {"do": {"type": "string", "enum": list(self.requests)}} if several else {}
        for request in self.requests.values():
            (root,), named = msgspec.json.schema_components([request], ref_template="{name}")
            for name, schema in (whole := named[root["$ref"]])["properties"].items():
                properties[name] = _merged(properties.get(name), _plain(schema, named))
        if self.name == "files":
            properties["base64"] = {"type": "boolean"}
        return {"type": "object", "properties": properties, "required": ["do"] if several else whole["required"]}

    def parse(self, arguments: dict[str, Any]) -> tuple[str, Any]:
        """The verb, and its request."""
        given = {name: value for name, value in arguments.items() if value is not None}
        verb = given.pop("do", None) if len(self.requests) > 1 else next(iter(self.requests))
        if not isinstance(verb, str) or verb not in self.requests:
            raise UsageError(f"{self.name} cannot do {verb!r}", hint=f"set `do` to one of {', '.join(self.requests)}")
        request, is_encoded = self.requests[verb], given.pop("base64", False)
        for field in msgspec.structs.fields(request):
            if "bytes" in str(field.type) and isinstance(text := given.get(field.name), str) and not is_encoded:
                given[field.name] = base64.b64encode(text.encode(errors="replace")).decode()
        if request is Handover:
            given.setdefault("timeout", HANDOVER_WAIT)
        try:
            return verb, msgspec.convert(given, request, strict=False)
        except msgspec.ValidationError as error:
            raise UsageError(
                f"bad value for {verb}: {error}", hint=f"it takes {', '.join(request.__struct_fields__) or 'nothing'}"
            ) from None


def _plain(schema: dict[str, Any], named: dict[str, Any]) -> dict[str, Any]:
    """Only the shape, with no references. Ranges are checked when a call comes."""
    schema = named[schema["$ref"]] if "$ref" in schema else schema
    if "prefixItems" in schema:
        return {"type": "array", "items": _plain(schema["prefixItems"][0], named)}
    if choices := [_plain(each, named) for each in schema.get("anyOf", ()) if each.get("type") != "null"]:
        return choices[0] if len(choices) == 1 else {"anyOf": choices}
    if "enum" in schema:
        return {"type": "string" if isinstance(schema["enum"][0], str) else "integer", "enum": schema["enum"]}
    plain = {"type": schema["type"]}
    if "items" in schema:
        plain["items"] = _plain(schema["items"], named)
    if "properties" in schema:
        plain["properties"] = {name: _plain(each, named) for name, each in schema["properties"].items()}
    return plain


def _merged(earlier: dict[str, Any] | None, later: dict[str, Any]) -> dict[str, Any]:
    if not earlier or earlier == later or later in earlier.get("anyOf", ()):
        return earlier or later
    if "enum" in earlier and "enum" in later:
        return earlier | {"enum": list(dict.fromkeys([*earlier["enum"], *later["enum"]]))}
    return {"anyOf": [*earlier.get("anyOf", [earlier]), later]}


def _place_of(operation: Operation) -> tuple[str, str]:
    """Its tool, and its verb there."""
    name, module = operation.name, operation.covers[0].__module__.rpartition(".")[2]
    if name.startswith("wait_"):
        return "wait", name.removeprefix("wait_")
    tool = BY_NAME.get(name) or BY_MODULE.get(module, "box")
    return tool, name.removeprefix(f"{tool}_")


@cache
def tools() -> dict[str, Tool]:
    found = {name: Tool(name, {}, {}) for name in ABOUT}
    # The client itself does these, since they change which box it has.
    found["box"].requests.update(restart=PortableOptions, fork=ForkRequest)
    placed = [(*_place_of(each), each) for each in operations().values() if not each.person_only]
    for tool, verb, operation in [*(("box", each.name, each) for each in OWN), *placed]:
        found[tool].requests[verb], found[tool].operations[verb] = operation.request, operation
    return found
