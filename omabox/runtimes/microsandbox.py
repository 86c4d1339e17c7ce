"""A box as one of microsandbox's sandboxes."""

import os

from omabox.errors import OmaboxError
from omabox.runtimes import images, payload
from omabox.runtimes.imaged import CPUS, MEMORY, Commands, Site, Wanted, ask, load, program
from omabox.system import box_paths

INSTALL_HINT = "install omabox's extra `microsandbox`"
# Otherwise the caller's files would be root's in the box, whose user could not read a private one or write to --out.
OWNER = (f"uid={box_paths.UID}", f"gid={box_paths.UID}")
CERTIFICATES = ("/etc/ssl/certs/ca-certificates.crt", "/etc/pki/tls/certs/ca-bundle.crt", "/etc/ssl/ca-bundle.pem")


def check(runtime: str) -> str:
    ask([program("msb", INSTALL_HINT), "doctor"], "microsandbox cannot run a virtual machine here", "see `msb doctor`")
    return "msb finds nothing amiss"


def _require_certificates() -> None:
    """Raise if there are no CA certificates. Without them `msb load` panics, although it loads a local file."""
    if not any(os.path.exists(place) for place in (os.environ.get("SSL_CERT_FILE", ""), *CERTIFICATES)):
        raise OmaboxError("msb needs CA certificates, and this machine has none", hint="install ca-certificates")


def commands(wanted: Wanted, site: Site) -> Commands:
    msb, image = program("msb", INSTALL_HINT), images.find(wanted.image)
    size = ["--cpus", f"{wanted.cpus or CPUS:g}", "--memory", f"{wanted.memory or MEMORY}M"]
    network = ["--no-net"] if wanted.isolated else []
    options = [*size, *network, *site.volumes("microsandbox", *OWNER), "--max-duration", "24h"]
    options += ["--hostname", box_paths.HOSTNAME]
    if image.path:
        _require_certificates()
        load("msb", [msb, "image", "inspect", image.reference], [msb, "load", "--quiet", "--input", image.path])
        options += ["--pull", "never"]
    return Commands(
        [msb, "exec", "--quiet", "--stream", site.label, "--", *payload.SERVER],
        before=[[msb, "create", "--quiet", "--name", site.label, *options, image.reference]],
        removal=[msb, "remove", "--quiet", "--force", site.label],
    )
