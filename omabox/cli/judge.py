"""What an omabox call would do beyond a box, from the words that it parses to. Nothing is carried out."""

import os
from collections.abc import Iterator
from typing import Any

import typer

from omabox import runtimes
from omabox.box.guard_limits import GuardLimits
from omabox.cli.main import MODULES, app

# The commands that allowing `omabox` allows, each with its subcommands. One that is not listed waits for a person.
WITHIN_A_BOX = {
    **dict.fromkeys(["up", "down", "ls", "log", "run", "shot", "click", "move", "drag", "scroll", "keys", "hold"], ""),
    **dict.fromkeys(["windows", "layers", "hyprctl", "restart-shell", "save", "peek", "handover", "trace"], ""),
    **dict.fromkeys(["fork", "watch", "approvals", "deny", "stop", "batch", "doctor", "completion", "skill"], ""),
    "jobs": "log wait stop",
    "wait": "still change window layer tray notification control cmd",
    "pointer": "down up",
    "browser": "open snapshot text click fill type select check upload hover press drag scroll wait dialog eval "
    "back forward reload shot console requests downloads tabs switch close",
    "widget": "snapshot click fill check select menu read wait",
    "window": "focus close move resize",
    "screen": "list add set rm",
    "theme": "set",
    "saves": "rm",
    "file": "put get ls",
    "clipboard": "get set types",
    "net": "allow",
    "secret": "set get list",
    "notifications": "invoke dismiss",
    "tray": "list click menu",
    "record": "start stop",
}
BOX_COMMANDS = [name for name in MODULES if name in WITHIN_A_BOX]
ONLY_REPORTS = {"", "image", "guard", "guard check", "guard log"}
# Why the others wait.
BEYOND_A_BOX = {
    "host": "runs on the real desktop",
    "guard": "changes or leaves the guards",
    "setup": "changes settings",
    "uninstall": "removes omabox",
    "config": "changes settings",
    **dict.fromkeys(["serve", "mcp"], "takes orders that are not judged"),
    "image": "installs packages from the network, or removes an image",
    "approve": "answers for the user",
    **dict.fromkeys(["takeover", "release", "keys-to-box", "clip", "bar", "panel", "resume"], "is for a person"),
}

# By command and parameter: whether the host path that it takes is written to.
HOST_PATHS = {
    "up": (UP := {"ro_bind": False, "overlay": False, "plugin": False}),
    "run": UP | {"env_file": False, "out": True},
    "shot": {"file": True},
    "browser shot": {"file": True},
    "browser upload": {"files": False},
    "file put": {"source": False},
    "file get": {"dest": True},
    "clipboard get": {"output": True},
    "clipboard set": {"path": False},
    "batch": {"file": False},
    "trace": {"file": True, "output": True},
    "fork": {"env_file": False},
    "record stop": {"file": True},
}


def objections(arguments: list[str], bounds: GuardLimits) -> dict[str, str]:
    """Each word that needs a person's consent, and why."""
    found: dict[str, str] = {}
    path = ""
    values: dict[str, Any] = {}
    try:
        for path, command, values in _parsed(arguments):
            found |= _of_parameters(path, command, values, bounds)
    except typer.TyperException:
        # The call itself will fail at the same word.
        return found
    name, _, subcommand = path.partition(" ")
    shows_a_setting = name == "config" and not _given(values, "value") and not _given(values, "unset")
    is_listed = name in WITHIN_A_BOX and subcommand in ("", *WITHIN_A_BOX[name].split())
    if not (is_listed or path in ONLY_REPORTS or shows_a_setting or _given(values, "help")):
        found[subcommand or name] = BEYOND_A_BOX.get(name, "is not known to stay within a box")
    return found


def _given(values: dict[str, Any], name: str) -> list[str]:
    value = values.get(name)
    return [
        str(item) for item in (value if isinstance(value, list | tuple) else [value]) if isinstance(item, str | bool)
    ]


def _parsed(arguments: list[str]) -> Iterator[tuple[str, Any, dict[str, Any]]]:
    command: Any = typer.main.get_command(app)
    names: list[str] = []
    context = None
    while command:
        context = command.context_class(command, parent=context, **command.context_settings)
        values, rest, _ = command.make_parser(context).parse_args(list(arguments))
        yield " ".join(names), command, values
        if not rest or not hasattr(command, "get_command"):
            return
        command, names, arguments = command.get_command(context, rest[0]), [*names, rest[0]], rest[1:]


def _of_parameters(path: str, command: Any, values: dict[str, Any], bounds: GuardLimits) -> dict[str, str]:
    found: dict[str, str] = {}
    for parameter in command.params:
        given = _given(values, parameter.name)
        if given and "--pass" in parameter.opts:
            found |= dict.fromkeys(given, "hands on a variable with --pass")
        if given and parameter.name in ("runtime", "image"):
            found |= dict.fromkeys(
                set(given) - {runtimes.DEFAULT}, "uses your container engine, cluster or cloud account"
            )
        if given and parameter.name == "install_completion":
            found["--install-completion"] = "changes settings"
        if (writes := HOST_PATHS.get(path, {}).get(parameter.name)) is not None:
            for word in (word for word in given if word != "-"):
                source = word.partition(":")[0] if parameter.name == "ro_bind" and not os.path.exists(word) else word
                # Some options expand a ~ that the shell left, and some do not.
                for place in {source, os.path.expanduser(source)}:
                    if objection := bounds.objection(place, writes=writes):
                        found[word] = f"uses {place}, which {objection}"
    return found
