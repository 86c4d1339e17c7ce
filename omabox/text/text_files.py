"""Reading files that people type, however their editor saved them."""

import codecs
from pathlib import Path

from omabox.errors import OmaboxError


def decode_text(raw: bytes, name: object) -> str:
    """Decode UTF-8 or UTF-16 text, dropping any byte order mark and normalising the line endings."""
    utf16 = raw.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    try:
        text = raw.decode("utf-16" if utf16 else "utf-8-sig")
    except UnicodeDecodeError as error:
        line = raw.count(b"\n", 0, error.start) + 1
        raise OmaboxError(f"{name}, line {line}: the text is not UTF-8", hint="save the file as UTF-8") from None
    return text.replace("\r\n", "\n").replace("\r", "\n")


def read_text_file(path: Path) -> str:
    return decode_text(path.read_bytes(), path)
