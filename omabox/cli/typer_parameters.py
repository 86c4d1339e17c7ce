"""A command's grammar as typer's parameters. They hold plain words, which the grammar then turns into values."""

from collections.abc import Mapping
from typing import Any

from typer.core import TyperArgument, TyperOption

from omabox.grammar.parameters import Grammar, Parameter, Words


def usage_of(argument: Parameter) -> str:
    """Return how a usage line shows an argument."""
    usage = argument.metavar if argument.required else f"[{argument.metavar}]"
    return f"{usage}..." if argument.repeats and "..." not in usage else usage


class Argument(TyperArgument):
    def make_metavar(self, ctx: Any, *, usage: bool = False) -> str:
        return str(self.metavar)


def _typer_parameter(parameter: Parameter) -> TyperArgument | TyperOption:
    def complete(context: Any, words: list[str], start: str) -> list[str]:
        return [choice for choice in parameter.choices if choice.startswith(start)]

    if parameter.is_switch:
        declarations = [parameter.key, *parameter.flags]
        return TyperOption(param_decls=declarations, help=parameter.help, is_flag=True, default=False)
    common: dict[str, Any] = {"help": parameter.help, "required": parameter.required, "autocompletion": complete}
    if parameter.flags:
        # Every option keeps all of its words, so that the guard sees one that is given twice.
        declarations = [parameter.key, *parameter.flags]
        return TyperOption(param_decls=declarations, metavar=parameter.metavar, multiple=True, **common)
    count = -1 if parameter.repeats else 1
    return Argument(param_decls=[parameter.key], metavar=usage_of(parameter), nargs=count, **common)


def typer_parameters(grammar: Grammar) -> list[Any]:
    return [_typer_parameter(parameter) for parameter in grammar.parameters]


def words_of(grammar: Grammar, parsed: Mapping[str, Any]) -> Words:
    """Return the words of the parameters that a line gives, from what typer parsed."""
    words: Words = {}
    for parameter in grammar.parameters:
        given = parsed.get(parameter.key)
        if isinstance(given, tuple | list):
            if given:
                words[parameter.key] = list(given) if parameter.repeats else given[-1]
        elif isinstance(given, str) or given is True:
            words[parameter.key] = given
    return words
