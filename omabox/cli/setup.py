"""config, doctor, setup, uninstall, completion and skill."""

import os
from pathlib import Path
from typing import Annotated, Literal

import typer

from omabox import runtimes
from omabox.box import lifecycle, registry
from omabox.box.options import settings
from omabox.cli.framework import command
from omabox.cli.options import Name
from omabox.cli.output import Report, note
from omabox.errors import OmaboxError, UsageError
from omabox.host import launcher
from omabox.host.caller import require_person
from omabox.setup import bar_widgets, installation


@command()
def config(
    _: Name,
    key: Annotated[str | None, typer.Argument(metavar="[KEY]", help=f"One of {', '.join(settings.KEYS)}.")] = None,
    value: Annotated[str | None, typer.Argument(metavar="[VALUE]")] = None,
    unset: Annotated[bool, typer.Option("--unset", help="Go back to the default.")] = False,
) -> Report:
    """Show or change the defaults for new boxes."""
    if unset and (key is None or value is not None):
        raise UsageError("--unset takes a key and no value", hint="write `omabox config KEY --unset`")
    if key is None:
        current = settings.current()
        return Report(current, "\n".join(f"{key} = {_text(value)}".rstrip() for key, value in current.items()))
    if value is not None or unset:
        settings.store(key, value)
        return Report({key: settings.current().get(key)})
    settings.check_key(key)
    return Report({key: (found := settings.current()[key])}, _text(found))


def _text(value: object) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    return f"{value:.4g}" if isinstance(value, float) else "" if value is None else str(value)


@command()
def doctor(_: Name) -> Report:
    """Try each thing that a box needs, and say how to fix what fails."""
    from omabox.setup.doctor import examine

    findings = examine()
    lines = [
        f"{finding.status:<4}  {finding.name:<16}  {finding.detail}"
        + (f"\n{'':24}fix: {finding.fix}" if finding.fix else "")
        for finding in findings
    ]
    healthy = all(finding.status != "fail" for finding in findings)
    return Report({"ok": healthy, "checks": findings}, "\n".join(lines), exit_code=int(not healthy))


@command()
def setup(
    _: Name,
    remove: Annotated[
        bool, typer.Option("--remove", help="Take out what setup added, and turn the guards off.")
    ] = False,
    yes: Annotated[bool, typer.Option("-y", "--yes", help="Accept each offer.")] = False,
    system: Annotated[bool, typer.Option("--system", help="Only install packages and Hyprland.")] = False,
    hyprland: Annotated[
        str | None,
        typer.Option(
            "--hyprland",
            metavar="SUITE",
            help="Replace the private Hyprland with the newest of a Debian suite: forky, sid or trixie-backports.",
        ),
    ] = None,
) -> Report:
    """Install what a box needs, the skill and completion; offer Codex's rules, the MCP server and the bar's widget."""
    if (system or hyprland) and remove:
        raise UsageError(
            "--remove leaves the system's packages", hint="use `omabox uninstall` for the private Hyprland"
        )
    if not remove:
        needs_namespaces = settings.current()["runtime"] == runtimes.DEFAULT
        installation.complete_system(unasked=yes, needs_namespaces=needs_namespaces, hyprland_suite=hyprland)
    changed = {} if system else _change_setup(remove=remove, yes=yes)
    return Report({"changed": list(map(str, changed))}, "\n".join(changed.values()))


def _change_setup(*, remove: bool, yes: bool) -> dict[Path, str]:
    from omabox import skill as guide
    from omabox.guard import agents
    from omabox.guard.agents import codex, servers

    changed: dict[Path, str] = {}
    if remove:
        if any(guards != agents.Guards() for guards in agents.status().values()):
            require_person("removing the guards")
        changed |= {path: f"Removed the guards: {path}" for path in agents.turn_off(None)}
    done = "Removed" if remove else "Added"
    installed = servers.installed()
    if codex.remove_rules() if remove else "codex" in installed and _offer_rules(accepted=yes):
        changed[codex.rules_path()] = f"{done} the rules for Codex: {codex.rules_path()}"
    names = " and ".join(installed)
    if remove or (names and _agreed(f"register omabox's MCP server with {names}", accepted=yes)):
        changed |= {path: f"{done} the MCP server: {path}" for path in servers.register(wanted=not remove)}
    changed |= {link: f"{done} the skill: {link}" for link in (guide.remove() if remove else guide.install(note))}
    for widget in _remove_widgets() if remove else _offer_widget(accepted=yes):
        changed[widget.config] = f"{done} the widget: {widget.config}; {widget.afterwards}"
    return changed | {path: f"{done} completion: {path}" for path in installation.set_completions(wanted=not remove)}


@command()
def uninstall(
    _: Name,
    purge: Annotated[bool, typer.Option("--purge", help="Your saves, traces and settings too.")] = False,
    yes: Annotated[bool, typer.Option("-y", "--yes", help="Do not ask.")] = False,
) -> Report:
    """End every box, undo setup, and remove omabox's own files."""
    require_person("uninstall")
    places = installation.removable(purge=purge)
    question = f"End every box, and remove {', '.join(map(str, places)) or 'what setup added'}?"
    if not yes and not (os.isatty(0) and typer.confirm(question, err=True)):
        raise OmaboxError("nothing was removed", hint="agree in a terminal, or pass --yes")
    for record in registry.all_boxes():
        lifecycle.down(record)
    lines = list(_change_setup(remove=True, yes=True).values())
    if not launcher.is_in_own_environment():
        note("remove the program as you installed it, such as with `pipx uninstall omabox`")
    if left := installation.remove(places):
        raise OmaboxError(f"could not remove {', '.join(map(str, left))}", hint="remove that as root")
    return Report({"removed": list(map(str, places))}, "\n".join([*lines, *(f"Removed {place}" for place in places)]))


@command()
def completion(
    _: Name, shell: Annotated[Literal["bash", "zsh", "fish"], typer.Argument(metavar="bash|zsh|fish")]
) -> Report:
    """Print the script that completes omabox's commands in a shell. setup installs it."""
    return Report({"text": (script := installation.completion_script(shell))}, script)


def _agreed(deed: str, *, accepted: bool) -> bool:
    if not accepted and not os.isatty(0):
        note(f"to {deed}, run `omabox setup --yes`")
        return False
    return accepted or typer.confirm(f"{deed[0].upper()}{deed[1:]}?", default=True, err=True)


def _offer_rules(*, accepted: bool) -> bool:
    from omabox.cli.judge import BOX_COMMANDS
    from omabox.guard.agents import codex

    deed = "let Codex run omabox's box commands, but not `host`, outside its sandbox and unasked"
    return _agreed(deed, accepted=accepted or codex.has_rules()) and codex.add_rules(BOX_COMMANDS)


def _remove_widgets() -> list[bar_widgets.Widget]:
    everywhere: list[bar_widgets.Widget] = [bar_widgets.WaybarModule(), bar_widgets.ShellPlugin()]
    return [widget for widget in everywhere if widget.remove()]


def _offer_widget(*, accepted: bool) -> list[bar_widgets.Widget]:
    if not (widget := bar_widgets.widget_for_this_desktop()):
        note("found neither Omarchy 4 nor a Waybar config, so there is no bar to add the widget to")
    elif _agreed(f"add the omabox widget to {widget.name}, in {widget.config}", accepted=accepted):
        return [widget] if widget.add() else []
    return []


@command()
def skill(_: Name) -> Report:
    """Print the guide for agents."""
    from omabox.skill import text

    return Report({"text": text()}, text())
