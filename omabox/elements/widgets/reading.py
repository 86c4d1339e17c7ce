"""Reading a window's widgets as a tree of elements."""

import asyncio
import re
from dataclasses import dataclass, field

from omabox.elements.targets import normalize_name
from omabox.elements.tree import Node, walk
from omabox.elements.widgets import roles
from omabox.elements.widgets.atspi import State, Widget

LABELLED_BY = 2
ONE_CHARACTER = 0
BULLETS = ("●", "•", "*", "∗")  # noqa: RUF001
BATCH = 16
MAX_DEPTH = 100
# In a list longer than this, a search reads only the names of the rows.
LONG_LIST = 60
# GTK 4.8 names an unnamed widget after its class.
CLASS_NAME = re.compile(r"(Gtk|Adw|Hdy)[A-Z]\w+")
ANY_CLASS_NAME = re.compile(r"([A-Z][a-z]+){2,}")
FLAGS = {
    State.FOCUSED: "focused",
    State.CHECKED: "checked",
    State.PRESSED: "checked",
    State.INDETERMINATE: "mixed",
    State.SELECTED: "selected",
    State.EXPANDED: "expanded",
    State.MODAL: "modal",
}


@dataclass
class Reader:
    # Rows of one list beyond this are not read.
    max_rows: int | None = None
    # The name to search for. Rows of a long list that do not have it are skipped.
    wanted: str | None = None
    cut: bool = False
    _seen: set[Widget] = field(default_factory=set)

    async def read(self, widget: Widget, depth: int = 0) -> list[Node]:
        if widget in self._seen or depth > MAX_DEPTH:
            return []
        self._seen.add(widget)
        state, kind, name = await asyncio.gather(widget.state(), widget.call("Accessible.GetRole"), widget.name())
        widget.kind = kind or 0
        if not await self._is_shown(widget, state):
            return []
        role = roles.ROLES.get(widget.kind, "group")
        above = widget.parent.kind if widget.parent else 0
        if widget.kind == roles.MENU and State.SELECTABLE in state and above != roles.COMBO_BOX:
            role = "menuitem"  # GTK 3 has one object for an entry and its submenu.
        if (ANY_CLASS_NAME if role == "group" else CLASS_NAME).fullmatch(name):
            name = ""
        node = Node(role, name, None, _states(role, state), widget, role in roles.INTERACTIVE)
        if role not in ("text", "textbox", "slider", "spinbutton", "image"):
            node.children = await self._children(widget, depth)
        await self._complete(node, widget, state)
        return _tidy(node)

    async def _is_shown(self, widget: Widget, state: State) -> bool:
        if widget.kind in roles.LEFT_OUT or State.DEFUNCT in state:
            return False
        if State.VISIBLE not in state:
            # Qt gives these states to rows that are scrolled out of view.
            return State.TRANSIENT in state and State.SELECTABLE in state and State.SHOWING not in state
        # GTK 3 calls the entries of a closed menu visible.
        closed = widget.parent is not None and widget.parent.kind == roles.MENU and State.SELECTABLE in state
        return not closed or State.SHOWING in state

    async def _children(self, widget: Widget, depth: int) -> list[Node]:
        children = await widget.children()
        if self.max_rows and len(children) > self.max_rows:
            children, self.cut = children[: self.max_rows], True
        read = self._read_if_wanted if self.wanted and len(children) > LONG_LIST else self.read
        found = []
        for start in range(0, len(children), BATCH):
            for nodes in await asyncio.gather(*(read(child, depth + 1) for child in children[start : start + BATCH])):
                found += nodes
        return found

    async def _read_if_wanted(self, widget: Widget, depth: int = 0) -> list[Node]:
        if (name := await widget.name()) and not ANY_CLASS_NAME.fullmatch(name):
            found = normalize_name(name) == self.wanted
        else:
            found = any([await self._has_wanted_name(child, depth + 1) for child in await widget.children()])
        return await self.read(widget, depth) if found else []

    async def _has_wanted_name(self, widget: Widget, depth: int) -> bool:
        if (name := await widget.name()) and not ANY_CLASS_NAME.fullmatch(name):
            return normalize_name(name) == self.wanted
        return depth < MAX_DEPTH and any(
            [await self._has_wanted_name(child, depth + 1) for child in await widget.children()]
        )

    async def _complete(self, node: Node, widget: Widget, state: State) -> None:
        role = node.role
        if role == "combobox":
            label = await _label(widget)
            shown = next(
                (each.value or each.name for each in walk(node.children) if each.role in ("text", "textbox")), ""
            )
            shown = shown or await _button_label(widget)
            node.name, node.value = label or node.name, shown or (node.name if node.name != label else None)
            node.children = [child for child in node.children if child.role in ("textbox", "menu", "list")]
        elif (not node.name and not node.children and role != "group") or (role == "list" and not node.name):
            node.name = await _label(widget) or await _hint(widget)
        if role == "textbox" and await is_password(widget):
            is_filled = await widget.get("Text.CharacterCount")
            node.states += ("password", "filled") if is_filled else ("password",)
        elif role == "textbox":
            node.value = await widget.text()
            if State.EDITABLE not in state or State.READ_ONLY in state:
                node.states += ("readonly",)
        elif role in roles.NUMERIC and (number := await widget.get("Value.CurrentValue")) is not None:
            node.value = f"{number:.10g}"
        elif role == "text" and not node.name:
            node.name = " ".join((await widget.text() or "").split())


async def _button_label(widget: Widget, depth: int = 0) -> str:
    """Return the choice that a GTK 4 drop-down shows on its button, skipping the placeholder label of zero size."""
    if depth >= 7:
        return ""
    for child in (await widget.children())[:3]:
        kind = await child.call("Accessible.GetRole")
        if kind == roles.LABEL and await child.extents():
            return await child.name()
        is_in_button = depth > 0 or roles.ROLES.get(kind) in ("button", "togglebutton")
        if is_in_button and (found := await _button_label(child, depth + 1)):
            return found
    return ""


async def is_password(widget: Widget) -> bool:
    if widget.kind == roles.PASSWORD:
        return True
    # GTK 4 returns a hidden entry's real text from every call but this one, which returns the bullets that it draws.
    drawn = await widget.call("Text.GetStringAtOffset", "iu", 0, ONE_CHARACTER)
    return drawn in BULLETS and not (await widget.text() or "").startswith(drawn)


async def _label(widget: Widget) -> str:
    for relation, others in await widget.call("Accessible.GetRelationSet") or []:
        if relation == LABELLED_BY and others:
            return CLASS_NAME.sub("", await Widget(widget.bus, *others[0]).name())
    return ""


async def _hint(widget: Widget) -> str:
    """Return the widget's tooltip, or a field's placeholder."""
    text = await widget.get("Accessible.Description")
    if not text:
        attributes = await widget.call("Accessible.GetAttributes") or {}
        text = attributes.get("placeholder-text", "")
    return " ".join(text.split())


def _states(role: str, state: State) -> tuple[str, ...]:
    found = [word for flag, word in FLAGS.items() if flag in state and (flag != State.PRESSED or role != "button")]
    if State.SENSITIVE not in state and role in roles.INTERACTIVE:
        found.append("disabled")
    return tuple(dict.fromkeys(found))


def _tidy(node: Node) -> list[Node]:
    children = node.children
    labelled = {normalize_name(child.name) for child in children if child.role != "text" and child.name}
    children = [child for child in children if child.role != "text" or normalize_name(child.name) not in labelled]
    # GTK 4.8 repeats some labels within a name, as in "Open Open".
    node.name = next((child.name for child in children if node.name == f"{child.name} {child.name}"), node.name)
    if node.interactive and not node.name:
        node.name = " ".join(child.name for child in children if child.role in ("text", "image") and child.name)
    if node.interactive or node.role == "group":
        children = [child for child in children if child.role not in ("text", "image") or child.name not in node.name]
    node.children = children
    # A menu button wraps a toggle button that is the same thing to a person.
    if node.role == "button" and len(children) == 1 and children[0].role in ("button", "togglebutton"):
        node.name, node.children = node.name or children[0].name, children[0].children
    if node.role == "group" and not (node.name and children):
        return children
    has_content = node.name or node.value or node.children or node.interactive
    return [node] if has_content or node.role in ("window", "dialog", "canvas") else []
