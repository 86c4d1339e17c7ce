"""Whether `omabox stop --hold` keeps the user's agents stopped. It is a file, so that it covers boxes yet to come."""

import os
from pathlib import Path
from typing import Any

from omabox.actions.base import Action, Caller, Effect
from omabox.box import registry
from omabox.errors import AgentsStopped
from omabox.system import folders


def marker() -> Path:
    return folders.runtime() / "agents-stopped"


def is_on() -> bool:
    return marker().exists()


def check(known_marker: Path | None = None) -> None:
    """Raise if agents are stopped. A caller that checks often can pass the marker's path, to save looking it up."""
    if os.access(known_marker or marker(), os.F_OK):
        raise AgentsStopped("a person has stopped all agents", hint="tell the user, who can run `omabox resume`")


def applies_to(action: Action[Any], caller: Caller) -> bool:
    """Return whether a stop refuses this call. One with no mark may be an agent's script or REST call all the same."""
    return caller.role != "person" and action.effect not in (Effect.PERSON, Effect.WATCH)


def turn(*, on: bool) -> None:
    if on:
        marker().touch()
    else:
        marker().unlink(missing_ok=True)
    registry.announce_change()
