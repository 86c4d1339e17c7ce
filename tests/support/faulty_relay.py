"""A TCP relay on loopback that can cut its connections, fall silent or be slow."""

import contextlib
import socket
import socketserver
import threading
import time
from urllib.parse import urlsplit

from servers import serving

PIECE = 4096


class FaultyRelay:
    def __init__(self, url):
        self._target = urlsplit(url)
        self._sockets = []
        self._awake = threading.Event()
        self._awake.set()
        self._refuses = False
        # The limit towards the client, or None.
        self.bytes_a_second = None
        # All that each side has sent.
        self.from_server, self.from_client = bytearray(), bytearray()
        # The connections that are open and carry a WebSocket.
        self.websockets = set()

    def __enter__(self):
        relay = self

        class Handler(socketserver.BaseRequestHandler):
            def handle(self):
                relay._serve(self.request)

        self._stack = contextlib.ExitStack()
        port = self._stack.enter_context(serving(Handler)).port
        self.url = self._target._replace(netloc=f"127.0.0.1:{port}").geturl()
        return self

    def __exit__(self, *_):
        self.cut()
        self._awake.set()
        self._stack.close()

    def cut(self):
        """End every connection, and each new one until `mend`."""
        self._refuses = True
        while self._sockets:
            with contextlib.suppress(OSError):
                self._sockets.pop().shutdown(socket.SHUT_RDWR)

    def fall_silent(self):
        """Hold back everything in both directions, even the end of a connection. `mend` delivers it."""
        self._awake.clear()

    def mend(self):
        self._refuses = False
        self._awake.set()

    def _serve(self, client):
        if self._refuses:
            return
        with contextlib.suppress(OSError), socket.create_connection(("127.0.0.1", self._target.port)) as server:
            self._sockets += [client, server]
            upward = threading.Thread(target=self._copy, args=(client, server, self.from_client), daemon=True)
            upward.start()
            self._copy(server, client, self.from_server)
            upward.join()
        self.websockets.discard(client)

    def _copy(self, source, sink, record):
        with contextlib.suppress(OSError):
            while piece := source.recv(PIECE):
                if record is self.from_client and b"Upgrade: websocket" in piece:
                    self.websockets.add(source)
                self._awake.wait()
                if self.bytes_a_second and record is self.from_server:
                    time.sleep(len(piece) / self.bytes_a_second)
                sink.sendall(piece)
                record += piece
        self._awake.wait()
        with contextlib.suppress(OSError):
            sink.shutdown(socket.SHUT_WR)
