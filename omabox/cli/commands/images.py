"""image."""

from collections.abc import Sequence
from typing import Annotated

from omabox.actions.fields import Argument, Option
from omabox.actions.reports import Report, table
from omabox.box.names import checked
from omabox.cli.handwritten import command
from omabox.cli.invocation import Invocation
from omabox.cli.progress import size_text
from omabox.grammar.reach import ONLY_REPORTS, Reach
from omabox.host.printing import note
from omabox.runtimes import images


@command("image", ONLY_REPORTS)
def list_images(call: Invocation) -> Report:
    """List the images, which every runtime but bubblewrap needs."""
    found = images.listing()
    rows = (
        {
            "NAME": image.name,
            "SIZE": size_text(image.size),
            "CREATED": image.created,
            "REFERENCE": image.reference,
            "FILE": image.path,
        }
        for image in found
    )
    return Report(found, table(rows))


@command("image build", Reach("installs packages from the network"))
def build(
    call: Invocation,
    packages: Annotated[
        Sequence[str], Option("Add these Debian packages.", "-p", "--package", metavar="NAME,...")
    ] = (),
    name: Annotated[str, Option("The name for `up --image`.")] = images.DEFAULT,
) -> Report:
    """Make an image from Debian's packages, in place of any of that name. Prints its file."""
    extra = [package for given in packages for package in given.replace(",", " ").split()]
    image = images.build(checked(name, "image"), extra, note)
    return Report(image, image.path or "")


@command("image rm", Reach("removes an image"))
def remove(call: Invocation, name: Annotated[str, Argument("The image.")]) -> Report:
    """Remove an image's file. An engine that has loaded it keeps its own copy."""
    images.remove(name)
    return Report({"removed": name})
