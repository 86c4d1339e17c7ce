"""Telling whether a menu has taken a click. It always answers one by closing, opening a submenu, or changing."""

from typing import NamedTuple

from omabox.actions.values import Region
from omabox.compositor.surfaces import Surfaces
from omabox.elements.tree import walk
from omabox.elements.widgets import roles
from omabox.elements.widgets.atspi import State
from omabox.elements.widgets.widget import Popup
from omabox.session.handlers.widgets import blocking
from omabox.session.handlers.widgets.found import Found
from omabox.session.handlers.widgets.search import Search
from omabox.session.handlers.widgets.windows import popups_of

ENTRIES = {"menuitem", "menuitemcheckbox", "menuitemradio"}
# The pointer's arrival alone changes these.
HIGHLIGHT = State.FOCUSED | State.SELECTED | State.ARMED


class Appearance(NamedTuple):
    popups: list[int]
    state: State
    extents: Region | None


def is_entry(found: Found) -> bool:
    """Return whether the target is an entry of a popup menu."""
    if found.node.role not in ENTRIES:
        return False
    widget = found.widget
    # Hyprland does not report the popups of X11.
    return bool(widget.space.popup or (found.window.stage.is_x11 and blocking.is_in_menu(widget)))


def is_in_scrolled_menu(found: Found) -> bool:
    """Return whether the target is an entry of a menu that scrolls. Its arrows hide entries that count as on show."""
    menu = found.widget.parent if is_entry(found) else None
    return bool(menu and menu.kind in roles.MENUS and menu.has_more)


def is_behind_a_menu(search: Search, found: Found) -> bool:
    """Return whether a click would only close a menu. That may have opened since the target was read."""
    if not found.is_widget or found.widget.space.popup:
        return False
    return any(popup.grabs for popup in _popups(search, found))


def _popups(search: Search, found: Found) -> list[Popup]:
    stage = found.window.stage
    return popups_of(Surfaces.read(search.session.compositor.published), stage.surface, stage.scale)


def _popup_numbers(search: Search, found: Found) -> list[int]:
    return [popup.number for popup in _popups(search, found)]


async def has_opened(search: Search, found: Found) -> bool:
    """Return whether the entry's submenu is open, as the pointer's arrival may have made it. A click would close it."""
    if _popup_numbers(search, found) != [popup.number for popup in found.window.stage.popups]:
        found = await search.refresh(found)
    return any(node.role in ENTRIES for node in walk(found.node.children))


async def appearance(search: Search, found: Found) -> Appearance:
    accessible = found.widget.accessible
    state = await search.ask(found, accessible.state())
    extents = await search.ask(found, accessible.extents(found.toolkit.relative_to))
    return Appearance(_popup_numbers(search, found), state & ~HIGHLIGHT, extents)


async def has_reacted(search: Search, found: Found, before: Appearance) -> bool:
    # The app may be busy with what was chosen, so ask Hyprland first.
    if _popup_numbers(search, found) != before.popups or await appearance(search, found) != before:
        return True
    # GTK 4 slides a submenu into the same popup.
    return not await search.now(found)
