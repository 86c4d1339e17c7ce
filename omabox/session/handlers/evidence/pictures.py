"""Pictures for the trace."""

from omabox.actions.evidence import Changes, TakeTracePicture
from omabox.session.camera import Camera
from omabox.session.handlers.registry import handler
from omabox.session.session import Session


@handler
async def take_trace_picture(session: Session, action: TakeTracePicture) -> Changes:
    if not session.camera:
        session.camera = Camera(session.compositor)
    return await session.camera.take(whole=action.whole, await_due=action.await_due)
