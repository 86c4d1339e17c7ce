"""Finding the errors and warnings in what a program has printed."""

import re
from collections import deque
from collections.abc import Iterator
from typing import NamedTuple

from omabox.actions.problems import Severity
from omabox.session.problems.noise import is_noise
from omabox.text.escaping import printed_lines, shortened

MAX_LINE_LENGTH = 300
# A longer message keeps only this many lines: the last ones of a traceback, and the first ones of any other.
MAX_LINES = 10
MAX_DUMPED_FRAMES = 4

# PyQt hands a traceback to Qt, as a fatal message.
TRACEBACK = re.compile(r"(Qt fatal: |[ +|]*)(Exception Group )?Traceback \(most recent call last\):")
CHAINED = re.compile("During handling of the above exception|The above exception was the direct cause")
FAULT_DUMP = re.compile("Fatal Python error: ")
DUMP_PART = re.compile(r"\s|(Current thread|Thread 0x|Stack \(|Extension modules:|Python runtime state)")
# The process and the time differ in each repeat, so they are left out.
GLIB_PREFIX = re.compile(r"^(?:\*\* )?\([^()]*:\d+\): (?=[\w.-]*(?:WARNING|CRITICAL|ERROR))")
GLIB_TIME = re.compile(r"(?<= \*\*: )\d\d:\d\d:\d\d\.\d+: ")
SCRIPT_ERROR = r"(Reference|Type|Syntax|Range|Eval|URI|)Error: "

ERRORS = (
    # GLib, and so GTK.
    r"[\w.-]*(CRITICAL|ERROR) \*\*",
    r"[\w.-]+:ERROR:",
    # Qt, by the pattern that a job is given. An exception in QML is only a warning to Qt.
    r"Qt (critical|fatal): ",
    rf"(Qt warning: )?([\w.]+: )?\S+\.(qml|js|mjs):\d+(:\d+)?: {SCRIPT_ERROR}",
    r"Qt warning: QQmlApplicationEngine failed to load",
    # Python's logging, Tk, threads and finalizers. A traceback may follow.
    r"(ERROR|CRITICAL):[\w.]+:",
    r"Exception (in Tkinter callback|ignored (in|while))",
    # Java and Python, Rust, Go, C++, C, the sanitizers, Node and Electron.
    r"Exception in thread ",
    r"thread '.*' .*panicked at ",
    r"panic: ",
    r"terminate called ",
    r".*: Assertion .* failed\.$",
    r"==\d+==ERROR: ",
    r"\S+:\d+:\d+: runtime error: ",
    rf"(Uncaught )?{SCRIPT_ERROR}(?=.*\n\s+at )",
    r'\[[^\]]*:CONSOLE[^\]]*\] "Uncaught ',
)
WARNINGS = (
    r"[\w.-]*WARNING \*\*",
    r"Qt warning: ",
    # Qt's own messages, where an app prints them through a handler of its own.
    r"Q[A-Z]\w+(::~?\w+(\(\))?)?: ",
    r"(file|qrc):\S+\.qml:\d+(:\d+)?: ",
    r"\S+\.py:\d+: RuntimeWarning: ",
)
SEVERITIES: dict[Severity, re.Pattern[str]] = {
    "error": re.compile("|".join(ERRORS)),
    "warning": re.compile("|".join(WARNINGS)),
}
# The line after one of these holds its message.
CONTINUED = re.compile(r"thread '.*panicked at .*:$")


class Entry(NamedTuple):
    """One message, which may have several lines."""

    text: str
    # None for ordinary output.
    severity: Severity | None = None
    # It is the stack that Python prints as it dies of a signal.
    is_fault_dump: bool = False


def entries_in(output: bytes) -> Iterator[Entry]:
    """Yield the messages in some output, without the known noise."""
    lines = deque(shortened(line, MAX_LINE_LENGTH) for line in printed_lines(output) if line)
    while lines:
        line = GLIB_TIME.sub("", GLIB_PREFIX.sub("", lines.popleft()))
        if TRACEBACK.match(line):
            yield Entry("\n".join(_traceback(line, lines)), "error")
        elif FAULT_DUMP.match(line):
            yield Entry("\n".join(_fault_dump(line, lines)), is_fault_dump=True)
        else:
            severity = _severity(f"{line}\n{lines[0]}" if lines else line)
            message = _message(line, lines) if severity else [line]
            if not is_noise(line):
                yield Entry("\n".join(message), severity)


def gist_of(message: str) -> str:
    """Return the line of a message that says most. In a traceback, that is the last."""
    lines = message.split("\n")
    return lines[-1].strip() if any(map(TRACEBACK.match, lines)) else lines[0]


def _severity(two_lines: str) -> Severity | None:
    return next((severity for severity, pattern in SEVERITIES.items() if pattern.match(two_lines)), None)


def _indented(lines: deque[str]) -> list[str]:
    """Take the indented lines from the front."""
    taken = []
    while lines and (lines[0][0].isspace() or lines[0].startswith("Caused by: ")):
        taken.append(lines.popleft())
    return taken


def _message(first: str, lines: deque[str]) -> list[str]:
    if lines and TRACEBACK.match(lines[0]) and not first.startswith("Q") and " **" not in first:
        return [first, *_traceback(lines.popleft(), lines)]
    second = [lines.popleft()] if lines and CONTINUED.match(first) else []
    return [first, *second, *_indented(lines)][:MAX_LINES]


def _traceback(first: str, lines: deque[str]) -> list[str]:
    """Take the rest of a traceback, with those that are chained to it."""
    body: list[str] = []
    while True:
        # A line of carets only points at the line above.
        body += [line for line in _indented(lines) if line.strip(" ^~|")]
        # An exception group is indented to its end.
        if lines and not first.startswith(" "):
            body.append(lines.popleft())
        if not (len(lines) > 1 and CHAINED.match(lines[0]) and TRACEBACK.match(lines[1])):
            break
        body.append(lines.popleft())
        lines.popleft()
    return [first, *body] if len(body) <= MAX_LINES else [first, "  …", *body[-MAX_LINES:]]


def _fault_dump(first: str, lines: deque[str]) -> list[str]:
    """Take the rest of Python's dump, and keep the innermost frames of the thread that died."""
    frames: list[str] = []
    while lines and DUMP_PART.match(lines[0]):
        is_of_that_thread = lines.popleft().startswith(("Current thread 0x", "Stack ("))
        indented = _indented(lines)
        if is_of_that_thread:
            frames += indented
    return [first, *frames[:MAX_DUMPED_FRAMES]]
