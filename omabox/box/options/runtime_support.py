"""The options that a runtime cannot honour. None is ever ignored."""

from collections.abc import Mapping
from typing import Any

from omabox.box.options.spec import Spec
from omabox.errors import UsageError
from omabox.runtimes import DEFAULT, OFFERS


def fit_to_runtime(spec: Spec, given: Mapping[str, Any], *, out: bool) -> None:
    offer, imaged = OFFERS[spec.runtime], spec.runtime != DEFAULT
    refused = {
        "--image": not imaged and given.get("image"),
        "--allow": spec.allow and not offer.isolates,
        "--net isolated": spec.net == "isolated" and not offer.isolates,
        "--net host": given.get("net") == "host" and not offer.host_network,
        "--ro-bind": spec.ro_bind and not offer.mounts,
        "--out": out and not offer.mounts,
        f"--cpus {spec.cpus}": (spec.cpus or 0) % 1 and not offer.fractions_of_cpus,
        f"--render {spec.render}": imaged and spec.render not in ("auto", "cpu"),
        "--desktop omarchy": imaged and spec.desktop == "omarchy",
        **{
            f"--{name.replace('_', '-')}": imaged and getattr(spec, name)
            for name in ("systemd", "theme", "plugin", "stock_bar")
        },
    }
    if option := next(filter(refused.get, refused), None):
        raise UsageError(
            f"the runtime {spec.runtime} cannot honour {option}", hint="leave that out, or use another --runtime"
        )
    if imaged:
        spec.desktop, spec.net = "plain", "own" if spec.net == "host" and not offer.host_network else spec.net
    else:
        # As settings, these are for the other runtimes.
        spec.image, spec.cpus, spec.memory = None, given.get("cpus"), given.get("memory")
