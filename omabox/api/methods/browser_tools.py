"""The methods for `omabox.actions.browser_tools`. `python -m tools.generate` writes this file from the declarations."""

from omabox.actions.browser_tools import BrowserCdp, CdpAddress
from omabox.api.core import Part


class BrowserToolsMethods(Part):
    def cdp(self, port: int | None = None, off: bool = False) -> CdpAddress:
        """Get an address for Playwright and other CDP clients. It is its own password.

        port: A port of the host's loopback. Default: a free one.
        off: Disconnect every client, and end the address.
        """
        return self._perform(BrowserCdp, locals())
