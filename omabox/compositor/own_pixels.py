"""A picture of one window, with nothing of any other in it."""

from PIL import Image

from omabox.actions.windows import Layer, Window
from omabox.compositor.capture import Capture
from omabox.compositor.scene import Scene
from omabox.errors import OmaboxError


async def own_pixels(capture: Capture, scene: Scene, surface: Window | Layer) -> Image.Image:
    """Capture a window, with its open menus if nothing covers it. A layer can only be cut from its screen."""
    if 0 in surface.size:
        raise OmaboxError(f"{surface} has no size", hint="close some windows to give it room")
    if isinstance(surface, Window) and not _is_in_full_view(scene, surface):
        return (await capture.window(surface)).image
    return (await capture.screen(scene.screen(surface.screen))).image.crop(surface.region.corners)


def _is_in_full_view(scene: Scene, window: Window) -> bool:
    is_on_screen = window.region.overlap(scene.screen(window.screen).region) == window.region
    is_under_layer = any(
        layer.screen == window.screen and layer.is_above_windows and layer.region.overlap(window.region)
        for layer in scene.layers
    )
    return window.visible and is_on_screen and not is_under_layer and not scene.above(window)
