"""Ties a handler to the action that its second parameter names."""

from collections.abc import Awaitable, Callable
from typing import Any, TypeVar

from omabox.actions.base import Action
from omabox.actions.link import Channel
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


def discreet_handler(function: F) -> F:
    """For an action that reads a page or an app, which may show a secret that was typed into it."""

    def handle(session: Session, action: Any, _: Channel) -> Awaitable[object]:
        if getattr(action, "secret", ""):
            session.by_name.discretion.keep(action.text)
        return session.by_name.discretion.over(function(session, action))

    HANDLERS[function.__annotations__["action"]] = handle
    return function
