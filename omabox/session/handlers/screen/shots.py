"""Screenshots, and waiting for a screen to change or be still."""

import asyncio
from collections.abc import Callable

import msgspec
from PIL import Image

from omabox.actions.screen import Picture, Shot, View, WaitChange, WaitStill
from omabox.actions.values import Change, Region
from omabox.actions.windows import Window
from omabox.compositor.compositor import Compositor
from omabox.compositor.frame import Frame, difference
from omabox.errors import OmaboxError, TimedOut
from omabox.session.encoding import encode_image, encode_png
from omabox.session.handlers.registry import handler
from omabox.session.motion import Watch
from omabox.session.session import Session

# Pixels shown around a change, so that it can be recognised.
CHANGE_MARGIN = 16
REMEMBERED_SHOTS = 4


def _checked_region(region: Region | None, whole: Region, what: str) -> Region:
    if region and region.overlap(whole) != region:
        raise OmaboxError(f"the region {region} is not inside {what}", hint="choose one that is")
    return region or whole


async def _capture(compositor: Compositor, action: Shot) -> tuple[Frame | Image.Image, int, str | None, str]:
    """Capture the whole screen or window. Return it, its screen's index, its address if any, and a description."""
    if action.window is None:
        screen = await compositor.screen(action.screen)
        return await compositor.capture.screen(screen), screen.index, None, str(screen)
    scene = await compositor.scene()
    surface = scene.find_on(action.screen, action.window)
    screen = scene.screen(surface.screen)
    if 0 in surface.size:
        raise OmaboxError(f"{surface} has no size", hint="close some windows to give it room")
    on_screen = surface.region.overlap(screen.region) == surface.region
    if isinstance(surface, Window) and (not on_screen or not surface.visible or scene.above(surface)):
        image = (await compositor.capture.window(surface)).image
    else:
        # Cutting it from the screen keeps its open menus in the picture.
        image = (await compositor.capture.screen(screen)).crop(surface.region)
    return image, screen.index, surface.address, f"{surface}, which is {image.width}x{image.height}"


async def capture_region(compositor: Compositor, action: Shot) -> tuple[Image.Image, View]:
    """Capture the action's screen, window or region at its full size. It does not count as the last shot."""
    picture, screen, address, what = await _capture(compositor, action)
    region = _checked_region(action.region, Region(0, 0, *picture.size), what)
    image = await asyncio.to_thread(_cropped, picture, region)
    return image, View(screen, address, region, *image.size)


@handler
async def shot(session: Session, action: Shot) -> Picture:
    if action.widget:
        from omabox.session.handlers.screen.one_widget import place_of

        screen, region = await place_of(session, action.widget, action.window)
        action = msgspec.structs.replace(action, screen=screen, window=None, region=region)
    async with session.shot_slots:
        return await _take(session, action)


async def _take(session: Session, action: Shot) -> Picture:
    if not (action.changed or action.window):
        # Free the previous frame's memory for the new one.
        session.last_shots.pop(action.screen, None)
    image, screen, address, what = await _capture(session.compositor, action)
    region = _checked_region(action.region, Region(0, 0, *image.size), what)
    previous = session.last_shots.pop(address or screen, None)
    session.last_shots[address or screen] = image
    for stale in list(session.last_shots)[:-REMEMBERED_SHOTS]:
        del session.last_shots[stale]
    if action.changed and previous:
        changed = await asyncio.to_thread(lambda: difference(_pixels(previous), _pixels(image), region))
        if not changed:
            return Picture(None, action.format, b"")
        region = changed.grown(CHANGE_MARGIN).overlap(region) or region
    shrink = min(action.fit / max(region.width, region.height), 1) if action.fit else 1
    width, height = (max(round(side * shrink), 1) for side in (region.width, region.height))
    view = View(screen, address, region, width, height)
    if not action.marks:
        return Picture(view, action.format, await asyncio.to_thread(_render, image, view, action))
    from omabox.session.handlers.screen import mark_drawing, marks

    found = [mark for mark in await marks.find_marks(session, screen, address) if mark[1].overlap(region)]
    encoded = await asyncio.to_thread(
        _render, image, view, action, lambda shrunk: mark_drawing.draw(shrunk, region, found)
    )
    return Picture(view, action.format, encoded, session.by_name.redactor.masked([element for element, _ in found]))


def _pixels(picture: Frame | Image.Image) -> Image.Image:
    return picture.image if isinstance(picture, Frame) else picture


def _cropped(picture: Frame | Image.Image, region: Region) -> Image.Image:
    return picture.crop(region) if isinstance(picture, Frame) else picture.crop(region.corners)


def _render(
    picture: Frame | Image.Image,
    view: View,
    action: Shot,
    finish: Callable[[Image.Image], Image.Image] = lambda image: image,
) -> bytes:
    as_it_is = (view.width, view.height) == picture.size and action.format == "png" and not action.marks
    if as_it_is and isinstance(picture, Frame) and not picture.transform:
        return encode_png(picture.size, picture.rgb_rows, msgspec.json.encode(view))
    is_whole = (view.region.width, view.region.height) == picture.size
    image = _pixels(picture) if is_whole else _cropped(picture, view.region)
    if (view.width, view.height) != image.size:
        image = image.resize((view.width, view.height), Image.Resampling.HAMMING)
    return encode_image(finish(image), action.format, msgspec.json.encode(view))


async def _watch(compositor: Compositor, action: WaitStill | WaitChange) -> Watch:
    scene = await compositor.scene()
    if action.window is None:
        screen = scene.screen(action.screen)
        return await Watch.begin(compositor, screen.index, _checked_region(action.region, screen.region, str(screen)))
    surface = scene.find_on(action.screen, action.window)
    region = _checked_region(action.region, Region(0, 0, *surface.size), str(surface)).moved(*surface.at)
    shown = region.overlap(scene.screen(surface.screen).region)
    if not shown or (isinstance(surface, Window) and not surface.visible):
        raise OmaboxError(f"{surface} is not on a screen", hint="use `omabox window focus SEL` first")
    return await Watch.begin(compositor, surface.screen, shown)


@handler
async def wait_still(session: Session, action: WaitStill) -> Change:
    watch = await _watch(session.compositor, action)
    try:
        async with asyncio.timeout(action.timeout):
            await watch.still(action.quiet)
    except TimeoutError:
        raise TimedOut(
            f"the screen was not still in {action.timeout:g}s: {watch.describe_motion()}",
            hint="watch another part with --geometry, or raise --timeout",
        ) from None
    return await watch.change()


@handler
async def wait_change(session: Session, action: WaitChange) -> Change:
    watch = await _watch(session.compositor, action)
    if not await watch.moves_within(action.timeout):
        raise TimedOut(
            f"the screen did not change in {action.timeout:g}s",
            hint="to catch a change that input causes, give that command --wait",
        )
    return await watch.change()
