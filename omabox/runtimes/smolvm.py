"""A box as one of smolvm's machines, which ends with its command."""

import os

from omabox.runtimes import images, payload
from omabox.runtimes.imaged import CPUS, MEMORY, Commands, Site, Wanted, ask, program

INSTALL_HINT = "use its makers' installer; the PyPI package of that name is another product"


def check(runtime: str) -> str:
    return ask([program("smolvm", INSTALL_HINT), "--version"], "smolvm does not run", INSTALL_HINT).strip()


def commands(wanted: Wanted, site: Site) -> Commands:
    image = images.find(wanted.image)
    size = ["--cpus", f"{wanted.cpus or CPUS:g}", "--mem", str(wanted.memory or MEMORY)]
    network = [] if wanted.isolated else ["--net"]
    options = [*size, *network, *site.volumes("smolvm")]
    run = [program("smolvm", INSTALL_HINT), "machine", "run", "--interactive", "--image", image.path or image.reference]
    # Older versions read 8 KiB of stdin, pass on 4 KiB, and hold the rest until more arrives, which stalls the link.
    has_small_pages = os.sysconf("SC_PAGE_SIZE") == 4096
    return Commands([*run, *options, "--", *payload.SERVER], reads_in_packets=has_small_pages)
