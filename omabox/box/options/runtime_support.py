"""The options that a runtime cannot honour. None is ever ignored."""

from collections.abc import Mapping
from typing import Any

from omabox.box.options.spec import Spec, flag_of, options
from omabox.errors import UsageError
from omabox.runtimes import DEFAULT, OFFERS


def _unsupported(spec: Spec, given: Mapping[str, Any], *, out: bool) -> list[str]:
    offer, has_image = OFFERS[spec.runtime], spec.runtime != DEFAULT
    is_refused = {
        "--image": not has_image and given.get("image"),
        "--allow": spec.allow and not offer.isolates,
        "--net isolated": spec.net == "isolated" and not offer.isolates,
        "--net host": given.get("net") == "host" and not offer.host_network,
        "--ro-bind": spec.ro_bind and not offer.mounts,
        "--out": out and not offer.mounts,
        f"--cpus {spec.cpus}": (spec.cpus or 0) % 1 and not offer.fractions_of_cpus,
        f"--render {spec.render}": has_image and spec.render not in ("auto", "cpu"),
        "--desktop omarchy": has_image and spec.desktop == "omarchy",
    }
    for name, option in options().items():
        if option.needs_bubblewrap:
            is_refused[flag_of(name)] = has_image and getattr(spec, name)
    return [spelling for spelling, refused in is_refused.items() if refused]


def fit_to_runtime(spec: Spec, given: Mapping[str, Any], *, out: bool) -> None:
    if refused := _unsupported(spec, given, out=out):
        hint = "leave that out, or use another --runtime"
        raise UsageError(f"the runtime {spec.runtime} cannot honour {refused[0]}", hint=hint)
    if spec.runtime == DEFAULT:
        # As settings, these are for the other runtimes.
        spec.image, spec.cpus, spec.memory = None, given.get("cpus"), given.get("memory")
        return
    spec.desktop = "plain"
    if spec.net == "host" and not OFFERS[spec.runtime].host_network:
        spec.net = "own"
