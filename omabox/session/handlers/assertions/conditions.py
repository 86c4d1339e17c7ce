"""Looking once at whether an assertion holds."""

import contextlib
from collections.abc import Collection, Hashable
from dataclasses import dataclass

from omabox.actions.assertions import ExpectThat
from omabox.actions.descriptions import Description
from omabox.actions.elements import quoted
from omabox.actions.text import WindowText
from omabox.compositor.patterns import searcher
from omabox.elements import targets
from omabox.elements.retries import NotYet
from omabox.elements.targets import CHECKABLES, FIELDS, Missing, Query, StaleRef
from omabox.elements.tree import LANDMARKS, REF, Node, walk
from omabox.errors import UsageError
from omabox.session.handlers.assertions import trees
from omabox.session.handlers.assertions.sources import Source
from omabox.session.handlers.text import matching
from omabox.session.handlers.text.sources import cut
from omabox.session.handlers.text.waiting import not_yet
from omabox.session.session import Session

NUMERIC_ROLES = ("spinbutton", "slider", "progressbar", "meter")
MAX_SHOWN_LENGTH = 1000


@dataclass
class Check:
    """Each condition's method returns what it saw, or raises NotYet with what it saw instead."""

    session: Session
    action: ExpectThat
    source: Source

    @property
    def _expected(self) -> str:
        return self.action.expected or ""

    async def attempt(self) -> str:
        conditions = {
            "visible": self._count,
            "count": self._count,
            "text": self._text,
            "contains": self._text if self.action.target else self._text_anywhere,
            "value": self._value,
            "state": self._state,
            "tree": self._tree,
        }
        return await conditions[self.action.condition]()

    def _listing(self, nodes: list[Node]) -> str:
        return targets.listing(nodes, self.session.by_name.refs)

    async def _one(self, preferred_roles: Collection[str] = ()) -> Node:
        found = await self.source.matches(self.action.target or "", preferred_roles)
        if len(found) > 1:
            raise NotYet(f"{len(found)} elements match", hint="narrow it to one of these:", detail=self._listing(found))
        return found[0]

    def _allows(self, count: int) -> bool:
        if self.action.read:
            return True
        is_so = count == int(self._expected) if self.action.condition == "count" else count > 0
        return is_so != self.action.negated

    async def _count(self) -> str:
        try:
            found = await self.source.matches(self.action.target or "", every=self.action.condition == "count")
        except (Missing, StaleRef):
            if self._allows(0):
                return "0"
            raise
        if not self._allows(len(found)):
            problem = "1 element" if len(found) == 1 else f"{len(found)} elements"
            raise NotYet(problem, hint="", detail=self._listing(found))
        return str(len(found))

    def _verdict(self, is_so: bool, text: str) -> str:
        if is_so == self.action.negated and not self.action.read:
            raise NotYet(quoted(cut(self.session, text, MAX_SHOWN_LENGTH)), hint="")
        return text

    async def _text(self) -> str:
        node = _unless_a_password(await self._one())
        text, expected = " ".join((await self.source.text(node)).split()), " ".join(self._expected.split())
        if self.action.regex:
            return self._verdict(searcher(self._expected)(text), text)
        return self._verdict(expected in text if self.action.condition == "contains" else expected == text, text)

    async def _value(self) -> str:
        node = _unless_a_password(await self._one(FIELDS))
        value = await self.source.value(node)
        if value is None:
            raise NotYet(f"{targets.describe(node)}, which is no field and has no value", hint="")
        if self.action.regex:
            return self._verdict(searcher(self._expected)(value), value)
        is_that_number = node.role in NUMERIC_ROLES and targets.as_number(value) == targets.as_number(self._expected)
        # An editor ends its last line itself.
        return self._verdict(is_that_number or value.rstrip("\n") == self._expected.rstrip("\n"), value)

    async def _state(self) -> str:
        state = self._expected
        node = await self._one({"checked": CHECKABLES, "editable": FIELDS}.get(state, ()))
        states = set(self.source.states(node))
        # Without these, `not` would hold of whatever was matched by mistake.
        if state == "checked" and node.role not in (*CHECKABLES, "button", "clickable", "cell"):
            raise NotYet(f"{targets.describe(node)}, which cannot be checked", hint="")
        if state in ("enabled", "disabled") and not (node.interactive or "disabled" in states):
            raise NotYet(f"{targets.describe(node)}, which takes no input", hint="")
        seen = " ".join([targets.describe(node), *(f"[{each}]" for each in node.states)])
        if "disabled" not in states:
            states.add("enabled")
            if node.role in FIELDS and "readonly" not in states:
                states.add("editable")
        if (state in states) == self.action.negated:
            raise NotYet(seen, hint="")
        return seen

    def _shows(self, window: WindowText) -> bool:
        text = f"{window.title}\n{window.text}"
        if self.action.regex:
            return searcher(self._expected)(" ".join(text.split()))
        is_misread = self.action.negated and matching.may_show(window, self._expected)
        return is_misread or matching.shows(text, self._expected)

    async def _text_anywhere(self) -> str:
        windows = await self.source.texts()
        showing = [window for window in windows if self._shows(window)]
        if not self.action.negated:
            if not showing:
                raise not_yet(self.session, "it is nowhere", windows)
            return showing[0].heading
        if showing:
            raise not_yet(self.session, "it is still shown", showing)
        if unread := [window for window in windows if window.problem]:
            raise not_yet(self.session, "not everything could be read", unread)
        return ""

    async def _tree(self) -> str:
        # What is read for a baseline must be the same twice running.
        expected = await self._lines_of_tree() if self.action.read else trees.tidied(self._expected)
        lines = await self._lines_of_tree()
        if lines != expected:
            problem = "a tree that keeps changing" if self.action.read else "another tree"
            raise NotYet(problem, hint="", detail=trees.difference(expected, lines))
        return "\n".join(lines)

    async def _lines_of_tree(self) -> list[str]:
        roots = await self.source.tree(await self._one(LANDMARKS) if self.action.target else None)
        masked = {key for mask in self.action.mask for key in await self._masked_by(mask, roots)}
        # A baseline is a file of the user's repository, so it holds no secret.
        return [self.session.by_name.redactor.masked(line) for line in trees.lines_of(roots, masked)]

    async def _masked_by(self, mask: str, roots: list[Node]) -> set[Hashable]:
        """Return the keys of what a mask covers. As in a picture, a plain word is an id or else a name."""
        found = []
        if not (Description.parse(mask) or REF.fullmatch(mask)):
            with contextlib.suppress(Missing):
                found = await self.source.matches(str(Description(id=mask)), every=True)
        keys = {node.key for node in walk(found or await self.source.matches(mask, every=True))} - {None}
        if not any(node.key in keys for node in walk(roots)):
            raise NotYet(f"the mask {Query(mask)} has no line of its own in the tree, so mask what holds it", hint="")
        return keys


def _unless_a_password(node: Node) -> Node:
    if "password" in node.states:
        raise UsageError(f"{targets.describe(node)} holds a password", hint="expect what the app does with it instead")
    return node
