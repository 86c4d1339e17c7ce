import socket
import socketserver
import threading

import pytest
from harness import WAIT
from servers import Counter, Site, free_port, serving

from omabox.net.allow_list import allows, parse_targets

SEND = """import socket, sys
connection = socket.create_connection(("localhost", int(sys.argv[1])))
connection.sendall(bytes(9_000_000))
connection.shutdown(socket.SHUT_WR)
print(connection.makefile().read())"""
UPGRADE = """import os, socket, sys
connection = socket.create_connection(("127.0.0.1", int(os.environ["http_proxy"].rpartition(":")[2])))
connection.sendall(f"GET http://{sys.argv[1]}/chat HTTP/1.1\\r\\n".encode())
connection.sendall(f"Connection: Upgrade\\r\\nUpgrade: websocket\\r\\n\\r\\n".encode())
lines = connection.makefile()
print(lines.readline().strip(), lines.readline().strip())
for word in ("one", "two"):
    connection.sendall(word.encode() + b"\\n")
    print(lines.readline().strip())"""


class Chat(socketserver.StreamRequestHandler):
    def handle(self):
        head = b"".join(iter(self.rfile.readline, b"\r\n"))
        if head.startswith(b"GET /chat ") and b"Connection: Upgrade" in head:
            self.wfile.write(b"HTTP/1.1 101 Switching Protocols\r\n\r\n")
            for line in self.rfile:
                self.wfile.write(line.upper())


class Flood(socketserver.BaseRequestHandler):
    def handle(self):
        self.request.settimeout(2)
        sent = 0
        try:
            while sent < 500_000_000:
                sent += self.request.send(bytes(65536))
        except TimeoutError:
            pass
        self.server.seen.append(sent)
        self.server.done.set()


def curl(host, *arguments):
    return host("run", "--", "curl", "-sS", "--max-time", "30", *arguments, code=None)


def test_an_isolated_box_reaches_only_what_is_allowed(host):
    with serving(Site) as four, serving(Site, "::1") as six, serving(Site) as other:
        host("up", "open")
        assert "nobody" in curl(host, f"127.0.0.1:{other.port}/open").stdout
        assert "not isolated" in host("net", "allow", 8081, code=1).stderr
        host("down", "open")
        assert host.json("up", "--net", "isolated", "--allow", f"{four.port},{six.port}")["net"] == "isolated"
        assert host.sh("cut -d: -f1 -s /proc/net/dev | xargs") == "lo\n"
        for server in (four, six):
            for name in ("127.0.0.1", "[::1]", "localhost"):
                assert "nobody" in curl(host, f"{name}:{server.port}").stdout
        assert curl(host, f"127.0.0.1:{other.port}/direct").returncode == 7
        assert "not allowed" in curl(host, "--noproxy", "", f"127.0.0.1:{other.port}/proxied").stdout
        host("net", "allow", other.port)
        assert "nobody" in curl(host, f"127.0.0.1:{other.port}/allowed").stdout
        assert other.seen == ["/open", "/allowed"]


def test_domains_go_through_the_proxy_and_refusals_are_logged(host):
    with serving(Site) as site, serving(Chat) as chat:
        host("up", "--allow", f"app.localhost,*.api.localhost:{site.port}")

        def fetch(name, *options):
            return curl(host, "--noproxy", "", *options, f"http://{name}:{site.port}/{name}")

        for options in ([], ["--proxytunnel"]):
            for name in ("app.localhost", "v1.api.localhost"):
                assert f"/{name} as nobody" in fetch(name, *options).stdout
        assert "omabox net allow bad.localhost" in fetch("bad.localhost").stdout
        assert "403" in fetch("api.localhost", "--proxytunnel").stderr
        assert "/bad.localhost" not in site.seen
        log = host("log", "net").stdout
        assert f"refused: bad.localhost:{site.port}" in log
        assert f"refused: api.localhost:{site.port}" in log
        host("net", "allow", "bad.localhost")
        assert "nobody" in fetch("bad.localhost").stdout
        talked = host("run", "/usr/bin/python3", "-c", UPGRADE, f"app.localhost:{chat.port}").stdout
        assert talked == "HTTP/1.1 101 Switching Protocols \nONE\nTWO\n"


def test_a_name_that_leads_to_this_machine_needs_its_address_allowed(host):
    # The resolver reads this name as 127.0.0.1, with no DNS.
    with serving(Site) as site:
        host("up", "--allow", "0x7f.1")
        request = f"printf 'GET http://0x7f.1:{site.port}/ HTTP/1.0\\r\\n\\r\\n' >&3; cat <&3"
        ask = ["run", "bash", "-c", f"exec 3<>/dev/tcp/127.0.0.1/${{http_proxy##*:}}; {request}"]
        assert "which is local" in host(*ask).stdout
        host("net", "allow", "127.0.0.1")
        assert "nobody" in host(*ask).stdout


def test_half_close_and_back_pressure(host):
    with serving(Counter) as counter, serving(Flood) as flood:
        flood.done = threading.Event()
        host("up", "--allow", counter.port, "--allow", flood.port)
        assert host("run", "/usr/bin/python3", "-c", SEND, counter.port).stdout == "9000000 bytes\n"
        host("run", "-d", "bash", "-c", f"exec 3</dev/tcp/127.0.0.1/{flood.port}; sleep 1000")
        assert flood.done.wait(120)
        assert 0 < flood.seen[0] < 100_000_000
        assert host.shot().size == (1920, 1080)


@pytest.mark.parametrize("net", ["isolated", "host"])
def test_a_published_port(host, net):
    outer, inner = free_port(), free_port()
    host("up", "--net", net, "--publish", f"{outer}:{inner}")
    assert "cannot publish" in host("up", "other", "--net", net, "--publish", f"{outer}:{inner}", code=1).stderr
    with pytest.raises(ConnectionResetError), socket.create_connection(("127.0.0.1", outer)) as early:
        early.recv(1)
    host("run", "-d", "/usr/bin/python3", "-m", "http.server", "--bind", "::1", "-d", "/etc", inner)
    host("wait", "cmd", *WAIT, "--", "curl", "-s", f"[::1]:{inner}")
    for address in ("127.0.0.1", "::1"):
        with socket.create_connection((address, outer)) as connection:
            connection.sendall(b"GET /passwd HTTP/1.0\r\n\r\n")
            assert "/home/box" in connection.makefile().read()
    host("down")
    with pytest.raises(ConnectionRefusedError):
        socket.create_connection(("127.0.0.1", outer))


@pytest.mark.no_box
def test_bad_options(host):
    for target in ("70000", "http://a.org", "*", "*.com"):
        assert target in host("up", "--allow", target, code=2).stderr
    assert "'a'" in host("up", "--publish", "a:b", code=2).stderr
    assert "isolated" in host("up", "--net", "host", "--allow", "8081", code=2).stderr
    assert host.leftovers() == []


@pytest.mark.no_box
def test_which_names_a_list_allows():
    targets = parse_targets(["Example.org., *.cdn.net:443", "bücher.de", "localhost:8081", "[2001:db8::1]:22"])
    assert targets == ["example.org", "*.cdn.net:443", "xn--bcher-kva.de", "8081", "[2001:db8::1]:22"]
    for name, port in [("example.org", 1), ("a.b.cdn.net", 443), ("2001:db8::1", 22)]:
        assert allows(targets, name, port)
    for name, port in [
        ("www.example.org", 1),
        ("notexample.org", 1),
        ("cdn.net", 443),
        ("a.cdn.net", 80),
        ("xcdn.net", 443),
        ("", 8081),
    ]:
        assert not allows(targets, name, port)
