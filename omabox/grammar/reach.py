"""How far a command reaches. The guard's rules follow from this, and from the meanings of its parameters."""

from collections.abc import Callable

from msgspec import Struct

from omabox.grammar.parameters import Parameter


class Reach(Struct, eq=False):
    # Why the command waits for a person's approval, in words that follow "it". Empty if it does not wait.
    objection: str = ""


WITHIN_A_BOX = Reach()
# It changes nothing, but Codex's rules do not take it out of Codex's sandbox.
ONLY_REPORTS = Reach()
FOR_A_PERSON = Reach("is for a person")
UNDECLARED = Reach("is not known to stay within a box")


class ParsedLine(Struct):
    """An omabox call, as far as it parses. Nothing has been carried out."""

    path: str = ""
    # None if the call would only print help or a usage error.
    reach: Reach | None = None
    given: list[tuple[Parameter, list[str]]] = []


LineParser = Callable[[list[str]], ParsedLine]
