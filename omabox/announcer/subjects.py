"""The two things for which an agent waits: a person in a box, and approval of a command."""

import asyncio
import socket
import subprocess
from typing import Literal, NamedTuple, Protocol

from omabox import guard
from omabox.api.links import LinkRequest
from omabox.bar import buttons, terminal
from omabox.box import registry
from omabox.text.escaping import as_one_line, shortened

LONGEST_NOTIFIED = 200

# While a person has the box, the notification is gone but the link still works.
State = Literal["waiting", "attended", "over"]


class Wording(NamedTuple):
    kind: Literal["handover", "approval"]
    # Omarchy's shell finds a toast by a part of its summary, so no title may be a part of another.
    title: str
    # The agent's own text.
    reason: str
    click_does: str
    button: str
    # What the person can run in place of a click.
    command: str


class Page(Protocol):
    """The server behind a link."""

    token: str

    async def close(self) -> None: ...


class Subject(Protocol):
    def state(self) -> State: ...

    def wording(self) -> Wording: ...

    def clicked(self) -> None:
        """Do what a click on the notification does. This blocks."""

    async def serve(self, listener: socket.socket, hosts: list[str]) -> Page: ...


class HandoverRequest:
    def __init__(self, box: str) -> None:
        self._record = registry.running(box)

    def _info(self) -> registry.BoxInfo | None:
        now = registry.latest(self._record)
        return now.info if now and now.info.state == "up" else None

    def state(self) -> State:
        info = self._info()
        if not info or info.control == "agent":
            return "over"
        return "waiting" if info.control == "requested" else "attended"

    def wording(self) -> Wording:
        info = self._info() or self._record.info
        title, reason = f"An agent needs you in “{info.name}”", as_one_line(info.request or "")
        return Wording("handover", title, reason, "click to take over", "Take over", f"omabox takeover -b {info.name}")

    def clicked(self) -> None:
        buttons.perform("takeover", self._record.info.name)

    async def serve(self, listener: socket.socket, hosts: list[str]) -> Page:
        from omabox.watch.server import LivePage

        request = LinkRequest(self._record.info.name, control=True, for_agent=False, hosts=hosts)
        page = LivePage(self._record, request)
        await page.start(listener)
        return page


class HeldCommand:
    def __init__(self, entry: guard.Guarded) -> None:
        self._entry = entry

    def state(self) -> State:
        return "waiting" if any(entry.id == self._entry.id for entry in guard.approvals()) else "over"

    def wording(self) -> Wording:
        title, reason = f"Command {self._entry.id} waits for approval", shortened(self._entry.command, LONGEST_NOTIFIED)
        return Wording("approval", title, reason, "click to read it", "Read it", "omabox approvals")

    def clicked(self) -> None:
        """Open the panel on the command. A click never approves, since a notification may show only a part."""
        argv = terminal.panel_command("--held", self._entry.id)
        subprocess.Popen(argv, stdin=subprocess.DEVNULL, start_new_session=True)

    async def serve(self, listener: socket.socket, hosts: list[str]) -> Page:
        from omabox.announcer.approval_page import ApprovalPage

        return await asyncio.to_thread(ApprovalPage, self._entry, listener, hosts)
