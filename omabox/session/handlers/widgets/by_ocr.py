"""The text of a window that has no accessible tree, as elements with refs."""

import contextlib
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import partial

from omabox.actions.elements import quoted
from omabox.actions.values import Region
from omabox.actions.windows import Layer, Window
from omabox.compositor.own_pixels import own_pixels
from omabox.compositor.scene import Scene
from omabox.elements.ocr.phrases import Phrase
from omabox.elements.ocr.reader import OcrReader
from omabox.elements.ocr.tesseract import Finished
from omabox.elements.retries import NotYet
from omabox.elements.targets import normalize_name
from omabox.elements.tree import Node
from omabox.session.session import Session
from omabox.system import syscalls

# For each window. Text that comes back to its place gets its old ref while it is among these.
REMEMBERED_KEYS = 4000


@dataclass(frozen=True)
class Seen:
    """Identifies a phrase, or some of its words, at a place in a window. It is the `key` of their Node."""

    address: str
    # The whole phrase.
    text: str
    # Where it was first seen, in pixels of the window.
    place: Region
    # As it was last read.
    phrase: Phrase = field(compare=False)
    # The part of the window that was read, if it was not the whole.
    area: Region | None = field(compare=False)
    # Where the words that are meant start and end, as in a slice.
    span: tuple[int, int | None] = (0, None)

    def words_in(self, phrase: Phrase) -> Phrase:
        return Phrase(phrase.words[slice(*self.span)])

    def is_place_of(self, phrase: Phrase) -> bool:
        return phrase.text == self.text and self.place.holds(*phrase.region.middle)


@dataclass
class Ocr:
    """What a box remembers between reads."""

    reader: OcrReader
    # By the address of their window, newest first.
    keys: dict[str, list[Seen]] = field(default_factory=dict)


def _ocr_of(session: Session) -> Ocr:
    if not session.by_name.ocr:
        session.by_name.ocr = Ocr(OcrReader(partial(_run, session)))
    return session.by_name.ocr


async def _run(session: Session, argv: Sequence[str], env: dict[str, str], given: bytes) -> Finished:
    with contextlib.ExitStack() as files:
        stdin, stdout, stderr = (
            files.enter_context(open(syscalls.memfd_create("omabox-ocr"), "w+b")) for _ in range(3)
        )
        stdin.write(given)
        stdin.seek(0)
        child = session.processes.spawn(
            argv, session.env | env, stdin=stdin.fileno(), stdout=stdout.fileno(), stderr=stderr.fileno()
        )
        try:
            status = await child.wait()
        finally:
            if not child.exited.done():
                child.terminate()
        stdout.seek(0)
        stderr.seek(0)
        return Finished(status, stdout.read(), stderr.read())


async def read_phrases(
    session: Session, scene: Scene, surface: Window | Layer, area: Region | None = None
) -> list[Phrase]:
    """Capture a window, and return the phrases of all or part of it in reading order, in its own pixels."""
    picture = await own_pixels(session.compositor.capture, scene, surface)
    reader, scale = _ocr_of(session).reader, scene.screen(surface.screen).scale
    if not area:
        return await reader.read(picture, scale)
    return [phrase.moved(area.x, area.y) for phrase in await reader.read(picture.crop(area.corners), scale)]


async def _read_afresh(session: Session, address: str, area: Region | None) -> tuple[Window | Layer, list[Phrase]]:
    """Return the window as it is now, which may have moved since the caller saw it, and its phrases."""
    scene = await session.compositor.scene()
    by_address = {surface.address: surface for surface in scene.surfaces}
    keys = _ocr_of(session).keys
    if closed := keys.keys() - by_address.keys():
        # A later window may get the same address.
        session.by_name.refs.forget(lambda key: isinstance(key, Seen) and key.address in closed)
        for each in closed:
            del keys[each]
    if address not in by_address:
        raise NotYet(f"the window {address} has closed", hint="see `omabox windows`")
    return by_address[address], await read_phrases(session, scene, by_address[address], area)


async def ocr_nodes(session: Session, surface: Window | Layer, area: Region | None = None) -> list[Node]:
    """Return a node for each phrase, in reading order. Raise OcrMissing if the box has no engine."""
    surface, phrases = await _read_afresh(session, surface.address, area)
    keys = _ocr_of(session).keys
    earlier = keys.get(surface.address, [])
    earlier_by_text: dict[str, list[Seen]] = {}
    for key in earlier:
        earlier_by_text.setdefault(key.text, []).append(key)
    current = []
    for phrase in phrases:
        same_text = earlier_by_text.get(phrase.text, [])
        if known := next((key for key in same_text if key.is_place_of(phrase)), None):
            same_text.remove(known)
            current.append(replace(known, phrase=phrase, area=area))
        else:
            current.append(Seen(surface.address, phrase.text, phrase.region, phrase, area))
    keys[surface.address] = list(dict.fromkeys([*current, *earlier]))[:REMEMBERED_KEYS]
    return [_node(key, surface.at) for key in current]


def _node(key: Seen, window_corner: tuple[int, int]) -> Node:
    words = key.words_in(key.phrase).moved(*window_corner)
    return Node("text", words.text, states=("ocr",), key=key, interactive=True, rect=words.region)


async def confirm(session: Session, key: Seen) -> Region:
    """Return where the text is now, in pixels of its window. Raise NotYet if it has left its place."""
    _, phrases = await _read_afresh(session, key.address, key.area)
    for phrase in phrases:
        if key.is_place_of(phrase):
            return key.words_in(phrase).region
    raise NotYet(f"the text {quoted(key.text)} is no longer where it was", hint="see `omabox widget snapshot`")


def narrowed(nodes: Sequence[Node], target: str) -> list[Node]:
    """Return a node for each run of whole words that `target` names in a longer phrase of those from `ocr_nodes`."""
    wanted, word_count = normalize_name(target), len(target.split())
    found = []
    for node in nodes:
        key = node.key
        if not isinstance(key, Seen) or not node.rect or not 0 < word_count < len(key.phrase.words):
            continue
        window_corner = node.rect.x - key.phrase.region.x, node.rect.y - key.phrase.region.y
        for start in range(len(key.phrase.words) - word_count + 1):
            part = _node(replace(key, span=(start, start + word_count)), window_corner)
            if normalize_name(part.name) == wanted:
                found.append(part)
    return found
