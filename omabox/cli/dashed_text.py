"""Commands whose arguments are free text, which may start with a dash."""

import difflib
import itertools
from typing import Any

from typer.core import TyperCommand

from omabox.errors import UsageError


class TakesDashedText(TyperCommand):
    """An unknown option counts as text, unless it looks like a slip for a real one."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        options = [each for each in self.get_params(ctx) if each.param_type_name == "option"]
        known = [name for option in options for name in option.opts]
        with_value = {name for option in options if not getattr(option, "is_flag", False) for name in option.opts}
        words = itertools.takewhile(lambda word: word != "--", args)
        for word in words:
            name = word.partition("=")[0]
            if word in with_value:
                next(words, None)
            elif name.startswith("-") and name not in known and (meant := _meant(name, known)):
                # What follows an equals sign may be a secret.
                raise UsageError(f"there is no option {name}", hint=f"write {meant}, or put -- before it if it is text")
        return super().parse_args(ctx, args)


def _meant(name: str, known: list[str]) -> str | None:
    long_names = [each.removeprefix("--") for each in known if each.startswith("--")]
    bare = name.lstrip("-").lower()
    # After a single dash, only an option's whole name is taken for a slip.
    if not name.startswith("--"):
        return f"--{bare}" if bare in long_names else None
    longer = [each for each in long_names if bare.startswith(each) and len(bare) <= 2 * len(each)]
    close = difflib.get_close_matches(bare, long_names, n=1, cutoff=0.75) or longer
    return f"--{close[0]}" if close else None
