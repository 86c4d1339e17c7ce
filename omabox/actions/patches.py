"""Watching a box over a link that may be slow, as images that a browser draws over the last picture."""

from typing import Annotated

from msgspec import Meta, Struct

from omabox.actions.base import Action, Done, Effect
from omabox.actions.meanings import ScreenIndex
from omabox.actions.people import Side
from omabox.actions.values import Region


class Patch(Struct, array_like=True):
    """A PNG, WebP or JPEG image. It is stretched over `area`, and shown only within `parts`."""

    area: Region
    parts: list[Region]
    image: bytes


class PatchUpdate(Struct):
    width: Side
    height: Side
    patches: list[Patch]
    pointer: tuple[int, int] | None


class PatchRequest(Struct):
    # About how many bytes of images the update may hold.
    budget: Annotated[int, Meta(ge=1)]


class WatchPatches(Action[Done]):
    """Stream a screen: a PatchUpdate for each PatchRequest, as soon as something differs or can be made sharper."""

    effect = Effect.WATCH

    screen: ScreenIndex = 0

    def deadline(self) -> None:
        return None
