"""One captured picture, as Hyprland drew it."""

from dataclasses import dataclass
from functools import cached_property

from PIL import Image, ImageChops

from omabox.actions.values import Region
from omabox.errors import OmaboxError

# RAW_MODES gives Pillow's mode for a DRM fourcc. wl_shm has its own numbers for the first two formats.
SHM_FOURCC = {0: b"AR24", 1: b"XR24"}
XRGB = next(number for number, code in SHM_FOURCC.items() if code == b"XR24")
RAW_MODES = {b"AR24": "BGRX", b"XR24": "BGRX", b"AB24": "RGBX", b"XB24": "RGBX"}

# The transposition that turns a buffer upright, by wl_output.transform.
UPRIGHT = {
    1: Image.Transpose.ROTATE_270,
    2: Image.Transpose.ROTATE_180,
    3: Image.Transpose.ROTATE_90,
    4: Image.Transpose.FLIP_LEFT_RIGHT,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.FLIP_TOP_BOTTOM,
    7: Image.Transpose.TRANSVERSE,
}


def fourcc(pixel_format: int) -> bytes:
    return SHM_FOURCC.get(pixel_format) or pixel_format.to_bytes(4, "little")


@dataclass(frozen=True)
class Frame:
    data: bytes
    width: int
    height: int
    stride: int
    pixel_format: int
    transform: int = 0

    @property
    def size(self) -> tuple[int, int]:
        return (self.height, self.width) if self.transform % 2 else (self.width, self.height)

    @cached_property
    def image(self) -> Image.Image:
        image = self.rows(0, self.height)
        return image.transpose(UPRIGHT[self.transform]) if self.transform else image

    def crop(self, region: Region) -> Image.Image:
        """Return a region of the upright picture. If it can, it converts only that region's rows."""
        left, top, right, bottom = region.corners
        if self.transform or not 0 <= top <= bottom <= self.height:
            return self.image.crop(region.corners)
        return self.rows(top, bottom).crop((left, 0, right, region.height))

    def rows(self, top: int, bottom: int) -> Image.Image:
        """Return rows of the buffer as an image, without applying the transform."""
        size = self.width, bottom - top
        return Image.frombytes("RGB", size, self._bytes_of_rows(top, bottom), "raw", self._raw_mode, self.stride)

    def rgb_rows(self, top: int, bottom: int, row_size: int) -> bytes:
        """Return rows of the buffer as RGB bytes, each padded with zeros to `row_size`."""
        # Pillow makes no copy of RGBA data, so the only pass over the pixels is the one that reorders them.
        size, data = (self.width, bottom - top), self._bytes_of_rows(top, bottom)
        image = Image.frombuffer("RGBA", size, data, "raw", "RGBA", self.stride, 1)  # type: ignore[arg-type]
        return image.tobytes("raw", self._raw_mode.removesuffix("X"), row_size)

    def _bytes_of_rows(self, top: int, bottom: int) -> memoryview:
        return memoryview(self.data)[top * self.stride : bottom * self.stride]

    @property
    def _raw_mode(self) -> str:
        code = fourcc(self.pixel_format)
        if code not in RAW_MODES:
            raise OmaboxError(
                f"cannot read the screen's pixel format {code.decode(errors='replace')}",
                hint="set the monitor's bitdepth back to 8",
            )
        return RAW_MODES[code]


def xrgb_frame(image: Image.Image) -> Frame:
    return Frame(image.tobytes("raw", "BGRX"), *image.size, image.width * 4, XRGB)


def difference(before: Image.Image, after: Image.Image, within: Region | None = None) -> Region | None:
    """Return the smallest region that contains every changed pixel, or None if there is none."""
    within = within or Region(0, 0, *after.size)
    if before.size != after.size:
        return within
    if (within.width, within.height) != after.size:
        before, after = before.crop(within.corners), after.crop(within.corners)
    corners = ImageChops.difference(before, after).getbbox()
    return Region.between(*corners).moved(within.x, within.y) if corners else None
