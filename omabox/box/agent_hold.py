"""Whether `omabox stop --hold` keeps the user's agents stopped. It is a file, so that it covers boxes yet to come."""

import os
from pathlib import Path

from omabox import folders
from omabox.box import registry
from omabox.errors import AgentsStopped


def marker() -> Path:
    return folders.runtime() / "agents-stopped"


def is_on() -> bool:
    return marker().exists()


def check(known_marker: Path | None = None) -> None:
    """Raise if agents are stopped. A caller that checks often can save finding the marker each time."""
    if os.access(known_marker or marker(), os.F_OK):
        raise AgentsStopped("a person has stopped all agents", hint="tell the user, who can run `omabox resume`")


def turn(*, on: bool) -> None:
    if on:
        marker().touch()
    else:
        marker().unlink(missing_ok=True)
    registry.announce_change()
