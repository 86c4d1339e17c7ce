"""A widget's name, value and states, as a snapshot gives them."""

from omabox.elements.targets import normalize_name
from omabox.elements.tree import Node, walk
from omabox.elements.widgets import roles
from omabox.elements.widgets.atspi import IN_THE_WINDOW, Accessible, State
from omabox.elements.widgets.long_lists import LONG_LIST
from omabox.elements.widgets.toolkits.base import Toolkit
from omabox.elements.widgets.widget import Widget

LABELLED_BY = 2
ONE_CHARACTER = 0
BULLETS = ("●", "•", "*", "∗")  # noqa: RUF001
# In a container's text, this stands for a child.
EMBEDDED = "\ufffc"
MAX_BUTTON_DEPTH = 7
PARTS_OF_A_DROP_DOWN = ("textbox", "menu", "menuitem", "list", "listitem", "table", "tree")
FLAGS = {
    State.FOCUSED: "focused",
    State.CHECKED: "checked",
    State.PRESSED: "checked",
    State.INDETERMINATE: "mixed",
    State.SELECTED: "selected",
    State.EXPANDED: "expanded",
    State.MODAL: "modal",
}


def states_of(state: State) -> tuple[str, ...]:
    return tuple(dict.fromkeys(word for flag, word in FLAGS.items() if flag in state))


async def complete(node: Node, widget: Widget, toolkit: Toolkit) -> None:
    """Give the node its value, and a name if the widget has none of its own. Its children have been read."""
    parts = [(child.role, child.name) for child in node.children]
    if node.role == "group" and node.name and parts[:2] == [("textbox", ""), ("togglebutton", "")]:
        # LibreOffice builds its drop-downs from a field and a button.
        node.role, node.interactive = "combobox", True
    if node.role == "cell" and await toolkit.is_check_box(widget):
        node.role = "checkbox"
    role, accessible = node.role, widget.accessible
    if role == "combobox":
        await _complete_drop_down(node, widget, toolkit)
    elif role == "text" and not node.name and not node.children:
        node.name = " ".join((await accessible.text() or "").replace(EMBEDDED, " ").split())
    elif not node.name and role not in ("group", "text", "cell") and not _is_named_by_children(node):
        node.name = await _label(accessible, toolkit) or await _hint(accessible)
    if role == "textbox" and await is_password(accessible, widget.kind):
        is_filled = await accessible.get("Text.CharacterCount")
        node.states += ("password", "filled") if is_filled else ("password",)
    elif role == "textbox":
        node.value = await _text_of_field(accessible, widget.kind)
        if State.EDITABLE not in widget.state or State.READ_ONLY in widget.state:
            node.states += ("readonly",)
    elif role in roles.NUMERIC:
        node.value = await _number_or_text(accessible, role)
    elif role == "cell" and not node.children and (toolkit.embeds_text or not node.name):
        text = (await accessible.text() or "").replace(EMBEDDED, "")
        if not node.name:
            node.name = " ".join(text.split())
        elif text != node.name:
            # A sheet's cell is named by its address.
            node.value = text


async def _number_or_text(accessible: Accessible, role: str) -> str | None:
    """Return a widget's number. A spin button that has no range, such as a date, has its text instead."""
    if not await accessible.has("Value"):
        return await accessible.text()
    number = await accessible.get("Value.CurrentValue")
    if role == "spinbutton" and not number and not any(await range_of(accessible)):
        return await accessible.text()
    return None if number is None else f"{number:.10g}"


async def range_of(accessible: Accessible) -> tuple[float, float]:
    """Return a widget's lowest and highest value, which are both 0 if it states none."""
    if not await accessible.has("Value"):
        return 0, 0
    return await accessible.get("Value.MinimumValue") or 0, await accessible.get("Value.MaximumValue") or 0


def _is_named_by_children(node: Node) -> bool:
    if not node.interactive:
        return bool(node.children) and node.role != "list"
    return any(child.role in ("text", "image") and child.name for child in node.children)


async def _text_of_field(field: Accessible, kind: int, depth: int = 0) -> str | None:
    """Return a field's text. A document, or a page's rich text field, keeps it in one child for each paragraph."""
    text = None if kind == roles.TEXT_DOCUMENT else await field.text()
    if (text is not None and EMBEDDED not in text) or depth == MAX_BUTTON_DEPTH:
        return text
    children = await field.children() if 0 < await field.child_count() <= 100 * LONG_LIST else []
    parts = [await _text_of_field(child, 0, depth + 1) or "" for child in children]
    if text is None or not text.strip(EMBEDDED):
        return "\n".join(parts) if parts else text
    for part in parts:
        text = text.replace(EMBEDDED, part, 1)
    return text


async def _complete_drop_down(node: Node, widget: Widget, toolkit: Toolkit) -> None:
    label = await _label(widget.accessible, toolkit)
    if field := next((each for each in walk(node.children) if each.role == "textbox"), None):
        node.value = field.value
    elif inline := next((child for child in node.children if _is_inline_choice(child, node)), None):
        node.value = inline.children[0].name
        node.children.remove(inline)
    else:
        # Without a label, a drop-down is named after the option that it shows.
        node.value = await _choice(widget.accessible, toolkit) or (node.name if node.name != label else None)
    node.name = label or node.name
    node.children = [child for child in node.children if child.role in PARTS_OF_A_DROP_DOWN]


def _is_inline_choice(child: Node, drop_down: Node) -> bool:
    """Return whether this is the list of one row in which libadwaita shows a drop-down's choice."""
    key = child.key
    is_in_popup = isinstance(key, Widget) and key.space.popup is not None
    is_inside = bool(child.rect and drop_down.rect and child.rect.overlap(drop_down.rect) == child.rect)
    return child.role == "list" and len(child.children) == 1 and is_inside and not is_in_popup


async def _choice(drop_down: Accessible, toolkit: Toolkit) -> str:
    """Return the option that a drop-down shows."""
    if toolkit.overflows:
        return await _selected_option(drop_down) or (await drop_down.text() or "").strip(EMBEDDED)
    return await _button_label(drop_down, toolkit) or await _selected_option(drop_down)


async def _selected_option(drop_down: Accessible) -> str:
    for holder in (drop_down, await drop_down.child(0) if await drop_down.child_count() else None):
        if not (holder and await holder.has("Selection")):
            continue
        if option := holder.other(await holder.call("Selection.GetSelectedChild", "i", 0)):
            # The choice may be further down, in a submenu.
            return "" if await option.kind() == roles.MENU else await option.name()
    return ""


async def _button_label(accessible: Accessible, toolkit: Toolkit, depth: int = 0) -> str:
    """Return the choice that a GTK 4 drop-down shows on its button, skipping the placeholder label of zero size."""
    if depth == MAX_BUTTON_DEPTH or not toolkit.has_bulk_read:
        return ""
    for child in (await accessible.children())[:3]:
        kind = await child.kind()
        if kind == roles.LABEL and (extents := await child.extents(IN_THE_WINDOW)) and extents.width:
            return await child.name()
        is_in_button = depth > 0 or roles.ROLES.get(kind) in ("button", "togglebutton")
        if is_in_button and (found := await _button_label(child, toolkit, depth + 1)):
            return found
    return ""


async def is_password(field: Accessible, kind: int) -> bool:
    if kind == roles.PASSWORD:
        return True
    if not await field.has("Text"):
        return False
    # GTK 4 returns a hidden entry's real text from every call but this one, which returns the bullets that it draws.
    drawn = await field.call("Text.GetStringAtOffset", "iu", 0, ONE_CHARACTER)
    return drawn in BULLETS and not (await field.text() or "").startswith(drawn)


async def _label(accessible: Accessible, toolkit: Toolkit) -> str:
    for relation, others in await accessible.call("Accessible.GetRelationSet") or []:
        if relation == LABELLED_BY and others and (label := accessible.other(others[0])):
            # The label of a GTK 4 menu's entry has text, but no name.
            text = await label.name() or " ".join((await label.text() or "").replace(EMBEDDED, " ").split())
            return toolkit.name(Widget(label, None, roles.LABEL, text))
    return ""


async def _hint(accessible: Accessible) -> str:
    """Return the widget's tooltip, or a field's placeholder."""
    text = await accessible.get("Accessible.Description")
    if not text:
        attributes = await accessible.attributes()
        text = attributes.get("placeholder-text") or attributes.get("placeholder", "")
    return " ".join(text.split())


async def ids_of(accessible: Accessible, toolkit: Toolkit) -> set[str]:
    """Return what an app's developer may call the widget: its id, its object name, or its id in a page."""
    own = str(await accessible.get("Accessible.AccessibleId") or "")
    attributes = await accessible.attributes()
    # Qt joins the object names of a widget and its ancestors with dots.
    ids = {own, own.rpartition(".")[2], attributes.get("id", ""), attributes.get("data-testid", "")}
    if toolkit.may_lack_ids:
        ids.add(str(await accessible.get("Accessible.Description") or ""))
    return ids - {""}


def tidy(node: Node, is_focusable: bool) -> list[Node]:
    """Drop the labels that repeat a name, and replace a container that says nothing by its children."""
    # Qt names each plain container in a group after that group.
    children = [each for child in node.children for each in (child.children if _repeats(child, node) else [child])]
    labelled = {normalize_name(child.name) for child in children if child.role != "text" and child.name}
    children = [child for child in children if child.role != "text" or normalize_name(child.name) not in labelled]
    # GTK 4.8 leaves the underscore of a mnemonic in some names.
    if "_" in node.name and any(child.name == node.name.replace("_", "", 1) for child in children):
        node.name = node.name.replace("_", "", 1)
    if node.role == "cell":
        # In GTK 3, a cell has an inner cell for each of its icons and texts.
        node.name = node.name or " ".join(child.name for child in children if child.role == "cell" and child.name)
        children = [child for child in children if child.role != "cell"]
    if node.interactive and not node.name:
        node.name = " ".join(child.name for child in children if child.role in ("text", "image") and child.name)
    if node.interactive or node.role in ("group", "heading"):
        children = [child for child in children if child.role not in ("text", "image") or child.name not in node.name]
    node.children = children
    # A menu button wraps a toggle button that is the same thing to a person.
    if node.role == "button" and children and children[0].role in ("button", "togglebutton"):
        inner, others = children[0], children[1:]
        if inner.rect and node.rect and inner.rect.width * 2 > node.rect.width - 16 and not _buttons_in(others):
            node.name, node.children = node.name or inner.name, inner.children + others
            node.states = tuple(dict.fromkeys(node.states + inner.states))
    says_nothing = node.role == "group" and not (node.name and (children or is_focusable))
    if says_nothing and "scrollable" not in node.states:
        return children
    if node.role == "text" and children:
        # A label holds links, or in a page the field that it labels.
        node.children = []
        is_repeated = any(normalize_name(child.name) == normalize_name(node.name) for child in children)
        return [node, *children] if node.name and not is_repeated else children
    # GTK 3 gives a label's link neither a name nor a position.
    can_be_used = node.interactive and (node.role != "link" or node.rect)
    has_content = node.name or node.value or node.children or can_be_used
    return [node] if has_content or node.role in ("window", "dialog", "canvas") else []


def _repeats(child: Node, group: Node) -> bool:
    return child.role == group.role == "group" and child.name == group.name and not child.states


def _buttons_in(nodes: list[Node]) -> bool:
    return any(node.role in ("button", "togglebutton") for node in nodes)
