"""Finding the one element of a page that a target names."""

import contextlib
from collections.abc import Iterator
from dataclasses import replace

from omabox.elements import targets
from omabox.elements.browser import documents, naming, reading
from omabox.elements.browser.cdp import Params, Refusal
from omabox.elements.browser.documents import Document
from omabox.elements.browser.handles import Handle
from omabox.elements.browser.page import Frame, Page, Place
from omabox.elements.retries import NotYet
from omabox.elements.targets import CONTAINERS, Query
from omabox.elements.tree import LANDMARKS, REF, Node, Refs, walk
from omabox.errors import OmaboxError

ID_ATTRIBUTES = {"data-testid", "data-test-id", "data-test", "data-cy", "data-qa", "id"}
ROW_TAGS, ROW_ROLES = {"TR", "LI", "ARTICLE"}, {"row", "listitem", "treeitem", "article"}
CELL_TAGS, CELL_ROLES = {"TD", "TH"}, {"cell", "gridcell", "rowheader"}


def place_of(refs: Refs, ref: str) -> tuple[Node, Place]:
    node = targets.known(refs, ref)
    if not isinstance(node.key, Place):
        hint = "use a widget command, such as `omabox widget click TARGET`"
        raise OmaboxError(f"{ref} is a widget of an app", hint=hint)
    return node, node.key


async def find(page: Page, refs: Refs, query: Query) -> Handle:
    if REF.fullmatch(query.target):
        return await handle_of(page, place_of(refs, query.target)[0], query.target)
    search = await PageSearch.of(page, refs)
    return await handle_of(page, await search.one(query))


async def find_all(page: Page, refs: Refs, query: Query) -> list[Node]:
    """Return every best match. Raise Missing if there is none."""
    if REF.fullmatch(query.target):
        return [place_of(refs, query.target)[0]]
    return await (await PageSearch.of(page, refs)).all(query)


async def handle_of(page: Page, node: Node, ref: str | None = None) -> Handle:
    place, what = node.key, targets.describe(node)
    if not isinstance(place, Place):
        raise NotYet(f"{what} is drawn by a style, and takes no action", hint="name what holds it")
    if frame := page.frame_of(place):
        with contextlib.suppress(Refusal):
            handle = await Handle.of(page, frame, place.node, what, ref)
            return replace(handle, part=await _area_of_part(page, frame, place)) if place.part else handle
    raise targets.stale(ref) if ref else NotYet(f"{what} keeps changing", hint="")


async def _area_of_part(page: Page, frame: Frame, place: Place) -> Params:
    """Return the rectangle of a ::before or ::after, from the corner of its element. No script can measure one."""
    whole = (await page.call("DOM.getBoxModel", frame.session, backendNodeId=place.node))["model"]["border"]
    part = (await page.call("DOM.getBoxModel", frame.session, backendNodeId=place.part))["model"]["border"]
    xs, ys = part[0::2], part[1::2]
    corner = {"x": min(xs) - min(whole[0::2]), "y": min(ys) - min(whole[1::2])}
    return corner | {"width": max(xs) - min(xs), "height": max(ys) - min(ys)}


class PageSearch:
    """A search in one reading of a page."""

    def __init__(self, page: Page, refs: Refs, roots: list[Node], layout: Document) -> None:
        self._page, self._refs, self.roots = page, refs, roots
        self._documents = {each.frame.id: each for each in layout.all_documents()}

    @classmethod
    async def of(cls, page: Page, refs: Refs) -> "PageSearch":
        return cls(page, refs, *await reading.read_with_layout(page))

    async def one(self, query: Query) -> Node:
        found = await self.all(query)
        if len(found) > 1:
            raise targets.ambiguous(query, found, self._refs)
        targets.inherit(self._refs, query.target, found[0])
        return found[0]

    async def all(self, query: Query) -> list[Node]:
        """Return the best matches, and raise if there is none."""
        if REF.fullmatch(query.target):
            return [self._with_ref(query.target)]
        container = await self.one(Query(query.within, preferred_roles=LANDMARKS)) if query.within else None
        plain_query = replace(query, target=naming.without_glyphs(query.target) or query.target)
        found = self._best(self._with_id(query.id) if query.id else list(walk(self.roots)), plain_query, container)
        if not found and query.target and not (query.role or query.id):
            found = self._best(await self._text_nodes(query.target), query, container)
        if not found:
            raise targets.not_there(query, self.roots, self._refs, self._ids() if query.id else ())
        if query.nth is None:
            return found
        if query.nth >= len(found):
            raise targets.too_few(query, found, self._refs)
        return [found[query.nth]]

    def _with_ref(self, ref: str) -> Node:
        key = place_of(self._refs, ref)[1]
        for node in walk(self.roots):
            if node.key == key:
                return node
        raise targets.stale(ref)

    def _best(self, candidates: list[Node], query: Query, container: Node | None) -> list[Node]:
        named = query.fitting(candidates)
        if container:
            named = targets.without_label(self._inside(container, named), container)
        return query.best(named)

    def _ids(self) -> set[str]:
        return {
            value
            for document in self._documents.values()
            for index, attributes in enumerate(document.nodes.attributes)
            if attributes
            for name in ID_ATTRIBUTES
            if (value := document.attribute(index, name))
        }

    def _with_id(self, wanted: str) -> list[Node]:
        """Return the elements that have this id, even those that a snapshot leaves out."""
        in_tree = {node.key: node for node in walk(self.roots)}
        found = []
        for document in self._documents.values():
            for index in document.having(ID_ATTRIBUTES, wanted):
                place = document.place(self._page, index)
                found.append(in_tree.get(place) or self._stand_in(document, index, wanted))
        return found

    def _stand_in(self, document: Document, index: int, its_id: str) -> Node:
        """Return a node for an element that the tree leaves out, with the part of the tree that is in it."""
        is_shown = document.is_laid_out(index) and document.style(index, "visibility") == "visible"
        node = Node("element", hint=its_id, key=document.place(self._page, index))
        node.unseen = not is_shown or index in document.unseen
        below, pending = document.descendants(index), self.roots[::-1]
        while pending:
            each = pending.pop()
            its_document, its_index = self._locate(each)
            if its_document is document and its_index in below:
                node.children.append(each)
            else:
                pending += each.children[::-1]
        return node

    async def _text_nodes(self, target: str) -> list[Node]:
        """Return the visible text nodes that match, which the accessibility tree may have merged or hidden."""
        wanted = targets.normalize_name(target)
        return [
            Node("text", " ".join(text.split()), key=each.place(self._page, index))
            for each in (await documents.capture(self._page, documents.TEXT_STYLES)).all_documents()
            for index, text in each.texts()
            if each.nodes.node_type[index] == documents.TEXT_NODE and targets.normalize_name(text) == wanted
        ]

    def _locate(self, node: Node) -> tuple[Document | None, int]:
        if isinstance(node.key, Place) and (document := self._documents.get(node.key.frame)):
            return document, document.index_of.get(node.key.node, -1)
        return None, -1

    def _inside(self, container: Node, nodes: list[Node]) -> list[Node]:
        """Return the nodes in a container. One that is only a label, a cell or a heading stands for its row."""
        document, start = self._locate(container)
        in_tree = set(walk(container.children))
        if not document or start < 0:
            return [node for node in nodes if node in in_tree]
        places = {node: self._locate(node) for node in nodes}
        indexes = {node: index for node, (its_document, index) in places.items() if its_document is document}
        # An empty list is no label.
        is_bare = not container.children and container.role not in ("element", *CONTAINERS)
        is_label = is_bare or container.role in ("heading", *CELL_ROLES)
        for outer in _rows_around(document, start) if is_label else [start]:
            below = document.descendants(outer)
            if inside := [node for node in nodes if node in in_tree or indexes.get(node, -1) in below]:
                return inside
        return []


def _rows_around(document: Document, index: int) -> Iterator[int]:
    """Yield a node and each wider box around it, up to its row or card. Any wider one would hold other rows too."""
    while index > 0:
        yield index
        if _is_row(document, index):
            return
        index = document.nodes.parent_index[index]


def _is_row(document: Document, index: int) -> bool:
    tag, role = document.tag(index), document.attribute(index, "role")
    if tag in ROW_TAGS or role in ROW_ROLES or tag in ("FIELDSET", "SECTION", "FORM", "DIALOG"):
        return True
    if tag in CELL_TAGS or role in CELL_ROLES or not document.child_elements(index):
        return False

    def shape(element: int) -> tuple[str, list[str], list[str]]:
        first_class = (document.attribute(element, "class") or "").split()[:1]
        return document.tag(element), first_class, list(map(document.tag, document.child_elements(element)[:1]))

    siblings = document.child_elements(document.nodes.parent_index[index])
    return any(other != index and shape(other) == shape(index) for other in siblings)
