"""Ties a handler to the action that its second parameter names."""

from collections.abc import Awaitable, Callable
from typing import Any, TypeVar

from omabox.actions.base import Action
from omabox.actions.elements import TARGET_FIELDS
from omabox.elements import targets
from omabox.link.channels import Channel
from omabox.link.framing import Kind
from omabox.session.session import Session

Handler = Callable[[Session, Any, Channel], Awaitable[object]]
F = TypeVar("F", bound=Callable[..., Awaitable[object]])

HANDLERS: dict[type[Action[Any]], Handler] = {}


def handler(function: F) -> F:
    """For `(session, action)`, or `(session, action, channel)` if the action streams."""
    declared = function.__annotations__
    if "channel" in declared:
        HANDLERS[declared["action"]] = function
    else:
        HANDLERS[declared["action"]] = lambda session, action, _: function(session, action)
    return function


def redacting_handler(function: F) -> F:
    """For an action that reads a page or an app, which may show a secret that was typed into it."""

    async def handle(session: Session, action: Any, channel: Channel) -> object:
        redactor = session.by_name.redactor
        for field in TARGET_FIELDS:
            if target := getattr(action, field, None):
                setattr(action, field, targets.as_known(session.by_name.refs, target))
        if named := getattr(action, "secret", ""):
            redactor.keep(action.text)
        result = await redactor.over(function(session, action))
        if getattr(action, "secret", "") != named:
            await channel.send(Kind.SECRET)
        return result

    HANDLERS[function.__annotations__["action"]] = handle
    return function


def treat_as_password(session: Session, action: Any) -> None:
    """Text for a password field is a secret, though its caller did not say so."""
    action.secret = action.secret or "PASSWORD"
    session.by_name.redactor.keep(action.text)
