"""The guards around an agent's shell: the display guard, command approval and the command sandbox."""

import importlib
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from omabox.guard.answers import approvals, approve, deny, resume, stop
    from omabox.guard.guarded_commands import Guarded

__all__ = ["Guarded", "approvals", "approve", "deny", "resume", "stop"]


if not TYPE_CHECKING:
    # These load on first use, since `guard off` must work where the libraries that they need do not.
    def __getattr__(name: str) -> object:
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        module = "guarded_commands" if name == "Guarded" else "answers"
        return getattr(importlib.import_module(f"{__name__}.{module}"), name)

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__})
