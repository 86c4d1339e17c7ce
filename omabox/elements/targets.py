"""Finding the one element that a target means, and waiting until it can take an action."""

import asyncio
import difflib
import itertools
import re
import time
from collections.abc import Awaitable, Callable, Collection, Iterable
from typing import TypeVar

from omabox.actions.elements import quoted
from omabox.elements.portable_refs import StandIn
from omabox.elements.tree import LANDMARKS, REF, Node, Refs, element_of, walk
from omabox.errors import OmaboxError, UsageError

T = TypeVar("T")

MOST_LISTED = 12
MOST_COMPARED = 3000
# Styles, layout and some toolkits change with no event, so a wait looks again at growing intervals.
FIRST_RETRY, LONGEST_RETRY = 0.01, 0.2

FIELDS = {"textbox", "searchbox", "combobox", "spinbutton", "slider"}
CHECKABLES = {"checkbox", "radio", "switch", "menuitemcheckbox", "menuitemradio", "togglebutton"}
CHOOSERS = {"combobox", "listbox", "list", "tree", "table"}


class NotYet(OmaboxError):
    """The target cannot take the action now, and may later."""


async def patiently(attempt: Callable[[], Awaitable[T]], timeout: float, late: type[OmaboxError] = OmaboxError) -> T:
    end, pause = time.monotonic() + timeout, FIRST_RETRY
    while True:
        try:
            return await attempt()
        except NotYet as error:
            if (left := end - time.monotonic()) <= 0:
                problem = error.problem + (f", even after {timeout:g}s" if timeout else "")
                raise late(problem, hint=error.hint, detail=error.detail) from None
        await asyncio.sleep(min(pause, left))
        pause = min(pause * 2, LONGEST_RETRY)


def loosely(name: str) -> str:
    """Without case, or the marks that end a label."""
    return (plain := " ".join(name.casefold().split())).rstrip(" :*….") or plain


def matches(roots: Iterable[Node], target: str, role: str | None, suited: Collection[str] = ()) -> list[Node]:
    """The best of those with that name: of a `suited` role, then interactive, then written exactly so."""
    if stand_in := StandIn.parse(target):
        return list(filter(stand_in.fits, walk(roots)))
    wanted, exact = loosely(target), " ".join(target.split())
    found = [node for node in walk(roots) if role in (None, node.role) and node.name and loosely(node.name) == wanted]
    # A window is often named after its one button.
    preferences: list[Callable[[Node], bool]] = [
        lambda node: node.role in suited,
        lambda node: node.interactive,
        lambda node: node.role not in ("page", "window"),
        lambda node: node.name == exact,
    ]
    for prefer in preferences:
        found = list(filter(prefer, found)) or found
    # A row takes its name from the link in it.
    same = set(found)
    return [node for node in found if len(found) == 1 or same.isdisjoint(walk(node.children))]


def pick(roots: list[Node], refs: Refs, target: str, role: str | None, suited: Collection[str] = ()) -> Node:
    found = matches(roots, target, role, suited)
    if len(found) > 1:
        raise UsageError(
            f"{quoted(target)} is ambiguous: it matches {len(found)} elements",
            hint="use a ref, or narrow it with --role",
            detail=listing(found, refs),
        )
    if not found:
        near = listing(_near(roots, target), refs)
        raise NotYet(
            f"there is no {role or 'element'} named {quoted(target)}",
            hint="these come near:" if near else "take a snapshot to see what there is",
            detail=near,
        )
    if stand_in := StandIn.parse(target):
        refs.inherited[stand_in.ref] = refs.of(found[0])
    return found[0]


def name_in(target: str) -> str:
    return loosely(stand_in.name if (stand_in := StandIn.parse(target)) else target)


def as_known(refs: Refs, target: str) -> str:
    """A stand-in that has been found once is that element from then on, as its ref was."""
    return refs.inherited.get(stand_in.ref, target) if (stand_in := StandIn.parse(target)) else target


def listing(nodes: list[Node], refs: Refs) -> str:
    lines = [f"  {element_of(node, refs)}" for node in nodes[:MOST_LISTED]]
    return "\n".join(lines + [f"  and {len(nodes) - MOST_LISTED} more"] * (len(nodes) > MOST_LISTED))


def _near(roots: list[Node], target: str) -> list[Node]:
    wanted = name_in(target)[:80]
    named = sorted((node for node in walk(roots) if node.name and node.role != "page"), key=lambda n: not n.interactive)
    holding = [node for node in named if wanted in node.name.casefold()]
    by_name = {loosely(node.name)[:80]: node for node in reversed(list(itertools.islice(named, MOST_COMPARED)))}
    alike = [by_name[name] for name in difflib.get_close_matches(wanted, by_name, n=5, cutoff=0.5)]
    return list(dict.fromkeys([*holding[:5], *alike])) or [node for node in named[:5] if node.interactive]


def known(refs: Refs, ref: str) -> Node:
    if node := refs.node(ref):
        return node
    if int(ref[2:]) > refs.issued:
        raise OmaboxError(f"there is no ref {ref}", hint="take a new snapshot")
    raise stale(ref)


def stale(ref: str) -> OmaboxError:
    return OmaboxError(f"the ref {ref} is stale: its element is gone", hint="take a new snapshot")


def describe(node: Node) -> str:
    return f"{node.role} {quoted(node.name[:80])}" if node.name else node.role


def took(typed: str, held: str) -> bool:
    """A field may lay its text out, as for a card number."""

    def core(text: str) -> str:
        return re.sub(r"[\W_]", "", text.casefold())

    return core(typed) in core(held) and bool(held.strip()) == bool(typed.strip())


def subtree(roots: list[Node], refs: Refs, target: str, role: str | None) -> Node:
    if not REF.fullmatch(target):
        return pick(roots, refs, target, role, LANDMARKS)
    key = known(refs, target).key
    if not (found := next((node for node in walk(roots) if node.key == key), None)):
        raise stale(target)
    return found
