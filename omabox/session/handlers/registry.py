"""Ties a handler to the action that its second parameter names."""

from collections.abc import Awaitable, Callable
from typing import Any, TypeVar

from omabox.actions.base import Action
from omabox.actions.fields import names_with
from omabox.actions.meanings import SECRET, SECRET_NAME, TARGET, secret_name
from omabox.elements import targets
from omabox.link.channels import Channel
from omabox.link.framing import Kind
from omabox.session.session import Session

Handler = Callable[[Session, Any, Channel], Awaitable[object]]
F = TypeVar("F", bound=Callable[..., Awaitable[object]])

HANDLERS: dict[type[Action[Any]], Handler] = {}


def handler(function: F) -> F:
    """Register a function of `(session, action)`, or of `(session, action, channel)` if the action streams."""
    declared = function.__annotations__
    if "channel" in declared:
        HANDLERS[declared["action"]] = function
    else:
        HANDLERS[declared["action"]] = lambda session, action, _: function(session, action)
    return function


def redacting_handler(function: F) -> F:
    """Register the handler of an action that reads a page or an app, which may show a secret that was typed into it."""

    async def handle(session: Session, action: Action[Any], channel: Channel) -> object:
        redactor = session.by_name.redactor
        for field in names_with(type(action), TARGET):
            if target := getattr(action, field, None):
                setattr(action, field, targets.as_known(session.by_name.refs, target))
        was_secret = secret_name(action)
        if was_secret:
            _redact_from_now_on(session, action)
        result = await redactor.over(function(session, action))
        if secret_name(action) != was_secret:
            await channel.send(Kind.SECRET)
        return result

    HANDLERS[function.__annotations__["action"]] = handle
    return function


def treat_as_password(session: Session, action: Action[Any]) -> None:
    """Make the text for a password field a secret, though its caller did not say that it is one."""
    for field in names_with(type(action), SECRET_NAME):
        setattr(action, field, secret_name(action) or "PASSWORD")
    _redact_from_now_on(session, action)


def _redact_from_now_on(session: Session, action: Action[Any]) -> None:
    for field in names_with(type(action), SECRET):
        session.by_name.redactor.keep(getattr(action, field) or "")
