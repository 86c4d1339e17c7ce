"""The server's code, for a box that has its own system. It is sent at each start, so an image outlasts an upgrade."""

import io
import json
import zipfile
import zlib
from pathlib import Path

import omabox
from omabox.runtimes.hyprland import build_library, library_source
from omabox.system import box_paths
from omabox.system.deadlines import FACTOR, VARIABLE

PACKAGE = Path(omabox.__file__).parent
PARTS = (
    *("*.py", "actions/*.py", "link/*.py", "net/*.py", "system/*.py", "text/*.py", "trace/*.py"),
    *("compositor/*.py", "elements/**/*.py", "elements/**/*.js", "session/**/*.py", "session/**/*.gdb"),
    *("desktops/*.py", "desktops/omarchy/__init__.py"),
    *("desktops/omarchy/plugins.py", "desktops/omarchy/shell_config.py"),
)
# An image has a compiled copy here, under the code's mark.
BUILT_IN = "/opt/omabox"
IN_BOX = f"{box_paths.RUNTIME_DIR}/code"
BOOTSTRAP = Path(__file__).with_name("bootstrap.py").read_text()
SERVER = ["/usr/bin/python3", "-I", "-X", "utf8", "-c", BOOTSTRAP, "omabox-server"]


def _files() -> dict[str, bytes]:
    paths = sorted(path for pattern in PARTS for path in PACKAGE.glob(pattern))
    return {f"omabox/{path.relative_to(PACKAGE)}": path.read_bytes() for path in paths}


def packed() -> tuple[str, bytes]:
    """The code's mark, and a zip file of it with the library."""
    files = _files()
    mark = zlib.crc32(b"".join([library_source(), *files.values()]))
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED, compresslevel=1) as bundle:
        for name, content in (files | {"preload.so": build_library().read_bytes()}).items():
            bundle.writestr(name, content)
    return f"{mark:08x}", buffer.getvalue()


def preamble(folders: list[str], *, stays_root: bool) -> bytes:
    """What bootstrap.py reads before the link begins."""
    mark, code = packed()
    order = {
        "built_in": f"{BUILT_IN}/{mark}",
        "place": IN_BOX,
        "size": len(code),
        "folders": [box_paths.HOME, *folders],
        "env": {VARIABLE: str(FACTOR)},
        "user": None if stays_root else box_paths.UID,
    }
    return b"%08d%s%s" % (len(line := json.dumps(order).encode()), line, code)
