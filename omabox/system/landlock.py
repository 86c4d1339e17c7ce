"""Landlock's scope for abstract sockets, which keeps a box on the host's network from the host's X server."""

import ctypes
import os

CREATE_RULESET, RESTRICT_SELF = 444, 446  # The same on every architecture.
ASK_VERSION = 1
SCOPE_VERSION = 6
SCOPE_ABSTRACT_UNIX_SOCKET = 1
SET_NO_NEW_PRIVS = 38

_libc = ctypes.CDLL(None, use_errno=True)


def _syscall(*arguments: int) -> int:
    return int(_libc.syscall(*map(ctypes.c_long, arguments)))


def has_socket_scope() -> bool:
    return _syscall(CREATE_RULESET, 0, 0, ASK_VERSION) >= SCOPE_VERSION


def scope_abstract_sockets() -> None:
    """Restrict this process and its children to the abstract sockets that they make themselves."""
    rules = (ctypes.c_uint64 * 3)(0, 0, SCOPE_ABSTRACT_UNIX_SOCKET)
    _libc.prctl(*map(ctypes.c_ulong, (SET_NO_NEW_PRIVS, 1, 0, 0, 0)))
    ruleset = _syscall(CREATE_RULESET, ctypes.addressof(rules), ctypes.sizeof(rules), 0)
    if ruleset < 0 or _syscall(RESTRICT_SELF, ruleset, 0) < 0:
        raise OSError(ctypes.get_errno(), "Landlock refused to scope abstract sockets")
    os.close(ruleset)
