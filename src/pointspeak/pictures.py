"""Pictures as small files for pages, and photos as pictures for the model."""

import io
import os
from typing import IO

import numpy as np
from PIL import Image, ImageOps, UnidentifiedImageError

from pointspeak.arrays import Pixels
from pointspeak.errors import UsageError
from pointspeak.io.faults import cause_of

type Photo = str | os.PathLike[str] | IO[bytes] | Image.Image

PHOTO_FORMATS = ("JPEG", "PNG", "WEBP", "AVIF", "GIF", "BMP", "TIFF")
PHOTO_SIDE = 448


def to_webp(picture: Pixels) -> bytes:
    file = io.BytesIO()
    Image.fromarray(picture).save(file, "WEBP", quality=80, method=1)
    return file.getvalue()


def read_photo(photo: Photo, name: str | None = None) -> Pixels:
    """`(side, side, 3)`: the whole photo, upright and on white, so that no model crops it."""
    try:
        if isinstance(photo, Image.Image):
            return _squared(photo)
        with Image.open(photo, formats=PHOTO_FORMATS) as image:
            image.draft("RGB", (PHOTO_SIDE, PHOTO_SIDE))
            return _squared(image)
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError) as error:
        name = name or (os.fspath(photo) if isinstance(photo, str | os.PathLike) else "the photo")
        unknown = isinstance(error, UnidentifiedImageError)
        cause = f"it is none of {', '.join(PHOTO_FORMATS)}" if unknown else cause_of(error)
        raise UsageError(f"{name} cannot be read as a picture: {cause}") from error


def _squared(image: Image.Image) -> Pixels:
    if image.mode.startswith("I;16"):
        # Pillow would clip 16-bit grey to white.
        image = image.point(lambda value: value / 257)
    square = ImageOps.pad(ImageOps.exif_transpose(image).convert("RGBA"), (PHOTO_SIDE,) * 2)
    white = Image.new("RGBA", square.size, "white")
    return np.asarray(Image.alpha_composite(white, square).convert("RGB"))
