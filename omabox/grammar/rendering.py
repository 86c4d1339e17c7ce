"""Turning a command's report into what it prints."""

import os

import msgspec

from omabox.actions.reports import Report
from omabox.host.printing import Output, harmless

STDOUT = "-"


def _as_json(data: object, notes: list[str]) -> bytes:
    try:
        return msgspec.json.format(msgspec.json.encode(data))
    except UnicodeEncodeError:
        import json

        notes.append("a path is not UTF-8, so the JSON gives each such byte as an escape from \\udc80 to \\udcff")
        return json.dumps(msgspec.to_builtins(data), indent=2).encode()


def render(report: Report, *, as_json: bool) -> Output:
    notes = list(report.notes)
    path, content = report.file or ("", b"")
    if path == STDOUT:
        return Output(report.exit_code, notes, content)
    if as_json:
        stdout = _as_json(report.data, notes) + b"\n"
    else:
        notes += report.text_notes
        stdout = os.fsencode(harmless(report.text.removesuffix("\n"))) + b"\n" if report.text else b""
    return Output(report.exit_code, notes, stdout, path, content)
