"""Making a program's output readable, and keeping its start and its end."""

import re

from omabox.trace.secret_placeholders import LONGEST_SEARCHED, LONGEST_TEXT, Secrets

LONGEST_END = 4000
# A terminal's sequences: for colour and the cursor, for titles and links, and the short ones.
ESCAPES = re.compile(r"\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b\n]*(?:\x07|\x1b\\)|[ -/]*[0-~])")
CONTROLS = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f]")
PARTIAL_FIRST_LINE, PARTIAL_LAST_LINE = re.compile(r"\A.{0,200}\n"), re.compile(r"\n.{0,200}\Z")


def plain_text(output: str) -> str:
    """Return output without a terminal's sequences. Of a line that was redrawn, as for progress, the last stays."""
    lines = CONTROLS.sub("", ESCAPES.sub("", output)).split("\n")
    return "\n".join(line.rstrip("\r").rpartition("\r")[2] for line in lines)


class Excerpt:
    """The start and the end of a stream. More is held than is shown, so that a secret is never cut in two."""

    def __init__(self, content: bytes = b"") -> None:
        self._start = self._end = b""
        self._length = 0
        self.add(content)

    def add(self, piece: bytes) -> None:
        self._length += len(piece)
        room = LONGEST_TEXT + LONGEST_SEARCHED - len(self._start)
        self._start += piece[:room]
        kept = LONGEST_END + LONGEST_SEARCHED
        self._end = (self._end + piece[max(room, len(piece) - kept) :])[-kept:]

    def text(self, secrets: Secrets) -> str:
        def readable(output: bytes) -> str:
            # Colours may split a secret, and a secret may hold a character that is taken out with them.
            return secrets.masked(plain_text(secrets.masked(output.decode(errors="replace"))))

        if len(self._start) + len(self._end) == self._length:
            start = end = readable(self._start + self._end)
            if len(start) <= LONGEST_TEXT + LONGEST_END:
                return start
        else:
            # Part of a secret would not be recognised, so as much as one could take is dropped at each cut.
            margin = max(map(len, secrets.as_bytes()), default=0)
            start, end = readable(self._start)[: -margin - 1], readable(self._end)[margin + 1 :]
        start = PARTIAL_LAST_LINE.sub("", start[:LONGEST_TEXT])
        end = PARTIAL_FIRST_LINE.sub("", end[-LONGEST_END:])
        return f"{start}\n… (the middle of {self._length:,} bytes is left out) …\n{end}"
