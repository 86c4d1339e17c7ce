"""save, saves, file, clipboard and net."""

import base64
import os
import sys
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from omabox.actions.transfers import LARGEST_CLIPBOARD, TEXT
from omabox.api import transfers
from omabox.box import guard_limits
from omabox.box import saves as stored
from omabox.cli.attached import Attached
from omabox.cli.framework import Group, Json, command
from omabox.cli.options import Name, Timeout, passed
from omabox.cli.output import Report, harmless, table, write
from omabox.cli.progress import progress_bar, size_text
from omabox.errors import OmaboxError, UsageError
from omabox.text.escaping import one_line

SaveName = Annotated[str, typer.Argument(metavar="SAVE")]


@command()
def save(
    name: SaveName,
    box: Attached,
    force: Annotated[bool, typer.Option("--force", help="Replace a save of that name.")] = False,
) -> Report:
    """Keep the box's HOME and keyring, for `up --from`."""
    with progress_bar() as progress:
        saved = box.save(name, force=force, progress=progress)
    for reason, places in saved.left_out.items():
        box.notify(f"left out of the save ({reason}): {', '.join(map(one_line, places))}")
    return Report(saved)


@command()
def _list_saves(_: Name) -> Report:
    found = stored.listing()
    rows = ((info.name, size_text(info.size), info.created, info.problem or info.desktop) for info in found)
    return Report(found, table(["NAME", "SIZE", "CREATED", "DESKTOP"], rows))


@command()
def _remove_save(name: SaveName, _: Name) -> Report:
    """Remove a save."""
    stored.remove(name)
    return Report({"removed": name})


saves = Group("List the saves.", {"rm": _remove_save}, _list_saves)

Source = Annotated[str, typer.Argument(metavar="SRC")]
Dest = Annotated[str, typer.Argument(metavar="DEST")]


@command()
def _put(source: Source, dest: Dest, box: Attached) -> Report:
    """Copy a file or a folder into the box, or with - stdin. Prints where it went."""
    with progress_bar() as progress:
        done = box.put(sys.stdin.buffer if source == "-" else source, dest, progress=progress)
    return Report(done, done.path)


@command()
def _get(source: Source, dest: Dest, box: Attached, as_json: Json = False) -> Report:
    """Copy a file or a folder out of the box, or with - to stdout. Prints where it went."""
    if dest != "-":
        with progress_bar() as progress:
            done = box.get_file(source, dest, progress=progress)
        return Report(done, done.path)
    if as_json:
        raise UsageError("the file and the JSON would share stdout", hint="name a destination")
    transfers.read(box, source, partial(write, 1))
    return Report(None)


@command()
def _ls(box: Attached, folder: Annotated[str, typer.Argument(metavar="[DIR]")] = "") -> Report:
    """List a folder of the box."""
    found = box.list_files(folder)
    return Report(
        found, table(["KIND", "SIZE", "MODIFIED", "NAME"], ((f.kind, f.size, f.modified, f.name) for f in found))
    )


file = Group(
    "Move files in and out. In the box, a relative path starts at its HOME.", {"put": _put, "get": _get, "ls": _ls}
)

Type = Annotated[str | None, typer.Option("--type", metavar="MIME", help="Such as text/html or image/png.")]
Primary = Annotated[bool, typer.Option("--primary", help="The selection that a middle click pastes.")]
IMAGE_STARTS = {b"\x89PNG": "image/png", b"\xff\xd8\xff": "image/jpeg", b"GIF8": "image/gif"}


@command()
def _get_clipboard(
    timeout: Timeout,
    box: Attached,
    mime_type: Type = None,
    primary: Primary = False,
    output: Annotated[Path | None, typer.Option("-o", "--output", metavar="FILE", help="Write it there.")] = None,
    as_json: Json = False,
) -> Report:
    """Print the clipboard: its text, or else its image."""
    clipping = box.get_clipboard(mime_type, primary, timeout)
    is_text = clipping.type.startswith("text/")
    facts = {"type": clipping.type, "size": len(clipping.data), "sensitive": clipping.sensitive}
    if output:
        guard_limits.writable(output).write_bytes(clipping.data)
        return Report(facts | {"path": os.path.abspath(output)})
    if as_json:
        content = (
            {"text": clipping.data.decode(errors="replace")}
            if is_text
            else {"base64": base64.b64encode(clipping.data).decode()}
        )
        return Report(facts | content)
    if os.isatty(1) and not is_text:
        raise OmaboxError(f"the clipboard holds {clipping.type}, which a terminal cannot show", hint="add -o FILE")
    write(1, (harmless(clipping.data.decode(errors="replace")) + "\n").encode() if os.isatty(1) else clipping.data)
    return Report(None)


@command()
def _set_clipboard(
    box: Attached,
    text: Annotated[str | None, typer.Argument(metavar="[TEXT]")] = None,
    path: Annotated[Path | None, typer.Option("--file", metavar="FILE", help="This file's content.")] = None,
    variable: Annotated[
        str | None, typer.Option("--pass", metavar="VAR", help="This variable's value, marked as sensitive.")
    ] = None,
    mime_type: Type = None,
    primary: Primary = False,
) -> Report:
    """Fill the clipboard with TEXT, or with stdin. PNG, JPEG and GIF images are recognised."""
    if sum(given is not None for given in (text, path, variable)) > 1:
        raise UsageError("TEXT, --file and --pass each say what to copy", hint="give only one")
    if variable is not None or text is not None:
        data = os.fsencode(passed(variable) if variable is not None else text or "")
    else:
        with guard_limits.readable(path).open("rb") if path else sys.stdin.buffer as source:
            data = source.read(LARGEST_CLIPBOARD + 1)
    guess = next((kind for start, kind in IMAGE_STARTS.items() if data.startswith(start) and not text), TEXT)
    return Report(box.set_clipboard(data, mime_type or guess, primary, secret=variable or ""))


@command()
def _types(box: Attached, primary: Primary = False) -> Report:
    """List the MIME types that the clipboard offers."""
    types = box.clipboard_types(primary)
    return Report(types, "\n".join(types))


clipboard = Group("The box's own clipboard.", {"get": _get_clipboard, "set": _set_clipboard, "types": _types})


@command()
def _allow(targets: Annotated[list[str], typer.Argument(metavar="PORT|DOMAIN...")], box: Attached) -> Report:
    """Let an isolated box reach a port of the host's loopback, or a domain."""
    return Report({"allow": box.allow(targets)})


net = Group("An isolated box's network.", {"allow": _allow})
