"""Commands whose arguments are free text, which may start with a dash."""

import difflib
import itertools

from omabox.actions.meanings import FREE_TEXT
from omabox.errors import UsageError
from omabox.grammar.parameters import Grammar


def refuse_slips(grammar: Grammar, line: list[str]) -> None:
    """Raise for a word that looks like a misspelt option. Any other unknown option counts as text."""
    if not grammar.has(FREE_TEXT):
        return
    known = [*grammar.options, "-h", "--help"]
    words = itertools.takewhile(lambda word: word != "--", line)
    for word in words:
        # What follows an equals sign may be a secret, so the message leaves it out.
        name = word.partition("=")[0]
        if word in grammar.options and not grammar.options[word].is_switch:
            next(words, None)
        elif name.startswith("-") and name not in known and (meant := _meant(name, known)):
            raise UsageError(f"there is no option {name}", hint=f"write {meant}, or put -- before it if it is text")


def _meant(name: str, known: list[str]) -> str | None:
    long_names = [each.removeprefix("--") for each in known if each.startswith("--")]
    bare = name.lstrip("-").lower()
    # After a single dash, only an option's whole name is taken for a slip.
    if not name.startswith("--"):
        return f"--{bare}" if bare in long_names else None
    longer = [each for each in long_names if bare.startswith(each) and len(bare) <= 2 * len(each)]
    close = difflib.get_close_matches(bare, long_names, n=1, cutoff=0.75) or longer
    return f"--{close[0]}" if close else None
