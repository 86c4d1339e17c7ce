"""What a box must never be given, whoever asks."""

import os
import pwd
import re
from collections.abc import Iterator
from pathlib import Path

from omabox.errors import OmaboxError
from omabox.system import box_paths, folders

# Even a read-only bind lets a box connect to the sockets in it.
SYSTEM_PLACES = ("/run", "/var/run", "/dev", "/proc", "/sys", "/tmp/.X11-unix", "/tmp/.ICE-unix")
REMOVABLE_DRIVES = Path("/run/media")
SOCKET_VARIABLES = (
    "XDG_RUNTIME_DIR",
    "WAYLAND_DISPLAY",
    "SSH_AUTH_SOCK",
    "DBUS_SESSION_BUS_ADDRESS",
    "XAUTHORITY",
)

HOME_SECRETS = (".ssh", ".gnupg", ".aws", ".azure", ".kube", ".docker", ".password-store", ".mozilla", ".pki")
CONFIG_SECRETS = (
    "gh",
    "glab-cli",
    "github-copilot",
    "gcloud",
    "doctl",
    "rclone",
    "op",
    "1Password",
    "chromium",
    "google-chrome",
    "BraveSoftware",
)
DATA_SECRETS = ("keyrings", "kwalletd", "omabox/saves")
# These are refused only if they exist, so that their parent folders can otherwise be mounted.
SECRET_FILES = (
    ".netrc",
    ".npmrc",
    ".pypirc",
    ".git-credentials",
    ".config/git/credentials",
    ".cargo/credentials.toml",
    ".claude.json",
    ".claude/.credentials.json",
    ".codex/auth.json",
    ".gemini/oauth_creds.json",
    ".pi/agent/auth.json",
    ".local/share/opencode/auth.json",
    ".cache/huggingface/token",
    ".terraform.d/credentials.tfrc.json",
    ".vault-token",
    ".pgpass",
    ".config/hub",
    ".config/omarchy/api-keys.env",
    ".local/state/omarchy/clipboard-history.json",
)

# Variables that move secrets elsewhere, each with the secret files under its path. "" stands for the path itself.
MOVED_SECRETS = {
    "CLAUDE_CONFIG_DIR": (".claude.json", ".credentials.json"),
    "CODEX_HOME": ("auth.json",),
    **dict.fromkeys(["GNUPGHOME", "GH_CONFIG_DIR", "KUBECONFIG", "AWS_SHARED_CREDENTIALS_FILE"], ("",)),
}

BOX_SYSTEM = ("/usr", "/etc", "/bin", "/sbin", "/lib", "/lib64", "/proc", "/dev", "/sys")
BOX_OWN = (box_paths.RUNTIME_DIR, box_paths.TOOLS)


def homes() -> set[Path]:
    found = {Path.home()}
    try:
        return found | {Path(pwd.getpwuid(os.getuid()).pw_dir)}
    except KeyError:
        return found


def _given_and_resolved(path: Path | str) -> set[Path]:
    return {Path(os.path.abspath(path)), Path(os.path.realpath(path))}


def _private_places() -> Iterator[tuple[Path | str, str]]:
    for place in SYSTEM_PLACES:
        yield place, "the host's sockets and devices"
    for variable in SOCKET_VARIABLES:
        if found := re.match("(?:unix:path=)?(/[^,;]*)", os.environ.get(variable, "")):
            yield found[1], "your desktop session"
    for folder in (folders.runtime(), folders.state(), folders.cache(), folders.config()):
        yield folder, "omabox's own state"
    yield from ((place, "your secrets") for place in secret_places())


def secret_places() -> Iterator[Path]:
    config_homes = {home / ".config" for home in homes()} | {folders.config().parent}
    data_homes = {home / ".local/share" for home in homes()} | {folders.data().parent}
    for bases, names in ((homes(), HOME_SECRETS), (config_homes, CONFIG_SECRETS), (data_homes, DATA_SECRETS)):
        yield from (base / name for base in bases for name in names)
    files = [home / name for home in homes() for name in SECRET_FILES]
    for variable, moved in MOVED_SECRETS.items():
        base = os.environ.get(variable, "")
        if os.path.isabs(base):
            files += [Path(base, name) for name in moved]
    yield from filter(os.path.exists, files)


class MountPolicy:
    def __init__(self) -> None:
        self._homes = {form for home in homes() for form in _given_and_resolved(home)}
        self._private = [(form, what) for place, what in _private_places() for form in _given_and_resolved(place)]

    def objection(self, source: Path) -> str | None:
        """Return why a box may not see `source`, or None. It is checked both as given and with symlinks resolved."""
        for form in _given_and_resolved(source):
            for home in self._homes:
                if home.is_relative_to(form):
                    return "it is your HOME" if home == form else "it holds your HOME"
            for place, what in self._private:
                on_a_drive = form.is_relative_to(REMOVABLE_DRIVES) and REMOVABLE_DRIVES.is_relative_to(place)
                if place.is_relative_to(form) or (form.is_relative_to(place) and not on_a_drive):
                    return f"it would expose {what} ({place})"
        if os.path.exists(source) and not (os.path.isdir(source) or os.path.isfile(source)):
            return "it is a socket or a device"
        return None

    def check(self, source: Path) -> None:
        if objection := self.objection(source):
            raise OmaboxError(f"a box may not have {source}: {objection}", hint="give it a narrower folder")

    def private_under(self, folder: Path) -> list[Path]:
        """Return the private paths under `folder`, which must be hidden if it is mounted."""
        places = [*self._homes, *(place for place, _ in self._private)]
        return [place for place in places if place != folder and place.is_relative_to(folder)]


def check_destination(source: Path, dest: Path) -> None:
    covers = any(Path(place).is_relative_to(dest) for place in (*BOX_SYSTEM, *BOX_OWN, box_paths.HOME, "/tmp"))
    # The host's /usr is the box's too, so a folder of it may be bound where it is.
    within = any(dest.is_relative_to(place) for place in (BOX_OWN if dest == source else BOX_SYSTEM + BOX_OWN))
    if covers or within:
        raise OmaboxError(f"a mount at {dest} would cover the box's own system", hint="use a place such as /mnt/NAME")
