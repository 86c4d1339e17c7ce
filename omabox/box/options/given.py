"""The options that a caller gives: checking them, adding the settings, and comparing them with a running box."""

from collections.abc import Mapping
from typing import Any

import msgspec

from omabox.actions.values import exact_scale, fitting_scales, parse_mode
from omabox.box.options.spec import Spec, flag_of, options, shown
from omabox.errors import UsageError
from omabox.net import allow_list

# A scale that is given to two decimals is this close to the exact one.
SCALE_TOLERANCE = 0.004
# With a fixed look, these take the place of the user's settings. An option that is given still counts.
FIXED_LOOK = {"size": "1920x1080", "scale": 1.0, "layout": None, "desktop": "plain", "render": "cpu"}


def parse_options(given: Mapping[str, Any]) -> dict[str, Any]:
    """Return the options that have a value, as a Spec holds them."""
    parsed = {}
    for name, value in given.items():
        if name not in options():
            raise UsageError(f"{name!r} is not an option of a box", hint=f"choose from {', '.join(options())}")
        if value is False or value in (None, [], (), {}):
            continue
        try:
            parsed[name] = options()[name].accept(value)
        except (TypeError, AttributeError):
            hint = f"write it as for {flag_of(name)}"
            raise UsageError(f"{name} cannot be a {type(value).__name__}", hint=hint) from None
    return _with_host_size(parsed)


def _with_host_size(chosen: dict[str, Any]) -> dict[str, Any]:
    if chosen.get("size") != "host":
        return chosen
    from omabox.host.hyprland import focused_screen

    size, scale = focused_screen()
    # Some versions of Hyprland round the scale that they report.
    fitting = min(fitting_scales(*map(int, size.split("x"))), key=lambda candidate: abs(candidate - scale))
    return {"scale": fitting} | chosen | {"size": size}


def make_spec(settings: Mapping[str, Any], given: Mapping[str, Any]) -> Spec:
    if given.get("fixed_look") or settings.get("fixed_look"):
        settings, given = {**settings, **FIXED_LOOK}, _for_a_fixed_look(given)
    spec = Spec(**_with_host_size({**settings, **given}))
    if spec.allow:
        if given.get("net") == "host":
            raise UsageError("--allow is for --net isolated: the host's network has no fence", hint="drop one of them")
        spec.net = "isolated"
    allow_list.check_no_loop(spec.allow, spec.publish)
    return msgspec.structs.replace(spec, scale=exact_scale(parse_mode(spec.size), spec.scale))


def _for_a_fixed_look(given: Mapping[str, Any]) -> dict[str, Any]:
    """Return the options without any `auto`, which would leave the choice to the host."""
    asked = [flag_of(name) for name in ("theme", "plugin", "stock_bar") if given.get(name)]
    if given.get("desktop") == "omarchy":
        asked.append("--desktop omarchy")
    if asked:
        hint = "leave one out; for the setting, use `omabox config fixed_look false`"
        raise UsageError(f"--fixed-look has the plain desktop, and {asked[0]} is for Omarchy's", hint=hint)
    return {name: value for name, value in given.items() if not (name in FIXED_LOOK and value == "auto")}


def disagreements(given: Mapping[str, Any], running: Mapping[str, Any]) -> list[str]:
    """Return the given options that a running box lacks, in words."""
    return [each for name, wanted in given.items() for each in _lacks(name, wanted, running.get(name))]


def _lacks(name: str, wanted: Any, has: Any) -> list[str]:
    flag = flag_of(name)
    if isinstance(wanted, dict):
        return [f"no {flag} {key} of that value" for key in wanted if (has or {}).get(key) != wanted[key]]
    if isinstance(wanted, list):
        missing = [item for item in wanted if item not in (has or [])]
        return [f"no {flag} {item[0] if isinstance(item, list) else item}" for item in missing]
    if wanted in (has, "auto") or (name == "scale" and abs(wanted - (has or 0)) < SCALE_TOLERANCE):
        return []
    if wanted is True:
        return [f"no {flag}"]
    return [f"{flag} {shown(name, has) or 'unset'}, not {shown(name, wanted)}"]
