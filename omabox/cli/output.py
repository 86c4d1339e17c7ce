"""What commands print: data on stdout, notes on stderr."""

import os
import re
import sys
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import msgspec

from omabox.actions.values import Change
from omabox.text.escaping import as_one_line

# Titles and logs come from the box, and must not steer the user's terminal.
CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f]")


class Report(NamedTuple):
    """A command's result: `data` for --json, `text` for people."""

    data: object
    text: str = ""
    exit_code: int = 0


def harmless(text: str) -> str:
    return CONTROLS.sub("\ufffd", text)


def note(text: str) -> None:
    write(2, f"omabox: {harmless(text)}\n".encode(errors="replace"))


def write(descriptor: int, data: bytes) -> None:
    rest = memoryview(data)
    while rest:
        try:
            rest = rest[os.write(descriptor, rest) :]
        except BlockingIOError:
            import select

            select.select([], [descriptor], [])


def _as_json(data: object) -> bytes:
    try:
        return msgspec.json.format(msgspec.json.encode(data))
    except UnicodeEncodeError:
        import json

        note("a path is not UTF-8, so the JSON gives each such byte as an escape from \\udc80 to \\udcff")
        return json.dumps(msgspec.to_builtins(data), indent=2).encode()


def show(report: Report, as_json: bool) -> None:
    sys.stdout.flush()
    if as_json:
        write(1, _as_json(report.data) + b"\n")
    elif report.text:
        write(1, os.fsencode(harmless(report.text.removesuffix("\n"))) + b"\n")


def table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    """Empty if there are no rows."""
    cells = [[as_one_line(str(cell)) or "-" for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(headings, *cells, strict=True)]
    lines = ("  ".join(map(str.ljust, row, widths)).rstrip() for row in [headings, *cells])
    return "\n".join(lines) if cells else ""


def describe_change(change: Change | None) -> str:
    if change is None:
        return ""
    lines = [f"changed {change.region}" if change.region else "nothing changed"]
    return "\n".join([*lines, *(f"opened {new}" for new in change.opened), *(f"closed {old}" for old in change.closed)])
