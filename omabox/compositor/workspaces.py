"""A number for every workspace, as `windows --json` gives it."""

from omabox.system.hyprland_replies import Workspace

# As in Hyprland 0.56, special workspaces count up from here, and named ones count down.
FIRST_SPECIAL, FIRST_NAMED = -98, -1337


class WorkspaceNumbers:
    """Since 0.57, Hyprland numbers no named or special workspace. Each gets a number below 0 here, and keeps it."""

    def __init__(self) -> None:
        self._given: dict[str, int] = {}

    def number_of(self, workspace: Workspace) -> int:
        if workspace.id is not None:
            return workspace.id
        if workspace.name not in self._given:
            self._given[workspace.name] = self._unused(special=workspace.is_special)
        return self._given[workspace.name]

    def _unused(self, *, special: bool) -> int:
        taken = set(self._given.values())
        # There are more numbers below FIRST_NAMED than workspaces, so one is always free.
        candidates: list[int] = [*range(FIRST_SPECIAL, -1)] if special else []
        candidates += range(FIRST_NAMED, FIRST_NAMED - len(taken) - 1, -1)
        return next(number for number in candidates if number not in taken)
