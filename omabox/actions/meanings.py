"""The kinds of value that several actions share. What omabox does with a field follows from these, not its name."""

import os
from typing import Annotated, Any

from msgspec import Meta, Struct

from omabox.actions.fields import Argument, Described, Meaning, Option, names_with
from omabox.actions.values import (
    LONGEST_DURATION,
    Region,
    format_duration,
    parse_duration,
    parse_point,
    parse_region,
)
from omabox.errors import UsageError


def _show_duration(seconds: float) -> str:
    return f"{seconds * 1000:g}ms" if 0 < seconds < 1 else format_duration(seconds)


def _accept_region(value: Any) -> Any:
    if isinstance(value, tuple):
        return Region(*value)
    return parse_region(value) if isinstance(value, str) else value


def _accept_secret_name(value: Any) -> Any:
    if isinstance(value, bool):
        return "SECRET" if value else ""
    return value


def _accept_command(argv: Any) -> Any:
    if isinstance(argv, str):
        raise UsageError(f"the command {argv!r} is one string", hint='pass a list, such as ["sh", "-c", LINE]')
    return [os.fspath(word) if isinstance(word, os.PathLike) else word for word in argv]


DURATION = Meaning(
    metavar="DUR",
    parse=parse_duration,
    show=_show_duration,
    accept=lambda value: parse_duration(value) if isinstance(value, str) else value,
    python_type="float | str",
)
# It lengthens the action's deadline, and a fork waits longer than it says.
TIMEOUT = Meaning()
REGION = Meaning(
    metavar="'X,Y WxH'",
    parse=parse_region,
    accept=_accept_region,
    python_type="Region | str | tuple[int, int, int, int]",
)
POINT = Meaning(metavar="X,Y", parse=parse_point)
# A command line takes a word such as -20 as this number, and not as an option.
SIGNED = Meaning()
# Pixels of a screenshot. With `--in SHOT`, a command line gives them as pixels of that file.
PIXEL_X, PIXEL_Y, PIXEL = Meaning(), Meaning(), Meaning()
SCREEN = Meaning()
# A fork replaces a ref or a window's address by a name that finds the same thing in the new box.
TARGET, WINDOW = Meaning(), Meaning()
MODIFIERS = Meaning(metavar="MODS", parse="+".join, repeats=True)
# On a command line it may start with a dash.
FREE_TEXT = Meaning()
# The action is followed by a wait for this text, within the action's own timeout.
EXPECTED_TEXT = Meaning()
# If it is set, the action waits for what follows, and so also mentions any new errors of the apps.
AWAITS_EFFECT = Meaning()
# A job's id. A fork replaces it by that of the same job in the new box.
JOB = Meaning()
# Words for another program. A command line passes on any option that omabox does not know, and --json as -j.
PASSED_ON = Meaning()
# On a command line, it follows from the name of the picture's file.
IMAGE_FORMAT = Meaning()
# It stays out of traces and reports if the SECRET_NAME beside it is set. In a dict, each key names its value.
SECRET = Meaning()
SECRET_NAME = Meaning(accept=_accept_secret_name, python_type="str | bool")
# On a command line, omabox's own options end where it starts.
COMMAND = Meaning(
    metavar="-- CMD...", accept=_accept_command, python_type="Sequence[str | os.PathLike[str]]", repeats=True
)
# Left out, it is the caller's current folder if the box has that too.
WORKING_FOLDER = Meaning()

# From Python or a command line it is a folder of the host, which is copied in if the box does not see it.
PLUGIN_FOLDER = Meaning(accept=os.fspath, python_type="str | os.PathLike[str]")

# These never reach a box. They mark parameters of commands, for the guard to judge.
READS_HOST_PATH, WRITES_HOST_PATH = Meaning(), Meaning()
HOST_VARIABLE = Meaning()
CHANGES_SETTINGS = Meaning()
OTHER_RUNTIME = Meaning()

DEFAULT_TIMEOUT = 10.0

Duration = Annotated[float, Meta(ge=0, le=LONGEST_DURATION), DURATION]
Timeout = Annotated[Duration, TIMEOUT]
ScreenIndex = Annotated[int, Meta(ge=0), SCREEN]
Selector = Annotated[str, WINDOW]
Position = Annotated[int, Meta(ge=-100_000, le=100_000), SIGNED]
SomeText = Annotated[str, Meta(min_length=1, max_length=2000, pattern=r"\S")]
HostPathToRead = Annotated[str, READS_HOST_PATH]
HostPathToWrite = Annotated[str, WRITES_HOST_PATH]
VariableName = Annotated[str, HOST_VARIABLE]

# Whole fields, with their help, that many actions have.
SELECTOR_HELP = "active, 0xADDRESS, pid:N, class:REGEX, title:REGEX, layer:NAME, or a class or part of a title."
TimeoutOption = Annotated[Timeout, Option("Give up after this long.")]
TimeLimit = Annotated[Timeout | None, Option("Give up after this long.")]
ScreenOption = Annotated[ScreenIndex, Option("The screen, counted from 0.")]
WindowOption = Annotated[Selector | None, Option(f"This window: {SELECTOR_HELP}", metavar="SEL")]
WindowArgument = Annotated[Selector, Argument(f"The window: {SELECTOR_HELP}", "SEL")]
RegionOption = Annotated[Annotated[Region, REGION] | None, Option("Only this region.", "-g", "--geometry")]
Expect = Annotated[
    SomeText | None,
    EXPECTED_TEXT,
    AWAITS_EFFECT,
    Option("Then wait until this text shows. Case counts.", metavar="TEXT"),
]
ExpectTimeout = Annotated[Timeout, Option("Wait this long for the expected text.")]
Gone = Annotated[bool, Option("Wait until there is none.")]
SecretName = Annotated[str, SECRET_NAME, Described("A name that hides the text in reports.")]


def secret_name(holder: Struct) -> str:
    """Return the name of the secret that an action or a step holds, which is empty if it holds none."""
    return next((getattr(holder, field) for field in names_with(type(holder), SECRET_NAME)), "")
