"""Taking the picture that a comparison is about, and finding its masks."""

from dataclasses import dataclass, replace

import msgspec
from PIL.Image import Image

from omabox.actions.baselines import CompareShot, Locating
from omabox.actions.screen import Shot, View
from omabox.actions.values import Region, parse_region
from omabox.actions.windows import Window
from omabox.elements.targets import Missing
from omabox.errors import OmaboxError, UsageError
from omabox.session.handlers.baselines.carets import Field
from omabox.session.handlers.baselines.png_files import Masks
from omabox.session.handlers.screen.shots import capture_region
from omabox.session.session import Session


@dataclass(frozen=True)
class Sighting:
    image: Image
    view: View
    # The region of the screen that the picture shows, and the windows in it.
    place: Region
    windows: list[Window]
    scale: float
    masks: Masks

    def in_picture(self, region: Region) -> Region | None:
        """Return the part of a region of the screen that is in the picture, in the picture's pixels."""
        shown = region.overlap(self.place)
        return shown.moved(-self.place.x, -self.place.y) if shown else None


@dataclass(frozen=True)
class Subject:
    """What an action asks to picture. The code that finds things by name is loaded only if it is needed."""

    session: Session
    action: CompareShot

    async def sight(self) -> Sighting:
        """Take the picture. Raise NotYet while its window, its element or a mask's target is missing."""
        shot = await self._as_shot()
        scene = await self.session.compositor.scene()
        if shot.window and not scene.matches(shot.window):
            raise Missing(f"no window matches {shot.window!r}", hint=scene.describe(shot.window))
        async with self.session.shot_slots:
            image, view = await capture_region(self.session.compositor, shot)
        if shot.window:
            surface = scene.find_on(shot.screen, shot.window)
            place, windows = view.region.moved(*surface.at), [surface] if isinstance(surface, Window) else []
        else:
            on_show = [window for window in scene.windows if window.visible and window.screen == view.screen]
            place, windows = view.region, [window for window in on_show if window.region.overlap(view.region)]
        seen = Sighting(image, view, place, windows, scene.screen(view.screen).scale, {})
        for mask in self.action.mask:
            seen.masks.update(await self._find_mask(mask, seen))
        return seen

    async def focused_field(self, seen: Sighting) -> Field | None:
        """Return the field of the picture that has the keyboard, if there is one."""
        from omabox.session.handlers.baselines.text_fields import focused_field

        active = next((window for window in seen.windows if window.active), None)
        field = await focused_field(self.session, active, seen.scale) if active else None
        region = seen.in_picture(field.region) if field else None
        return replace(field, region=region) if field and region else None

    async def _as_shot(self) -> Shot:
        action = self.action
        shot = Shot(action.screen, action.window, action.region)
        if not action.element:
            return shot
        from omabox.session.handlers.baselines.one_element import place_of

        screen, region = await place_of(self.session, action.element, action.window)
        return msgspec.structs.replace(shot, screen=screen, window=None, region=region)

    async def _find_mask(self, mask: str | Locating, seen: Sighting) -> Masks:
        if region := _as_region(mask):
            if not region.overlap(Region(0, 0, *seen.image.size)):
                raise OmaboxError(
                    f"the mask {region} is outside the picture, which is {seen.image.width}x{seen.image.height}",
                    hint="count its pixels from the picture's corner",
                )
            return {str(region): [region]}
        from omabox.session.handlers.baselines.masks import MaskFinder, describe, target_of

        finder = MaskFinder(self.session, seen.view.screen, seen.windows, seen.view.window)
        regions = list(filter(None, map(seen.in_picture, await finder.regions_of(mask))))
        if not regions:
            raise Missing(f"the mask {describe(mask)} matches nothing in the picture", hint="leave it out")
        return {target_of(mask): regions}


def _as_region(mask: str | Locating) -> Region | None:
    try:
        return parse_region(mask) if isinstance(mask, str) else None
    except UsageError:
        return None
