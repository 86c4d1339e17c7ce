"""The tokens that `omabox serve` accepts."""

import os
import secrets

from msgspec import Struct

from omabox.actions.base import Role
from omabox.errors import UsageError
from omabox.host.caller import require_person
from omabox.net.http_listener import LOOPBACK_NAMES

SHORTEST_TOKEN = 16


class Tokens(Struct):
    agent: str
    person: str | None = None

    def roles(self) -> dict[str, Role]:
        roles: dict[str, Role] = {self.agent: "agent"}
        if self.person:
            # If the two are the same, the token stays an agent's.
            roles.setdefault(self.person, "person")
        return roles


def _token(variable: str) -> str:
    token = os.environ.get(variable, "").strip() or secrets.token_urlsafe(24)
    if len(token) < SHORTEST_TOKEN or not token.isascii():
        raise UsageError(f"${variable} is too short, or not ASCII", hint=f"use {SHORTEST_TOKEN} characters or more")
    return token


def make_tokens(host: str, *, for_a_person: bool) -> Tokens:
    """Return the tokens for a server on `host`, if the caller may start such a server."""
    tokens = Tokens(_token("OMABOX_TOKEN"))
    if for_a_person:
        require_person("a person's token")
        tokens.person = _token("OMABOX_PERSON_TOKEN")
    elif host not in LOOPBACK_NAMES:
        require_person("serving beyond this machine")
    return tokens
