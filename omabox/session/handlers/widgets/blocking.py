"""What keeps input from a widget wherever it is aimed: a modal dialog, or an open menu."""

from dataclasses import dataclass

from omabox.actions.elements import quoted
from omabox.elements.tree import Node
from omabox.elements.widgets import roles
from omabox.elements.widgets.atspi import State
from omabox.elements.widgets.widget import Sight, Widget
from omabox.session.handlers.widgets.windows import WindowTree


@dataclass(frozen=True)
class Obstruction:
    what: str
    hint: str


OPEN_MENU = Obstruction("an open menu", "close that with `omabox keys Escape`")


def obstruction(window: WindowTree, node: Node) -> Obstruction | None:
    if window.blocked_by is not None:
        return Obstruction(f"the dialog {quoted(window.blocked_by)}", "answer that first")
    widget = node.key
    if not isinstance(widget, Widget):
        return None
    if is_in_menu(widget):
        return None
    if has_open_menu(window):
        return OPEN_MENU
    # A popover of GTK 3, or a dialog that is drawn inside its window.
    modal = [each for each in window.widgets.values() if each.parent and State.MODAL in each.state and each.shown]
    if modal and modal[-1] not in (widget, *widget.ancestors()):
        name = f"the dialog {quoted(modal[-1].name)}" if modal[-1].name else "a dialog or a popover"
        return Obstruction(name, "answer that first, or close it with `omabox keys Escape`")
    return None


def is_in_menu(widget: Widget) -> bool:
    """Return whether the widget is in a popup, or in a menu that is drawn some other way."""
    return bool(widget.space.popup) or any(each.kind in roles.MENUS for each in widget.ancestors())


def has_open_menu(window: WindowTree) -> bool:
    if any(popup.grabs for popup in window.stage.popups):
        return True
    # Firefox's menus take no grab, and Hyprland does not report those of X11.
    return any(
        widget.sight is Sight.ON_SHOW
        and widget.parent is not None
        and widget.parent.kind in roles.MENUS
        and (widget.space.popup or window.stage.is_x11)
        for widget in window.widgets.values()
    )
