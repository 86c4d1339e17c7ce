"""Where a widget is. On Wayland a toolkit knows that only within its own window."""

from omabox.actions.values import Region
from omabox.elements.targets import NotYet
from omabox.elements.widgets import roles
from omabox.elements.widgets.atspi import Widget

# A fractional scale rounds a window's size.
TOLERANCE = 2
WIDEST_SHADOW = 160
# Less than this of a widget in view is too little to click.
SLIVER = 4


async def offset_in_window(frame: Widget, width: float, height: float) -> tuple[float, float]:
    """What to add to the toolkit's positions, for a window of that logical size."""
    whole = await frame.extents()
    if whole and abs(whole.width - width) <= TOLERANCE and abs(whole.height - height) <= TOLERANCE:
        return 0, 0
    # GTK 3 counts the shadow that it draws as part of its window.
    parts = [part for child in await frame.children() if (part := await child.extents())]
    if whole and parts and 0 < whole.width - width < WIDEST_SHADOW and 0 < whole.height - height < WIDEST_SHADOW:
        side = (whole.width - width) / 2
        inset = min(part.x for part in parts) - side
        top, bottom = min(part.y for part in parts), max(part.y + part.height for part in parts)
        return -side, -(top if abs(bottom + inset - top - height) <= TOLERANCE or not inset else top - inset)
    if whole and (whole.width > width or whole.height > height):
        return 0, 0  # It will not shrink to the room that it has.
    raise NotYet("the window is still changing its size", hint="use `omabox wait still`")


async def visible_part(widget: Widget) -> Region | None:
    """Less what its window and the scrolled views around it cut off."""
    whole = shown = await widget.extents()
    above = widget.ancestors()
    for clip in [*(each for each in above if each.kind in roles.CLIPPING), *above[-1:]]:
        if shown and (view := await clip.extents()):
            shown = shown.overlap(view)
    enough = whole and shown and shown.width >= min(SLIVER, whole.width) and shown.height >= min(SLIVER, whole.height)
    return shown if enough else None
