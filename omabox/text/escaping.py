"""Showing text from a box or an agent so that it cannot forge a line, or reorder the text around it."""

import re

# Control characters, Unicode's line and paragraph separators, and its controls for the direction of text.
DISRUPTIVE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")
COLOUR = re.compile(r"\x1b\[[0-9;:]*[mK]")


def one_line(text: str) -> str:
    """Return the text with each disruptive character written as its escape, such as \\u202e."""
    return DISRUPTIVE.sub(lambda found: ascii(found[0])[1:-1], text)


def as_one_line(text: str) -> str:
    """Return prose as one escaped line, in which each line break and run of spaces has become one space."""
    return one_line(" ".join(text.split()))


def shortened(text: str, limit: int) -> str:
    """Return at most `limit` characters of the text, and a mark that says how many more there are."""
    return text if len(text) <= limit else f"{text[:limit]}… [{len(text) - limit} more characters]"


def printed_lines(output: bytes) -> list[str]:
    """Return the lines of a program's output without their colours. Any other control is written as its escape."""
    text = COLOUR.sub("", output.decode(errors="replace"))
    return [one_line(line.expandtabs(2).rstrip()) for line in text.splitlines()]
