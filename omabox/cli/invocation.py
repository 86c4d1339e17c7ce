"""One run of one command: the box that it is for, and how it reports."""

import os
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from omabox.actions.reports import Report
from omabox.box import guard_limits
from omabox.grammar.reach import FOR_A_PERSON
from omabox.grammar.surroundings import Surroundings
from omabox.host import shot_files
from omabox.host.caller import require_person
from omabox.host.printing import note

if TYPE_CHECKING:
    from omabox.api.client import Client
    from omabox.grammar.declared import DeclaredCommand


@dataclass
class Batch:
    box_name: str | None
    # With --json, the reports are gathered here and not printed.
    reports: list[object] | None = None
    # Set while the lines are only being checked.
    checking: bool = True


@dataclass
class Invocation:
    # From -b, wherever that stands.
    box_name: str | None
    as_json: bool
    in_batch: bool = False

    @cached_property
    def box(self) -> "Client":
        """The running box that the command is for."""
        from omabox.api.client import Client

        return Client.get(self.box_name, notify=note)

    def carry_out(self, command: "DeclaredCommand", values: dict[str, Any]) -> Report:
        if command.reach is FOR_A_PERSON:
            require_person(command.path)
        around = Surroundings(os.environ, shot_files.read_head, self._picture_path, lambda: self.box.shared_folder())
        prepared = command.prepare(values, around, as_json=self.as_json)
        return prepared.report(self.box.call(prepared.action))

    def _picture_path(self, named: str | None) -> str:
        if named:
            return str(guard_limits.writable_picture(Path(os.path.abspath(named))))
        return shot_files.fresh_path(shot_files.default_folder(), self.box.name)
