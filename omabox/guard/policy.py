"""Which lines may run unasked."""

import os
import shlex
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from omabox.errors import OmaboxError, UsageError
from omabox.guard.shell import Command, Unclear, commands_in
from omabox.system import folders
from omabox.text.text_files import read_text_file

OWN = "omabox"
NEW_LIST = f"# Commands that run unasked: the first words of each, one a line.\n{OWN}\n"

Prefix = tuple[str, ...]
# For the arguments of an omabox call: each word that allowing `omabox` does not allow, and why.
Judge = Callable[[list[str]], dict[str, str]]


@dataclass
class Verdict:
    # Why the line must wait. With none it is allowed.
    reasons: list[str] = field(default_factory=list)
    # The prefixes that would allow it, or none if nothing would.
    remedies: list[str] = field(default_factory=list)
    only_own_calls: bool = False
    # The known first words of each command at fault.
    starts: list[list[str]] = field(default_factory=list)

    @property
    def reason(self) -> str:
        return "; ".join(dict.fromkeys(self.reasons))


def list_path() -> Path:
    return Path(os.path.abspath(os.environ.get("OMABOX_POLICY") or folders.config() / "allowed-commands"))


def parse_prefix(text: str) -> Prefix | None:
    if text.strip() == "[":
        return ("test",)
    try:
        commands = commands_in(text.strip())
    except Unclear as error:
        raise UsageError(f"{text.strip()!r} cannot be allowed: {error}", hint="write a command's first words") from None
    if len(commands) > 1 or any(None in command.words for command in commands):
        raise UsageError(f"{text.strip()!r} is not the start of one command", hint="write plain words, with no * or $")
    return tuple(map(str, commands[0].words)) if commands else None


def allowed_prefixes(extra: Sequence[str] = ()) -> list[Prefix]:
    replaced = bool(os.environ.get("OMABOX_POLICY"))
    try:
        text = read_text_file(list_path())
    except FileNotFoundError:
        if replaced:
            raise OmaboxError(
                f"$OMABOX_POLICY names {list_path()}, which is missing", hint="create it, or unset that"
            ) from None
        text = NEW_LIST
    prefixes = [] if replaced else list(map(parse_prefix, extra))
    for number, line in enumerate(text.split("\n"), 1):
        try:
            prefixes.append(parse_prefix(line))
        except UsageError as error:
            raise OmaboxError(f"{list_path()}, line {number}: {error.problem}", hint=error.hint) from None
    return list(filter(None, prefixes))


def remember(path: Path, prefixes: list[str]) -> None:
    text = read_text_file(path) if path.exists() else NEW_LIST
    new = [prefix for prefix in dict.fromkeys(prefixes) if prefix not in map(str.strip, text.split("\n"))]
    folders.replace_file(path, "".join(f"{line}\n" for line in [*text.splitlines(), *new]).encode(), 0o644)


def judge_line(line: str, prefixes: list[Prefix], judge: Judge) -> Verdict:
    try:
        commands = commands_in(line)
    except Unclear as error:
        return Verdict([str(error)])
    faults = [(command, fault) for command in commands if (fault := _fault(command, prefixes, judge))]
    remedies = [_remedy(command) for command, _ in faults]
    return Verdict(
        [fault for _, fault in faults],
        remedies if all(remedies) else [],
        only_own_calls=bool(commands) and all(command.words[0] == OWN for command in commands),
        starts=[command.known_start for command, _ in faults],
    )


def _fault(command: Command, prefixes: list[Prefix], judge: Judge) -> str | None:
    matching = [prefix for prefix in prefixes if command.words[: len(prefix)] == prefix]
    if not matching:
        return f"`{command.text}` is not an allowed command"
    if command.words[0] != OWN:
        return None
    if None in command.words:
        return f"a variable or a glob hides what `{command.text}` does"
    # A prefix allows what it names itself.
    named = {part for prefix in matching for word in prefix[1:] for part in (word, *word.split("=", 1))}
    objections = judge(list(map(str, command.words[1:])))
    return next((f"`{command.text}` {why}" for word, why in objections.items() if word not in named), None)


def _remedy(command: Command) -> str:
    """Return the line of the list that would allow a command, or "" if no line could."""
    text = shlex.join(map(str, command.words))
    return "" if None in command.words or "\n" in text else text
