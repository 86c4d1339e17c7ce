"""What a call of omabox would do beyond a box. That follows from how its command and parameters are declared."""

import os
from collections.abc import Iterator

from omabox import runtimes
from omabox.actions.meanings import CHANGES_SETTINGS, HOST_VARIABLE, OTHER_RUNTIME, READS_HOST_PATH, WRITES_HOST_PATH
from omabox.box import guard_limits
from omabox.box.guard_limits import GuardLimits
from omabox.box.options.parsers import split_bind
from omabox.box.options.spec import BIND
from omabox.errors import Refused
from omabox.grammar.parameters import Parameter
from omabox.grammar.reach import LineParser, ParsedLine
from omabox.guard import policy


def objections(line: ParsedLine, limits: GuardLimits, *, allow_variables: bool = False) -> dict[str, str]:
    """Return each word that needs a person's consent, and why."""
    if not line.reach:
        return {}
    found: dict[str, str] = {}
    command_word = line.path.split()[-1]
    for parameter, words in line.given:
        meanings = parameter.field.meanings
        if HOST_VARIABLE in meanings and not allow_variables:
            found |= dict.fromkeys(words, "hands on a variable with --pass")
        if OTHER_RUNTIME in meanings:
            found |= dict.fromkeys(
                set(words) - {runtimes.DEFAULT}, "uses your container engine, cluster or cloud account"
            )
        if CHANGES_SETTINGS in meanings:
            found[command_word] = "changes settings"
        if READS_HOST_PATH in meanings or WRITES_HOST_PATH in meanings:
            found.update(_path_objections(parameter, words, limits))
    if line.reach.objection:
        found[command_word] = line.reach.objection
    return found


def _path_objections(parameter: Parameter, words: list[str], limits: GuardLimits) -> Iterator[tuple[str, str]]:
    meanings = parameter.field.meanings
    for word in words:
        if word == "-":
            continue
        path = split_bind(word)[0] if BIND in meanings else word
        # Some options expand a ~ that the shell left, and some do not.
        for place in {path, os.path.expanduser(path)}:
            if objection := limits.objection(place, writes=WRITES_HOST_PATH in meanings):
                yield word, f"uses {place}, which {objection}"


def verdict_on(line: str, prefixes: list[policy.Prefix], limits: GuardLimits, parse: LineParser) -> policy.Verdict:
    """Judge a shell line, with any calls of omabox in it."""
    return policy.judge_line(line, prefixes, lambda arguments: objections(parse(arguments), limits))


def check_batch_line(line: ParsedLine) -> None:
    """Refuse a line of an agent's batch that would need approval. A guard or Codex sees only `omabox batch`."""
    limits = guard_limits.current()
    for why in objections(line, limits, allow_variables=not limits.workspace).values():
        raise Refused(f"an agent's batch may not hold a line that {why}", hint="run it as a command of its own")
