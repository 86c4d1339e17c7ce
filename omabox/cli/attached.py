"""The running box that a command is for."""

from typing import Annotated

from omabox.api.box import Box
from omabox.cli.framework import From
from omabox.cli.options import Name
from omabox.cli.output import note


def _attach(name: Name) -> Box:
    return Box.get(name, notify=note)


Attached = Annotated[Box, From(_attach)]
