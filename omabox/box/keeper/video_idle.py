"""Telling a change that a viewer would want to see from a blinking caret or the clock in a bar."""

from PIL import Image, ImageChops

from omabox.actions.recording import Scenery
from omabox.actions.screen import is_caret_sized
from omabox.actions.values import Region

# In logical pixels. A centred date and time moves as a whole when its width changes.
LONGEST_CLOCK = 240


def is_real_change(before: Image.Image, after: Image.Image, scenery: Scenery) -> bool:
    if before.size != after.size:
        return True
    difference = ImageChops.difference(before, after)
    for bar in scenery.bars:
        if not (on_screen := bar.overlap(Region(0, 0, *after.size))):
            continue
        in_bar = _changed_region(difference.crop(on_screen.corners))
        if in_bar and max(in_bar.width, in_bar.height) > LONGEST_CLOCK * scenery.scale:
            return True
        difference.paste("black", on_screen.corners)
    elsewhere = _changed_region(difference)
    return elsewhere is not None and not is_caret_sized(elsewhere, scenery.scale)


def _changed_region(difference: Image.Image) -> Region | None:
    corners = difference.getbbox()
    return Region.between(*corners) if corners else None
