"""What a command prints: data on stdout, notes on stderr. Routine commands load this, so it imports little."""

import os

from omabox.host import shot_files

# Titles and logs come from the box, and must not steer the user's terminal. Tabs and newlines are safe.
CONTROLS = dict.fromkeys([*range(0x09), *range(0x0B, 0x20), *range(0x7F, 0xA0)], "\ufffd")


class Output:
    """All that a command gives when it ends. With a `path`, it first writes a picture there."""

    def __init__(self, exit_code: int, notes: list[str], stdout: bytes, path: str = "", picture: bytes = b"") -> None:
        self.exit_code, self.notes, self.stdout = exit_code, notes, stdout
        self.path, self.picture = path, picture

    def deliver(self) -> None:
        if self.path:
            shot_files.save(self.path, self.picture)
        for text in self.notes:
            note(text)
        write(1, self.stdout)


def harmless(text: str) -> str:
    """Return the text with a replacement for each character that could steer a terminal."""
    return text.translate(CONTROLS)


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
