"""The parts of the host that every bubblewrap box has: its system, and omabox's own Python."""

import contextlib
import os
import stat
import sys
from collections.abc import Callable, Iterator
from pathlib import Path

from omabox.actions.plan import Bind, Content, Hidden, Mount, Symlink
from omabox.system import box_paths

SYSTEM_FOLDERS = (
    "/usr",
    "/etc",
    "/sys",
    "/bin",
    "/sbin",
    "/lib",
    "/lib32",
    "/lib64",
    "/var/cache/fontconfig",
)


def system_mounts(private_under: Callable[[Path], list[Path]]) -> Iterator[Mount]:
    # Bound one by one, so that a caller can mount something else in /opt.
    for folder in (*map(Path, SYSTEM_FOLDERS), *Path("/opt").glob("*")):
        if folder.is_symlink():
            yield Symlink(str(folder), os.readlink(folder))
        elif os.path.isdir(folder) and folder != Path.home() and os.access(folder, os.X_OK):
            yield Bind(str(folder), str(folder))
            yield from (Hidden(str(place), place.is_dir()) for place in private_under(folder) if os.path.exists(place))
    yield from _hide_private_files("/etc")
    # /etc/resolv.conf is often a symlink into /run, which the box does not have.
    resolver = os.path.realpath("/etc/resolv.conf")
    if os.path.isfile(resolver) and not resolver.startswith(("/etc/", "/usr/")):
        yield Bind(resolver, os.path.normpath(os.path.join("/etc", os.readlink("/etc/resolv.conf"))))
    yield from _identity_files()


def _hide_private_files(folder: str) -> Iterator[Hidden]:
    """Hide what the caller can read but other users cannot. For root, that includes shadow and private keys."""
    with os.scandir(folder) as entries:
        found = [entry for entry in entries if not entry.is_symlink()]
    for entry in found:
        # A package manager or a network service may remove its temporary file at any time.
        with contextlib.suppress(FileNotFoundError):
            mode = entry.stat().st_mode
            if not mode & stat.S_IROTH or not (stat.S_ISDIR(mode) or stat.S_ISREG(mode)):
                if os.access(entry.path, os.R_OK):
                    yield Hidden(entry.path, stat.S_ISDIR(mode))
            elif stat.S_ISDIR(mode) and os.access(entry.path, os.R_OK | os.X_OK):
                yield from _hide_private_files(entry.path)


def _identity_files() -> Iterator[Content]:
    user, uid = box_paths.USER, box_paths.UID
    others = "root:x:0:0::/root:/bin/sh\nnobody:x:65534:65534::/:/bin/false\n"
    yield Content("/etc/passwd", f"{user}:x:{uid}:{uid}:{user}:{box_paths.HOME}:/bin/bash\n{others}")
    yield Content("/etc/group", f"{user}:x:{uid}:\nroot:x:0:\nnogroup:x:65534:\n")
    yield Content("/var/lib/dbus/machine-id", os.urandom(16).hex() + "\n")
    if (hosts := Path("/etc/hosts")).is_file() and not hosts.is_symlink():
        yield Content(str(hosts), f"{hosts.read_text(errors='replace')}\n127.0.0.1 {box_paths.HOSTNAME}\n")


def package_folders() -> list[str]:
    """Return the folders in which this Python's packages are installed."""
    named = [folder for folder in dict.fromkeys(sys.path) if folder.endswith(("site-packages", "dist-packages"))]
    return list(filter(os.path.isdir, named))


def python_in_box(code: list[Path]) -> tuple[list[Mount], list[str]]:
    """Return the mounts and the command that run the server. It looks for its modules in `code` first."""
    interpreter = os.path.realpath(sys.executable)
    mounts: list[Mount] = []
    if not interpreter.startswith("/usr/"):
        # Such a build finds its libraries by their full paths.
        library = os.path.realpath(Path(sys.base_prefix, sys.platlibdir))
        mounts += [Bind(interpreter, interpreter), Bind(library, library)]
    search_path: list[str] = []
    for folder in (*map(str, code), *package_folders()):
        name = f"packages-{len(search_path)}" if search_path else "python"
        search_path.append(f"{box_paths.TOOLS}/{name}")
        mounts.append(Bind(folder, search_path[-1]))
    bootstrap = f"import sys; sys.path += {search_path!r}; import omabox.session.main"
    return mounts, [interpreter, "-I", "-S", "-X", "utf8", "-c", bootstrap, "omabox-server"]
