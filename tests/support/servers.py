"""Servers on loopback, for a box to talk to."""

import base64
import contextlib
import mimetypes
import socket
import socketserver
import threading
from http.server import BaseHTTPRequestHandler

HTML = "text/html; charset=utf-8"
LOGIN = "Basic " + base64.b64encode(b"tester:made-up word").decode()


@contextlib.contextmanager
def serving(handler, address="127.0.0.1", tls=None):
    class Server(socketserver.ThreadingTCPServer):
        address_family = socket.AF_INET6 if ":" in address else socket.AF_INET
        daemon_threads = True

    with Server((address, 0), handler) as server:
        if tls:
            server.socket = tls.wrap_socket(server.socket, server_side=True)
        server.port, server.seen = server.server_address[1], []
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


class Site(BaseHTTPRequestHandler):
    """Says in its title who is signed in. /login sets a cookie that lasts a day."""

    def do_GET(self):
        self.server.seen.append(self.path)
        self.send_response(200)
        if self.path == "/login":
            self.send_header("Set-Cookie", "user=tester; Max-Age=86400; HttpOnly")
        self.send_header("Content-Type", "text/html")
        self.end_headers()
        self.wfile.write(f"<title>{self.path} as {self.headers.get('Cookie', 'nobody')}</title>".encode())

    def log_message(self, *_):
        pass


class Counter(socketserver.StreamRequestHandler):
    """Answers only after the client has closed its half."""

    def handle(self):
        self.wfile.write(b"%d bytes" % len(self.rfile.read()))


class Pages(BaseHTTPRequestHandler):
    """Serves the server's `pages`, by path, and keeps what is posted. Those under /private need LOGIN."""

    def do_GET(self):
        page = self.server.pages.get(self.path.partition("?")[0])
        page = page() if callable(page) else page
        if self.path.startswith("/private") and self.headers["Authorization"] != LOGIN:
            self.send_response(401)
            self.send_header("WWW-Authenticate", 'Basic realm="tests"')
            page = "No login"
        else:
            self.send_response(404 if page is None else 200)
        self.send_header("Content-Type", mimetypes.guess_type(self.path)[0] if isinstance(page, bytes) else HTML)
        if self.path.endswith(".csv"):
            self.send_header("Content-Disposition", "attachment")
        self.end_headers()
        self.wfile.write(page if isinstance(page, bytes) else (page or "Not here").encode())

    def do_POST(self):
        self.server.seen.append((self.headers, self.rfile.read(int(self.headers["Content-Length"]))))
        self.do_GET()

    def log_message(self, *_):
        pass
