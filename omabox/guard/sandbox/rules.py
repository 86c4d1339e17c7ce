"""What a sandboxed command may read, write and reach: the built-in rules, or those of sandbox.json."""

import glob
import os
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from omabox.box.guard_limits import NetworkRules
from omabox.box.mounts.mount_policy import secret_places
from omabox.box.options.parsers import existing
from omabox.errors import OmaboxError
from omabox.guard.sandbox import rules_file
from omabox.host.worktree import outside_git_folders
from omabox.net import allow_list
from omabox.system import folders
from omabox.text.secret_names import is_secret_name


@dataclass
class Rules:
    workspace: Path
    writable: list[Path]
    hidden: list[Path]
    read_only: list[Path] = field(default_factory=list)
    # Exceptions within what is hidden.
    shown: list[Path] = field(default_factory=list)
    # Whether a variable is hidden just because its name suggests a secret.
    hides_by_name: bool = True
    hidden_variables: list[str] = field(default_factory=list)
    shown_variables: list[str] = field(default_factory=list)
    fence: NetworkRules = field(default_factory=NetworkRules)
    git_config_is_writable: bool = False
    unix_sockets: bool = False

    def may_write(self, place: Path) -> bool:
        real = _real(place)
        is_read_only = any(real.is_relative_to(_real(denied_path)) for denied_path in self.read_only)
        return any(map(real.is_relative_to, self.writable)) and not is_read_only

    def hides(self, place: Path) -> bool:
        """Return whether the most specific rule over a place hides it."""
        real, hidden = _real(place), set(map(_real, self.hidden)) - set(self.shown)
        ruled = hidden | {*self.shown, *self.writable}
        return next((each for each in (real, *real.parents) if each in ruled), None) in hidden

    def hides_variable(self, name: str) -> bool:
        by_name = self.hides_by_name and is_secret_name(name) and name not in self.shown_variables
        return by_name or name in self.hidden_variables


def load(workspace: Path, domains: Sequence[str], writable: Sequence[str], notify: Callable[[str], None]) -> Rules:
    if os.path.lexists(rules_file.path()):
        rules = _from_file(rules_file.read(notify), workspace)
        if exposed := _exposed_credentials(rules):
            notify(
                f"{rules_file.path()} leaves {', '.join(exposed)} readable; hide them with "
                '"credentials": {"builtIn": true}, or list them in allowRead and credentials.allowEnvVars'
            )
    else:
        rules = Rules(workspace, [workspace, *outside_git_folders(workspace)], list(secret_places()))
    if added := allow_list.parse_targets(domains):
        rules.fence.allow += added
        notify(f"the sandbox also reaches {', '.join(added)}")
    if opened := [_real(existing(folder, folder=True)) for folder in writable]:
        rules.writable += opened
        notify(f"the sandbox also writes in {', '.join(map(str, opened))}")
    return rules


def _real(place: str | Path) -> Path:
    return Path(os.path.realpath(place))


def _exposed_credentials(rules: Rules) -> list[str]:
    """Return the files and variables that the built-in rules hide, and that these neither hide nor allow by name."""
    # The saves are hidden whatever the rules say.
    places = [place for place in secret_places() if os.path.exists(place) and place != folders.data() / "saves"]
    files = {str(place) for place in places if not rules.hides(place) and _real(place) not in rules.shown}
    variables = (name for name in os.environ if is_secret_name(name) and name not in rules.shown_variables)
    return [*sorted(files), *sorted(f"${name}" for name in variables if not rules.hides_variable(name))]


def _expand_patterns(patterns: list[str], workspace: Path) -> list[Path]:
    found: list[str] = []
    for written in filter(None, map(str.strip, patterns)):
        pattern = os.path.expanduser(os.path.expandvars(written.removesuffix("/**")))
        if re.search(r"^~|\$[\w{]", pattern) and not os.path.lexists(workspace / pattern):
            problem = f"{rules_file.path()}: {written!r} names a variable or a user that does not exist"
            raise OmaboxError(problem, hint="write the path out, or start it with ~/")
        is_glob = re.search(r"[*?\[]", pattern) and not os.path.lexists(workspace / pattern)
        found += glob.glob(pattern, root_dir=workspace, recursive=True, include_hidden=True) if is_glob else [pattern]
    return [Path(os.path.abspath(workspace / place)) for place in found]


def _from_file(stored: rules_file.RulesFile, workspace: Path) -> Rules:
    files, net, credentials = stored.filesystem, stored.network, stored.credentials
    try:
        denied = [name if name == "*" else allow_list.parse_target(name) for name in net.denied_domains]
        fence = NetworkRules([] if "*" in denied else allow_list.parse_targets(net.allowed_domains), denied)
    except OmaboxError as error:
        raise OmaboxError(f"{rules_file.path()}: {error.problem}", hint=error.hint) from None
    fence.allow = [target for target in fence.allow if target not in denied]
    hidden = _expand_patterns([*files.deny_read, *(secret.path for secret in credentials.files)], workspace)
    return Rules(
        workspace,
        writable=list(map(_real, _expand_patterns(files.allow_write, workspace))),
        hidden=[*hidden, *secret_places()] if credentials.built_in else hidden,
        read_only=_expand_patterns(files.deny_write, workspace),
        shown=list(map(_real, _expand_patterns(files.allow_read, workspace))),
        hides_by_name=credentials.built_in,
        hidden_variables=[secret.name.strip() for secret in credentials.env_vars],
        shown_variables=[name.strip() for name in credentials.allow_env_vars],
        fence=fence,
        git_config_is_writable=files.allow_git_config,
        unix_sockets=net.allow_all_unix_sockets,
    )
