"""Taking screenshots, and comparing them with baselines."""

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from omabox.actions.elements import TARGET_TIMEOUT
from omabox.actions.screen import ImageFormat, Shot
from omabox.actions.values import Region
from omabox.api.core import BoxCore
from omabox.api.handwritten import AnyPath
from omabox.api.shots import Screenshot

if TYPE_CHECKING:
    from omabox.api.baselines import Comparison, Mask
    from omabox.api.locators import Locator

AnyRegion = Region | str | tuple[int, int, int, int]


class ShotMethods(BoxCore):
    def shot(
        self,
        *,
        screen: int = 0,
        window: str | None = None,
        region: AnyRegion | None = None,
        fit: int | None = None,
        format: ImageFormat = "png",
        marks: bool = False,
        widget: str | None = None,
    ) -> Screenshot:
        """Take a screenshot. `fit` caps its longer side, and `marks` draws refs on it."""
        return Screenshot.of(self._perform(Shot, locals()))

    def shot_changed(
        self,
        *,
        screen: int = 0,
        window: str | None = None,
        region: AnyRegion | None = None,
        fit: int | None = None,
        format: ImageFormat = "png",
        marks: bool = False,
        widget: str | None = None,
    ) -> Screenshot | None:
        """Take a screenshot of only what changed since the last one. Return None if nothing did."""
        picture = self._perform(Shot, locals() | {"changed": True})
        return Screenshot.of(picture) if picture.view else None

    def compare_shot(
        self,
        baseline: AnyPath,
        *,
        update: bool = False,
        mask: "Mask | Iterable[Mask]" = (),
        screen: int = 0,
        window: str | None = None,
        region: AnyRegion | None = None,
        element: "Locator | str | None" = None,
        timeout: float | str = TARGET_TIMEOUT,
        evidence: AnyPath | None = None,
    ) -> "Comparison":
        """Try until a screenshot matches a PNG file. A difference is not raised, but leaves pictures in `evidence`.

        A missing baseline is written unless the variable CI is set. With `update`, so is one that differs.
        """
        from omabox.actions.baselines import CompareShot
        from omabox.api.baselines import compare, masks_of, target_of

        targets = {"mask": masks_of(mask), "element": None if element is None else target_of(element)}
        action = self._action(CompareShot, locals() | targets)
        assert isinstance(action, CompareShot)
        return compare(self, action, Path(baseline), None if evidence is None else Path(evidence))
