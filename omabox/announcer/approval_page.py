"""The page behind an approval's link. Chat apps fetch links for previews, so only a POST answers."""

import asyncio
import html
import secrets
import socket
import socketserver
import threading
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler
from pathlib import Path
from typing import Any
from urllib.parse import parse_qs

from omabox import guard
from omabox.errors import OmaboxError
from omabox.net import http_listener
from omabox.text.content_policy import hash_source

STYLE = Path(__file__).with_name("approval_page.css").read_text(encoding="utf-8")
HEADERS = {
    "Content-Type": "text/html; charset=utf-8",
    "Content-Security-Policy": (
        f"default-src 'none'; frame-ancestors 'none'; form-action 'self'; style-src {hash_source(STYLE)}"
    ),
    # With no-referrer, a browser would post the form with an Origin of null.
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",
}
LONGEST_FORM = 8192
DOCUMENT = """<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{title} · omabox</title>
<style>{style}</style>
<main><h1>{title}</h1>{content}</main>
"""
# The buttons come after the command, so a long one must be scrolled through to reach them.
QUESTION = """
<pre>{command}</pre>
<dl><dt>Folder</dt><dd>{folder}</dd><dt>Why it waits</dt><dd>{reason}</dd></dl>
<form method="post">
<label>If you deny it, tell the agent why <textarea name="reason" rows="2" maxlength="500"></textarea></label>
<button name="answer" value="deny">Deny</button>
<button name="answer" value="approve" class="main">Approve</button>
</form>
"""


class ApprovalPage(socketserver.ThreadingTCPServer):
    """Serves one held command, from a thread, as soon as it is made."""

    daemon_threads = True

    def __init__(self, entry: guard.Guarded, listener: socket.socket, hosts: list[str]) -> None:
        super().__init__(listener.getsockname()[:2], Handler, bind_and_activate=False)
        self.socket.close()
        self.socket = listener
        self.entry, self.hosts, self.token = entry, hosts, secrets.token_urlsafe(24)
        # An answer ends this process, which must first send the page that confirms it.
        self.answering = threading.Lock()
        threading.Thread(target=self.serve_forever, args=(None,), daemon=True).start()

    async def close(self) -> None:
        """Wait until any answer has been confirmed. The server goes with the process."""
        await asyncio.to_thread(self.answering.acquire)


class Handler(BaseHTTPRequestHandler):
    server: ApprovalPage
    timeout = 10

    def do_GET(self) -> None:
        if self._is_admitted():
            entry = self.server.entry
            facts = {"command": entry.command, "folder": entry.cwd, "reason": entry.reason}
            question = QUESTION.format_map({name: html.escape(text) for name, text in facts.items()})
            self._send(HTTPStatus.OK, "Run this command?", question)

    def do_POST(self) -> None:
        if not self._is_admitted():
            return
        form = self._form()
        if form.get("answer") not in (["approve"], ["deny"]):
            self._say(HTTPStatus.BAD_REQUEST, "No answer", "Open the link, and choose Approve or Deny.")
            return
        with self.server.answering:
            try:
                if form["answer"] == ["approve"]:
                    guard.approve(self.server.entry.id)
                    self._say(HTTPStatus.OK, "Approved", "The command runs once. You can close this page.")
                else:
                    guard.deny(self.server.entry.id, reason=" ".join(form.get("reason", [""])[0].split()))
                    self._say(HTTPStatus.OK, "Denied", "The command does not run. You can close this page.")
            except OmaboxError:
                self._say(HTTPStatus.GONE, "Too late", "The command no longer waits, so your answer did not count.")

    def _is_admitted(self) -> bool:
        """Return whether the request may go on. If it may not, send the refusal."""
        objection = http_listener.objection(self.headers.get("Host", ""), self.headers["Origin"], self.server.hosts)
        if objection:
            self._say(HTTPStatus.FORBIDDEN, "Refused", f"{objection}; see the setting notify_url.")
        elif not http_listener.path_is_token(self.path, self.server.token):
            self._say(HTTPStatus.NOT_FOUND, "No such link", "A link ends when its request is answered.")
        else:
            return True
        return False

    def _form(self) -> dict[str, list[str]]:
        try:
            length = int(self.headers.get("Content-Length", ""))
        except ValueError:
            return {}
        return parse_qs(self.rfile.read(length).decode(errors="replace")) if 0 < length <= LONGEST_FORM else {}

    def _say(self, status: HTTPStatus, title: str, sentence: str) -> None:
        self._send(status, title, f"<p>{html.escape(sentence)}</p>")

    def _send(self, status: HTTPStatus, title: str, content: str) -> None:
        document = DOCUMENT.format(title=title, style=STYLE, content=content).encode()
        self.send_response_only(status)
        for name, value in (HEADERS | {"Content-Length": str(len(document))}).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(document)

    def log_message(self, format: str, *args: Any) -> None:
        """Log nothing, since a request's path is the link's password."""
