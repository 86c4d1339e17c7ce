"""Pictures for the trace."""

from omabox.actions.evidence import Changes, TakeTracePicture
from omabox.link.waiting import first_of
from omabox.session.camera import Camera
from omabox.session.handlers.registry import handler
from omabox.session.session import Session

# An action that fails never gets as far as the pause.
HOVER_TIMEOUT = 0.05


@handler
async def take_trace_picture(session: Session, action: TakeTracePicture) -> Changes:
    if not session.camera:
        session.camera = Camera(session.compositor)
    if action.await_hover:
        await first_of(session.compositor.pointer.hovering.wait(), timeout=HOVER_TIMEOUT)
    return await session.camera.take(whole=action.whole, await_due=action.await_due)
