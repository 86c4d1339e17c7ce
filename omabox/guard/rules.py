"""What a sandboxed command may read, write and reach: the built-in rules, or those of sandbox.json."""

import glob
import json
import os
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct

from omabox import folders
from omabox.box import network
from omabox.box.bounds import NetworkRules
from omabox.box.exposure import secret_places
from omabox.box.repo import outside_git_folders
from omabox.box.spec import existing
from omabox.box.typed_files import read_typed
from omabox.errors import OmaboxError

SECRET_VARIABLE = r"(?i)(.*_)?(TOKEN|SECRET|PASSWORD|PASSWD|CREDENTIALS?|(API|ACCESS|PRIVATE)_?KEY)(_.*)?|.*PASSWORD"

# sandbox-runtime's keys that would narrow the sandbox, or route its traffic, in ways that omabox cannot.
UNSUPPORTED = {
    "": {"default"},
    "filesystem": {"default", "disabled"},
    "network": {
        *("allowRead", "allowWrite", "askRead", "askWrite", "denyRead", "denyWrite", "ruleCallbacks", "filterRequest"),
        *("deniedResolvedAddresses", "httpProxyPort", "socksProxyPort", "parentProxy", "mitmProxy", "tlsTerminate"),
        *("stripResponseHeaders", "refuseOpaqueTunnels", "requireHostMatch"),
    },
}


class FilesystemSection(Struct, rename="camel"):
    deny_read: list[str]
    allow_write: list[str]
    deny_write: list[str]
    allow_read: list[str] = []
    allow_git_config: bool = False


class NetworkSection(Struct, rename="camel"):
    allowed_domains: list[str]
    denied_domains: list[str]
    allow_all_unix_sockets: bool = False


class SecretFile(Struct):
    path: str


class SecretVariable(Struct):
    name: str


class CredentialsSection(Struct, rename="camel"):
    """Those that sandbox-runtime would mask are hidden."""

    files: list[SecretFile] = []
    env_vars: list[SecretVariable] = []


class RulesFile(Struct):
    filesystem: FilesystemSection
    network: NetworkSection
    credentials: CredentialsSection = msgspec.field(default_factory=CredentialsSection)


@dataclass
class Rules:
    workspace: Path
    writable: list[Path]
    hidden: list[Path]
    secret_variable: str
    read_only: list[Path] = field(default_factory=list)
    # Exceptions within what is hidden.
    shown: list[Path] = field(default_factory=list)
    fence: NetworkRules = field(default_factory=NetworkRules)
    git_config_is_writable: bool = False
    unix_sockets: bool = False


def path() -> Path:
    return folders.config() / "sandbox.json"


def load(workspace: Path, domains: Sequence[str], writable: Sequence[str], notify: Callable[[str], None]) -> Rules:
    if os.path.lexists(path()):
        rules = _from_file(workspace)
    else:
        rules = Rules(workspace, [workspace, *outside_git_folders(workspace)], list(secret_places()), SECRET_VARIABLE)
    if added := network.parse_targets(domains):
        rules.fence.allow += added
        notify(f"the sandbox also reaches {', '.join(added)}")
    if opened := [_real(existing(folder, folder=True)) for folder in writable]:
        rules.writable += opened
        notify(f"the sandbox also writes in {', '.join(map(str, opened))}")
    return rules


def _real(place: str | Path) -> Path:
    return Path(os.path.realpath(place))


def _from_file(workspace: Path) -> Rules:
    def places(patterns: list[str]) -> list[Path]:
        found: list[str] = []
        for pattern in (os.path.expanduser(pattern.strip().removesuffix("/**")) for pattern in patterns if pattern):
            matches = glob.glob(pattern, root_dir=workspace, recursive=True, include_hidden=True)
            found += matches if re.search(r"[*?\[]", pattern) else [pattern]
        return [Path(os.path.abspath(workspace / place)) for place in found]

    stored = _read()
    files, net = stored.filesystem, stored.network
    try:
        denied = [name if name == "*" else network.parse_target(name) for name in net.denied_domains]
        fence = NetworkRules([] if "*" in denied else network.parse_targets(net.allowed_domains), denied)
    except OmaboxError as error:
        raise OmaboxError(f"{path()}: {error.problem}", hint=error.hint) from None
    fence.allow = [target for target in fence.allow if target not in denied]
    return Rules(
        workspace,
        writable=list(map(_real, places(files.allow_write))),
        hidden=places([*files.deny_read, *(secret.path for secret in stored.credentials.files)]),
        secret_variable="|".join(re.escape(secret.name) for secret in stored.credentials.env_vars),
        read_only=places(files.deny_write),
        shown=list(map(_real, places(files.allow_read))),
        fence=fence,
        git_config_is_writable=files.allow_git_config,
        unix_sockets=net.allow_all_unix_sockets,
    )


def _read() -> RulesFile:
    try:
        plain: Any = json.loads(read_typed(path()))
        stored = msgspec.convert(plain, RulesFile)
    except json.JSONDecodeError as error:
        raise OmaboxError(f"{path()}, line {error.lineno}: {error.msg.lower()}", hint="correct it") from None
    except (msgspec.ValidationError, RecursionError) as error:
        raise OmaboxError(f"{path()}: {error}", hint="write it in sandbox-runtime's format") from None
    for section, keys in UNSUPPORTED.items():
        for key, value in (plain[section] if section else plain).items():
            if key in keys and value and value != "deny":
                raise OmaboxError(f"{path()}: omabox cannot honour {f'{section}.{key}'.lstrip('.')}", hint="remove it")
    return stored
