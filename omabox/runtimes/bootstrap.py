"""Run as `python3 -c` in an image. It takes the server's code from stdin, gives up root, and starts the server."""

import io
import json
import os
import sys


def read(size: int) -> bytes:
    """No more than that, since the link follows."""
    data = b""
    while len(data) < size:
        if not (piece := os.read(0, size - len(data))):
            sys.exit(0)
        data += piece
    return data


if __name__ == "__main__":
    # A pod ends when this closes.
    if os.path.exists("/run/lifeline"):
        os.open("/run/lifeline", os.O_WRONLY)
    order = json.loads(read(int(read(8))))
    code, runtime = read(order["size"]), os.path.dirname(order["place"])
    os.makedirs(runtime, 0o700, exist_ok=True)
    if os.getuid() == 0 and (user := order["user"]):
        for folder in (runtime, *order["folders"]):
            os.makedirs(folder, exist_ok=True)
            os.chown(folder, user, user)
        os.setgroups([])
        os.setgid(user)
        os.setuid(user)
    if os.path.isdir(order["built_in"]):
        os.symlink(order["built_in"], order["place"])
    else:
        import zipfile

        zipfile.ZipFile(io.BytesIO(code)).extractall(order["place"])
    del code
    os.chdir("/")
    sys.path.insert(0, order["place"])
    __import__("omabox.session.main")
