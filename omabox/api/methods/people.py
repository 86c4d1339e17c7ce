"""The methods for `omabox.actions.people`. `python -m tools.generate` writes this file from the declarations."""

from omabox.actions.people import CancelHandover, Halt, KeysToBox, Release, Status, Takeover, WaitControl
from omabox.api.core import BoxCore


class PeopleMethods(BoxCore):
    def cancel_handover(self) -> Status:
        """Withdraw a request that nobody has taken up."""
        return self._perform(CancelHandover, locals())

    def wait_control(self, timeout: float | str | None = 10.0) -> Status:
        """Wait until the agent has the box again.

        timeout: Give up after this long.
        """
        return self._perform(WaitControl, locals())

    def takeover(self) -> Status:
        """Take the box from the agent."""
        return self._perform(Takeover, locals())

    def release(self) -> Status:
        """Give the box back to the agent."""
        return self._perform(Release, locals())

    def halt(self) -> Status:
        """Cut short all that agents are doing in the box."""
        return self._perform(Halt, locals())

    def keys_to_box(self, on: bool | None = None) -> Status:
        """Have your SUPER keys follow the focus and the pointer into the box's window.

        on: Left out, it only asks.
        """
        return self._perform(KeysToBox, locals())
