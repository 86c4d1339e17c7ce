"""Finding, describing and drawing the pixels in which two pictures differ. There is no tolerance."""

from collections.abc import Iterable

from PIL import Image, ImageChops, ImageDraw

from omabox.actions.values import Region

CHANGED = 255
CHANGE_COLOUR, FRAME_COLOUR, MASK_COLOUR = (255, 0, 0), (255, 140, 0), (190, 215, 255)
# The frame around the changes keeps this far from them. It shows where a single pixel is.
FRAME_MARGIN = 8


def changed_pixels(expected: Image.Image, actual: Image.Image, masked: Iterable[Region]) -> Image.Image:
    """Return a picture that is white where the two differ. It is large enough for both."""
    size = max(expected.width, actual.width), max(expected.height, actual.height)
    changed = Image.new("L", size, CHANGED)
    red, green, blue = ImageChops.difference(expected, actual).split()
    largest = ImageChops.lighter(ImageChops.lighter(red, green), blue)
    changed.paste(largest.point(lambda amount: CHANGED if amount else 0))
    _cover(changed, masked, 0)
    return changed


def _cover(picture: Image.Image, regions: Iterable[Region], colour: int | tuple[int, int, int]) -> None:
    for region in filter(None, map(Region(0, 0, *picture.size).overlap, regions)):
        picture.paste(colour, region.corners)


def hides_everything(masked: Iterable[Region], size: tuple[int, int]) -> bool:
    uncovered = Image.new("1", size, 1)
    _cover(uncovered, masked, 0)
    return not uncovered.getbbox()


def bounds(changed: Image.Image) -> Region | None:
    corners = changed.getbbox()
    return Region.between(*corners) if corners else None


def count(changed: Image.Image) -> int:
    return changed.histogram()[CHANGED]


def describe(expected: Image.Image, actual: Image.Image, changed: Image.Image) -> str:
    if expected.size != actual.size:
        return f"its size is {actual.width}x{actual.height}, and the baseline's is {expected.width}x{expected.height}"
    pixels = count(changed)
    return f"{pixels} {'pixel' if pixels == 1 else 'pixels'} within {bounds(changed)}"


def draw(actual: Image.Image, changed: Image.Image, masked: Iterable[Region]) -> Image.Image:
    """Return the picture in pale grey, with its masks in blue and the changes in red."""
    drawn = Image.new("RGB", changed.size, "white")
    drawn.paste(actual.convert("L").point(lambda shade: 175 + shade * 80 // 255))
    _cover(drawn, masked, MASK_COLOUR)
    if changes := bounds(changed):
        ImageDraw.Draw(drawn).rectangle(changes.grown(FRAME_MARGIN).corners, outline=FRAME_COLOUR, width=2)
    drawn.paste(CHANGE_COLOUR, mask=changed)
    return drawn
