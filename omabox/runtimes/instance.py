"""What every runtime returns."""

from collections.abc import Callable
from dataclasses import dataclass

from omabox.actions.plan import Hyprland


@dataclass(frozen=True)
class Instance:
    """A started server."""

    # The link.
    read_fd: int
    write_fd: int
    hyprland: Hyprland
    # Changes when compiled shaders would no longer fit.
    shader_key: str
    # Ends every process of the box. Returns how the server had ended, if it went first.
    stop: Callable[[], str]
    # Bytes to send before the link's protocol begins.
    preamble: bytes = b""
    # Whether the link could be lost unnoticed, so that the keeper must renew a lease.
    is_leased: bool = False
    # Called once the keeper's event loop runs, so that the link ends if the runtime does.
    supervise: Callable[[], None] = lambda: None
