"""Keeping a secret that is typed as plain text out of the trace's pictures, where it could not be masked."""

import contextlib
from collections.abc import AsyncIterator, Awaitable, Callable
from typing import Any

from omabox.actions.base import Action
from omabox.actions.meanings import secret_name
from omabox.compositor.focus_watch import keyboard_layers
from omabox.session.handlers.registry import treat_as_password
from omabox.session.session import Session


async def withhold_pictures(session: Session) -> set[str]:
    """Take no pictures until all that could get the keys now has closed. Return the addresses that this adds."""
    if not session.camera:
        return set()
    scene, taking_keys = await session.compositor.scene(), await keyboard_layers(session.compositor)
    addresses = {window.address for window in scene.windows}
    addresses |= {layer.address for layer in scene.layers if layer.name in taking_keys}
    added = addresses - session.camera.with_secrets
    session.camera.with_secrets |= added
    return added


async def guard_typed_text(session: Session, action: Action[Any], *, is_password_field: bool) -> None:
    """Make the text for a password field a secret. If a secret goes into any other field, withhold the pictures."""
    if is_password_field:
        treat_as_password(session, action)
    elif secret_name(action):
        await withhold_pictures(session)


@contextlib.asynccontextmanager
async def typing_a_secret(session: Session, text: str, is_hidden: Callable[[], Awaitable[bool]]) -> AsyncIterator[None]:
    """Withhold pictures, unless `is_hidden` says that the whole text goes into a password field."""
    if not session.camera:
        yield
        return
    # A tab or a newline may lead to another field.
    is_one_field = not set(text.rstrip("\t\n")) & set("\t\n")
    if is_one_field and await is_hidden():
        yield
        return
    added = await withhold_pictures(session)
    yield
    # GTK 4 reveals that a field is a password field only once it has text.
    if is_one_field and not text.endswith(("\t", "\n")) and await is_hidden():
        session.camera.with_secrets -= added
