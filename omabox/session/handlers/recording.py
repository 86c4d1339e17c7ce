"""What a recording needs to know of a screen."""

from omabox.actions.recording import DescribeScenery, Scenery
from omabox.session.handlers.registry import handler
from omabox.session.session import Session

# In logical pixels.
THICKEST_BAR = 64


@handler
async def describe_scenery(session: Session, action: DescribeScenery) -> Scenery:
    scene = await session.compositor.scene()
    screen = scene.screen(action.screen)
    bars = []
    for layer in scene.layers:
        is_thin = min(layer.size) <= THICKEST_BAR * screen.scale
        is_long = max(layer.size) >= 0.75 * min(screen.width, screen.height)
        if layer.screen == action.screen and is_thin and is_long:
            bars.append(layer.region)
    return Scenery(screen.scale, bars)
