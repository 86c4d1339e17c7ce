"""Where a widget is. On Wayland a toolkit knows that only within its own window."""

from omabox.actions.values import Region
from omabox.elements.targets import NotYet
from omabox.elements.widgets import roles
from omabox.elements.widgets.atspi import Widget

# A fractional scale rounds a window's size.
TOLERANCE = 2
MAX_SHADOW_WIDTH = 160
# A widget with fewer pixels than this in view is too hidden to click.
MIN_VISIBLE = 4


async def offset_in_window(frame: Widget, width: float, height: float) -> tuple[float, float]:
    """Return the offset from the toolkit's coordinates to the window's, for a window of that logical size."""
    whole = await frame.extents()
    if whole and abs(whole.width - width) <= TOLERANCE and abs(whole.height - height) <= TOLERANCE:
        return 0, 0
    # GTK 3 counts the shadow that it draws as part of its window.
    parts = [part for child in await frame.children() if (part := await child.extents())]
    if whole and parts and 0 < whole.width - width < MAX_SHADOW_WIDTH and 0 < whole.height - height < MAX_SHADOW_WIDTH:
        side = (whole.width - width) / 2
        inset = min(part.x for part in parts) - side
        top, bottom = min(part.y for part in parts), max(part.y + part.height for part in parts)
        return -side, -(top if abs(bottom + inset - top - height) <= TOLERANCE or not inset else top - inset)
    if whole and (whole.width > width or whole.height > height):
        return 0, 0  # The app's minimum size is larger than the window that it was given.
    raise NotYet("the window is still changing its size", hint="use `omabox wait still`")


async def visible_part(widget: Widget) -> Region | None:
    """Return the part of the widget that its window and scrolled views leave visible, or None if too little."""
    whole = shown = await widget.extents()
    above = widget.ancestors()
    for clip in [*(each for each in above if each.kind in roles.CLIPPING), *above[-1:]]:
        if shown and (view := await clip.extents()):
            shown = shown.overlap(view)
    enough = (
        whole
        and shown
        and shown.width >= min(MIN_VISIBLE, whole.width)
        and shown.height >= min(MIN_VISIBLE, whole.height)
    )
    return shown if enough else None
