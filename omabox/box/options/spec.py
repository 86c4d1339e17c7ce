"""The options of `up`, each declared once. Every front end, the settings, forks and the guard follow from these."""

from collections.abc import Callable
from functools import cache
from typing import Annotated, Any, Literal, get_args

from msgspec import Struct

from omabox import runtimes
from omabox.actions.fields import Field, Meaning, Option, fields_of
from omabox.actions.meanings import OTHER_RUNTIME, READS_HOST_PATH, Duration
from omabox.actions.values import FAKE_DEVICES, format_duration, parse_duration, parse_theme
from omabox.box.names import Name
from omabox.box.options import parsers

DesktopName = Literal["auto", "omarchy", "plain"]
RendererName = Literal["auto", "gpu", "labwc", "cpu"]
NetworkName = Literal["host", "isolated"]

# A path that may be followed by a colon and its place in the box.
BIND = Meaning()


class UpOption(Meaning, eq=False, kw_only=True):
    """Marks a field of Spec as an option. `accept` checks a value from any front end."""

    accept: Callable[[Any], Any]
    python_type: str = "str"
    # Its type in REST and MCP. With None, they do not offer it.
    json_type: Any = str
    # config.toml can hold a default for it.
    is_setting: bool = False
    # It names nothing on the host, so MCP offers it.
    is_portable: bool = False
    # A fork starts with the same value.
    is_inherited: bool = True
    needs_bubblewrap: bool = False


def _switch(json_type: Any = bool, **traits: bool) -> UpOption:
    return UpOption(accept=parsers.switch, python_type="bool", json_type=json_type, **traits)  # type: ignore[arg-type]


def _choice(what: str, names: Any, *, is_portable: bool = False) -> UpOption:
    accept, metavar = parsers.one_of(what, get_args(names)), "|".join(get_args(names))
    return UpOption(accept=accept, metavar=metavar, json_type=names, is_setting=True, is_portable=is_portable)


def _paths(accept: Callable[[Any], Any], *, needs_bubblewrap: bool = False) -> UpOption:
    python_type = "Iterable[str | os.PathLike[str]]"
    return UpOption(accept=accept, python_type=python_type, json_type=list[str], needs_bubblewrap=needs_bubblewrap)


class Spec(Struct, kw_only=True):
    """The box that the options describe."""

    size: Annotated[
        str,
        Option("The screen's pixels, or host for those of yours.", metavar="WxH[@HZ]|host"),
        UpOption(accept=parsers.size, is_setting=True, is_portable=True),
    ] = "1920x1080"
    scale: Annotated[
        float,
        Option("A scale that divides the size.", metavar="S"),
        UpOption(accept=parsers.scale, python_type="float | str", json_type=float, is_setting=True, is_portable=True),
    ] = 1.0
    idle: Annotated[
        float,
        Option("Go down when unused this long; 0 for never.", metavar="DUR"),
        UpOption(
            accept=parse_duration, show=format_duration, python_type="float | str", json_type=Duration, is_setting=True
        ),
    ] = 7200.0
    layout: Annotated[
        str | None,
        Option("The keyboard layout, such as de or 'us(dvorak)'.", metavar="XKB"),
        UpOption(accept=parsers.layout, is_setting=True, is_portable=True),
    ] = None
    # Each is a source and its destination.
    ro_bind: Annotated[
        list[list[str]],
        Option("Also see this folder, read-only.", metavar="DIR[:DEST]"),
        _paths(parsers.binds),
        READS_HOST_PATH,
        BIND,
    ] = []
    overlay: Annotated[
        list[str],
        Option("Also see this folder, and discard writes to it.", metavar="DIR"),
        _paths(parsers.folders),
        READS_HOST_PATH,
    ] = []
    env: Annotated[
        dict[str, str],
        Option("Set a variable for everything in the box.", metavar="K=V"),
        UpOption(
            accept=parsers.session_env,
            repeats=True,
            python_type="Mapping[str, str] | Iterable[str]",
            json_type=dict[str, str],
        ),
    ] = {}
    desktop: Annotated[
        str, Option("auto is Omarchy, if it is installed."), _choice("desktop", DesktopName, is_portable=True)
    ] = "auto"
    render: Annotated[
        str, Option("What draws. auto takes the first that works."), _choice("renderer", RendererName)
    ] = "auto"
    screens: Annotated[
        int,
        Option("That many screens side by side, up to 8."),
        UpOption(accept=parsers.screens, python_type="int | str", json_type=int, is_portable=True),
    ] = 1
    theme: Annotated[
        str | None,
        Option("An Omarchy theme in place of yours.", metavar="NAME"),
        UpOption(accept=parse_theme, is_portable=True, needs_bubblewrap=True),
    ] = None
    plugin: Annotated[
        list[str],
        Option("Bind and enable this plugin of Omarchy 4's shell.", metavar="PATH"),
        _paths(parsers.folders, needs_bubblewrap=True),
        READS_HOST_PATH,
    ] = []
    stock_bar: Annotated[
        bool, Option("Omarchy's own bar layout in place of yours."), _switch(needs_bubblewrap=True)
    ] = False
    fixed_look: Annotated[
        bool,
        Option("The same fonts, themes, locale and time zone on any host, for baselines."),
        _switch(is_setting=True, is_portable=True),
    ] = False
    no_shell: Annotated[bool, Option("Start no bar, background or notifications."), _switch()] = False
    xwayland: Annotated[bool, Option("Run an X server for X11 apps."), _switch(is_setting=True, is_portable=True)] = (
        False
    )
    systemd: Annotated[bool, Option("Run `systemd --user`."), _switch(is_setting=True, needs_bubblewrap=True)] = False
    interactive: Annotated[
        bool, Option("Show it as a window that you drive."), _switch(json_type=None, is_inherited=False)
    ] = False
    from_save: Annotated[
        str | None,
        Option("Start with this save's HOME.", "--from", metavar="SAVE"),
        UpOption(accept=parsers.save_name, json_type=Name, is_portable=True),
    ] = None
    net: Annotated[
        str, Option("Share the host's network, or reach nothing."), _choice("network", NetworkName, is_portable=True)
    ] = "host"
    allow: Annotated[
        list[str],
        Option("Isolate the box, but for these ports and domains.", metavar="PORT|DOMAIN,..."),
        UpOption(
            accept=parsers.allowed, python_type="Iterable[str | int] | str | int", json_type=list[str], is_portable=True
        ),
    ] = []
    publish: Annotated[
        list[str],
        Option("Bring a port of the box to the host's loopback.", metavar="HOST:BOX"),
        UpOption(accept=parsers.published, python_type="Iterable[str] | str", json_type=list[str], is_inherited=False),
    ] = []
    runtime: Annotated[
        str,
        Option(f"What holds the box: {', '.join(runtimes.OFFERS)}.", metavar="NAME"),
        UpOption(accept=parsers.one_of("runtime", runtimes.OFFERS), is_setting=True),
        OTHER_RUNTIME,
    ] = runtimes.DEFAULT
    image: Annotated[
        str | None,
        Option("For the other runtimes: one of `omabox image`, or a registry's.", metavar="NAME"),
        UpOption(accept=parsers.image, is_setting=True),
        OTHER_RUNTIME,
    ] = None
    cpus: Annotated[
        float | None,
        Option("Use at most this many CPUs.", metavar="N"),
        UpOption(accept=parsers.cpus, python_type="float | str", json_type=float, is_setting=True),
    ] = None
    # In MiB.
    memory: Annotated[
        int | None,
        Option("Use at most this much memory, such as 2g.", metavar="SIZE"),
        UpOption(accept=parsers.memory, show="{}m".format, python_type="int | str", is_setting=True),
    ] = None
    fake: Annotated[
        list[str],
        Option(f"Fake hardware: {', '.join(FAKE_DEVICES)}, or all.", metavar="DEVICE,..."),
        UpOption(accept=parsers.fake_devices, python_type="Iterable[str] | str", json_type=list[str], is_portable=True),
    ] = []
    no_trace_pictures: Annotated[
        bool, Option("Keep no pictures of the steps in the trace."), _switch(is_setting=True)
    ] = False
    # These two are no options. They come from the command sandbox's rules, if the box was started there.
    deny: list[str] = []
    hidden: list[str] = []


@cache
def option_fields() -> dict[str, Field]:
    return {field.name: field for field in fields_of(Spec) if isinstance(field.conversion, UpOption)}


@cache
def options() -> dict[str, UpOption]:
    return {field.name: field.conversion for field in fields_of(Spec) if isinstance(field.conversion, UpOption)}


def flag_of(name: str) -> str:
    return option_fields()[name].flags[-1]


def shown(name: str, value: Any) -> Any:
    """Return a value of a Spec as a user would write it."""
    show = options()[name].show
    return value if value is None or show is str else show(value)
