"""MCP's tools. Each offers several operations, chosen by `do`, so that the list stays short."""

import base64
import inspect
import re
from dataclasses import dataclass, field
from functools import cache
from typing import Annotated, Any

import msgspec
from msgspec import Meta, Struct

from omabox.actions.base import Action, Effect
from omabox.actions.fields import Described, fields_of
from omabox.actions.meanings import DURATION, REGION, SECRET_NAME
from omabox.actions.people import Handover
from omabox.api.client import Client
from omabox.box.registry import BoxInfo
from omabox.errors import UsageError
from omabox.serve import schemas
from omabox.serve.operations import Operation, Request, operations
from omabox.serve.up_requests import RestartRequest

# Agents give up on a tool after five minutes.
HANDOVER_WAIT = 240
HELP = "help"
BATCH = "batch"
# What holds for all of a tool's operations. A tool with only one has this as its whole description.
ABOUT = {
    "look": "Get the windows' text with refs, new crashes and errors, and a picture. `argv` or `url` first (re)starts "
    "that. `expect` waits for a text; `find` keeps only what holds one.",
    BATCH: 'Do calls such as {"tool":"browser","do":"click","target":"Save"} in order until one fails, then look.',
    "screenshot": "Only a picture. `fit` caps its longer side, `changed` crops to changes, `marks` draws refs.",
    "input": "Pointer and keyboard, in pixels of the full screenshot or of `window`. After an input, `expect` waits "
    "for a text and `wait` for a still screen. A combo is like ctrl+l or Return.",
    "run": "Commands in the box, which sees the repo read-only.",
    "browser": "Chromium. A target is a ref such as @e12, or an accessible name. Actions wait for it. `secret` names a "
    "text to keep out of reports.",
    "widget": "Native apps, with targets as in browser.",
    "wait": "Never sleep. A `pattern` is a regex. For do=picture, see do=help.",
    "desktop": "`window` is active, 0xADDRESS, class:REGEX, title:REGEX, layer:NAME or a word.",
    "files": "Paths start at the box's HOME. `data` is text unless `base64` is set.",
    "services": "Keyring, notifications and tray.",
    "hand_over": "Ask a person for a login, CAPTCHA or payment, and wait. After a time-out, use wait do=control.",
    "box": "Your box starts on first use.",
}
# Left out of a signature when more than this share of a tool's operations take them.
COMMON = ("timeout", "tab", "role", "within", "nth", "id", "screen", "window", "wait", "expect")
COMMON_SHARE = 0.4
# The list has only the signature of any other verb, to keep it short. `do=help` describes them all.
SUMMARISED = {
    "browser": {"fill", "cdp"},
    "widget": {"menu"},
    "wait": {"control"},
    "box": {"restart", "fork", "halt", "watch", "allow"},
}
# These carry a whole picture, which only a program can send. Only `do=help` gives their fields.
UNLISTED = {"wait": {"picture"}}


class BatchRequest(Request):
    """Check several calls, do them in order until one fails, and end with a look."""

    steps: Annotated[list[dict[str, Any]], Described("The calls. Each has `tool`, beside that tool's own fields.")]


class StatusRequest(Request):
    """Describe your box."""


class TraceRequest(Request):
    """List what was done to it."""

    pytest: Annotated[bool, Described("Write it as a test file.")] = False


class ForkRequest(Request):
    """Go on in a copy that replays the trace."""

    up_to: Annotated[Annotated[int, Meta(ge=0)] | None, Described("The last step to do. Default: all.")] = None


def _help_of(request: type[Struct]) -> str:
    return " ".join((inspect.getdoc(request) or "").split())


def _first_sentence(request: type[Struct]) -> str:
    return re.split(r"\. |\.$", _help_of(request))[0]


@dataclass(frozen=True)
class Tool:
    name: str
    # Both are by the value of `do`.
    requests: dict[str, type[Struct]] = field(default_factory=dict)
    operations: dict[str, Operation] = field(default_factory=dict)

    @property
    def has_verbs(self) -> bool:
        return len(self.requests) > 1

    @property
    def listed(self) -> dict[str, type[Struct]]:
        """Return the requests whose fields are in the list of tools."""
        return {verb: request for verb, request in self.requests.items() if verb not in UNLISTED.get(self.name, ())}

    @property
    def annotations(self) -> dict[str, bool]:
        effects = {action.effect for operation in self.operations.values() for action in operation.covers}
        if effects == {Effect.READ}:
            return {"read_only_hint": True}
        return {"destructive_hint": effects != {Effect.CONTROL}}

    @property
    def description(self) -> str:
        about = ABOUT.get(self.name, "")
        if not self.has_verbs:
            (request,) = self.requests.values()
            return about or _help_of(request)
        every = [name for request in self.listed.values() for name in request.__struct_fields__]
        common = [name for name in COMMON if every.count(name) > COMMON_SHARE * len(self.listed)]
        lines = [f"{about} do:"]
        for verb, request in self.listed.items():
            shown = [each for each in fields_of(request) if each.required or each.name not in common]
            signature = ",".join(each.name if each.required else f"{each.name}?" for each in shown)
            summary = _first_sentence(request) if verb in SUMMARISED.get(self.name, ()) else ""
            # The schema names every verb, which is all that there is to say of some.
            if signature or summary:
                lines.append(f"{verb}({signature}) {summary}".rstrip())
        if common:
            lines.append(f"Many also take {', '.join(common)}.")
        return "\n".join(lines)

    @property
    def help(self) -> str:
        """Describe every operation in full. That would be too long for the list of tools."""
        lines = []
        for verb, request in self.requests.items():
            lines.append(f"{verb}: {_help_of(request)}")
            for each in fields_of(request):
                default = f" Default: {msgspec.json.encode(each.default).decode()}." if each.default else ""
                lines.append(f"  {each.name}: {each.help}{default}")
        return "\n".join(lines)

    @property
    def schema(self) -> schemas.Schema:
        if not self.has_verbs:
            (request,) = self.requests.values()
            schema: schemas.Schema = {"type": "object", "properties": schemas.properties_of(request)}
            required = [each.name for each in fields_of(request) if each.required]
            return schema | {"required": required} if required else schema
        properties: dict[str, Any] = {"do": {"type": "string", "enum": [*self.requests, HELP]}}
        for request in self.listed.values():
            for name, schema in schemas.properties_of(request).items():
                properties[name] = schemas.merged(properties.get(name), schema)
        if any(each.plain_type is bytes for request in self.listed.values() for each in fields_of(request)):
            properties["base64"] = {"type": "boolean"}
        return {"type": "object", "properties": properties, "required": ["do"]}

    def parse(self, arguments: dict[str, Any]) -> tuple[str, Any]:
        """Return the verb and its request."""
        given = {name: value for name, value in arguments.items() if value is not None}
        verb = given.pop("do", None) if self.has_verbs else next(iter(self.requests))
        if not isinstance(verb, str) or verb not in self.requests:
            raise self._unknown_verb(verb)
        request = self.requests[verb]
        _accept_looser_forms(request, given)
        if request is Handover:
            given.setdefault("timeout", HANDOVER_WAIT)
        try:
            parsed = msgspec.convert(given, request, strict=False)
        except msgspec.ValidationError as error:
            hint = f"it takes {', '.join(request.__struct_fields__) or 'nothing'}"
            raise UsageError(f"bad value for {verb}: {error}", hint=hint) from None
        if isinstance(parsed, Action):
            parsed.check()
        return verb, parsed

    def _unknown_verb(self, verb: object) -> UsageError:
        from omabox.serve import mistakes

        hint = mistakes.for_unknown_verb(self.name, verb, _verbs()) if isinstance(verb, str) else ""
        hint = hint or f"set `do` to one of {', '.join(self.requests)}"
        return UsageError(f"{self.name} cannot do {verb!r}", hint=hint)


def _accept_looser_forms(request: type[Struct], given: dict[str, Any]) -> None:
    """Take text for bytes, and durations, regions and secrets as Python takes them."""
    is_encoded = given.pop("base64", False)
    for each in fields_of(request):
        value = given.get(each.name)
        if each.plain_type is bytes and isinstance(value, str) and not is_encoded:
            given[each.name] = base64.b64encode(value.encode(errors="replace")).decode()
        elif isinstance(value, str | bool) and each.conversion in (DURATION, REGION, SECRET_NAME):
            given[each.name] = msgspec.to_builtins(each.accept(value))


def _trace(box: Client, request: TraceRequest) -> object:
    return {"text": box.trace_as_pytest()} if request.pytest else box.trace()


@cache
def tools() -> dict[str, Tool]:
    found = {name: Tool(name) for name in ABOUT}
    found[BATCH].requests[BATCH] = BatchRequest
    # The client itself does these two, since they change which box it has.
    found["box"].requests.update(restart=RestartRequest, fork=ForkRequest)
    places = {
        "box status": Operation("status", StatusRequest, BoxInfo, lambda box, _: box.info, ()),
        "box trace": Operation("trace", TraceRequest, list, _trace, ()),
    }
    places |= {each.covers[0].names.mcp: each for each in operations().values() if each.covers[0].names.mcp}
    for place, operation in places.items():
        name, verb = place.split()
        tool = found.setdefault(name, Tool(name))
        tool.requests[verb], tool.operations[verb] = operation.request, operation
    return found


def tool_named(name: str) -> Tool:
    if name in tools():
        return tools()[name]
    from omabox.serve import mistakes

    hint = mistakes.for_unknown_tool(name, _verbs()) or f"use one of {', '.join(tools())}"
    raise UsageError(f"there is no tool {name!r}", hint=hint)


def _verbs() -> dict[str, list[str]]:
    return {name: list(tool.requests) if tool.has_verbs else [] for name, tool in tools().items()}
