"""Wiring the guards into the agents' own settings, and taking them out again."""

from pathlib import Path

from omabox.errors import UsageError
from omabox.guard import display_variables
from omabox.guard.agents import claude, codex
from omabox.guard.agents.edits import Change, Guards
from omabox.host import launcher
from omabox.system import folders

__all__ = ["Guards", "folders_of_settings", "status", "turn_off", "turn_on"]

AGENTS = {"claude": claude, "codex": codex}


def folders_of_settings() -> list[Path]:
    return [agent.folder() for agent in AGENTS.values()]


def status() -> dict[str, Guards]:
    return {name: agent.guards() for name, agent in AGENTS.items()}


def _chosen(name: str | None) -> list[str]:
    if name is not None and name not in AGENTS:
        raise UsageError(f"{name!r} is not claude or codex", hint=f"guard any other with `omabox guard exec -- {name}`")
    return [name] if name else list(AGENTS)


def turn_on(name: str | None, *, approval: bool, sandbox: bool) -> list[Path]:
    """Turn guards on, keeping any that are on already, so that this cannot turn one off. Return the changed files."""
    if sandbox and name == "codex":
        raise UsageError("Codex runs its commands in a sandbox of its own", hint="use that, and drop --sandbox")
    changes: list[Change] = []
    for chosen in _chosen(name):
        agent = AGENTS[chosen]
        current = agent.guards()
        changes += agent.changes(Guards(True, approval or current.approval, sandbox or current.sandbox))
    display_variables.write_stand_ins()
    launcher.improve_script()
    return [change.path for change in changes if change.apply()]


def turn_off(name: str | None) -> list[Path]:
    changes = [change for chosen in _chosen(name) for change in AGENTS[chosen].changes(Guards())]
    changed = [change.path for change in changes if change.apply()]
    if name is None:
        folders.remove_tree(display_variables.stand_ins())
    return changed
