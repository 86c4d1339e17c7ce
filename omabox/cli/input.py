"""click, move, drag, pointer, scroll, keys and hold."""

import itertools
from pathlib import Path
from typing import Annotated, Any, NamedTuple

import typer
from typer.core import TyperCommand

from omabox.actions.input import Button, Combo, Direction, InputResult, PointerButton, Text
from omabox.actions.screen import View
from omabox.actions.values import parse_duration, parse_point
from omabox.api.shots import locate, read_view
from omabox.cli.attached import Attached
from omabox.cli.framework import From, Group, command
from omabox.cli.options import ScreenOption, Timeout, WindowOption, passed
from omabox.cli.output import Report, describe_change
from omabox.errors import UsageError

Wait = Annotated[bool, typer.Option("--wait", help="Return once the screen has settled, and say what changed.")]
AnyButton = Annotated[PointerButton, typer.Argument(metavar="[left|right|middle|back|forward]")]
Mods = Annotated[list[str] | None, typer.Option("--mod", metavar="MODS", help="Hold these, as in ctrl+shift.")]


class Aim(NamedTuple):
    """What coordinates are relative to, and whether to wait."""

    view: View | None
    options: dict[str, Any]

    def point(self, x: int, y: int) -> tuple[int, int]:
        return locate(self.view, x, y) if self.view else (x, y)


def _aim(
    timeout: Timeout,
    screen: ScreenOption = 0,
    window: WindowOption = None,
    shot: Annotated[Path | None, typer.Option("--in", metavar="SHOT", help="Use the pixels of this shot.")] = None,
    wait: Wait = False,
) -> Aim:
    if sum(map(bool, (screen, window, shot))) > 1:
        raise UsageError("--screen, --window and --in each say where to aim", hint="give only one")
    if view := read_view(shot) if shot else None:
        screen, window = view.screen, view.window
    return Aim(view, {"screen": screen, "window": window, "wait": wait, "timeout": timeout})


Aimed = Annotated[Aim, From(_aim)]


def report_input(result: InputResult) -> Report:
    return Report(result, describe_change(result.change))


# So that a negative number is an argument, and gets an error that names the screen.
NUMBERS: dict[str, Any] = {"ignore_unknown_options": True}


@command(**NUMBERS)
def click(
    x: Annotated[int, typer.Argument(metavar="X")],
    y: Annotated[int, typer.Argument(metavar="Y")],
    aim: Aimed,
    box: Attached,
    button: AnyButton = "left",
    double: Annotated[bool, typer.Option("--double", help="Click twice.")] = False,
    triple: Annotated[bool, typer.Option("--triple", help="Click three times.")] = False,
    mods: Mods = None,
) -> Report:
    """Click at a pixel of the full screenshot."""
    return report_input(box.click(*aim.point(x, y), button, double, "+".join(mods or []), triple=triple, **aim.options))


@command(**NUMBERS)
def move(
    x: Annotated[int, typer.Argument(metavar="X")],
    y: Annotated[int, typer.Argument(metavar="Y")],
    aim: Aimed,
    box: Attached,
) -> Report:
    """Move the pointer."""
    return report_input(box.move(*aim.point(x, y), **aim.options))


@command(**NUMBERS)
def drag(
    points: Annotated[tuple[int, int, int, int], typer.Argument(metavar="X1 Y1 X2 Y2")],
    aim: Aimed,
    box: Attached,
    button: Annotated[Button, typer.Option(metavar="left|right|middle", help="The button to hold.")] = "left",
    mods: Mods = None,
    via: Annotated[list[str] | None, typer.Option(metavar="X,Y", help="Pass this pixel on the way.")] = None,
) -> Report:
    """Press at one pixel, move to another and release."""
    start, end = aim.point(*points[:2]), aim.point(*points[2:])
    stops = [aim.point(*parse_point(each)) for each in via or []]
    return report_input(box.drag(*start, *end, button, "+".join(mods or []), via=stops, **aim.options))


@command()
def _down(box: Attached, button: AnyButton = "left") -> Report:
    """Press a button where the pointer is, and keep it down."""
    return report_input(box.hold_button(True, button))


@command()
def _up(box: Attached, button: AnyButton = "left") -> Report:
    """Let a button go."""
    return report_input(box.hold_button(False, button))


@command()
def _where(box: Attached) -> Report:
    return Report(place := box.find_pointer(), f"{place.x},{place.y} on screen {place.screen}")


pointer = Group("Print where the pointer is.", {"down": _down, "up": _up}, _where)


@command()
def hold(
    combo: Annotated[str, typer.Argument(metavar="COMBO")],
    duration: Annotated[str, typer.Argument(metavar="DUR", help="Up to 5m.")],
    box: Attached,
) -> Report:
    """Keep a key or a combination down for a while."""
    return report_input(box.hold_keys(combo, parse_duration(duration)))


@command()
def scroll(
    direction: Annotated[Direction, typer.Argument(metavar="up|down|left|right")],
    aim: Aimed,
    box: Attached,
    notches: Annotated[int, typer.Argument(metavar="[N]", min=1, max=1000, help="Notches of the wheel.")] = 3,
    at: Annotated[str | None, typer.Option(metavar="X,Y", help="Move the pointer there first.")] = None,
    mods: Mods = None,
) -> Report:
    """Turn the wheel."""
    point = None if at is None else aim.point(*parse_point(at))
    return report_input(box.scroll(direction, notches, point, "+".join(mods or []), **aim.options))


class StepsInOrder(TyperCommand):
    """Click would gather all -t options apart from the combinations, so each becomes a marked argument."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        marks = {"-t": "text", "--text": "text", "--pass": "pass"}
        with_value = {name for option in self.params if not getattr(option, "is_flag", True) for name in option.opts}
        words, rewritten = iter(args), []
        for word in words:
            name, equals, value = word.partition("=") if word.startswith("--") else (word, "", "")
            if word == "--":
                rewritten += [word, *words]
            elif name in marks and (equals or (value := next(words, None)) is not None):  # type: ignore[assignment]
                rewritten.append(f"\0{marks[name]}\0{value}")
            elif word.startswith("-t") and len(word) > 2:
                rewritten.append(f"\0text\0{word[2:]}")
            else:
                rewritten += [word, *itertools.islice(words, word in with_value)]
        return super().parse_args(ctx, rewritten)


def _step(word: str) -> Text | Combo:
    if not word.startswith("\0"):
        return Combo(word)
    mark, _, value = word[1:].partition("\0")
    return Text(passed(value), value) if mark == "pass" else Text(value)


@command(StepsInOrder)
def keys(
    steps: Annotated[
        list[str], typer.Argument(metavar="COMBO|-t TEXT|--pass VAR...", help="Such as ctrl+l or Return.")
    ],
    timeout: Timeout,
    box: Attached,
    text: Annotated[str | None, typer.Option("-t", "--text", metavar="TEXT", help="Type this text.")] = None,
    variable: Annotated[str | None, typer.Option("--pass", metavar="VAR", help="Type this variable's value.")] = None,
    screen: Annotated[int | None, typer.Option(min=0, metavar="N", help="Focus this screen first.")] = None,
    window: WindowOption = None,
    wait: Wait = False,
) -> Report:
    """Press keys and type text, in the order given."""
    return report_input(box.keys(*map(_step, steps), screen=screen, window=window, wait=wait, timeout=timeout))
