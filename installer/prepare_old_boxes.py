"""Make the keepers of omabox 0.1 load their actions before an upgrade replaces that code.

install.sh runs this with the omabox that it is about to replace, so the imports are those of 0.1. Such a keeper loads
an action's module on first use, from the installation. Asked for an action that it does not know, it loads them all,
and adds nothing to its trace.
"""

import contextlib

from omabox.actions.base import Action, Done
from omabox.box import registry
from omabox.box.client import Call
from omabox.errors import OmaboxError


class UnknownToEveryKeeper(Action[Done]):
    watches = True


for record in registry.all_boxes():
    # The refusal is the expected answer. A box that has died needs nothing.
    with contextlib.suppress(OmaboxError):
        Call(record, UnknownToEveryKeeper(), lambda kind, payload: None).result()
