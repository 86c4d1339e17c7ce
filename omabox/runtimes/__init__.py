"""Ways to start the server. A runtime returns the link and knows no action."""

from typing import NamedTuple

DEFAULT = "bubblewrap"


class Offer(NamedTuple):
    """What a runtime can do, which is known without loading it."""

    module: str
    # Whether it can mount the host's folders, share its network, and cut a box off from any.
    mounts: bool
    host_network: bool
    isolates: bool = True
    fractions_of_cpus: bool = True


OFFERS = {
    DEFAULT: Offer("bubblewrap", mounts=True, host_network=True),
    **dict.fromkeys(["docker", "podman", "nerdctl"], Offer("containers", mounts=True, host_network=True)),
    # Some clusters silently ignore a network policy, so isolation cannot be promised.
    "kubernetes": Offer("kubernetes", mounts=False, host_network=False, isolates=False),
    **{
        name: Offer(name, mounts=True, host_network=False, fractions_of_cpus=False)
        for name in ("smolvm", "microsandbox")
    },
    "e2b": Offer("e2b", mounts=False, host_network=False, fractions_of_cpus=False),
}
