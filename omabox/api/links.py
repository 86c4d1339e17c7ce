"""Links to a box's live page. Each kind of link has a process of its own, which ends with the box."""

import contextlib
import zlib
from pathlib import Path

import msgspec

from omabox.api.core import BoxCore
from omabox.box import other_versions, registry
from omabox.errors import OmaboxError, person_only
from omabox.host import detach
from omabox.host.caller import agent_session
from omabox.net import http_listener
from omabox.system.deadlines import stretched
from omabox.system.descriptors import is_locked

DEADLINE = stretched(30.0)


class LinkRequest(msgspec.Struct):
    box: str
    control: bool
    # Whoever has the link may be the agent, so it shows nothing while a person has the box.
    for_agent: bool
    address: tuple[str, int] = (http_listener.LOOPBACK, 0)
    hosts: list[str] = []

    def file(self) -> Path:
        """Return the file that holds the link, and is locked while its process lives."""
        return registry.boxes_folder() / self.box / f"link-{zlib.crc32(msgspec.json.encode(self)):08x}"


def link_for(request: LinkRequest) -> str:
    with contextlib.suppress(FileNotFoundError), request.file().open() as file:
        if is_locked(file.fileno()) and (link := file.read()):
            return link
    with detach.start("omabox.watch.server", ["omabox-watch", request.box]) as connection:
        outcome = detach.exchange(connection, request, DEADLINE)
    if outcome and outcome.failure:
        raise outcome.failure.error()
    if not outcome or not outcome.value:
        raise OmaboxError("the link's server ended as it started", hint="see `omabox log box`")
    return outcome.value


def watch(box: BoxCore, screen: int, control: bool, listen: str, hosts: list[str]) -> str:
    for_agent = box.role == "agent" or agent_session() is not None
    address = http_listener.parse_listen(listen)
    if for_agent and (control or hosts or address[0] not in http_listener.LOOPBACK_NAMES):
        raise person_only("a link with control" if control else "sharing a link beyond this machine")
    if box.record.version == registry.FIRST_RELEASE:
        raise other_versions.lacks(box.record, "what the live page now needs")
    screens = box.info.screens
    if not 0 <= screen < screens:
        raise OmaboxError(f"there is no screen {screen}", hint=f"the box has {screens}, counted from 0")
    link = link_for(LinkRequest(box.name, control, for_agent, address, hosts))
    return f"{link}#{screen}" if screen else link
