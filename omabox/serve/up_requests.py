"""The options of `up` as requests. They follow from the options' declarations."""

from collections.abc import Callable
from typing import Annotated, Any, get_origin

import msgspec

from omabox.actions.fields import Described
from omabox.box.names import Name
from omabox.box.options.spec import UpOption, option_fields, options
from omabox.serve.operations import Request


def _fields(is_wanted: Callable[[UpOption], bool]) -> list[tuple[str, Any, Any]]:
    fields: list[tuple[str, Any, Any]] = []
    for name, option in options().items():
        if not is_wanted(option):
            continue
        described, kind = Described(option_fields()[name].help), option.json_type
        if kind is bool or get_origin(kind) in (list, dict):
            fields.append((name, Annotated[kind, described], kind()))
        else:
            fields.append((name, Annotated[kind | None, described], None))
    return fields


def _request(name: str, summary: str, fields: list[tuple[str, Any, Any]]) -> type[msgspec.Struct]:
    return msgspec.defstruct(name, fields, bases=(Request,), kw_only=True, namespace={"__doc__": summary})


RestartRequest = _request("RestartRequest", "Replace your box.", _fields(lambda option: option.is_portable))
UpRequest = _request(
    "UpRequest",
    "Start a box, or join the one of that name. With no name, it takes a free one.",
    [
        ("name", Annotated[Name | None, Described("The box's name.")], None),
        ("new", Annotated[bool, Described("If the name is in use, take a free one.")], False),
        ("url", Annotated[str | None, Described("Open this in the browser.")], None),
        *_fields(lambda option: option.json_type is not None),
    ],
)
