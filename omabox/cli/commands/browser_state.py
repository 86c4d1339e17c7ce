"""browser state save and browser state load."""

from typing import Annotated

from omabox.actions.browser_tools import STATE_TIMEOUT
from omabox.actions.fields import Argument
from omabox.actions.meanings import HostPathToRead, HostPathToWrite, TimeoutOption
from omabox.actions.reports import Report
from omabox.cli.handwritten import command
from omabox.cli.invocation import Invocation
from omabox.grammar.reach import WITHIN_A_BOX


@command("browser state save", WITHIN_A_BOX)
def save_state(
    call: Invocation,
    file: Annotated[HostPathToWrite, Argument("The JSON file to write. Only you can read it.")],
    timeout: TimeoutOption = STATE_TIMEOUT,
) -> Report:
    """Write the browser's cookies and local storage to a file, in Playwright's storage-state format."""
    return Report(call.box.browser.save_state(file, timeout=timeout))


@command("browser state load", WITHIN_A_BOX)
def load_state(
    call: Invocation,
    file: Annotated[HostPathToRead, Argument("A JSON file from `browser state save`, or from Playwright.")],
    timeout: TimeoutOption = STATE_TIMEOUT,
) -> Report:
    """Add a file's cookies and local storage to the browser. No site is contacted."""
    return Report(call.box.browser.load_state(file, timeout=timeout))
