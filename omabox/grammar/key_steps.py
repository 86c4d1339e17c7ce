"""The steps of `omabox keys`, which are arguments and options in any order.

A parser would gather the options apart from the arguments. So each option is first made into an argument, with a
mark that no real word can hold.
"""

from collections.abc import Callable, Iterator
from itertools import islice

from omabox.actions.input import KEY_STEPS, Combo, Text
from omabox.grammar.parameters import Grammar

TEXT_MARK, VARIABLE_MARK = "\0text\0", "\0variable\0"
MARKS = {"-t": TEXT_MARK, "--text": TEXT_MARK, "--pass": VARIABLE_MARK}


def keep_in_order(grammar: Grammar, line: list[str]) -> list[str]:
    """Return the line with its steps as arguments. A line for any other command stays as it is."""
    return list(_marked(grammar, iter(line))) if grammar.has(KEY_STEPS) else line


def _marked(grammar: Grammar, words: Iterator[str]) -> Iterator[str]:
    for word in words:
        flag, equals, value = word.partition("=") if word.startswith("--") else (word, "", "")
        if word == "--":
            yield from (word, *words)
        elif flag in MARKS:
            given = value if equals else next(words, None)
            yield word if given is None else MARKS[flag] + given
        elif word.startswith("-t"):
            yield TEXT_MARK + word.removeprefix("-t")
        else:
            yield word
            if word in grammar.options and not grammar.options[word].is_switch:
                yield from islice(words, 1)


def step_of(word: str, read_variable: Callable[[str], str]) -> Text | Combo:
    if word.startswith(VARIABLE_MARK):
        name = word.removeprefix(VARIABLE_MARK)
        return Text(read_variable(name), name)
    return Text(word.removeprefix(TEXT_MARK)) if word.startswith(TEXT_MARK) else Combo(word)
