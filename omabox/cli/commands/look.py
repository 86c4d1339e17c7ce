"""look, where it may have to start a box. In a running box the keeper carries it out, as a routine command."""

from collections.abc import Sequence
from typing import Annotated

import msgspec

from omabox.actions.fields import Option
from omabox.actions.look import Look
from omabox.actions.meanings import HostPathToRead, HostPathToWrite, VariableName
from omabox.actions.reports import Report
from omabox.api.client import Client
from omabox.box import end_reasons, names
from omabox.cli.handwritten import UpOptions, command
from omabox.cli.invocation import Invocation
from omabox.cli.variables import handed_on
from omabox.grammar.declared import OUTPUT, declared_command
from omabox.grammar.reach import WITHIN_A_BOX
from omabox.host.printing import note


@command("look", WITHIN_A_BOX)
def look(
    call: Invocation,
    asked: Look,
    to_file: Annotated[HostPathToWrite | None, Option("A .png or .jpg file.", *OUTPUT.flags, metavar="FILE")] = None,
    variables: Annotated[Sequence[VariableName], Option("Hand on this variable.", "--pass", metavar="VAR")] = (),
    plugin: Annotated[HostPathToRead | None, Option("A plugin to load afresh, and to open.", metavar="PATH")] = None,
    *,
    options: UpOptions,
) -> Report:
    """See the windows, their text with refs, new problems and a screenshot. First start or restart any command or URL.

    It starts a box if none is up, and exits with 1 if there is a new error.
    """
    asked.env = handed_on(variables, ())
    asked.plugin = plugin
    asked.check()
    name = names.chosen(call.box_name)
    if reason := end_reasons.read(name):
        note(f"box {name!r} was not up: {reason}; starting a new one")
    call.box = Client.up(call.box_name, notify=note, **options)
    if plugin:
        from omabox.api.plugin_folders import in_the_box

        asked.plugin = in_the_box(call.box, plugin)
    values = msgspec.structs.asdict(asked) | {OUTPUT.name: to_file}
    return call.carry_out(declared_command("look"), values)
