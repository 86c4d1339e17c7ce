"""Reading a shell line as the commands that it runs. Only syntax that is known to run nothing else is accepted.

tree-sitter gives the structure. It differs from bash in edge cases, so each word and each gap is checked too.
"""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from itertools import takewhile

import tree_sitter_bash
from tree_sitter import Language, Node, Parser

LONGEST_LINE = 100_000

# tree-sitter reads `[ -f x ]` as an expression, but to the shell it is a command with words.
CONTAINERS = {
    *("program", "list", "pipeline", "redirected_statement", "command"),
    *("test_command", "unary_expression", "binary_expression"),
}
OPERATORS = {"&&", "||", ";", "&", "|", "|&"}
FAULTS = {
    "command_substitution": "command substitution",
    "process_substitution": "process substitution",
    "arithmetic_expansion": "arithmetic expansion",
    "subshell": "a subshell",
    "variable_assignment": "a variable, which can change what runs",
    "heredoc_redirect": "a here-document",
    "herestring_redirect": "a here-string",
}
HARMLESS_REDIRECT = re.compile(r"[12]?>&[12]|(?:[12&]?>>?|<)[ \t]*/dev/null")
WITHIN_A_COMMAND = re.compile(r"(?:[ \t]+(?:\\\n)*)+")
BETWEEN_COMMANDS = re.compile(r"(?:[ \t]+(?:\\\n)*|\n)*")

# In zsh, a [ or : after a variable starts a subscript or a modifier.
VARIABLE = r"\$(?:(?:[A-Za-z_]\w*+|[?!$])(?!\[|:\S)|\{[A-Za-z_]\w*(?:\[\d+\])?(?::?-[\w./-]*)?\})"
# A range of letters is left out, since it can yield a backquote.
BRACES = r"\{(?:\d+\.\.\d+|(?:[\w@%+=:,/^-]|\.(?!\.))*)\}"
PIECE = re.compile(
    rf"""'(?P<single>[^']*)'
    |"(?P<double>(?:[^"\\$`]|\\[^\n]|{VARIABLE}|\$(?=["\s|/.)]))*+)"
    |\\(?P<escaped>[^\n])
    |(?P<braces>{BRACES})
    |(?P<plain>[\w@%+=:,./^!\x80-\U0010ffff-]+|(?<=.)\#|(?<=[^=:])~)
    |(?P<expands>[*?\[\]~]|{VARIABLE})""",
    re.ASCII | re.VERBOSE,
)

# The shell reads these as syntax, or runs or evaluates their arguments.
OPAQUE = {
    *("time", "coproc", "function", "select", "if", "then", "elif", "else", "fi", "case", "esac", "in", "for", "while"),
    *("until", "do", "done", "repeat", "noglob", "nocorrect", "eval", "exec", "source", ".", "builtin", "trap"),
    *("alias", "hash", "enable", "set", "shopt", "export", "declare", "typeset", "local", "readonly", "unset", "let"),
    *("!", "[[", "]]"),
    *("read", "mapfile", "readarray", "getopts", "compgen", "complete", "bind", "fc", "history"),
}
# With one of these option letters, a builtin takes a variable's name, whose subscript may hold a command.
EVALUATING_OPTIONS = {"printf": "v", "test": "vR", "wait": "p", "jobs": "x"}
# A word that the shell expands, but that cannot turn into several.
SINGLE_WORD = re.compile(r'"[^"]*"[\w./-]*|\$[?!$]')
COMPARISONS = {"=", "==", "!=", "-eq", "-ne", "-lt", "-le", "-gt", "-ge", "-nt", "-ot"}


class Unclear(Exception):
    """The line's words do not say what it would do."""


@dataclass(frozen=True)
class Command:
    text: str
    # None stands for a word that the shell expands: a glob or a variable.
    words: tuple[str | None, ...]

    @property
    def known_start(self) -> list[str]:
        return [str(word) for word in takewhile(lambda word: word is not None, self.words)]


@cache
def _parser() -> Parser:
    return Parser(Language(tree_sitter_bash.language()))


def commands_in(line: str) -> list[Command]:
    if len(line) > LONGEST_LINE:
        raise Unclear(f"it has over {LONGEST_LINE} characters")
    if re.search("[\x00-\x08\x0b-\x1f\x7f\ud800-\udfff]", line):
        raise Unclear("it has a control character, or is not UTF-8")
    source = line.encode()
    root = _parser().parse(source).root_node
    if root.has_error:
        raise Unclear("it does not parse")
    for node in _walk(root, into=None):
        if node.type in FAULTS:
            raise Unclear(f"it has {FAULTS[node.type]}: {_shown(node)}")
    return [_command(source, parts) for parts in _split(source, _parts(root))]


def _walk(root: Node, into: set[str] | None) -> Iterator[Node]:
    pending = [root]
    while pending:
        node = pending.pop()
        yield node
        if into is None or node.type in into:
            pending += reversed(node.children)


def _parts(root: Node) -> Iterator[Node]:
    """Yield the words, redirections, operators and comments, in order."""
    for node in _walk(root, into=CONTAINERS):
        if node.type in CONTAINERS:
            continue
        if node.type.endswith(("_statement", "_command", "_definition")):
            raise Unclear(f"it has syntax other than plain commands: {_shown(node)}")
        yield node


def _split(source: bytes, parts: Iterator[Node]) -> Iterator[list[Node]]:
    """Group the parts into commands, and check the whitespace between them."""
    current: list[Node] = []
    end, needs_more = 0, False
    for part in parts:
        gap, end = source[end : part.start_byte].decode(), part.end_byte
        if not BETWEEN_COMMANDS.fullmatch(gap):
            raise Unclear(f"it has unusual spacing before {_shown(part)}")
        if current and gap and not WITHIN_A_COMMAND.fullmatch(gap):
            yield current
            current = []
        if part.type in OPERATORS:
            if not current:
                raise Unclear("it does not parse")
            yield current
            current, needs_more = [], part.type not in (";", "&")
        elif current and not gap:
            raise Unclear(f"no space comes before {_shown(part)}")
        elif part.type != "comment":
            current, needs_more = [*current, part], False
    if needs_more or not BETWEEN_COMMANDS.fullmatch(source[end:].decode()):
        raise Unclear("it does not parse")
    if current:
        yield current


def _command(source: bytes, parts: list[Node]) -> Command:
    text = source[parts[0].start_byte : parts[-1].end_byte].decode()
    for part in parts:
        if part.type == "file_redirect" and not HARMLESS_REDIRECT.fullmatch(_text(part)):
            raise Unclear(f"it has a redirection to or from a file: {_shown(part)}")
    nodes = [part for part in parts if part.type != "file_redirect"]
    words = [_word(node) for node in nodes] or [None]
    if words[0] == "[" and words[-1] == "]":
        words, nodes = ["test", *words[1:-1]], nodes[:-1]
    name = words[0]
    if name is None or name in (*OPAQUE, "[") or "=" in name or name.startswith("%") or _evaluates(words, nodes):
        raise Unclear(f"the words of `{text}` do not say what runs")
    return Command(text, tuple(words))


def _evaluates(words: list[str | None], nodes: list[Node]) -> bool:
    """Return whether a builtin may take one of its arguments for a variable's name."""
    name, *arguments = words
    letters = EVALUATING_OPTIONS.get(name or "")
    if not letters:
        return False
    if name == "printf" and arguments and arguments[0] is not None and not arguments[0].startswith("-"):
        # %n sets a variable, and zsh does arithmetic on what it prints as a number.
        conversions = set(re.findall("%[^%a-zA-Z]*([%a-zA-Z])", arguments[0]))
        return "n" in conversions or (None in arguments and not conversions <= set("%sqb"))
    if any(word is not None and re.match(f"-.*[{letters}]", word) for word in arguments):
        return True
    unknown = [node for word, node in zip(words, nodes, strict=True) if word is None]
    is_single = all(SINGLE_WORD.fullmatch(_text(node)) for node in unknown)
    return bool(unknown) and not (name == "test" and is_single and _has_known_operator(arguments))


def _has_known_operator(arguments: list[str | None]) -> bool:
    """Return whether `test` can only take the unknown words among these as operands."""
    match arguments[1:] if arguments[:1] == ["!"] else arguments:
        case [str(operator), _]:
            return operator.startswith("-")
        case [_, operator, _]:
            return operator in COMPARISONS
    return False


def _word(node: Node) -> str | None:
    """Return a word's value without its quoting, or None if it depends on an expansion."""
    text, at, known = _text(node), 0, True
    if text in ("[", "]"):
        return text
    value = []
    if re.match("~(/|$)", text):
        value, at = [os.path.expanduser("~")], 1
    while at < len(text):
        if not (piece := PIECE.match(text, at)):
            raise Unclear(f"it has a word that the shell may expand or run: {_shown(node)}")
        at, kind = piece.end(), piece.lastgroup or ""
        if kind == "double":
            known &= not re.search(r"\$[\w{?!$]", re.sub(r"\\.", "", piece[kind]))
            value.append(re.sub(r'\\([$`"\\])', r"\1", piece[kind]))
        elif kind == "braces":
            known &= "," not in piece[kind] and ".." not in piece[kind]
            value.append(piece[kind])
        else:
            known &= kind != "expands"
            value.append(piece[kind])
    # zsh expands =name to that program's path.
    return "".join(value) if known and not re.match("=.", text) else None


def _text(node: Node) -> str:
    return (node.text or b"").decode()


def _shown(node: Node) -> str:
    text = " ".join(_text(node).split())
    return f"`{text if len(text) <= 60 else text[:57] + '...'}`"
