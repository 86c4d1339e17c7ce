"""The options that hand variables on without putting their values in an argument list."""

import os
from collections.abc import Sequence
from pathlib import Path

from omabox.grammar.surroundings import passed


def handed_on(variables: Sequence[str], files: Sequence[str]) -> dict[str, str]:
    """Return the variables of each `--env-file`, and then those of each `--pass`."""
    env: dict[str, str] = {}
    for path in files:
        from omabox.text.env_files import read_env_file

        env |= read_env_file(Path(path))
    return env | {name: passed(name, os.environ) for name in variables}
