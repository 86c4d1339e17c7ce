"""Reading sandbox.json, which has the format of sandbox-runtime's settings."""

import difflib
import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct

from omabox.errors import OmaboxError
from omabox.system import folders
from omabox.text.text_files import read_text_file

# sandbox-runtime's keys that would narrow the sandbox, or route its traffic, in ways that omabox cannot.
UNSUPPORTED = {
    "": {"default"},
    "filesystem": {"default", "disabled"},
    "network": {
        *("allowRead", "allowWrite", "askRead", "askWrite", "denyRead", "denyWrite", "ruleCallbacks", "filterRequest"),
        *("deniedResolvedAddresses", "httpProxyPort", "socksProxyPort", "parentProxy", "mitmProxy", "tlsTerminate"),
        *("stripResponseHeaders", "refuseOpaqueTunnels", "requireHostMatch", "default"),
    },
}
# Its keys for other systems and for its own programs. Ignoring them leaves nothing open.
IRRELEVANT = {
    "": {
        *("ignoreViolations", "mandatoryDenySearchDepth", "enableWeakerNestedSandbox", "allowNestedUserNamespaces"),
        *("git", "ripgrep", "seccomp", "bwrapPath", "socatPath", "javaAgentJarPath", "allowPty", "allowAppleEvents"),
        *("enableWeakerNetworkIsolation", "windows", "$schema"),
    },
    "network": {
        *("deniedDomainReasons", "strictAllowlist", "allowPlaintextHeaderSet", "ambiguousRequestTarget"),
        *("allowUnixSockets", "allowLocalBinding", "allowLocalPorts", "allowMachLookup"),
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
    """Those that sandbox-runtime would mask are hidden. The last two keys are omabox's own."""

    files: list[SecretFile] = []
    env_vars: list[SecretVariable] = []
    built_in: bool = False
    allow_env_vars: list[str] = []


class RulesFile(Struct):
    filesystem: FilesystemSection
    network: NetworkSection
    credentials: CredentialsSection = msgspec.field(default_factory=CredentialsSection)


SECTIONS: dict[str, type[Struct]] = {
    "": RulesFile,
    "filesystem": FilesystemSection,
    "network": NetworkSection,
    "credentials": CredentialsSection,
}


def path() -> Path:
    return folders.config() / "sandbox.json"


def read(notify: Callable[[str], None]) -> RulesFile:
    try:
        plain: Any = json.loads(read_text_file(path()), object_pairs_hook=_without_repeats)
        stored = msgspec.convert(plain, RulesFile)
    except json.JSONDecodeError as error:
        raise OmaboxError(f"{path()}, line {error.lineno}: {error.msg.lower()}", hint="write it as JSON") from None
    except (msgspec.ValidationError, RecursionError) as error:
        raise OmaboxError(f"{path()}: {error}", hint="write it in sandbox-runtime's format") from None
    for section in SECTIONS:
        for key, value in (plain.get(section, {}) if section else plain).items():
            _check_key(section, key, value, notify)
    return stored


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for key, value in pairs:
        if key in found and found[key] != value:
            raise OmaboxError(f"{path()}: the key {key} is there twice", hint="merge the two")
        found[key] = value
    return found


def _check_key(section: str, key: str, value: object, notify: Callable[[str], None]) -> None:
    name = f"{section}.{key}".lstrip(".")
    if key in UNSUPPORTED.get(section, ()):
        if value and value != "deny":
            raise OmaboxError(f"{path()}: omabox cannot honour {name}", hint="remove that key")
    elif key not in (*SECTIONS[section].__struct_encode_fields__, *IRRELEVANT.get(section, ())):
        # A key may be misspelt, or in the wrong section.
        known = {field: place for place, kind in SECTIONS.items() for field in kind.__struct_encode_fields__}
        if matches := difflib.get_close_matches(key, known, n=1, cutoff=0.75):
            meant = matches[0]
            hint = f"write {known[meant]}.{meant}" if known[meant] else f"write {meant}"
            raise OmaboxError(f"{path()}: there is no key {name}", hint=hint)
        notify(f"{path()}: omabox does not know the key {name}, and passes over it")
