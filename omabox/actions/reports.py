"""How a result is shown: as data for programs, and as text for people."""

from collections.abc import Iterable, Mapping, Sequence

from msgspec import Struct

from omabox.text.escaping import as_one_line


class Report(Struct):
    """What a command prints: `data` with --json, or else `text`. Its `notes` go to stderr."""

    data: object
    text: str = ""
    exit_code: int = 0
    notes: Sequence[str] = ()
    # Notes that are left out with --json, since the data says the same.
    text_notes: Sequence[str] = ()
    # The path and the content of a picture to write.
    file: tuple[str, bytes] | None = None


class TextResult(Struct):
    """A result whose `str` is its text form. The command line prints that, and MCP returns it."""


class Listed(Struct):
    """An item of a list that the command line prints as a table."""

    def row(self) -> Mapping[str, object]:
        """Return the item's cells by their headings."""
        raise NotImplementedError


def table(rows: Iterable[Mapping[str, object]]) -> str:
    """Lay out rows, each of which has its cells by their headings. With no rows the text is empty."""
    lines: list[list[str]] = []
    for row in rows:
        if not lines:
            lines.append(list(row))
        lines.append([as_one_line(str(cell)) or "-" for cell in row.values()])
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    return "\n".join("  ".join(map(str.ljust, line, widths)).rstrip() for line in lines)


def text_of(result: object) -> str:
    """Return a result's text form, which is empty if it has none."""
    if isinstance(result, list):
        if all(isinstance(item, str) for item in result):
            return "\n".join(result)
        return table(item.row() for item in result if isinstance(item, Listed))
    return str(result) if isinstance(result, TextResult) else ""
