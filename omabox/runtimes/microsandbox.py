"""A box as one of microsandbox's sandboxes."""

from omabox.runtimes import images, payload
from omabox.runtimes.imaged import CPUS, MEMORY, Commands, Site, Wanted, ask, load, program

INSTALLING = "install omabox's extra `microsandbox`"


def check(runtime: str) -> str:
    ask([program("msb", INSTALLING), "doctor"], "microsandbox cannot run a virtual machine here", "see `msb doctor`")
    return "msb finds nothing amiss"


def commands(wanted: Wanted, site: Site) -> Commands:
    msb, image = program("msb", INSTALLING), images.find(wanted.image)
    size = ["--cpus", f"{wanted.cpus or CPUS:g}", "--memory", f"{wanted.memory or MEMORY}M"]
    options = [*size, *["--no-net"] * wanted.isolated, *site.volumes("microsandbox"), "--max-duration", "24h"]
    if image.path:
        load("msb", [msb, "image", "inspect", image.reference], [msb, "load", "--quiet", "--input", image.path])
        options += ["--pull", "never"]
    return Commands(
        [msb, "exec", "--quiet", "--stream", site.label, "--", *payload.SERVER],
        before=[[msb, "create", "--quiet", "--name", site.label, *options, image.reference]],
        removal=[msb, "remove", "--quiet", "--force", site.label],
    )
