"""secret set and secret get."""

import getpass
import os
import sys
from typing import Annotated

from omabox.actions.fields import Option
from omabox.actions.meanings import VariableName
from omabox.actions.reports import Report
from omabox.actions.services import LARGEST_SECRET, Attributes, Label
from omabox.cli.handwritten import command
from omabox.cli.invocation import Invocation
from omabox.errors import UsageError
from omabox.grammar.reach import WITHIN_A_BOX
from omabox.grammar.surroundings import passed
from omabox.host.printing import write


def _read_secret() -> bytes:
    if sys.stdin.isatty():
        return getpass.getpass("Secret: ").encode()
    value = sys.stdin.buffer.read(LARGEST_SECRET + len(b"\r\n") + 1)
    return value.removesuffix(b"\r\n" if value.endswith(b"\r\n") else b"\n")


@command("secret set", WITHIN_A_BOX)
def set_secret(
    call: Invocation,
    attributes: Attributes,
    label: Label = None,
    variable: Annotated[VariableName | None, Option("Take the value from this.", "--pass", metavar="VAR")] = None,
) -> Report:
    """Store a secret, read from stdin without its last newline."""
    box = call.box
    value = _read_secret() if variable is None else os.fsencode(passed(variable, os.environ))
    if not value:
        raise UsageError("the secret is empty", hint="give its value on stdin or with --pass")
    return Report(box.set_secret(attributes, value, label, variable or "SECRET"))


@command("secret get", WITHIN_A_BOX)
def get_secret(call: Invocation, attributes: Attributes) -> Report:
    """Print a secret."""
    value = call.box.get_secret(attributes)
    if not call.as_json:
        write(1, value + b"\n" if os.isatty(1) else value)
    return Report({"value": value.decode(errors="replace")})
