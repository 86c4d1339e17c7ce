"""Asking the user's Hyprland to place and mark the window."""

import asyncio
import contextlib
import os
import sys

from omabox.compositor import lua
from omabox.compositor.dialects import Hyprlang, Lua
from omabox.errors import OmaboxError
from omabox.host import hyprland
from omabox.host.hyprland import NoHyprland
from omabox.system.hyprland_replies import CLIENTS

PEEK_CLASS, DRIVE_CLASS = "omabox-peek", "omabox-interactive"
CAPTURED = "SUPER keys go to the box"
RED = "rgb(ff0000)"


def _send_command(in_lua: str, in_hyprlang: str) -> None:
    """Send a command in each config language until Hyprland accepts one. It takes only the language of its config."""
    # Without the signature, a Hyprland that answers may not be the compositor that shows the window.
    if not os.environ.get("HYPRLAND_INSTANCE_SIGNATURE"):
        raise NoHyprland("your compositor is not Hyprland", hint="run this in a Hyprland session")
    refusals = []
    for command in (in_lua, in_hyprlang):
        reply = hyprland.request(f"/{command}").strip()
        if reply == "ok":
            return
        refusals.append(f"  {command}\n    {reply}")
    raise OmaboxError(
        "your Hyprland refused omabox's request",
        hint="upgrade omabox, which may be older than that Hyprland",
        detail="\n".join(refusals),
    )


def open_next_on(workspace: str, *, focus: bool) -> list[str]:
    """Make the next peek window open on a workspace. Return notes for the caller if it will not."""
    where = workspace if focus else f"{workspace} silent"
    rule = {
        # A named rule replaces its predecessor.
        "name": PEEK_CLASS,
        "match": {"class": f"^{PEEK_CLASS}$"},
        "workspace": where,
        "no_initial_focus": not focus,
    }
    in_hyprlang = f"match:class ^{PEEK_CLASS}$, workspace {where}, no_initial_focus {'off' if focus else 'on'}"
    try:
        _send_command(f"eval {lua.call('hl.window_rule', rule)}", f"keyword windowrule {in_hyprlang}")
    except NoHyprland:
        return ["only Hyprland can be told a workspace, so the window opens as any other"]
    except OmaboxError as error:
        return [f"the window opens as any other, since {error}"]
    return []


def title(box: str) -> str:
    return f"omabox: {box}"


def focus(box: str) -> list[str]:
    """Give the keyboard to a box's window. Returns notes for the caller if that fails."""
    try:
        for client in hyprland.query(CLIENTS):
            if client.app_class in (PEEK_CLASS, DRIVE_CLASS) and client.initial_title == title(box):
                _send_command(Lua().window("focus", client.address), Hyprlang().window("focus", client.address))
    except OmaboxError as error:
        return [f"its window is already open, but could not be focused: {error}"]
    return []


async def keep_border_rule() -> None:
    """Keep the rule for the red border in force. A reload of the user's config, as on any theme change, drops it."""
    try:
        events, writer = await asyncio.open_unix_connection(sock=hyprland.connect(".socket2.sock"), limit=2**24)
        with contextlib.closing(writer):
            _add_border_rule()
            async for line in events:
                if line.startswith(b"configreloaded>>"):
                    _add_border_rule()
    except (OmaboxError, OSError) as error:
        # This goes to the box's log. The window's title still tells where SUPER keys go.
        print(f"the window will get no red border: {error}", file=sys.stderr, flush=True)


def _add_border_rule() -> None:
    """Add a rule that matches the window's title, so that the border is red only while SUPER keys go to the box."""
    match = {"class": f"^({PEEK_CLASS}|{DRIVE_CLASS})$", "title": f".*{CAPTURED}.*"}
    rule = {"name": "omabox-keys", "match": match, "border_color": RED}
    in_hyprlang = f"match:class {match['class']}, match:title {match['title']}, border_color {RED}"
    _send_command(f"eval {lua.call('hl.window_rule', rule)}", f"keyword windowrule {in_hyprlang}")
