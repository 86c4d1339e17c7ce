"""What `setup` adds to the user's agents, bar and shells, and taking it out again."""

from collections.abc import Callable
from pathlib import Path

from omabox import skill
from omabox.box import lifecycle, registry
from omabox.errors import OmaboxError
from omabox.guard import agents
from omabox.guard.agents import claude, codex, servers
from omabox.host import launcher
from omabox.host.caller import require_person
from omabox.host.printing import note
from omabox.setup import bar_widgets, installation

# A line for each file that changed, by its path.
Changes = dict[Path, str]

CODEX_OFFER = "let Codex run omabox's box commands, but not `host`, outside its sandbox and unasked"


def _lines(what: str, paths: list[Path]) -> Changes:
    return {path: f"{what}: {path}" for path in paths}


def _update_guards() -> Changes:
    try:
        return _lines("Updated the guards", claude.update_hook())
    except OmaboxError as error:
        note(f"could not check Claude Code's guards: {error.problem}")
        return {}


def add(accepts: Callable[[str], bool], box_commands: Callable[[], list[str]]) -> Changes:
    """Add the skill and completion, and whatever else the user accepts. Update what they have accepted before."""
    changes = _update_guards()
    installed = servers.installed()
    has_rules = "codex" in installed and codex.has_rules()
    if "codex" in installed and (has_rules or accepts(CODEX_OFFER)) and codex.add_rules(box_commands()):
        changes |= _lines(f"{'Updated' if has_rules else 'Added'} the rules for Codex", [codex.rules_path()])
    if not servers.is_registered() and accepts(f"register omabox's MCP server with {' and '.join(installed)}"):
        changes |= _lines("Added the MCP server", servers.register(wanted=True))
    changes |= _lines("Added the skill", skill.install(note))
    widget = bar_widgets.widget_for_this_desktop()
    if not widget:
        note("found neither Omarchy 4 nor a Waybar config, so there is no bar to add the widget to")
    elif widget.is_added():
        changes |= {path: f"Updated the widget: {path}; {widget.afterwards}" for path in widget.update()}
    elif accepts(f"add the omabox widget to {widget.name}, in {widget.config}") and widget.add():
        changes[widget.config] = f"Added the widget: {widget.config}; {widget.afterwards}"
    return changes | _lines("Added completion", installation.set_completions(wanted=True))


def remove() -> Changes:
    """Take out all that `add` can add, and turn the guards off."""
    if any(guards != agents.Guards() for guards in agents.status().values()):
        require_person("removing the guards")
    changes = _lines("Removed the guards", agents.turn_off(None))
    if codex.remove_rules():
        changes |= _lines("Removed the rules for Codex", [codex.rules_path()])
    changes |= _lines("Removed the MCP server", servers.register(wanted=False))
    changes |= _lines("Removed the skill", skill.remove())
    for widget in (bar_widgets.WaybarModule(), bar_widgets.ShellPlugin()):
        if widget.remove():
            changes[widget.config] = f"Removed the widget: {widget.config}; {widget.afterwards}"
    return changes | _lines("Removed completion", installation.set_completions(wanted=False))


def uninstall(places: list[Path]) -> list[str]:
    """End every box, undo setup and remove these places. Return a line for each thing that was done."""
    for record in registry.all_boxes():
        lifecycle.down(record)
    lines = list(remove().values())
    if not launcher.is_in_own_environment():
        note("remove the program as you installed it, such as with `pipx uninstall omabox`")
    if left := installation.remove(places):
        raise OmaboxError(f"could not remove {', '.join(map(str, left))}", hint="remove that as root")
    return [*lines, *(f"Removed {place}" for place in places)]
