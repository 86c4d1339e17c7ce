"""Asking the user's Hyprland to place and mark the window. On another compositor, each of these does nothing."""

import asyncio
import contextlib
import os

from omabox.box import host_desktop
from omabox.compositor import lua
from omabox.compositor.dialects import Hyprlang, Lua
from omabox.errors import OmaboxError

PEEK_CLASS, DRIVE_CLASS = "omabox-peek", "omabox-interactive"
CAPTURED = "SUPER keys go to the box"
RED = "rgb(ff0000)"


def _ask(in_lua: str, in_hyprlang: str) -> bool:
    """Hyprland takes commands in the language of its config, and refuses the other."""
    # Without the signature, a Hyprland that answers may not be the compositor that shows the window.
    if not os.environ.get("HYPRLAND_INSTANCE_SIGNATURE"):
        return False
    with contextlib.suppress(OmaboxError):
        return any(host_desktop.request(f"/{command}").strip() == "ok" for command in (in_lua, in_hyprlang))
    return False


def send_next_to(workspace: str, *, focus: bool) -> bool:
    """For the next peek window. A named rule replaces its predecessor."""
    where = workspace if focus else f"{workspace} silent"
    rule = {
        "name": PEEK_CLASS,
        "match": {"class": f"^{PEEK_CLASS}$"},
        "workspace": where,
        "no_initial_focus": not focus,
    }
    older = f"match:class ^{PEEK_CLASS}$, workspace {where}, no_initial_focus {'off' if focus else 'on'}"
    return _ask(f"eval {lua.call('hl.window_rule', rule)}", f"keyword windowrule {older}")


def title(box: str) -> str:
    return f"omabox: {box}"


def _address(box: str) -> str | None:
    with contextlib.suppress(OmaboxError, ValueError):
        for client in host_desktop.query("clients"):
            if client["class"] in (PEEK_CLASS, DRIVE_CLASS) and client["initialTitle"] == title(box):
                return str(client["address"])
    return None


def focus(box: str) -> None:
    if address := _address(box):
        _ask(Lua().window("focus", address), Hyprlang().window("focus", address))


async def keep_reddening() -> None:
    """A reload of the user's config, as on any theme change, drops the rule."""
    with contextlib.suppress(OmaboxError, OSError):
        events, writer = await asyncio.open_unix_connection(sock=host_desktop.connect(".socket2.sock"), limit=2**24)
        with contextlib.closing(writer):
            _redden_on_capture()
            async for line in events:
                if line.startswith(b"configreloaded>>"):
                    _redden_on_capture()


def _redden_on_capture() -> None:
    """A rule on the title, so that the colour comes and goes with that."""
    match = {"class": f"^({PEEK_CLASS}|{DRIVE_CLASS})$", "title": f".*{CAPTURED}.*"}
    rule = {"name": "omabox-keys", "match": match, "border_color": RED}
    older = f"match:class {match['class']}, match:title {match['title']}, border_color {RED}"
    _ask(f"eval {lua.call('hl.window_rule', rule)}", f"keyword windowrule {older}")
