"""What the browser's actions return."""

from collections.abc import Callable, Mapping
from typing import Any, Literal

import msgspec
from msgspec import Struct

from omabox.actions.elements import quoted, showing
from omabox.actions.reports import Listed, TextResult

DIALOG_HINT = "answer it with `omabox browser dialog accept` or `dismiss`"
CHOOSER_HINT = "to give it a file, use `omabox browser upload`"
HINTS = {
    "login": "answer it with `omabox browser dialog accept --user NAME --pass VAR`",
    "print": "`omabox browser dialog accept` saves it as a PDF, and `omabox browser dialog dismiss` cancels",
    "certificate": "`omabox browser dialog accept` goes on anyway, and `omabox browser dialog dismiss` goes back",
    "file": f"{CHOOSER_HINT}; to save, `omabox browser dialog accept`; or `omabox browser dialog dismiss`",
}


class Dialog(Struct):
    # The page's own are alert, confirm, prompt and beforeunload.
    # The browser's are print, login, permission, file, certificate, and browser for any other.
    kind: str
    message: str
    buttons: list[str] = []

    @property
    def hint(self) -> str:
        return HINTS.get(self.kind, DIALOG_HINT)

    @property
    def title(self) -> str:
        return f"{self.kind} dialog {quoted(self.message)}"

    def __str__(self) -> str:
        return self.text()

    def text(self, hint: str | None = None) -> str:
        buttons = f" with the buttons {', '.join(map(quoted, self.buttons))}" if self.buttons else ""
        return f"{self.title}{buttons}; {hint or self.hint}"


class Tab(Listed):
    id: int
    url: str
    title: str
    current: bool

    def row(self) -> Mapping[str, object]:
        return {
            "ID": f"{self.id}*" if self.current else self.id,
            "TITLE": quoted(self.title[:60]),
            "URL": self.url[:200],
        }


class Download(Listed):
    url: str
    # In the box, for `file get`.
    path: str
    state: Literal["running", "done", "failed"]

    def row(self) -> Mapping[str, object]:
        return {"STATE": self.state, "PATH": self.path, "URL": self.url}


class Outcome(TextResult):
    """What has happened in the browser since the last action's report."""

    tab: int
    url: str
    navigated: bool = False
    # The HTTP status of the page that it went to.
    status: int | None = None
    new_tabs: list[Tab] = []
    dialog: Dialog | None = None
    downloads: list[Download] = []
    file_chooser: bool = False
    closed: bool = False
    # The input arrived, and nothing was seen to change.
    no_effect: bool = False
    # Set by `wait`: the lines of a snapshot of changes.
    tree_changes: str | None = None
    # Set by `expect`: the line that shows the text.
    shown: str | None = None
    # Set by a wait for a text that the page does not draw, but has as an element's name.
    by_name: bool = False

    def lines(self, respell: Callable[[str], str] = str) -> list[str]:
        """Describe each thing that happened. `respell` writes the hints for a front end."""
        lines = []
        if self.navigated:
            status = f" (HTTP {self.status})" if self.status and self.status >= 400 else ""
            lines.append(f"navigated to {self.url[:500]}{status}")
        lines += [f"opened tab {tab.id}: {tab.url[:500]}" for tab in self.new_tabs]
        lines += [f"download {download.state}: {download.path}" for download in self.downloads]
        if self.file_chooser and not self.dialog:
            lines.append(f"a file chooser opened; {respell(CHOOSER_HINT)}")
        if self.closed:
            lines.append(f"tab {self.tab} closed")
        if self.dialog:
            lines.append(self.dialog.text(respell(self.dialog.hint)))
        if self.no_effect:
            lines.append("it had no effect: nothing on the page has changed or moved so far")
        return [*lines, *filter(None, [self.tree_changes, showing(self.shown)])]

    def __str__(self) -> str:
        return "\n".join(self.lines())


class PageText(Struct):
    text: str
    truncated: bool = False

    def notes(self) -> list[str]:
        if not self.truncated:
            return []
        return [f"the text is cut at {len(self.text)} characters; name a target to read a part"]


class Evaluated(TextResult):
    value: Any
    outcome: Outcome

    def __str__(self) -> str:
        return msgspec.json.encode(self.value).decode()


class ConsoleMessage(Struct):
    level: str
    text: str
    source: str


class Request(Listed):
    method: str
    url: str
    status: int | None = None
    error: str | None = None

    @property
    def failed(self) -> bool:
        return bool(self.error) or (self.status or 0) >= 400

    def row(self) -> Mapping[str, object]:
        return {"STATUS": self.status or self.error or "", "METHOD": self.method, "URL": self.url}
