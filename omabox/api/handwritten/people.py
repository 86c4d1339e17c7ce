"""Asking for a person, and showing them the box."""

from collections.abc import Sequence

from omabox.actions.people import Handover, Status
from omabox.api.core import BoxCore


class PersonMethods(BoxCore):
    def handover(self, reason: str, *, timeout: float | str | None = None) -> Status:
        """Ask for a person, and wait until they have released the box. After a time-out the request stands."""
        from omabox.api.people import handover

        return handover(self, Handover(reason, timeout))  # type: ignore[arg-type]

    def peek(self, *, screen: int = 0, workspace: str | None = None, focus: bool = False) -> None:
        """Open a live, view-only window of the box, on workspace 9 of your desktop unless you name another."""
        from omabox.api.people import PEEK_WORKSPACE, peek

        peek(self, screen=screen, workspace=PEEK_WORKSPACE if workspace is None else workspace, focus=focus)

    def watch(self, *, screen: int = 0, control: bool = False, listen: str = "", hosts: Sequence[str] = ()) -> str:
        """Return a link to a live page of the box. With `control`, which is for a person, the page can take over."""
        from omabox.api.links import watch

        return watch(self, screen, control, listen, list(hosts))
