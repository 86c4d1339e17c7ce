"""Drawing a QR code in a terminal."""

import io

import segno

# A code must be dark on light, whatever the terminal's theme. segno draws the light modules, as the foreground.
WHITE_ON_BLACK, RESET = "\x1b[38;5;231;48;5;16m", "\x1b[0m"


def for_terminal(text: str) -> str:
    """Return lines that show the text as a QR code, with two modules, one above the other, in each character."""
    drawing = io.StringIO()
    segno.make_qr(text).terminal(drawing, compact=True)
    return "\n".join(f"{WHITE_ON_BLACK}{line}{RESET}" for line in drawing.getvalue().splitlines())
