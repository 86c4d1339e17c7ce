"""Which requests the HTTP server lets in, and in which role."""

import secrets
from collections.abc import Collection, Mapping

from starlette.datastructures import Headers
from starlette.types import ASGIApp, Receive, Scope, Send

from omabox.actions.base import Role
from omabox.errors import Refused
from omabox.net import http_listener
from omabox.serve.responses import Unauthorized, error_response


def with_admission(application: ASGIApp, tokens: Mapping[str, Role], hosts: Collection[str]) -> ASGIApp:
    """Wrap an application, so that it gets only requests with an allowed host and a token. The scope has the role."""

    async def admit(scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "lifespan":
            headers = Headers(scope=scope)
            if objection := http_listener.objection(headers.get("host", ""), headers.get("origin"), hosts):
                return await error_response(Refused(objection, hint="see --allow-host"))(scope, receive, send)
            role = _role_of(headers.get("authorization", ""), tokens)
            if role is None:
                refusal = Unauthorized("the token is missing or wrong", hint="send `Authorization: Bearer TOKEN`")
                return await error_response(refusal, {"WWW-Authenticate": "Bearer"})(scope, receive, send)
            scope["role"] = role
        return await application(scope, receive, send)

    return admit


def _role_of(authorization: str, tokens: Mapping[str, Role]) -> Role | None:
    scheme, _, given = authorization.partition(" ")
    roles = [role for token, role in tokens.items() if secrets.compare_digest(given.strip().encode(), token.encode())]
    return roles[0] if roles and scheme.lower() == "bearer" else None
