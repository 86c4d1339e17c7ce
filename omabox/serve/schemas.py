"""The JSON schemas of MCP's tools. They have only the shape of each field; ranges are checked when a call comes."""

from typing import Any

import msgspec

Schema = dict[str, Any]


def properties_of(request: type[msgspec.Struct]) -> dict[str, Schema]:
    (root,), named = msgspec.json.schema_components([request], ref_template="{name}")
    return {name: _plain(schema, named) for name, schema in named[root["$ref"]]["properties"].items()}


def _plain(schema: Schema, named: dict[str, Schema]) -> Schema:
    """Return a schema with no references, limits or null."""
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


def merged(earlier: Schema | None, later: Schema) -> Schema:
    """Return a schema that allows what either does, for a field that several of a tool's operations have."""
    if not earlier or earlier == later or later in earlier.get("anyOf", ()):
        return earlier or later
    if "enum" in earlier and "enum" in later:
        return earlier | {"enum": list(dict.fromkeys([*earlier["enum"], *later["enum"]]))}
    return {"anyOf": [*earlier.get("anyOf", [earlier]), later]}
