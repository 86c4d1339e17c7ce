"""The guards around an agent's shell: the display guard, command approval and the command sandbox."""

from omabox.guard.answers import approvals, approve, deny, stop
from omabox.guard.roster import Guarded

__all__ = ["Guarded", "approvals", "approve", "deny", "stop"]
