"""Playwright's storage-state format: the cookies of a browser, and the local storage of each origin.

The text goes through Python's `json`, since msgspec refuses the half surrogate pairs that local storage may hold.
"""

import json
import re
from typing import Annotated, Literal

import msgspec
from msgspec import Meta, Struct, field

from omabox.errors import UsageError

LARGEST_STATE = 64 * 1024 * 1024
SESSION_COOKIE = -1
# A shorter value, such as a language or a theme, would be found all over a trace.
SHORTEST_SECRET = 16
HINT = "use a file from `omabox browser state save`, or from Playwright's storageState"

WholeText = Annotated[str, Meta(pattern=r"^[^\ud800-\udfff]*$")]
# The end of the year 9999. A later time is probably in milliseconds.
Expiry = Annotated[float, Meta(ge=SESSION_COOKIE, le=253402300799)]


class Cookie(Struct, rename="camel"):
    name: WholeText
    value: WholeText
    # With a leading dot, subdomains get the cookie too.
    domain: WholeText
    path: WholeText = "/"
    # In seconds since 1970.
    expires: Expiry = SESSION_COOKIE
    http_only: bool = False
    secure: bool = False
    same_site: Literal["Strict", "Lax", "None"] = "Lax"
    # The top-level site of a partitioned cookie.
    partition_key: WholeText | msgspec.UnsetType = msgspec.UNSET
    has_cross_site_ancestor: bool | msgspec.UnsetType = field(default=msgspec.UNSET, name="_crHasCrossSiteAncestor")

    def __str__(self) -> str:
        return f"{self.name[:100]!r} of {self.domain[:100]}"


class Item(Struct):
    name: str
    value: str


class Origin(Struct, rename="camel"):
    origin: WholeText
    local_storage: list[Item]

    def __str__(self) -> str:
        return self.origin[:200]


class StorageState(Struct):
    cookies: list[Cookie]
    origins: list[Origin]

    def text(self) -> str:
        return json.dumps(msgspec.to_builtins(self), indent=2) + "\n"

    def secrets(self) -> dict[str, str]:
        """Return a name for each value that is long enough to be a token."""
        names = {item.value: f"STORAGE_{item.name}" for origin in self.origins for item in origin.local_storage}
        names |= {cookie.value: f"COOKIE_{cookie.name}" for cookie in self.cookies}
        return {value: re.sub(r"\W", "_", name[:100]) for value, name in names.items() if len(value) >= SHORTEST_SECRET}


def parse(text: str, source: str = "the state") -> StorageState:
    """Read a storage state. An error says where the text is wrong, and quotes none of its cookies or storage."""
    if len(text) > LARGEST_STATE:
        raise UsageError(f"{source} is over the limit of {LARGEST_STATE >> 20} MiB", hint="")
    try:
        return msgspec.convert(json.loads(text), StorageState)
    except msgspec.ValidationError as error:
        raise UsageError(f"{source} is not a storage state: {error}".replace("`$.", "`"), hint=HINT) from None
    except (ValueError, RecursionError) as error:
        raise UsageError(f"{source} is not JSON: {error}", hint=HINT) from None


def other_parts(text: str) -> list[str]:
    """Describe what a valid state holds besides cookies and local storage, such as Playwright's `indexedDB`."""

    def other_keys(holder: dict[str, object], known: type[Struct]) -> list[str]:
        return [key[:100] for key, value in holder.items() if value and key not in known.__struct_encode_fields__]

    document = json.loads(text)
    found = [f"the state's {key!r}" for key in other_keys(document, StorageState)]
    for origin in document["origins"]:
        found += [f"the {key!r} of {origin['origin'][:200]}" for key in other_keys(origin, Origin)]
    return found
