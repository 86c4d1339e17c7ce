"""Small edits to JSON with comments, which leave every other byte as it was."""

import json
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

TOKEN = re.compile(
    r'(?P<skip>[\s\ufeff]+|//[^\n]*|/\*.*?\*/)|"(?:[^"\\\n]|\\.)*"|[{}\[\],:]|[\w.+-]+|(?P<bad>.)', re.DOTALL
)
CLOSERS = {"{": "}", "[": "]"}


def _line(text: str, position: int) -> int:
    return text.count("\n", 0, position) + 1


class Malformed(ValueError):
    def __init__(self, text: str, position: int, fault: str = "is not valid JSON") -> None:
        super().__init__(f"line {_line(text, position)} {fault}")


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
            _parse_scalar(text, token, at)
            return node
        token, at = next(tokens)
        while token != CLOSERS[node.kind]:
            key, start = None, at
            if node.kind == "{":
                name = _parse_scalar(text, token, at)
                if not isinstance(name, str) or next(tokens)[0] != ":":
                    raise Malformed(text, at)
                key = name
                token, at = next(tokens)
            child = value(token, at)
            node.children.append(child)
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
    trailing, at = next(tokens)
    if trailing:
        raise Malformed(text, at)
    return root


def _parse_scalar(text: str, token: str, at: int) -> object:
    try:
        return json.loads(token, strict=False)
    except ValueError:
        raise Malformed(text, at) from None


def insert_first(text: str, container: Node, member: str) -> str:
    """Insert a member at the start of a container, indented like the old first one. `remove` undoes this exactly."""
    at = container.opens + 1
    if not container.children:
        return text[:at] + member + text[at:]
    rest = text[at:]
    spacing = rest.removesuffix(rest.lstrip())
    return f"{text[:at]}{spacing}{member},{rest}"


def remove(text: str, container: Node, child: Node) -> str:
    alone = len(container.children) == 1 and child.comma is None
    start = child.start if alone else len(text[: child.start].rstrip())
    if "//" in text[text.rfind("\n", 0, start) + 1 : start] and "\n" in text[start : child.start]:
        start = child.start  # That line break ends a comment.
    if child.comma is not None:
        return text[:start] + text[child.end : child.comma] + text[child.comma + 1 :]
    comma = None if alone else container.children[-2].comma
    if comma is None:
        return text[:start] + text[child.end :]
    return text[:comma] + text[comma + 1 : start] + text[child.end :]


def remove_all(text: str, matches: Callable[[Node], bool]) -> str:
    pending = [parse(text)]
    while pending:
        container = pending.pop()
        for child in container.children:
            if matches(child):
                return remove_all(remove(text, container, child), matches)
            pending.append(child)
    return text


def insert_within(text: str, root: Callable[[str], Node], keys: list[str], member: str) -> str:
    """Put `member` first in the array that `keys` lead to, making what is missing on the way."""
    node = root(text)
    for depth, key in enumerate(keys):
        kind = "[" if depth == len(keys) - 1 else "{"
        if node.kind != "{":
            raise Malformed(text, node.opens, "should start an object")
        if (child := node.get(key)) and child.kind != kind:
            raise Malformed(text, child.opens, f'should have {kind} after "{key}"')
        if not child:
            return insert_within(insert_first(text, node, f'"{key}": {kind}{CLOSERS[kind]}'), root, keys, member)
        node = child
    return insert_first(text, node, member)


def check_no_trailing_comma(text: str, node: Node) -> None:
    if node.children and (comma := node.children[-1].comma) is not None:
        closer = f"the {CLOSERS[node.kind]} on line {_line(text, node.end)}"
        raise Malformed(text, comma, f"has a comma with nothing between it and {closer}")
    for child in node.children:
        check_no_trailing_comma(text, child)
