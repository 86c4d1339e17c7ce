"""`omabox.Box`: a box, as Python sees it."""

import functools
from collections.abc import Callable
from types import FunctionType
from typing import Any

from omabox.api.client import Client
from omabox.api.core import BoxCore
from omabox.api.methods.box import DeclaredMethods
from omabox.errors import OmaboxError


class Box(Client):
    """A running box. Get one from `Box.up`, `Box.get` or `Box.throwaway`. Threads may share it."""


def _with_python_hints(function: Callable[..., Any]) -> Callable[..., Any]:
    @functools.wraps(function)
    def method(*args: Any, **kwargs: Any) -> Any:
        try:
            return function(*args, **kwargs)
        except OmaboxError as error:
            from omabox.api import hints

            hints.respell_error(error, "python")
            raise

    return method


def _add_python_hints() -> None:
    """Make errors name methods in place of commands. The generated methods get this through `call`."""
    handwritten = [base for base in Client.__bases__ if base is not DeclaredMethods]
    for owner in (BoxCore, *handwritten, Client):
        for name, member in vars(owner).items():
            if name.startswith("_"):
                continue
            if isinstance(member, FunctionType):
                setattr(Box, name, _with_python_hints(member))
            elif isinstance(member, classmethod):
                setattr(Box, name, classmethod(_with_python_hints(member.__func__)))


_add_python_hints()
