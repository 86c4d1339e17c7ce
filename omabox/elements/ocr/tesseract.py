"""Reading lines of text with the `tesseract` program."""

import io
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass

from PIL import Image

from omabox.errors import CommandNotFound, OcrMissing, OmaboxError, describe_exit

READ_LINES = [
    *("tesseract", "stdin", "stdout", "-l", "eng", "--oem", "1", "--dpi", "300"),
    # Each page is one line, and is black on white already.
    *("--psm", "7", "-c", "tessedit_do_invert=0"),
    *("-c", "tessedit_create_tsv=1"),
]
# Its threads spin while they wait for each other, which costs more than they save.
ENVIRONMENT = {"OMP_THREAD_LIMIT": "1"}
WORD_LEVEL = "5"


@dataclass(frozen=True)
class Finished:
    status: int
    stdout: bytes
    stderr: bytes


# Runs a command in the box with these extra variables and this input. It raises CommandNotFound.
Run = Callable[[Sequence[str], dict[str, str], bytes], Awaitable[Finished]]


@dataclass(frozen=True)
class Guess:
    """A word as Tesseract read it, in pixels of its page."""

    text: str
    left: int
    right: int
    # From 0 to 100.
    confidence: float


async def read_lines(run: Run, pages: Sequence[Image.Image]) -> list[list[Guess]]:
    """Return the words of each page. All go to one process, since its start costs as much as a dozen lines."""
    document = io.BytesIO()
    pages[0].save(document, "TIFF", save_all=True, append_images=pages[1:])
    try:
        finished = await run(READ_LINES, ENVIRONMENT, document.getvalue())
    except CommandNotFound:
        raise _missing("tesseract") from None
    if finished.status:
        if b"eng" not in (await run(["tesseract", "--list-langs"], ENVIRONMENT, b"")).stdout.split():
            raise _missing("tesseract's English data")
        detail = finished.stderr.decode(errors="replace").strip()[-1000:]
        raise OmaboxError(f"tesseract {describe_exit(finished.status)}", hint="use `omabox shot`", detail=detail)
    return _words_by_page(finished.stdout.decode(errors="replace"), len(pages))


def _missing(what: str) -> OcrMissing:
    return OcrMissing(
        f"OCR needs {what}, which the box lacks",
        hint="install tesseract-ocr on Debian, or tesseract and tesseract-data-eng on Arch;"
        " for a box with an image, run `omabox image build` again",
    )


def _words_by_page(table: str, page_count: int) -> list[list[Guess]]:
    pages: list[list[Guess]] = [[] for _ in range(page_count)]
    for row in table.splitlines():
        if row.startswith(f"{WORD_LEVEL}\t"):
            _, page, _, _, _, _, left, _, width, _, confidence, text = row.split("\t")
            if text.strip():
                pages[int(page) - 1].append(Guess(text.strip(), int(left), int(left) + int(width), float(confidence)))
    return pages
