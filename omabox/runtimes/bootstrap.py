"""Run as `python3 -c` in an image. It takes the server's code from stdin, gives up root, and starts the server."""

import io
import json
import os
import sys


def read(size: int) -> bytes:
    """Read exactly `size` bytes from stdin, unbuffered, since what follows belongs to the link."""
    data = b""
    while len(data) < size:
        if not (piece := os.read(0, size - len(data))):
            sys.exit(0)
        data += piece
    return data


if __name__ == "__main__":
    # A Kubernetes pod ends when this FIFO closes.
    if os.path.exists("/run/lifeline"):
        os.open("/run/lifeline", os.O_WRONLY)
    header = json.loads(read(int(read(8))))
    code, runtime = read(header["size"]), os.path.dirname(header["place"])
    os.makedirs(runtime, 0o700, exist_ok=True)
    user = header["user"]
    if os.getuid() == 0 and user:
        for folder in (runtime, *header["folders"]):
            os.makedirs(folder, exist_ok=True)
            os.chown(folder, user, user)
        os.setgroups([])
        os.setgid(user)
        os.setuid(user)
    if os.path.isdir(header["built_in"]):
        os.symlink(header["built_in"], header["place"])
    else:
        import zipfile

        zipfile.ZipFile(io.BytesIO(code)).extractall(header["place"])
    del code
    os.chdir("/")
    os.environ.update(header["env"])
    sys.path.insert(0, header["place"])
    __import__("omabox.session.main")
