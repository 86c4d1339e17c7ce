"""The keeper's requests to listen on, or connect to, a port in the box."""

from omabox.actions.base import Done
from omabox.actions.network import Connect, Listen
from omabox.errors import OmaboxError
from omabox.link import relays
from omabox.link.channels import Channel
from omabox.session.handlers.registry import handler
from omabox.session.session import Session


@handler
async def listen(session: Session, action: Listen) -> Done:
    assert session.fence, "the keeper asks this only of an isolated box"
    session.fence.listen(action.ports)
    return Done()


@handler
async def connect(session: Session, action: Connect, channel: Channel) -> Done:
    try:
        connection = await relays.connect_to(relays.LOOPBACKS, action.port)
    except OSError:
        raise OmaboxError(f"nothing in the box listens on port {action.port}", hint="start its server") from None
    return await relays.serve_connection(connection, channel)
