"""Asks the page itself whether an action that omabox reported as done really happened."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from omabox.api.by_name import Browser

SCRIPT = Path(__file__).with_name("witness.js")


class Witness:
    """The listeners of `witness.js`, installed in the current page."""

    def __init__(self, browser: Browser) -> None:
        self._browser = browser
        browser.eval(SCRIPT.read_text())

    def begin(self, target: str = "", narrowing: Mapping[str, Any] | None = None) -> None:
        """Forget earlier events, and note the element that the next action is for, if there is one."""
        if not target and not narrowing:
            self._browser.eval("witness.begin(null)")
            return
        name = "" if target.startswith("@e") else target
        # The action's own timeout would also limit the script.
        where = {key: value for key, value in (narrowing or {}).items() if key != "timeout"}
        self._browser.eval(f"node => witness.begin(node, {json.dumps(name)})", target=target or None, **where)

    def note_destination(self, target: str) -> None:
        """Note the element that the next drag is to end on."""
        self._browser.eval("node => witness.noteDestination(node)", target=target)

    def objection(self, kind: str, claim: Mapping[str, object]) -> str | None:
        """Return what the page contradicts in the claim that an action of this kind happened, or None."""
        objection: str | None = self._browser.eval(f"await witness.objection({json.dumps(kind)}, {json.dumps(claim)})")
        return objection
