"""The options of `up`: what each accepts, and the box that they describe together."""

import os
import re
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any, TypedDict

import msgspec
from msgspec import Struct

from omabox import runtimes
from omabox.actions.values import (
    MOST_SCREENS,
    exact_scale,
    fitting_scales,
    format_duration,
    parse_duration,
    parse_mode,
    parse_theme,
)
from omabox.box.names import checked
from omabox.errors import OmaboxError, UsageError
from omabox.net import allow_list

AnyPath = str | os.PathLike[str]

# The box sets these itself, and would not start with other values.
RESERVED_ENV = re.compile(
    r"HOME|PATH|XDG_RUNTIME_DIR|XDG_[A-Z]+_HOME|DISPLAY|WAYLAND_(DISPLAY|SOCKET)|LD_.*"
    r"|DBUS_SESSION_BUS_ADDRESS|HYPRLAND_INSTANCE_SIGNATURE"
)


class Options(TypedDict, total=False):
    """As `omabox up` takes them. None, or an empty list, leaves the choice to the settings."""

    size: str | None
    scale: float | str | None
    idle: float | str | None
    layout: str | None
    ro_bind: Iterable[AnyPath] | None
    overlay: Iterable[AnyPath] | None
    env: Mapping[str, str] | Iterable[str] | None
    desktop: str | None
    render: str | None
    screens: int | str | None
    theme: str | None
    plugin: Iterable[AnyPath] | None
    stock_bar: bool
    no_shell: bool
    xwayland: bool
    systemd: bool
    interactive: bool
    from_save: str | None
    net: str | None
    allow: Iterable[str | int] | str | int | None
    publish: Iterable[str] | str | None
    runtime: str | None
    image: str | None
    cpus: float | str | None
    memory: int | str | None


class Spec(Struct, kw_only=True):
    size: str = "1920x1080"
    scale: float = 1.0
    idle: float = 7200.0
    layout: str | None = None
    ro_bind: list[list[str]] = []  # Each is a source and its destination.
    overlay: list[str] = []
    env: dict[str, str] = {}
    desktop: str = "auto"
    render: str = "auto"
    screens: int = 1
    theme: str | None = None
    plugin: list[str] = []
    stock_bar: bool = False
    no_shell: bool = False
    xwayland: bool = False
    systemd: bool = False
    interactive: bool = False
    from_save: str | None = None
    net: str = "host"
    allow: list[str] = []
    publish: list[str] = []
    runtime: str = runtimes.DEFAULT
    image: str | None = None
    cpus: float | None = None
    memory: int | None = None  # MiB.
    # From the command sandbox's rules, if the box was started there.
    deny: list[str] = []
    hidden: list[str] = []


def _scale(value: float | str) -> float:
    if not re.fullmatch(r"[0-9]{1,3}(\.[0-9]+)?", str(value).strip()):
        raise UsageError(f"{value!r} is not a scale", hint="write a number from 0.5 to 4, such as 1.25")
    return float(value)


def _layout(value: str) -> str:
    one = r"[\w-]+(\([\w-]+\))?"
    if not re.fullmatch(f"{one}(,{one}){{0,3}}", value := value.strip(), re.ASCII):
        raise UsageError(f"{value!r} is not a keyboard layout", hint="write one such as de, 'us(dvorak)' or us,ru")
    return value


def _each(values: Iterable[AnyPath]) -> list[str]:
    return [os.fspath(value) for value in ([values] if isinstance(values, str | os.PathLike) else values)]


def existing(path: str, *, folder: bool = False) -> str:
    absolute = os.path.abspath(os.path.expanduser(path))
    if not path or not (os.path.isdir if folder else os.path.exists)(absolute):
        raise OmaboxError(f"there is no {'folder' if folder else 'file or folder'} {path!r}", hint="check the path")
    return absolute


def _binds(values: Iterable[AnyPath]) -> list[list[str]]:
    binds = []
    for value in _each(values):
        source, colon, dest = (value, "", "") if os.path.exists(value) else value.partition(":")
        if colon and not dest.startswith("/"):
            raise UsageError(f"the destination in {value!r} is not absolute", hint="write DIR:/PATH/IN/THE/BOX")
        source = existing(source)
        binds.append([source, str(Path(os.path.normpath("/" + dest.lstrip("/")))) if colon else source])
    return binds


def parse_env(values: Mapping[str, str] | Iterable[str]) -> dict[str, str]:
    pairs = [f"{name}={value}" for name, value in values.items()] if isinstance(values, Mapping) else _each(values)
    env = {}
    for pair in pairs:
        name, equals, value = pair.partition("=")
        if not equals or not re.fullmatch("[A-Za-z_][A-Za-z0-9_]*", name) or "\0" in value:
            raise UsageError(f"{name!r} does not set a variable", hint="write NAME=VALUE")
        env[name] = value
    return env


def _session_env(values: Mapping[str, str] | Iterable[str]) -> dict[str, str]:
    env = parse_env(values)
    for name in filter(RESERVED_ENV.fullmatch, env):
        raise UsageError(
            f"a box sets {name} itself", hint=f"set it for one command: `omabox run -- env {name}=VALUE CMD`"
        )
    return env


def _folders(values: Iterable[AnyPath]) -> list[str]:
    return [existing(value, folder=True) for value in _each(values)]


def _screens(value: int | str) -> int:
    if str(value).strip() not in map(str, range(1, MOST_SCREENS + 1)):
        raise UsageError(f"{value!r} is not a number of screens", hint=f"use 1 to {MOST_SCREENS}")
    return int(value)


def _cpus(value: float | str) -> float:
    if not re.fullmatch(r"[0-9]{1,3}(\.[0-9]{1,3})?", str(value).strip()) or not 0.1 <= float(value) <= 255:
        raise UsageError(f"{value!r} is not a number of CPUs", hint="write one from 0.1 to 255")
    return float(value)


def _memory(value: int | str) -> int:
    found = re.fullmatch(r"([0-9]{1,7}(?:\.[0-9]+)?) ?(?:([mg])i?b?)?", str(value).strip().lower())
    if not found or not 256 <= (mebibytes := round(float(found[1]) * (1024 if found[2] == "g" else 1))) <= 2**20:
        raise UsageError(f"{value!r} is not an amount of memory from 256m to 1024g", hint="write one such as 2g")
    return mebibytes


def _image(value: str) -> str:
    if not re.fullmatch(r"\w[\w./:@-]{0,254}", value := value.strip(), re.ASCII):
        raise UsageError(f"{value!r} is not an image", hint="name one of `omabox image`, or a registry's")
    return value


def _switch(value: bool | str) -> bool:
    return _one_of("switch", "true", "false")(str(value).lower()) == "true"


def _one_of(what: str, *choices: str) -> Callable[[str], str]:
    def parse(value: str) -> str:
        if value.strip() not in choices:
            raise UsageError(f"{value!r} is not a {what}", hint=f"choose from {', '.join(choices)}")
        return value.strip()

    return parse


PARSERS: dict[str, Callable[[Any], Any]] = {
    "size": lambda value: "host" if value.strip() == "host" else str(parse_mode(value)),
    "scale": _scale,
    "idle": parse_duration,
    "layout": _layout,
    "ro_bind": _binds,
    "overlay": _folders,
    "env": _session_env,
    "desktop": _one_of("desktop", "auto", "omarchy", "plain"),
    "render": _one_of("renderer", "auto", "gpu", "labwc", "cpu"),
    "screens": _screens,
    "runtime": _one_of("runtime", *runtimes.OFFERS),
    "image": _image,
    "cpus": _cpus,
    "memory": _memory,
    "theme": parse_theme,
    "plugin": _folders,
    "from_save": lambda value: checked(value, "save"),
    "net": _one_of("network", "host", "isolated"),
    "allow": lambda values: allow_list.parse_targets([values] if isinstance(values, str | int) else values),
    "publish": lambda values: [allow_list.parse_publish(value) for value in _each(values)],
    **dict.fromkeys(["stock_bar", "no_shell", "xwayland", "systemd", "interactive"], _switch),
}


def parse_options(options: Mapping[str, Any]) -> dict[str, Any]:
    """The options that were given, as a Spec holds them."""
    for name in options.keys() - PARSERS.keys():
        raise UsageError(f"{name!r} is not an option of a box", hint=f"choose from {', '.join(PARSERS)}")
    given = {name: value for name, value in options.items() if value is not False and value not in (None, [], (), {})}
    return _with_host_size({name: _parse_option(name, value) for name, value in given.items()})


def _parse_option(name: str, value: Any) -> Any:
    try:
        return PARSERS[name](value)
    except (TypeError, AttributeError):
        raise UsageError(f"{name} cannot be a {type(value).__name__}", hint="write it as for `omabox up`") from None


def _with_host_size(options: dict[str, Any]) -> dict[str, Any]:
    if options.get("size") != "host":
        return options
    from omabox.host.hyprland import focused_screen

    size, scale = focused_screen()
    # Some versions of Hyprland round the scale that they report.
    fitting = min(fitting_scales(*map(int, size.split("x"))), key=lambda candidate: abs(candidate - scale))
    return {"scale": fitting} | options | {"size": size}


def make_spec(settings: Mapping[str, Any], given: Mapping[str, Any]) -> Spec:
    spec = Spec(**_with_host_size({**settings, **given}))
    if spec.allow:
        if given.get("net") == "host":
            raise UsageError("--allow is for --net isolated: the host's network has no fence", hint="drop one of them")
        spec.net = "isolated"
    allow_list.check_no_loop(spec.allow, spec.publish)
    return msgspec.structs.replace(spec, scale=exact_scale(parse_mode(spec.size), spec.scale))


def shown(name: str, value: Any) -> Any:
    """A value of a Spec, as a user would write it."""
    return format_duration(value) if name == "idle" else f"{value}m" if name == "memory" and value else value


def disagreements(given: Mapping[str, Any], running: Mapping[str, Any]) -> list[str]:
    """The options that a running box lacks, in words."""
    found = []
    for name, wanted in given.items():
        flag, has = f"--{name.removesuffix('_save').replace('_', '-')}", running.get(name)
        if isinstance(wanted, dict):
            found += [f"no {flag} {key} of that value" for key in wanted if (has or {}).get(key) != wanted[key]]
        elif isinstance(wanted, list):
            missing = [item for item in wanted if item not in (has or [])]
            found += [f"no {flag} {item[0] if isinstance(item, list) else item}" for item in missing]
        elif has != wanted and wanted != "auto" and not (name == "scale" and abs(wanted - (has or 0)) < 0.004):
            found.append(
                f"no {flag}" if wanted is True else f"{flag} {shown(name, has) or 'unset'}, not {shown(name, wanted)}"
            )
    return found
