"""What the keeper asks about the session itself."""

from omabox.actions.base import Done
from omabox.actions.plan import AwaitEnd, ReadShaders, ShaderCache
from omabox.actions.waiting import first_of
from omabox.compositor.ipc import unreachable
from omabox.session.handlers.registry import handler
from omabox.session.launch import SHADERS
from omabox.session.session import Session

# A dying Hyprland closes its sockets a moment before it can be reaped.
DYING = 2.0


@handler
async def await_end(session: Session, action: AwaitEnd) -> Done:
    vital = session.vital.values()
    exits = [daemon.child.exited for daemon in vital]
    await first_of(*exits, session.compositor.wayland.lost)
    await first_of(*exits, timeout=DYING)
    for daemon in vital:
        if daemon.child.exited.done():
            raise daemon.failure()
    raise unreachable("it closed the Wayland socket")


@handler
async def read_shaders(session: Session, action: ReadShaders) -> ShaderCache:
    # Mesa makes its index afresh, and a file that ends in .tmp is still being written.
    files = (path for path in SHADERS.rglob("*") if path.is_file() and path.name != "index" and path.suffix != ".tmp")
    return {str(path.relative_to(SHADERS)): path.read_bytes() for path in files}
