"""Each workspace's own /tmp and package caches. They last from one line to the next, and nothing outside uses them."""

import contextlib
import hashlib
import os
import time
from pathlib import Path

from omabox.guard.sandbox.rules import Rules
from omabox.system import folders

CACHES_INSIDE = "/run/omabox-cache"
# For each cache's variable: its private folder, and its usual folder under HOME.
CACHES = {
    "npm_config_cache": ("npm", ".npm"),
    "YARN_CACHE_FOLDER": ("yarn", ".cache/yarn"),
    "UV_CACHE_DIR": ("uv", ".cache/uv"),
    "PIP_CACHE_DIR": ("pip", ".cache/pip"),
    "GOCACHE": ("go", ".cache/go-build"),
}
KEPT_UNUSED = 30 * 86400


def of_all_workspaces() -> Path:
    return Path(os.path.realpath(folders.cache() / "sandboxes"))


class PrivateFolders:
    def __init__(self, rules: Rules) -> None:
        self._rules = rules
        own = of_all_workspaces() / hashlib.sha256(os.fsencode(rules.workspace)).hexdigest()[:16]
        self.caches = own / "caches"
        # Like the host's, it starts empty after each boot.
        tmp = own / f"tmp-{Path('/proc/sys/kernel/random/boot_id').read_text().strip()}"
        for folder in (own.parent, own, self.caches, tmp):
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        own.touch()
        for stale in [*(other for other in own.glob("tmp-*") if other != tmp), *_long_unused()]:
            folders.remove_tree(stale)
        self.tmp = None if rules.may_write(Path("/tmp")) else tmp

    def variables(self) -> dict[str, str]:
        """Return the variables that lead tools to these folders, where the usual ones cannot be written."""
        found = {"TMPDIR": "/tmp"}
        for name, (private, usual) in CACHES.items():
            if not self._rules.may_write(Path(os.environ.get(name) or Path.home() / usual)):
                found[name] = f"{CACHES_INSIDE}/{private}"
        if "UV_CACHE_DIR" in found:
            # A hard link cannot cross mounts, and uv would warn of that each time.
            found["UV_LINK_MODE"] = "copy"
        return found | self._for_cargo()

    def _for_cargo(self) -> dict[str, str]:
        """Give cargo a private home if it may fetch crates or has done so. Otherwise it reads the user's."""
        usual, private = Path(os.environ.get("CARGO_HOME") or Path.home() / ".cargo"), self.caches / "cargo"
        has_fetched = (private / "registry").exists() or (private / "git").exists()
        if self._rules.may_write(usual) or not (self._rules.fence.allow or has_fetched):
            return {}
        # Commands can write here, so the folder may have been replaced by a symlink.
        with contextlib.suppress(FileExistsError):
            private.mkdir()
        with contextlib.suppress(OSError), contextlib.ExitStack() as opened:
            folder = os.open(private, os.O_DIRECTORY | os.O_NOFOLLOW)
            opened.callback(os.close, folder)
            if (usual / "config.toml").exists():
                os.symlink(usual / "config.toml", "config.toml", dir_fd=folder)
        return {"CARGO_HOME": f"{CACHES_INSIDE}/cargo"}


def _long_unused() -> list[Path]:
    found = []
    for folder in of_all_workspaces().iterdir():
        with contextlib.suppress(FileNotFoundError):
            if folder.stat().st_mtime < time.time() - KEPT_UNUSED:
                found.append(folder)
    return found
