"""config, doctor, setup, uninstall, completion and skill."""

import os
from typing import Annotated, Literal

import typer

from omabox import runtimes
from omabox.actions.fields import Argument, Option
from omabox.actions.meanings import CHANGES_SETTINGS
from omabox.actions.reports import Report
from omabox.box.options import settings
from omabox.cli.handwritten import command
from omabox.cli.inspection import box_commands
from omabox.cli.invocation import Invocation
from omabox.errors import OmaboxError, UsageError
from omabox.grammar.reach import ONLY_REPORTS, WITHIN_A_BOX, Reach
from omabox.host.caller import require_person
from omabox.host.printing import note
from omabox.setup import installation, integrations
from omabox.skill import Topic
from omabox.skill import text as skill_text
from omabox.system.hardware_packages import local_names


def _as_text(value: object) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, float):
        return f"{value:.4g}"
    return "" if value is None else str(value)


@command("config", ONLY_REPORTS)
def config(
    call: Invocation,
    key: Annotated[str | None, Argument(f"One of {', '.join(settings.KEYS)}.")] = None,
    value: Annotated[str | None, CHANGES_SETTINGS, Argument("Its new value.")] = None,
    unset: Annotated[bool, CHANGES_SETTINGS, Option("Go back to the default.")] = False,
) -> Report:
    """Show or change the defaults for new boxes, how you are notified, and the factor for a slow machine."""
    if unset and (key is None or value is not None):
        raise UsageError("--unset takes a key and no value", hint="write `omabox config KEY --unset`")
    if key is None:
        current = settings.current()
        return Report(current, "\n".join(f"{key} = {_as_text(value)}".rstrip() for key, value in current.items()))
    if value is not None or unset:
        settings.store(key, value)
        return Report({key: settings.current().get(key)})
    settings.check_key(key)
    found = settings.current()[key]
    return Report({key: found}, _as_text(found))


@command("doctor", WITHIN_A_BOX)
def doctor(call: Invocation) -> Report:
    """Try each thing that a box needs, and say how to fix what fails."""
    from omabox.setup.doctor import examine

    findings, lines = examine(), []
    for finding in findings:
        lines.append(f"{finding.status:<4}  {finding.name:<16}  {finding.detail}")
        if finding.fix:
            lines.append(f"{'':24}fix: {finding.fix}")
    healthy = all(finding.status != "fail" for finding in findings)
    return Report({"ok": healthy, "checks": findings}, "\n".join(lines), exit_code=0 if healthy else 1)


def _ask(offer: str) -> bool:
    if not os.isatty(0):
        note(f"to {offer}, run `omabox setup --yes`")
        return False
    return typer.confirm(f"{offer[0].upper()}{offer[1:]}?", default=True, err=True)


def _offer_hardware(*, is_wanted: bool, yes: bool) -> None:
    """Offer the packages for fake hardware. Few need them, so neither --yes nor the default answer installs them."""
    from omabox.setup import hardware

    packages = hardware.missing()
    if not packages:
        return
    offer = f"install {', '.join(local_names(packages))}, for `up --fake`"
    if not is_wanted and not yes and os.isatty(0):
        is_wanted = typer.confirm(f"Also {offer}?", default=False, err=True)
    if is_wanted:
        hardware.install(packages, unasked=yes)
    else:
        note(f"to {offer}, {hardware.HOW_TO_INSTALL}")


@command("setup", Reach("changes settings"))
def setup(
    call: Invocation,
    remove: Annotated[bool, Option("Take out what setup added, and turn the guards off.")] = False,
    yes: Annotated[bool, Option("Accept each offer.", "-y", "--yes")] = False,
    system: Annotated[bool, Option("Only install packages and Hyprland.")] = False,
    hyprland: Annotated[
        str | None,
        Option(
            "Replace the private Hyprland with the newest of a Debian suite: forky, sid or trixie-backports.",
            metavar="SUITE",
        ),
    ] = None,
    hardware: Annotated[bool, Option("Only install the optional packages for `up --fake`.")] = False,
) -> Report:
    """Install what a box needs, the skill and completion; offer Codex's rules, the MCP server and the bar's widget."""
    if remove:
        if system or hyprland or hardware:
            hint = "use `omabox uninstall` for the private Hyprland"
            raise UsageError("--remove leaves the system's packages", hint=hint)
        changed = integrations.remove()
    elif hardware and not (system or hyprland):
        _offer_hardware(is_wanted=True, yes=yes)
        changed = {}
    else:
        needs_namespaces = settings.current()["runtime"] == runtimes.DEFAULT
        installation.complete_system(unasked=yes, needs_namespaces=needs_namespaces, hyprland_suite=hyprland)
        changed = {} if system else integrations.add(lambda offer: yes or _ask(offer), box_commands)
        if hardware or not system:
            _offer_hardware(is_wanted=hardware, yes=yes)
    return Report({"changed": list(map(str, changed))}, "\n".join(changed.values()))


@command("uninstall", Reach("removes omabox"))
def uninstall(
    call: Invocation,
    purge: Annotated[bool, Option("Remove your saves, traces and settings too.")] = False,
    yes: Annotated[bool, Option("Do not ask.", "-y", "--yes")] = False,
) -> Report:
    """End every box, undo setup, and remove omabox's own files."""
    require_person("uninstall")
    places = installation.removable(purge=purge)
    question = f"End every box, and remove {', '.join(map(str, places)) or 'what setup added'}?"
    if not yes and not (os.isatty(0) and typer.confirm(question, err=True)):
        raise OmaboxError("nothing was removed", hint="agree in a terminal, or pass --yes")
    return Report({"removed": list(map(str, places))}, "\n".join(integrations.uninstall(places)))


@command("completion", WITHIN_A_BOX)
def completion(call: Invocation, shell: Annotated[Literal["bash", "zsh", "fish"], Argument("The shell.")]) -> Report:
    """Print the script that completes omabox's commands in a shell. setup installs it."""
    script = installation.completion_script(shell)
    return Report({"text": script}, script)


@command("skill", WITHIN_A_BOX)
def skill(call: Invocation, topic: Annotated[Topic | None, Argument("One of its further pages.")] = None) -> Report:
    """Print the guide for agents."""
    page = skill_text(topic)
    return Report({"text": page}, page)
