"""A baseline as a file: a PNG that also says where its masks were."""

import io
from dataclasses import dataclass

import msgspec
from PIL import Image, PngImagePlugin

from omabox.actions.values import LARGEST_SIDE, Region
from omabox.errors import OmaboxError

# The regions of the picture that each mask covers, by the mask's target or region.
Masks = dict[str, list[Region]]

MASKS_KEY = "omabox-masks"
SIGNATURE = b"\x89PNG\r\n\x1a\n"
LFS_POINTER = b"version https://git-lfs"
REPLACING_HINT = "restore it, or remove it so that a new one can be written"


@dataclass(frozen=True)
class Baseline:
    image: Image.Image
    masks: Masks


def encode(image: Image.Image, masks: Masks | None = None) -> bytes:
    """Encode with Pillow, which is slower than a screenshot's encoder. A baseline is kept, so its size matters more."""
    notes = PngImagePlugin.PngInfo()
    if masks:
        notes.add_text(MASKS_KEY, msgspec.json.encode(masks).decode())
    file = io.BytesIO()
    image.save(file, "PNG", pnginfo=notes)
    return file.getvalue()


def decode(content: bytes, name: str) -> Baseline:
    if content.startswith(LFS_POINTER):
        raise OmaboxError(f"{name} is a pointer of Git LFS, and not a picture", hint="run `git lfs pull`")
    if not content.startswith(SIGNATURE):
        raise OmaboxError(f"{name} is not a PNG picture", hint=REPLACING_HINT)
    try:
        file = PngImagePlugin.PngImageFile(io.BytesIO(content))
        if max(file.size) > LARGEST_SIDE:
            raise OmaboxError(f"{name} is {file.width}x{file.height}, larger than any screen", hint=REPLACING_HINT)
        image = file.convert("RGB")
        return Baseline(image, msgspec.json.decode(file.info.get(MASKS_KEY, "{}"), type=Masks))
    except (OSError, SyntaxError, ValueError, msgspec.DecodeError) as error:
        raise OmaboxError(f"{name} is damaged: {error}", hint=REPLACING_HINT) from None
