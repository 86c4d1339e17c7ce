"""Small edits to JSON with comments, which leave every other byte as it was."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field

TOKEN = re.compile(
    r'(?P<skip>[\s\ufeff]+|//[^\n]*|/\*.*?\*/)|"(?:[^"\\\n]|\\.)*"|[{}\[\],:]|[\w.+-]+|(?P<bad>.)', re.DOTALL
)
CLOSERS = {"{": "}", "[": "]"}


class Malformed(ValueError):
    def __init__(self, text: str, position: int) -> None:
        super().__init__(f"line {text.count(chr(10), 0, position) + 1} is not valid JSON")


@dataclass
class Node:
    # From the start of its key, if it has one.
    start: int
    # Where its value starts and ends.
    opens: int
    end: int = 0
    key: str | None = None
    # "{", "[", or a plain value's own text.
    kind: str = ""
    children: list["Node"] = field(default_factory=list)
    # Where the comma after it is.
    comma: int | None = None

    def get(self, key: str) -> "Node | None":
        return next((child for child in reversed(self.children) if child.key == key), None)


def parse(text: str) -> Node:
    def scan() -> Iterator[tuple[str, int]]:
        for found in TOKEN.finditer(text):
            if found["bad"]:
                raise Malformed(text, found.start())
            if not found["skip"]:
                yield found[0], found.start()
        while True:
            yield "", len(text)

    tokens = scan()

    def value(token: str, at: int) -> Node:
        node = Node(at, at, at + len(token), kind=token)
        if token not in CLOSERS:
            _plain(text, token, at)
            return node
        token, at = next(tokens)
        while token != CLOSERS[node.kind]:
            key, start = None, at
            if node.kind == "{":
                if not isinstance(name := _plain(text, token, at), str) or next(tokens)[0] != ":":
                    raise Malformed(text, at)
                key = name
                token, at = next(tokens)
            node.children.append(child := value(token, at))
            child.key, child.start = key, start
            token, at = next(tokens)
            if token == ",":
                child.comma = at
                token, at = next(tokens)
            elif token != CLOSERS[node.kind]:
                raise Malformed(text, at)
        node.end = at + 1
        return node

    root = value(*next(tokens))
    if (rest := next(tokens))[0]:
        raise Malformed(text, rest[1])
    return root


def _plain(text: str, token: str, at: int) -> object:
    try:
        return json.loads(token, strict=False)
    except ValueError:
        raise Malformed(text, at) from None


def insert_first(text: str, container: Node, member: str) -> str:
    """Spaced as the member that was first. `remove` undoes this exactly."""
    at = container.opens + 1
    if not container.children:
        return text[:at] + member + text[at:]
    spacing = text[at:][: len(text[at:]) - len(text[at:].lstrip())]
    return f"{text[:at]}{spacing}{member},{text[at:]}"


def remove(text: str, container: Node, child: Node) -> str:
    alone = len(container.children) == 1 and child.comma is None
    start = child.start if alone else len(text[: child.start].rstrip())
    if "//" in text[text.rfind("\n", 0, start) + 1 : start] and "\n" in text[start : child.start]:
        start = child.start  # That line break ends a comment.
    if child.comma is not None:
        return text[:start] + text[child.end : child.comma] + text[child.comma + 1 :]
    comma = None if alone else container.children[-2].comma
    return (text[:start] if comma is None else text[:comma] + text[comma + 1 : start]) + text[child.end :]
