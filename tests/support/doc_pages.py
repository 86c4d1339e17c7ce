"""The project's Markdown pages, and the code blocks in them."""

import re
from dataclasses import dataclass

from harness import ROOT

PAGES = [ROOT / "README.md", ROOT / "CONTRIBUTING.md", *sorted((ROOT / "docs").glob("*.md"))]

BLOCK = re.compile(
    r"^(?:<!-- (?P<marker>[^\n]*) -->\n)?```(?P<language>\w*)\n(?P<code>.*?)^```$", re.DOTALL | re.MULTILINE
)


@dataclass(frozen=True)
class Block:
    language: str
    code: str
    # The number of the page's line on which the code starts.
    line: int
    # The HTML comment on the line before the block, without its brackets.
    marker: str


def blocks_of(page):
    text = page.read_text()
    return [
        Block(found["language"], found["code"], text.count("\n", 0, found.start("code")) + 1, found["marker"] or "")
        for found in BLOCK.finditer(text)
    ]


def prose_of(page):
    """Return a page's text without its code blocks."""
    return BLOCK.sub("", page.read_text())
