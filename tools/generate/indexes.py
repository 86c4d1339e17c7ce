"""The indexes that let a command load only its own modules."""

import importlib
import pkgutil
from typing import Any

import omabox.actions
import omabox.cli.commands
from omabox.actions import catalog
from omabox.actions.base import Action, Effect, Handwritten
from tools.generate import NOTICE


def _import_all(package: Any) -> None:
    for module in pkgutil.iter_modules(package.__path__):
        importlib.import_module(f"{package.__name__}.{module.name}")


def module_of(declared: Any) -> str:
    return str(declared.__module__.rpartition(".")[2])


def actions() -> list[type[Action[Any]]]:
    """Return every action, by its module and then as declared there."""
    _import_all(omabox.actions)
    return sorted(catalog.LOADED.values(), key=module_of)


def _derived_commands() -> dict[str, type[Action[Any]]]:
    found: dict[str, type[Action[Any]]] = {}
    for action in actions():
        for path in action.names.paths:
            if path in found:
                raise SystemExit(f"{found[path].__name__} and {action.__name__} both want the command {path!r}")
            if not isinstance(path, Handwritten):
                found[path] = action
    return found


def of_actions() -> dict[str, str]:
    modules = {action.action_name: module_of(action) for action in actions()}
    commands = {path: action.action_name for path, action in _derived_commands().items()}
    source = f'''"""Where each action is declared. {NOTICE}"""

# The module of each action.
MODULES = {modules!r}
# The action of each command that is not handwritten.
COMMANDS = {commands!r}
'''
    return {"omabox/actions/index.py": source}


def of_commands() -> dict[str, str]:
    from omabox.cli import handwritten

    _import_all(omabox.cli.commands)
    written = sorted(handwritten.LOADED.values(), key=lambda command: module_of(command.function))
    modules = {command.path: module_of(command.function) for command in written}
    derived = _derived_commands()
    # A name such as "run -d" is a form of a command, and not a command of its own.
    declared = [str(path) for action in actions() for path in action.names.paths if " -" not in path]
    paths = {path: "" if path in derived else modules[path] for path in declared} | modules
    routine = sorted({"run", *(path for path, action in derived.items() if action.effect is not Effect.PERSON)})
    source = f'''"""Every command. {NOTICE}"""

# The module of `commands` that has each command. It is empty for one that follows from an action.
PATHS = {paths!r}
# The commands that a box's keeper can parse and carry out by itself.
ROUTINE = {{{", ".join(map(repr, routine))}}}
'''
    return {"omabox/cli/index.py": source}
