"""A copy of the code that a running box needs, so that reinstalling or upgrading omabox does not take it away.

The keeper and the server import most modules on first use, which may be days after they started. All boxes from one
installation share a copy in the cache, and each keeper holds a lock on it.
"""

import contextlib
import fcntl
import os
import re
import shutil
import subprocess
import sys
import time
import zlib
from collections.abc import Callable, Iterable
from pathlib import Path

import omabox
from omabox.runtimes.host_system import package_folders
from omabox.system import folders
from omabox.system.descriptors import opened_folder

PACKAGE = Path(omabox.__file__).parent
# What the keeper and the server import. Their own requirements are copied too.
LIBRARIES = (
    *("dbus-fast", "dbus-next", "isal", "jeepney", "msgspec"),
    *("pillow", "pywayland", "secretstorage", "websockets"),
)
# A copy that no box has locked is removed once none has started from it for this many seconds.
KEPT_UNUSED = 86400


def switch_to_snapshot() -> list[Path]:
    """Make this process import from the copy from now on. Returns the copy's folders, for a module search path."""
    # Installing or removing any package changes the ctime of the folder that holds it.
    snapshot = [
        _locked_copy(f"omabox-{_fingerprint(_own_files())}", _copy_omabox),
        _locked_copy(f"libraries-{_fingerprint(package_folders())}", _copy_libraries),
    ]
    sys.path[:0] = map(str, snapshot)
    # A package that is already loaded would go on looking for its modules in the installation.
    for name, module in list(sys.modules.items()):
        if "__path__" in getattr(module, "__dict__", ()):
            copies = [str(folder.joinpath(*name.split("."))) for folder in snapshot]
            module.__path__ = list(filter(os.path.isdir, copies)) or module.__path__
    return snapshot


def _own_files() -> Iterable[str]:
    for folder, subfolders, names in os.walk(PACKAGE):
        subfolders[:] = sorted(set(subfolders) - {"__pycache__"})
        yield from (f"{folder}/{name}" for name in sorted(names))


def _fingerprint(paths: Iterable[str]) -> str:
    facts = [sys.version]
    for path in paths:
        found = os.lstat(path)
        facts.append(f"{path} {found.st_size} {found.st_ctime_ns}")
    return f"{zlib.crc32(os.fsencode(str(facts))):08x}"


def _locked_copy(name: str, fill: Callable[[Path], None]) -> Path:
    """Return the copy of that name, made by `fill` if it is missing, and locked until this process ends."""
    root = folders.cache() / "code"
    root.mkdir(parents=True, exist_ok=True)
    copy = root / name
    with opened_folder(root) as root_descriptor:
        fcntl.flock(root_descriptor, fcntl.LOCK_EX)
        if not copy.exists():
            _remove_unused(root)
            _make(copy, fill)
        os.utime(copy)
        fcntl.flock(os.open(copy, os.O_RDONLY), fcntl.LOCK_SH)
    return copy


def _make(copy: Path, fill: Callable[[Path], None]) -> None:
    draft = copy.with_name("draft")
    folders.remove_tree(draft)
    draft.mkdir()
    fill(draft)
    # A box cannot write bytecode, and without it would compile each module at every start.
    subprocess.run([sys.executable, "-I", "-S", "-m", "compileall", "-qq", draft], check=False)
    draft.rename(copy)


def _remove_unused(root: Path) -> None:
    for copy in root.iterdir():
        if time.time() - copy.stat().st_mtime > KEPT_UNUSED:
            with opened_folder(copy) as descriptor, contextlib.suppress(BlockingIOError):
                fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
                folders.remove_tree(copy)


def _copy_omabox(draft: Path) -> None:
    # Another omabox may be writing bytecode just now, under a temporary name. Only finished bytecode is copied.
    for path in (*map(Path, _own_files()), *PACKAGE.rglob("__pycache__/*.pyc")):
        _copy_file(path, draft / path.relative_to(PACKAGE.parent))


def _copy_libraries(draft: Path) -> None:
    """Copy each library that has a RECORD of its files. One without is a system package, which outlasts omabox."""
    from importlib import metadata

    pending = list(LIBRARIES)
    for name in pending:
        try:
            library = metadata.distribution(name)
        except metadata.PackageNotFoundError:
            # It is required only on another platform.
            continue
        required = [re.split(r"[^\w.-]", line)[0] for line in library.requires or [] if "extra ==" not in line]
        pending += [each for each in required if each not in pending]
        if not library.read_text("RECORD"):
            continue
        for file in library.files or []:
            # A path with `..` is one of the library's scripts, outside site-packages.
            if ".." not in file.parts:
                _copy_file(Path(file.locate()), draft / file)


def _copy_file(source: Path, target: Path) -> None:
    if source.is_file():
        target.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy2(source, target)
