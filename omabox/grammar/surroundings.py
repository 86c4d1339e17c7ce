"""What a command line takes from the process that it was typed for, besides its words."""

from collections.abc import Callable, Mapping

from msgspec import Struct

from omabox.errors import UsageError


class Surroundings(Struct, frozen=True):
    variables: Mapping[str, str]
    # Returns the first bytes of a screenshot's file.
    read_head: Callable[[str], bytes]
    # Returns where a picture goes, given the path that the line names for it, if any.
    picture_path: Callable[[str | None], str]
    # Returns the current folder, if the box has that too.
    shared_folder: Callable[[], str | None]

    def variable(self, name: str) -> str:
        return passed(name, self.variables)


def passed(name: str, variables: Mapping[str, str]) -> str:
    """Return the value for `--pass VAR`, an option that keeps secrets out of argument lists."""
    if name not in variables:
        raise UsageError(f"the variable {name.partition('=')[0]!r} is not set", hint="export it, and pass its name")
    return variables[name]
