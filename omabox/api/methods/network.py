"""The methods for `omabox.actions.network`. `python -m tools.generate` writes this file from the declarations."""

from collections.abc import Sequence

from omabox.actions.network import Allow
from omabox.api.core import BoxCore


class NetworkMethods(BoxCore):
    def allow(self, targets: Sequence[str]) -> list[str]:
        """Let an isolated box reach more.

        targets: Ports of the host's loopback, or domains.
        """
        return self._perform(Allow, locals())
