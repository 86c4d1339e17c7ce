"""Files of NAME=VALUE lines. An error names a line, never what is on it."""

import re
from pathlib import Path

from omabox.errors import OmaboxError
from omabox.text.text_files import read_text_file

# One entry: a blank line, a comment, or an assignment, whose value may go on over several lines if it is quoted.
ENTRY = re.compile(
    r"""[^\S\n]*(?:
        (?:export[^\S\n]+)?(?P<name>[A-Za-z_][A-Za-z0-9_]*)[^\S\n]*=(?:
            [^\S\n]*(?:'(?P<single>[^']*)'|"(?P<double>(?:[^"\\]|\\[\s\S])*+)")[^\S\n]*(?:\#.*)?
            |(?![^\S\n]*['"])(?P<bare>.*)
        )
        |\#.*
        |
    )(?:\n|\Z)""",
    re.VERBOSE,
)
# The escapes that work within double quotes. A backslash at the end of a line joins the next one to it.
ESCAPES = {"n": "\n", "t": "\t", '"': '"', "\\": "\\", "$": "$", "\n": ""}


def parse_env_file(text: str, name: object) -> dict[str, str]:
    env, position = {}, 0
    while position < len(text):
        entry = ENTRY.match(text, position)
        if not entry or (entry["name"] and "\0" in entry[0]):
            number = text.count("\n", 0, position) + 1
            raise OmaboxError(
                f"{name}, line {number}: this is not NAME=VALUE", hint="write one a line, and close any quotes"
            )
        if entry["name"]:
            env[entry["name"]] = _value(entry)
        position = entry.end()
    return env


def _value(entry: re.Match[str]) -> str:
    if entry["bare"] is not None:
        return re.split(r"\s#", entry["bare"])[0].strip()
    if entry["single"] is not None:
        return entry["single"]
    return re.sub(r"\\([\s\S])", lambda escape: ESCAPES.get(escape[1], escape[0]), entry["double"])


def read_env_file(path: Path) -> dict[str, str]:
    return parse_env_file(read_text_file(path), path)
