"""Attending to each window as it opens, whoever started its app."""

import contextlib

from omabox.errors import OmaboxError
from omabox.link.waiting import in_background
from omabox.session.session import Session
from omabox.session.toolkits import toolkit_of
from omabox.system.hyprland_replies import CLIENTS


def attend_to_new_windows(session: Session) -> None:
    def on_event(event: str, data: str) -> None:
        if event == "closewindow":
            # Another window may get the same address.
            session.compositor.restless_windows.discard(f"0x{data}")
        if event == "openwindow":
            in_background(_attend(session, address=f"0x{data.partition(',')[0]}"))

    session.compositor.ipc.listeners.append(on_event)


async def _attend(session: Session, address: str) -> None:
    # If Hyprland has stopped answering, the next action says so.
    with contextlib.suppress(OmaboxError):
        clients = await session.compositor.ipc.query(CLIENTS)
        client = next((client for client in clients if client.address == address), None)
        if client and toolkit_of(client.pid) == "chromium":
            from omabox.session.accessibility import reveal_chromium_pages

            await reveal_chromium_pages(session, client.pid)
