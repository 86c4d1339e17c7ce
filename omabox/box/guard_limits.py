"""What a guard leaves open to omabox's own commands: which files of the host, and which networks."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct

from omabox.actions.network import Allow
from omabox.errors import OmaboxError, Refused
from omabox.host.caller import GUARD_MARKER, LIMITS_VARIABLE
from omabox.host.worktree import current_folder, find_worktree
from omabox.net import allow_list

# Something outside any sandbox runs what these say.
RUN_LATER = (
    *(".bashrc", ".bash_profile", ".bash_login", ".zshrc", ".zshenv", ".zprofile", ".profile", ".ripgreprc"),
    *(".gitconfig", ".gitmodules", ".mcp.json", ".vscode", ".idea", ".claude", ".codex"),
)


class NetworkRules(Struct):
    allow: list[str] = []
    deny: list[str] = []

    def check(self, spec: Mapping[str, Any], action: object = None) -> None:
        """Refuse a box, or a widening of one, that would be a way round these rules."""
        wanted = [*spec["allow"], *allow_list.parse_targets(action.targets if isinstance(action, Allow) else [])]
        if spec["net"] != "isolated" or not set(self.deny) <= set(spec.get("deny", [])):
            raise Refused(
                "that box has a wider network than the command sandbox",
                hint="start one from the sandbox, with `omabox up --new` and no --net host",
            )
        for target in wanted:
            if not allow_list.covers(self.allow, target):
                raise Refused(
                    f"the command sandbox does not reach {target}, so its boxes may not",
                    hint=f"ask the user for `--allow-domain {target}`, or to add it to sandbox.json",
                )


class GuardLimits(Struct, omit_defaults=True):
    """Paths are resolved. With no workspace there is no guard."""

    workspace: str | None = None
    writable: list[str] = []
    read_only: list[str] = []
    hidden: list[str] = []
    fence: NetworkRules | None = None

    def variables(self) -> dict[str, str]:
        return {LIMITS_VARIABLE: msgspec.json.encode(self).decode()}

    def objection(self, path: str | os.PathLike[str], *, writes: bool) -> str | None:
        if self.workspace is None:
            return None
        real = Path(os.path.realpath(path))
        roots = [root for root in (self.workspace, *self.writable) if real.is_relative_to(root)]
        if not roots:
            return f"is outside the workspace, {self.workspace}"
        parts = real.relative_to(max(roots, key=len)).parts
        if ".git" in (*real.parts, *Path(os.path.abspath(path)).parts):
            return "is in .git"
        is_hidden = any(real.is_relative_to(place) for place in self.hidden)
        holds_hidden = any(Path(place).is_relative_to(real) for place in self.hidden)
        if is_hidden or (holds_hidden and not writes):
            return "holds what is hidden from guarded commands"
        if writes and (set(parts) & set(RUN_LATER) or any(map(real.is_relative_to, self.read_only))):
            return "holds settings that a guarded command may not change"
        return None

    def check(self, path: str | os.PathLike[str], *, writes: bool) -> None:
        if objection := self.objection(path, writes=writes):
            raise Refused(f"a guard is on, and {os.fspath(path)} {objection}", hint="use another path in the workspace")


def workspace_here(folder: Path | None = None) -> Path:
    """Return the folder's git worktree, or the folder itself if it has none but a repo of dotfiles in HOME."""
    folder = folder or current_folder()
    worktree = find_worktree(folder)
    if worktree and not Path.home().is_relative_to(worktree):
        folder = worktree
    return Path(os.path.realpath(folder))


def around(workspace: Path) -> GuardLimits:
    """Return the limits of a guard with no sandbox. The workspace may be HOME."""
    from omabox.box.mounts.mount_policy import secret_places
    from omabox.system import folders

    def within(*places: Path) -> list[str]:
        resolved = {os.path.realpath(place) for place in places}
        return sorted(place for place in resolved if Path(place).is_relative_to(workspace))

    policy = [Path(named)] if (named := os.environ.get("OMABOX_POLICY")) else []
    hidden = within(*secret_places(), folders.config(), folders.state())
    return GuardLimits(str(workspace), read_only=within(folders.data(), folders.cache(), *policy), hidden=hidden)


def inherited(variables: Mapping[str, str] = os.environ) -> GuardLimits | None:
    if text := variables.get(LIMITS_VARIABLE):
        try:
            return msgspec.json.decode(text, type=GuardLimits)
        except (msgspec.DecodeError, UnicodeError) as error:
            raise OmaboxError(f"${LIMITS_VARIABLE} is damaged: {error}", hint="start the agent again") from None
    return None


def check_fence(limits: GuardLimits | None, spec: Mapping[str, Any], action: object) -> None:
    if limits and limits.fence:
        limits.fence.check(spec, action)


def current() -> GuardLimits:
    return inherited() or (around(workspace_here()) if GUARD_MARKER in os.environ else GuardLimits())


def readable(path: Path) -> Path:
    current().check(path, writes=False)
    return path


def writable(path: Path) -> Path:
    current().check(path, writes=True)
    return path


def writable_picture(path: Path) -> Path:
    """Check a screenshot's path, which may also be in the temporary folder."""
    real = Path(os.path.realpath(path))
    temporary = real.is_relative_to(os.environ.get("TMPDIR") or "/tmp") and not real.is_relative_to(Path.home())
    harmless = temporary and real.suffix.lower() in (".png", ".jpg", ".jpeg") and ".git" not in real.parts
    return path if harmless and not current().fence else writable(path)
