"""A window's widgets as a tree of elements."""

import asyncio
import re
from dataclasses import dataclass, field

from omabox.elements.targets import loosely
from omabox.elements.tree import Node, walk
from omabox.elements.widgets import roles
from omabox.elements.widgets.atspi import State, Widget

LABELLED_BY = 2
ONE_CHARACTER = 0
BULLETS = ("●", "•", "*", "∗")  # noqa: RUF001
BATCH = 16
DEEPEST = 100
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
    most_rows: int | None = None
    # With a name to look for, what cannot be that is read no further than it must be.
    wanted: str | None = None
    cut: bool = False
    _seen: set[Widget] = field(default_factory=set)

    async def read(self, widget: Widget, depth: int = 0) -> list[Node]:
        if widget in self._seen or depth > DEEPEST:
            return []
        self._seen.add(widget)
        state, kind, name = await asyncio.gather(widget.state(), widget.call("Accessible.GetRole"), widget.name())
        widget.kind = kind or 0
        if not await self._is_there(widget, state):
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

    async def _is_there(self, widget: Widget, state: State) -> bool:
        if widget.kind in roles.LEFT_OUT or State.DEFUNCT in state:
            return False
        if State.VISIBLE not in state:
            # So Qt calls the rows that are scrolled out of view.
            return State.TRANSIENT in state and State.SELECTABLE in state and State.SHOWING not in state
        # GTK 3 calls the entries of a closed menu visible.
        closed = widget.parent is not None and widget.parent.kind == roles.MENU and State.SELECTABLE in state
        return not closed or State.SHOWING in state

    async def _children(self, widget: Widget, depth: int) -> list[Node]:
        children = await widget.children()
        if self.most_rows and len(children) > self.most_rows:
            children, self.cut = children[: self.most_rows], True
        read = self._unless_named_otherwise if self.wanted and len(children) > LONG_LIST else self.read
        found = []
        for start in range(0, len(children), BATCH):
            for nodes in await asyncio.gather(*(read(child, depth + 1) for child in children[start : start + BATCH])):
                found += nodes
        return found

    async def _unless_named_otherwise(self, widget: Widget, depth: int = 0) -> list[Node]:
        if (name := await widget.name()) and not ANY_CLASS_NAME.fullmatch(name):
            found = loosely(name) == self.wanted
        else:
            found = any([await self._names_it(child, depth + 1) for child in await widget.children()])
        return await self.read(widget, depth) if found else []

    async def _names_it(self, widget: Widget, depth: int) -> bool:
        if (name := await widget.name()) and not ANY_CLASS_NAME.fullmatch(name):
            return loosely(name) == self.wanted
        return depth < DEEPEST and any([await self._names_it(child, depth + 1) for child in await widget.children()])

    async def _complete(self, node: Node, widget: Widget, state: State) -> None:
        role = node.role
        if role == "combobox":
            label = await _label(widget)
            shown = next(
                (each.value or each.name for each in walk(node.children) if each.role in ("text", "textbox")), ""
            )
            shown = shown or await _on_its_button(widget)
            node.name, node.value = label or node.name, shown or (node.name if node.name != label else None)
            node.children = [child for child in node.children if child.role in ("textbox", "menu", "list")]
        elif (not node.name and not node.children and role != "group") or (role == "list" and not node.name):
            node.name = await _label(widget) or await _hint(widget)
        if role == "textbox" and await is_password(widget):
            node.states += ("password", *["filled"] * bool(await widget.get("Text.CharacterCount")))
        elif role == "textbox":
            node.value = await widget.text()
            node.states += ("readonly",) * (State.EDITABLE not in state or State.READ_ONLY in state)
        elif role in roles.NUMERIC and (number := await widget.get("Value.CurrentValue")) is not None:
            node.value = f"{number:.10g}"
        elif role == "text" and not node.name:
            node.name = " ".join((await widget.text() or "").split())


async def _on_its_button(widget: Widget, depth: int = 0) -> str:
    """A drop-down of GTK 4 shows its choice there, beside a stand-in that takes no room."""
    for child in (await widget.children())[:3] if depth < 7 else ():
        kind = await child.call("Accessible.GetRole")
        if kind == roles.LABEL and await child.extents():
            return await child.name()
        if (depth or roles.ROLES.get(kind) in ("button", "togglebutton")) and (
            found := await _on_its_button(child, depth + 1)
        ):
            return found
    return ""


async def is_password(widget: Widget) -> bool:
    if widget.kind == roles.PASSWORD:
        return True
    # GTK 4 gives away what a hidden entry holds, but for this one call, which reads what is drawn.
    drawn = await widget.call("Text.GetStringAtOffset", "iu", 0, ONE_CHARACTER)
    return drawn in BULLETS and not (await widget.text() or "").startswith(drawn)


async def _label(widget: Widget) -> str:
    for relation, others in await widget.call("Accessible.GetRelationSet") or []:
        if relation == LABELLED_BY and others:
            return CLASS_NAME.sub("", await Widget(widget.bus, *others[0]).name())
    return ""


async def _hint(widget: Widget) -> str:
    """A tooltip, or a field's placeholder."""
    described = await widget.get("Accessible.Description")
    return " ".join(
        (described or (await widget.call("Accessible.GetAttributes") or {}).get("placeholder-text", "")).split()
    )


def _states(role: str, state: State) -> tuple[str, ...]:
    found = [word for flag, word in FLAGS.items() if flag in state and (flag != State.PRESSED or role != "button")]
    return tuple(dict.fromkeys([*found, *["disabled"] * (State.SENSITIVE not in state and role in roles.INTERACTIVE)]))


def _tidy(node: Node) -> list[Node]:
    children = node.children
    labelled = {loosely(child.name) for child in children if child.role != "text" and child.name}
    children = [child for child in children if child.role != "text" or loosely(child.name) not in labelled]
    # GTK 4.8 says some labels twice.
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
    return (
        [node]
        if node.name or node.value or node.children or node.interactive or node.role in ("window", "dialog", "canvas")
        else []
    )
