"""A TCP relay on loopback that stands in for a slow network."""

import contextlib
import queue
import socket
import socketserver
import threading
import time
from collections.abc import Iterator
from urllib.parse import urlsplit

PACKET = 1400


class SlowRelay(socketserver.ThreadingTCPServer):
    """Passes connections on to the server of a URL. Its speed and its round trip may be changed at any time."""

    daemon_threads = True

    def __init__(self, url: str, bits_per_second: float, round_trip: float) -> None:
        super().__init__(("127.0.0.1", 0), socketserver.BaseRequestHandler)
        self.bits_per_second, self.round_trip = bits_per_second, round_trip
        target = urlsplit(url)
        self._target = (target.hostname, target.port)
        self.url = target._replace(netloc=f"127.0.0.1:{self.server_address[1]}").geturl()
        # What the server has sent, for each connection.
        self.downloads: list[bytearray] = []

    def finish_request(self, client: socket.socket, _: object) -> None:  # type: ignore[override]
        with contextlib.suppress(OSError), socket.create_connection(self._target) as server:
            for end in (client, server):
                end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            download = bytearray()
            self.downloads.append(download)
            upload = threading.Thread(target=self._carry, args=(client, server, bytearray()), daemon=True)
            upload.start()
            self._carry(server, client, download)
            upload.join()

    def _carry(self, source: socket.socket, sink: socket.socket, record: bytearray) -> None:
        """Copy one direction. Its queue has no limit, like a router's oversized buffer, so a sender gets no hint."""
        packets: queue.SimpleQueue[tuple[float, bytes]] = queue.SimpleQueue()
        delivery = threading.Thread(target=_deliver, args=(packets, sink), daemon=True)
        delivery.start()
        free_at = 0.0
        with contextlib.suppress(OSError):
            while packet := source.recv(PACKET):
                record += packet
                free_at = max(free_at, time.monotonic()) + 8 * len(packet) / self.bits_per_second
                packets.put((free_at + self.round_trip / 2, packet))
        packets.put((0, b""))
        delivery.join()


def _deliver(packets: queue.SimpleQueue[tuple[float, bytes]], sink: socket.socket) -> None:
    with contextlib.suppress(OSError):
        while True:
            due, packet = packets.get()
            if not packet:
                sink.shutdown(socket.SHUT_WR)
                return
            time.sleep(max(due - time.monotonic(), 0))
            sink.sendall(packet)


@contextlib.contextmanager
def slow_relay(url: str, bits_per_second: float = 1_000_000, round_trip: float = 0.15) -> Iterator[SlowRelay]:
    with SlowRelay(url, bits_per_second, round_trip) as relay:
        threading.Thread(target=relay.serve_forever, daemon=True).start()
        try:
            yield relay
        finally:
            relay.shutdown()
