"""An isolated box's proxy, with a log of the connections that were refused or failed."""

import time

from omabox.actions.network import PROXY_PORT
from omabox.errors import OmaboxError, Refused
from omabox.link.channels import Link
from omabox.net.proxy import Fence
from omabox.session.log import Log


class LoggedFence(Fence):
    def __init__(self, link: Link, ports: list[int]) -> None:
        super().__init__(link, self._log_failure)
        self.log = Log(None)
        self.listen([PROXY_PORT, *ports])

    def _log_failure(self, error: OmaboxError) -> None:
        verdict = "refused" if isinstance(error, Refused) else "failed"
        self.log.append(f"{time.strftime('%H:%M:%S')} {verdict}: {error}\n".encode(errors="replace"))
