"""An isolated box's fence, with the log of what did not get through."""

import time

from omabox.actions.network import PROXY_PORT
from omabox.errors import OmaboxError, Refused
from omabox.link.channels import Link
from omabox.net.proxy import Fence
from omabox.session.log import Log


class LoggedFence(Fence):
    def __init__(self, link: Link, ports: list[int]) -> None:
        super().__init__(link, self._note)
        self.log = Log(None)
        self.listen([PROXY_PORT, *ports])

    def _note(self, error: OmaboxError) -> None:
        verdict = "refused" if isinstance(error, Refused) else "failed"
        self.log.append(f"{time.strftime('%H:%M:%S')} {verdict}: {error}\n".encode(errors="replace"))
