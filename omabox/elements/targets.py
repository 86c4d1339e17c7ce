"""Finding the one element that a target names, and saying why if there is none."""

import difflib
import itertools
import math
import re
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass

from omabox.actions.descriptions import Description
from omabox.actions.elements import quoted
from omabox.elements.portable_refs import PortableRef
from omabox.elements.retries import NotYet
from omabox.elements.tree import Node, Refs, element_of, walk
from omabox.errors import OmaboxError, UsageError

MAX_LISTED = 12
MAX_COMPARED = 3000

PLAIN_PUNCTUATION = str.maketrans("\u2013\u2014\u2212\u2018\u2019\u201c\u201d", "---''\"\"", "\u200e\u200f")

NARROWING_HINT = "use a ref, or narrow it with --role, --within or --nth"

FIELDS = {"textbox", "searchbox", "combobox", "spinbutton", "slider"}
CHECKABLES = {"checkbox", "radio", "switch", "menuitemcheckbox", "menuitemradio", "togglebutton"}
CHOOSERS = {"combobox", "listbox", "list", "tree", "table"}
# Even when it is empty, one of these does not stand for its row.
CONTAINERS = {"list", "listbox", "tree", "table", "grid", "menu", "tabpanel", "window", "dialog", "form", "region"}


class Missing(NotYet):
    """Nothing matches the target."""


class StaleRef(OmaboxError):
    pass


@dataclass
class Query:
    """A target, and all that narrows it. A target that is a description is taken apart into the other fields."""

    target: str
    role: str | None = None
    within: str | None = None
    nth: int | None = None
    id: str | None = None
    preferred_roles: Collection[str] = ()
    text: str | None = None

    def __post_init__(self) -> None:
        if described := Description.parse(self.target):
            self.target, self.text = described.name, described.text
            self.role = described.role or self.role
            self.within = described.within or self.within
            self.id = described.id or self.id
            self.nth = self.nth if described.nth is None else described.nth

    def __str__(self) -> str:
        words = [quoted(self.target)] if self.target else []
        if self.text:
            words.append(f"with the text {quoted(self.text)}")
        if self.id:
            words.append(f"with the id {quoted(self.id)}")
        if self.within:
            container = Query(self.within)
            words.append(f"within {container if container.target == self.within else container.subject}")
        return " ".join(words) or f"the role {self.role}"

    @property
    def subject(self) -> str:
        """Describe it with its role, as in `button named "Save"`."""
        words = [self.role or "element"]
        if self.target:
            words.append("named")
        if self.target or self.text or self.id or self.within:
            words.append(str(self))
        return " ".join(words)

    @property
    def not_found(self) -> str:
        return f"there is no {self.subject}"

    def fitting(self, nodes: Iterable[Node]) -> list[Node]:
        """Return the nodes that have its name, role and text. A row that is asked for has the text of its cells."""
        found = named(nodes, self.target, self.role)
        if not self.text:
            return found
        wanted = " ".join(self.text.casefold().split())
        is_narrowed = self.target or self.role or self.id
        return [node for node in found if wanted in text_in(node, with_children=bool(is_narrowed)).casefold()]

    def best(self, found: list[Node]) -> list[Node]:
        """Narrow the nodes that fit. If only a role is asked for, each that can be seen is as good as any other."""
        if self.role and not (self.target or self.text or self.id):
            return [node for node in found if not node.unseen] or found
        return best(found, self.target, self.preferred_roles)


def text_in(node: Node, *, with_children: bool = True) -> str:
    """Return the names and values of a node and of what is on show in it, on one line."""
    if node.role == "page" and not with_children:
        return ""
    inside = [each for each in walk(node.children) if not each.unseen] if with_children else []
    return " ".join(" ".join(f"{each.name} {each.value or ''}" for each in [node, *inside]).split())


def normalize_name(name: str) -> str:
    """Fold a name's case, whitespace, dashes and quotes, and strip the punctuation that ends a label."""
    plain = " ".join(name.casefold().translate(PLAIN_PUNCTUATION).split())
    return plain.rstrip(" :*….") or plain


def named(nodes: Iterable[Node], target: str, role: str | None) -> list[Node]:
    """Return those of the nodes that have this name and role. An empty target stands for any name."""
    if portable := PortableRef.parse(target):
        return list(filter(portable.fits, nodes))
    wanted = normalize_name(target)
    of_role = [node for node in nodes if role in (None, node.role)]
    if not target:
        return of_role
    by_name = [node for node in of_role if node.name and normalize_name(node.name) == wanted]
    return by_name + [node for node in of_role if node.hint and normalize_name(node.hint) == wanted]


def best(found: list[Node], target: str, preferred_roles: Collection[str] = ()) -> list[Node]:
    """Narrow the nodes of one name. Prefer those of a preferred role, then interactive ones, then exact names."""
    exact = " ".join(target.split())
    # A window is often named after its one button.
    preferences: list[Callable[[Node], bool]] = [
        lambda node: node.role in preferred_roles,
        lambda node: node.interactive,
        lambda node: not node.unseen,
        lambda node: node.role not in ("page", "window"),
        lambda node: not target or node.name == exact,
    ]
    for prefer in preferences:
        found = list(filter(prefer, found)) or found
    # A row takes its name from the link in it, so drop a match that contains another.
    same = set(found)
    return [node for node in found if len(found) == 1 or same.isdisjoint(walk(node.children))]


def without_label(in_row: list[Node], label: Node) -> list[Node]:
    """Drop the label that stands for a row from the matches in that row, unless it is the only one."""
    return [node for node in in_row if node.key != label.key or label.children] or in_row


def matches(roots: Iterable[Node], target: str, role: str | None) -> list[Node]:
    return best(named(walk(roots), target, role), target)


def pick(roots: list[Node], refs: Refs, target: str, role: str | None) -> Node:
    found = matches(roots, target, role)
    if len(found) > 1:
        raise ambiguous(Query(target), found, refs, "use a ref, or narrow it with --role")
    if not found:
        raise missing(f"there is no {role or 'element'} named {quoted(target)}", roots, refs, target)
    inherit(refs, target, found[0])
    return found[0]


def ambiguous(query: Query, found: list[Node], refs: Refs, hint: str = NARROWING_HINT) -> UsageError:
    return UsageError(f"{query} is ambiguous: it matches {len(found)} elements", hint=hint, detail=listing(found, refs))


def too_few(query: Query, found: list[Node], refs: Refs) -> Missing:
    problem = f"{query} matches only {len(found)}, so there is no number {query.nth}"
    return Missing(problem, hint="--nth counts these from 0:", detail=listing(found, refs))


def missing(problem: str, roots: list[Node], refs: Refs, target: str) -> Missing:
    near = listing(_similar(roots, target), refs)
    return Missing(problem, hint="these come near:" if near else "take a snapshot to see what there is", detail=near)


def not_there(query: Query, roots: list[Node], refs: Refs, ids: Collection[str], why: str = "") -> Missing:
    """Return the error for a query that nothing fits. `ids` are those that there are."""
    near_ids = difflib.get_close_matches(query.id, ids, n=5, cutoff=0.5) if query.id and query.id not in ids else []
    if near_ids:
        detail = "\n".join(f"  {quoted(each[:200])}" for each in near_ids)
        return Missing(query.not_found + why, hint="these ids come near:", detail=detail)
    return missing(query.not_found + why, roots, refs, query.target or query.text or query.id or "")


def inherit(refs: Refs, target: str, node: Node) -> None:
    """If the target is a portable ref, remember that it stands for this node."""
    if portable := PortableRef.parse(target):
        refs.inherited[portable.ref] = refs.of(node)


def name_in(target: str) -> str:
    portable = PortableRef.parse(target)
    return normalize_name(portable.name if portable else target)


def as_known(refs: Refs, target: str) -> str:
    """Return this box's ref for a portable ref that was resolved before, and any other target unchanged."""
    portable = PortableRef.parse(target)
    return refs.inherited.get(portable.ref, target) if portable else target


def listing(nodes: list[Node], refs: Refs) -> str:
    lines = [f"  {element_of(node, refs)}" for node in nodes[:MAX_LISTED]]
    if len(nodes) > MAX_LISTED:
        lines.append(f"  and {len(nodes) - MAX_LISTED} more")
    return "\n".join(lines)


def _similar(roots: list[Node], target: str) -> list[Node]:
    wanted = name_in(target)[:80]
    named = sorted((node for node in walk(roots) if node.name and node.role != "page"), key=lambda n: not n.interactive)
    holding = [node for node in named if wanted in node.name.casefold()]
    by_name = {normalize_name(node.name)[:80]: node for node in reversed(list(itertools.islice(named, MAX_COMPARED)))}
    alike = [by_name[name] for name in difflib.get_close_matches(wanted, by_name, n=5, cutoff=0.5)]
    return list(dict.fromkeys([*holding[:5], *alike])) or [node for node in named[:5] if node.interactive]


def known(refs: Refs, ref: str) -> Node:
    if node := refs.node(ref):
        return node
    if int(ref[2:]) > refs.issued:
        raise OmaboxError(f"there is no ref {ref}", hint="take a new snapshot")
    raise stale(ref)


def stale(ref: str) -> OmaboxError:
    return StaleRef(f"the ref {ref} is stale: its element is gone", hint="take a new snapshot")


def describe(node: Node) -> str:
    name = node.name or node.hint
    return f"{node.role} {quoted(name[:80])}" if name else node.role


def describe_held(text: str, *, secret: bool) -> str:
    """Quote what a field holds in place of the typed text, unless that may be a part of a secret."""
    return "something else" if secret else quoted(text[:200])


def as_number(text: str) -> float:
    """Return the number that a text is, or NaN, which is in no range and equals nothing."""
    try:
        return float(text)
    except ValueError:
        return math.nan


def field_accepted(typed: str, held: str) -> bool:
    """Return whether a field holds the typed text. It may have reformatted it, as for a card number."""

    def alphanumeric(text: str) -> str:
        return re.sub(r"[\W_]", "", text.casefold())

    return alphanumeric(typed) in alphanumeric(held) and bool(held.strip()) == bool(typed.strip())
