"""A stand-in for e2b's API and for the daemon in its sandboxes. A sandbox is a docker container."""

import base64
import json
import os
import selectors
import struct
import subprocess
import uuid
from http.server import BaseHTTPRequestHandler

from stand_ins import machine

# The Connect protocol's envelope: flags and a length.
ENVELOPE, END_OF_STREAM = struct.Struct("!BI"), 2
KEY = "e2b_" + "0" * 40


class Cloud(BaseHTTPRequestHandler):
    """The server has `env` for docker, the `image` that the template `omabox` stands for, and `commands`."""

    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def docker(self, *arguments):
        return subprocess.run(["docker", *arguments], env=self.server.env, capture_output=True, check=False).returncode

    def body(self):
        if "Content-Length" in self.headers:
            return self.rfile.read(int(self.headers["Content-Length"]))
        pieces = []
        while not pieces or pieces[-1]:
            pieces.append(self.rfile.read(int(self.rfile.readline(), 16) + 2)[:-2])
        return b"".join(pieces)

    def answer(self, status, document=None):
        content = b"" if document is None else json.dumps(document).encode()
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        self.wfile.write(content)

    def do_DELETE(self):
        self.docker("rm", "--force", self.path.split("/")[-1])
        self.answer(204)

    def do_POST(self):
        body, sandbox = self.body(), self.headers["E2b-Sandbox-Id"]
        if self.path == "/process.Process/Start":
            return self.start(sandbox, json.loads(body[ENVELOPE.size :]))
        if self.path == "/process.Process/SendInput":
            self.server.commands[sandbox].stdin.write(base64.b64decode(json.loads(body)["input"]["stdin"]))
            self.server.commands[sandbox].stdin.flush()
            return self.answer(200, {})
        if self.headers["X-API-KEY"] != KEY:
            return self.answer(401, {"code": 401, "message": "Invalid API key"})
        return self.answer(204) if self.path.endswith("/timeout") else self.create(json.loads(body))

    def create(self, wanted):
        if wanted["templateID"] != "omabox" or not 0 < wanted["timeout"] <= 3600:
            return self.answer(404, {"code": 404, "message": "template not found"})
        name = uuid.uuid4().hex
        has_network = wanted.get("allow_internet_access") is not False
        options = machine(wanted.get("cpuCount", 2), wanted.get("memoryMB", 2048), (), has_network=has_network)
        assert not self.docker("run", "--detach", "--name", name, *options, self.server.image, "sleep", "infinity")
        return self.answer(201, {"templateID": "omabox", "sandboxID": name, "clientID": "c", "envdVersion": "0.6.0"})

    def emit(self, document, flags=0):
        content = json.dumps(document).encode()
        self.wfile.write(
            b"%x\r\n%s%s\r\n" % (ENVELOPE.size + len(content), ENVELOPE.pack(flags, len(content)), content)
        )

    def start(self, sandbox, request):
        user = base64.b64decode(self.headers["Authorization"].split()[1]).decode().rstrip(":")
        command = [
            "docker",
            "exec",
            *["-i"] * request["stdin"],
            "-u",
            user,
            sandbox,
            request["process"]["cmd"],
            *request["process"]["args"],
        ]
        pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
        running = self.server.commands[sandbox] = subprocess.Popen(command, env=self.server.env, **pipes)
        self.send_response(200)
        self.send_header("Content-Type", "application/connect+json")
        self.send_header("Transfer-Encoding", "chunked")
        self.end_headers()
        self.emit({"event": {"start": {"pid": running.pid}}})
        with selectors.DefaultSelector() as selector:
            for name in ("stdout", "stderr"):
                selector.register(getattr(running, name), selectors.EVENT_READ, name)
            while selector.get_map():
                for key, _ in selector.select():
                    if data := os.read(key.fd, 32 * 1024):
                        self.emit({"event": {"data": {key.data: base64.b64encode(data).decode()}}})
                    else:
                        selector.unregister(key.fileobj)
        self.emit({"event": {"end": {"exitCode": running.wait(), "exited": True}}})
        self.emit({}, END_OF_STREAM)
        self.wfile.write(b"0\r\n\r\n")

    def log_message(self, *_):
        pass
