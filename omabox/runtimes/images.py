"""Images for the runtimes that bring their own system. Each is one tar file, in both OCI's layout and Docker's."""

import contextlib
import hashlib
import io
import json
import os
import re
import shlex
import tarfile
import tempfile
import zipfile
from collections.abc import Callable, Sequence
from pathlib import Path

import msgspec

from omabox.actions.values import utc_text
from omabox.errors import OmaboxError, UsageError
from omabox.runtimes import debian, payload
from omabox.system import box_paths, folders

DEFAULT = "default"
PACKAGES = [
    *("hyprland", "libegl-mesa0", "xwayland", "waybar", "mako-notifier", "foot", "chromium"),
    *("dbus-daemon", "dbus-bin", "dbus-session-bus-common", "gnome-keyring", "at-spi2-core", "libnotify-bin"),
    *("libglib2.0-bin", "dconf-gsettings-backend", "gsettings-desktop-schemas", "adwaita-icon-theme"),
    *("fontconfig", "fonts-jetbrains-mono", "fonts-noto-color-emoji", "fonts-droid-fallback", "fonts-liberation"),
    *("fonts-dejavu-core", "tesseract-ocr"),
    *("python3", "python3-dbus-next", "python3-isal", "python3-msgspec", "python3-pil", "python3-pywayland"),
    *("python3-dbus-fast", "python3-secretstorage", "ca-certificates", "curl", "git", "procps", "tzdata"),
]
LEFT_OUT = ("/usr/share/doc/*", "/usr/share/man/*", "/usr/share/locale/*/*", "/usr/share/hypr/*.png")
# Run in the new system. A container's user may be any, so the box's own places are open to all.
FINISH_SCRIPT = f"""set -e
echo '{box_paths.USER}:x:{box_paths.UID}:{box_paths.UID}::{box_paths.HOME}:/bin/bash' >> /etc/passwd
echo '{box_paths.USER}:x:{box_paths.UID}:' >> /etc/group
install -d -m 777 -o {box_paths.UID} -g {box_paths.UID} {box_paths.HOME}
chmod 1777 /run
dbus-uuidgen > /etc/machine-id
git config --system safe.directory '*'
python3 -m compileall -q {payload.BUILT_IN}
rm -f /etc/apt/apt.conf.d/99mmdebstrap /etc/resolv.conf /etc/hostname
find /usr -xdev -type f -perm /6000 -exec chmod ug-s {{}} +
"""
ARCHITECTURES = {"x86_64": "amd64", "aarch64": "arm64"}
OCI = "application/vnd.oci.image"


class Image(msgspec.Struct):
    name: str
    # What the engines call it.
    reference: str
    # None for one that omabox did not build, which the runtime must have or pull.
    path: str | None = None
    packages: list[str] = []
    created: str = ""
    size: int = 0


def _folder() -> Path:
    return folders.data() / "images"


def listing() -> list[Image]:
    found = []
    for metadata_file in sorted(_folder().glob("*.json")):
        with contextlib.suppress(OSError, msgspec.DecodeError):
            image = msgspec.json.decode(metadata_file.read_bytes(), type=Image)
            archive = metadata_file.with_suffix(".tar")
            image.path = str(archive)
            image.size = archive.stat().st_size
            found.append(image)
    return found


def find(name: str | None) -> Image:
    """Return the image of that name. A name with a slash or a colon refers to a registry's image."""
    if built := [image for image in listing() if image.name == (name or DEFAULT)]:
        return built[0]
    if name and set(name) & set("/:"):
        return Image(name, name)
    how = f"omabox image build{f' --name {name}' if name else ''}"
    raise OmaboxError(f"there is no image named {name or DEFAULT!r}", hint=f"make it with `{how}`, in a few minutes")


def remove(name: str) -> None:
    if not (path := find(name).path):
        raise OmaboxError(f"omabox did not build {name}", hint="see `omabox image`")
    for suffix in (".json", ".tar"):
        Path(path).with_suffix(suffix).unlink()


def build(name: str, extra: Sequence[str], progress: Callable[[str], None]) -> Image:
    for package in extra:
        if not re.fullmatch(r"[a-z0-9][a-z0-9+.-]+", package):
            raise UsageError(f"{package!r} is not the name of a Debian package", hint="write one such as gimp")
    _folder().mkdir(parents=True, exist_ok=True)
    # Without root, mmdebstrap works as other users, who cannot enter HOME.
    with tempfile.TemporaryDirectory(dir="/var/tmp") as shared, tempfile.TemporaryDirectory(dir=_folder()) as drafts:
        mark, code = payload.packed()
        tree = Path(shared, mark)
        zipfile.ZipFile(io.BytesIO(code)).extractall(tree)
        for path in (Path(shared), *Path(shared).rglob("*")):
            path.chmod(0o755 if path.is_dir() else 0o644)
        options = [
            *("--variant=apt", "--format=tar", "--skip=output/dev", f"--include={','.join([*PACKAGES, *extra])}"),
            *(f"--dpkgopt=path-exclude={place}" for place in LEFT_OUT),
            *("--dpkgopt=path-include=/usr/share/doc/*/copyright", "--dpkgopt=force-unsafe-io"),
            f'--customize-hook=mkdir -p "$1"{payload.BUILT_IN}',
            f"--customize-hook=copy-in {tree} {payload.BUILT_IN}",
            f'--customize-hook=chroot "$1" sh -c {shlex.quote(FINISH_SCRIPT)}',
        ]
        progress(f"installing Debian {debian.SUITE}, nearly 500 packages")
        layer, archive = Path(drafts, "layer.tar"), Path(drafts, "image.tar")
        debian.bootstrap(options, layer, progress)
        progress("writing the image")
        reference = write_archive(layer, archive, name)
        archive.replace(_folder() / f"{name}.tar")
    created = utc_text()
    folders.replace_file(
        _folder() / f"{name}.json", msgspec.json.encode(Image(name, reference, None, list(extra), created))
    )
    return find(name)


def _tar_member(name: str, size: int) -> tarfile.TarInfo:
    member = tarfile.TarInfo(name)
    member.size = size
    return member


def write_archive(layer: Path, archive: Path, name: str, command: Sequence[str] = ("/bin/bash",)) -> str:
    """Write an image with one layer to `archive`. Return its reference, which changes with the content."""
    files: dict[str, bytes] = {}

    def blob(kind: str, document: object) -> dict[str, object]:
        content = json.dumps(document).encode()
        digest = hashlib.sha256(content).hexdigest()
        files[f"blobs/sha256/{digest}"] = content
        return {"mediaType": f"{OCI}.{kind}.v1+json", "digest": f"sha256:{digest}", "size": len(content)}

    with layer.open("rb") as file:
        digest = hashlib.file_digest(file, "sha256").hexdigest()
    reference = f"localhost/omabox:{name}-{digest[:12]}"
    size = layer.stat().st_size
    layer_place = f"blobs/sha256/{digest}"
    system = {"architecture": ARCHITECTURES.get(os.uname().machine, os.uname().machine), "os": "linux"}
    settings = {"Cmd": list(command), "Env": ["PATH=/usr/local/bin:/usr/bin:/usr/sbin"]}
    config = blob(
        "config", system | {"config": settings, "rootfs": {"type": "layers", "diff_ids": [f"sha256:{digest}"]}}
    )
    docker = [{"Config": next(iter(files)), "RepoTags": [reference], "Layers": [layer_place]}]
    layers = [{"mediaType": f"{OCI}.layer.v1.tar", "digest": f"sha256:{digest}", "size": size}]
    manifest = blob(
        "manifest", {"schemaVersion": 2, "mediaType": f"{OCI}.manifest.v1+json", "config": config, "layers": layers}
    )
    names = dict.fromkeys(["io.containerd.image.name", "org.opencontainers.image.ref.name"], reference)
    index = {"schemaVersion": 2, "manifests": [manifest | {"annotations": names}]}
    documents = {"oci-layout": {"imageLayoutVersion": "1.0.0"}, "index.json": index, "manifest.json": docker}
    files |= {place: json.dumps(document).encode() for place, document in documents.items()}
    with tarfile.open(archive, "w", copybufsize=2**20) as tar, layer.open("rb") as file:  # type: ignore[call-overload]
        for place, content in files.items():
            tar.addfile(_tar_member(place, len(content)), io.BytesIO(content))
        tar.addfile(_tar_member(layer_place, size), file)
    return reference
