"""Encoding pictures as PNG or JPEG, with metadata that says which part of a screen they show."""

import io
import struct
from collections.abc import Callable

from isal import isal_zlib
from PIL.Image import Image

from omabox.actions.screen import VIEW_KEY, ImageFormat

JPEG_QUALITY = 85
TRUE_COLOUR = 2
# Encoding in strips keeps the data in the CPU cache, and avoids a copy of the whole picture.
STRIP_ROWS = 32


def encode_image(image: Image, image_format: ImageFormat, note: bytes) -> bytes:
    def rgb_rows(top: int, bottom: int, row_size: int) -> bytes:
        return image.crop((0, top, image.width, bottom)).tobytes("raw", "RGB", row_size)

    if image_format == "png":
        return encode_png(image.size, rgb_rows, note)
    file = io.BytesIO()
    image.save(file, "JPEG", quality=JPEG_QUALITY, comment=VIEW_KEY + note)
    return file.getvalue()


def encode_png(size: tuple[int, int], rgb_rows: Callable[[int, int, int], bytes], note: bytes) -> bytes:
    """Encode what `rgb_rows(top, bottom, row_size)` returns. Pillow's own encoder takes four times as long."""
    compressor = isal_zlib.compressobj(level=1)
    pieces = [compressor.compress(b"\0")]
    width, height = size
    for top in range(0, height, STRIP_ROWS):
        bottom = min(top + STRIP_ROWS, height)
        # Each row starts with a zero, for "no filter". Padding every row by one byte puts those in place.
        rows = rgb_rows(top, bottom, width * 3 + 1)
        pieces.append(compressor.compress(rows[:-1] if bottom == height else rows))
    pixels = b"".join([*pieces, compressor.flush()])
    header = struct.pack("!IIBBBBB", *size, 8, TRUE_COLOUR, 0, 0, 0)
    chunks = ((b"IHDR", header), (b"tEXt", VIEW_KEY + note), (b"IDAT", pixels), (b"IEND", b""))
    parts = [b"\x89PNG\r\n\x1a\n"]
    for kind, data in chunks:
        checksum = isal_zlib.crc32(data, isal_zlib.crc32(kind))
        parts += [struct.pack("!I", len(data)), kind, data, struct.pack("!I", checksum)]
    return b"".join(parts)
