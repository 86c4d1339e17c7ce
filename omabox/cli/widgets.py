"""widget."""

from typing import Annotated, Any

import typer

from omabox.actions.input import Button
from omabox.cli.attached import Attached
from omabox.cli.framework import From, Group, command
from omabox.cli.input import Wait, report_input
from omabox.cli.naming import DASHES, Double, Narrowing, Off, Patience, Role, Target, Text, Variable, typed
from omabox.cli.options import Timeout, WindowOption
from omabox.cli.output import Report


def _finding(timeout: Patience, window: WindowOption = None, role: Role = None) -> dict[str, Any]:
    return locals()


Finding = Annotated[dict[str, Any], From(_finding)]


@command()
def _snapshot(narrowing: Narrowing, how: Finding, box: Attached) -> Report:
    """Print the widgets of every window, one a line."""
    return Report(found := box.widget.snapshot(**narrowing, **how), found.text)


@command()
def _click(
    target: Target,
    how: Finding,
    box: Attached,
    button: Annotated[Button, typer.Argument(metavar="[left|right|middle]")] = "left",
    double: Double = False,
    wait: Wait = False,
) -> Report:
    """Scroll to a widget and click it."""
    return report_input(box.widget.click(target, button, double, wait=wait, **how))


@command(**DASHES)
def _fill(
    target: Target, how: Finding, box: Attached, text: Text = None, variable: Variable = None, wait: Wait = False
) -> Report:
    """Type over what a field holds, or set a slider to a number."""
    return report_input(box.widget.fill(target, *typed(text, variable), wait=wait, **how))


@command()
def _check(target: Target, how: Finding, box: Attached, off: Off = False, wait: Wait = False) -> Report:
    """Turn a check box, a switch or a radio button on."""
    return report_input(box.widget.check(target, off, wait=wait, **how))


@command(**DASHES)
def _select(
    target: Target,
    option: Annotated[str, typer.Argument(metavar="OPTION")],
    how: Finding,
    box: Attached,
    wait: Wait = False,
) -> Report:
    """Choose an option of a drop-down or a list."""
    return report_input(box.widget.select(target, option, wait=wait, **how))


@command()
def _menu(
    labels: Annotated[list[str], typer.Argument(metavar="LABEL...")], how: Finding, box: Attached, wait: Wait = False
) -> Report:
    """Follow labels down a menu, and choose the last."""
    return report_input(box.widget.menu(labels, wait=wait, **how))


@command()
def _read(target: Target, how: Finding, box: Attached) -> Report:
    """Print a widget's value, or for one with none its state or its name."""
    found = box.widget.read(target, **how)
    if found.role in ("checkbox", "radio", "switch", "togglebutton", "menuitemcheckbox", "menuitemradio"):
        return Report(found, "checked" if "checked" in found.states else "unchecked")
    return Report(found, found.name if found.value is None else found.value)


@command()
def _wait(
    target: Target,
    timeout: Timeout,
    box: Attached,
    window: WindowOption = None,
    role: Role = None,
    value: Annotated[str | None, typer.Option(metavar="TEXT", help="And has this value.")] = None,
    gone: Annotated[bool, typer.Option("--gone", help="Until there is none.")] = False,
) -> Report:
    """Wait until a widget is there. Exits with 124 if it is not in time."""
    return Report(box.widget.wait(target, value, gone, window=window, role=role, timeout=timeout))


widget = Group.of("Drive GTK and Qt apps by name.", _snapshot, _click, _fill, _check, _select, _menu, _read, _wait)
