"""Files of NAME=VALUE lines. An error names a line, never what is on it."""

import re
from pathlib import Path

from omabox.box.typed_files import read_typed
from omabox.errors import OmaboxError

ASSIGNMENT = re.compile(r"(?:export\s+)?([A-Za-z_][A-Za-z0-9_]*)\s*=(.*)")
QUOTED = re.compile(r"""(?:'([^']*)'|"((?:[^"\\]|\\.)*)")\s*(?:#.*)?""")
ESCAPES = {"n": "\n", "t": "\t", '"': '"', "\\": "\\", "$": "$"}


def parse_env_file(text: str, name: object) -> dict[str, str]:
    env = {}
    for number, line in enumerate(map(str.strip, text.split("\n")), 1):
        if not line or line.startswith("#"):
            continue
        found = ASSIGNMENT.fullmatch(line)
        if not found or "\0" in line or (value := _value(found[2])) is None:
            raise OmaboxError(
                f"{name}, line {number}: this is not NAME=VALUE", hint="write one a line, and close any quotes"
            )
        env[found[1]] = value
    return env


def _value(text: str) -> str | None:
    if text.lstrip()[:1] not in ("'", '"'):
        return re.split(r"\s#", text)[0].strip()
    if not (quoted := QUOTED.fullmatch(text.strip())):
        return None
    return (
        quoted[1]
        if quoted[2] is None
        else re.sub(r"\\(.)", lambda escape: ESCAPES.get(escape[1], escape[0]), quoted[2])
    )


def read_env_file(path: Path) -> dict[str, str]:
    return parse_env_file(read_typed(path), path)
