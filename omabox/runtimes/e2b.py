"""A box in e2b's cloud. Run as a program, this carries the link between its own stdin and stdout and a sandbox."""

import base64
import importlib.util
import json
import os
import shlex
import signal
import sys
import threading
from collections.abc import Callable
from pathlib import Path
from typing import Any

from omabox.errors import OmaboxError
from omabox.runtimes import payload
from omabox.runtimes.imaged import Commands, Site, Wanted, own_module

# A sandbox ends SANDBOX_TIMEOUT seconds after it was last renewed, even if this machine has gone away.
SANDBOX_TIMEOUT, RENEWAL_INTERVAL = 180, 60
CHUNK_SIZE = 256 * 1024
# The SDK decodes all output as UTF-8, so the link is sent as base64.
ENCODER = f"""import base64, os, sys
while data := os.read(0, {CHUNK_SIZE}):
    print(base64.b64encode(data).decode(), flush=True)
"""


def check(runtime: str) -> str:
    if not importlib.util.find_spec("e2b"):
        raise OmaboxError("e2b's SDK is not installed", hint="install omabox's extra `e2b`")
    if not os.environ.get("E2B_API_KEY"):
        raise OmaboxError("$E2B_API_KEY is not set", hint="export your key")
    return "the SDK is installed, and a key is set"


def commands(wanted: Wanted, site: Site) -> Commands:
    check(wanted.runtime)
    options = {
        "template": wanted.image or "omabox",
        "metadata": {"omabox.box": site.box},
        "allow_internet_access": not wanted.isolated,
        "cpu_count": wanted.cpus and int(wanted.cpus),
        "memory_mb": wanted.memory,
    }
    id_file = str(site.folder / "sandbox-id")
    return Commands(own_module(__name__, id_file, json.dumps(options)), removal=own_module(__name__, id_file))


def _relay(id_file: Path, options: dict[str, Any]) -> None:
    from e2b import Sandbox

    signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))
    sandbox, ended = Sandbox.create(timeout=SANDBOX_TIMEOUT, **options), threading.Event()

    def inward() -> None:
        while data := os.read(0, CHUNK_SIZE):
            sandbox.commands.send_stdin(server.pid, data)

    def outward() -> None:
        rest = ""
        for stdout, stderr, _ in server:
            sys.stderr.write(stderr or "")
            *lines, rest = (rest + (stdout or "")).split("\n")
            if len(rest) > 2 * CHUNK_SIZE:
                return
            sys.stdout.buffer.write(b"".join(map(base64.b64decode, lines)))
            sys.stdout.buffer.flush()

    def until_it_ends(work: Callable[[], None]) -> None:
        try:
            work()
        except Exception as error:
            print(f"e2b: {error}", file=sys.stderr)
        ended.set()

    try:
        id_file.write_text(sandbox.sandbox_id)
        line = f"{shlex.join(payload.SERVER)} | {shlex.join(['python3', '-c', ENCODER])}"
        server = sandbox.commands.run(line, background=True, user="root", stdin=True, timeout=0, retain_output=False)
        for work in (inward, outward):
            threading.Thread(target=until_it_ends, args=(work,), daemon=True).start()
        while not ended.wait(RENEWAL_INTERVAL):
            sandbox.set_timeout(SANDBOX_TIMEOUT)
    finally:
        sandbox.kill()
        id_file.unlink(missing_ok=True)


def _remove(id_file: Path) -> None:
    """Kill a sandbox that was left behind because the relay was killed."""
    if id_file.exists():
        from e2b import Sandbox

        Sandbox.kill(id_file.read_text())


if __name__ == "__main__":
    try:
        if len(sys.argv) > 2:
            _relay(Path(sys.argv[1]), json.loads(sys.argv[2]))
        else:
            _remove(Path(sys.argv[1]))
    except Exception as failure:
        sys.exit(f"e2b: {failure}")
    sys.stderr.flush()
    os._exit(0)
