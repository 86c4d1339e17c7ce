"""image."""

from typing import Annotated

import typer

from omabox.box.names import checked
from omabox.cli.framework import Group, command
from omabox.cli.options import Name
from omabox.cli.output import Report, note, table
from omabox.cli.progress import size_text
from omabox.runtimes import images


@command()
def _list(_: Name) -> Report:
    found = images.listing()
    rows = ((each.name, size_text(each.size), each.created, each.reference, each.path) for each in found)
    return Report(found, table(["NAME", "SIZE", "CREATED", "REFERENCE", "FILE"], rows))


@command()
def _build(
    _: Name,
    packages: Annotated[
        list[str] | None, typer.Option("-p", "--package", metavar="NAME,...", help="Add these Debian packages.")
    ] = None,
    name: Annotated[str, typer.Option("--name", metavar="NAME", help="For `up --image`.")] = images.DEFAULT,
) -> Report:
    """Make an image from Debian's packages, in place of any of that name. Prints its file."""
    extra = [package for given in packages or [] for package in given.replace(",", " ").split()]
    return Report(image := images.build(checked(name, "image"), extra, note), image.path or "")


@command()
def _rm(name: Annotated[str, typer.Argument(metavar="NAME")], _: Name) -> Report:
    """Remove an image's file. An engine that has loaded it keeps its own copy."""
    images.remove(name)
    return Report({"removed": name})


image = Group("List the images, which every runtime but bubblewrap needs.", {"build": _build, "rm": _rm}, _list)
