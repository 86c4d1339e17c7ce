"""clipboard get and clipboard set."""

import base64
import os
import sys
from pathlib import Path
from typing import Annotated

from omabox.actions.fields import Argument, Option
from omabox.actions.meanings import HostPathToRead, VariableName
from omabox.actions.reports import Report
from omabox.actions.transfers import LARGEST_CLIPBOARD, TEXT, TYPE, GetClipboard, Primary
from omabox.box import guard_limits
from omabox.cli.handwritten import OutputFile, command
from omabox.cli.invocation import Invocation
from omabox.errors import OmaboxError, UsageError
from omabox.grammar.reach import WITHIN_A_BOX
from omabox.grammar.surroundings import passed
from omabox.host.printing import harmless, write


@command("clipboard get", WITHIN_A_BOX)
def get_clipboard(
    call: Invocation,
    action: GetClipboard,
    output: OutputFile = None,
) -> Report:
    """Print the clipboard: its text, or else its image."""
    clipping = call.box.call(action)
    is_text = clipping.type.startswith("text/")
    facts = {"type": clipping.type, "size": len(clipping.data), "sensitive": clipping.sensitive}
    if output:
        guard_limits.writable(Path(output)).write_bytes(clipping.data)
        return Report(facts | {"path": os.path.abspath(output)})
    if call.as_json and is_text:
        return Report(facts | {"text": clipping.data.decode(errors="replace")})
    if call.as_json:
        return Report(facts | {"base64": base64.b64encode(clipping.data).decode()})
    if not os.isatty(1):
        write(1, clipping.data)
    elif is_text:
        write(1, harmless(clipping.data.decode(errors="replace")).encode() + b"\n")
    else:
        raise OmaboxError(f"the clipboard holds {clipping.type}, which a terminal cannot show", hint="add -o FILE")
    return Report(None)


@command("clipboard set", WITHIN_A_BOX)
def set_clipboard(
    call: Invocation,
    text: Annotated[str | None, Argument("What to copy. Default: stdin.")] = None,
    file: Annotated[HostPathToRead | None, Option("Copy this file's content.")] = None,
    variable: Annotated[
        VariableName | None, Option("Copy this variable's value, marked as sensitive.", "--pass", metavar="VAR")
    ] = None,
    type: Annotated[str, TYPE] = TEXT,
    primary: Primary = False,
) -> Report:
    """Fill the clipboard with TEXT, or with stdin. PNG, JPEG and GIF images are recognised."""
    if sum(given is not None for given in (text, file, variable)) > 1:
        raise UsageError("TEXT, --file and --pass each say what to copy", hint="give only one")
    if variable is not None:
        text = passed(variable, os.environ)
    if text is not None:
        return Report(call.box.set_clipboard(os.fsencode(text), type, primary, secret=variable or ""))
    with guard_limits.readable(Path(file)).open("rb") if file else sys.stdin.buffer as source:
        return Report(call.box.set_clipboard(source.read(LARGEST_CLIPBOARD + 1), type, primary))
