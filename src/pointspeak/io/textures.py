"""Texture pictures: decoding them, and packing several into one."""

import math
from collections.abc import Sequence
from io import BytesIO
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from pointspeak.arrays import Floats, Pixels
from pointspeak.io import limits
from pointspeak.io.colors import UNPAINTED, to_bytes
from pointspeak.io.faults import ReadError
from pointspeak.io.meshes import Mesh

if TYPE_CHECKING:
    from PIL.Image import Image

# The model sees 224 pixels of an object, so finer texture would only alias.
TEXTURE_SIDE = 512
ATLAS_SIDE = 2048
# Pillow would hand some other formats, such as EPS, to outside programs.
_PICTURE_FORMATS = ("PNG", "JPEG", "WEBP", "BMP", "TGA", "TIFF", "GIF")


def read_texture(source: Path | bytes | None) -> Pixels | None:
    """Decode a picture; None if it is missing, damaged or huge, which leaves the geometry whole."""
    if source is None:
        return None
    from PIL import Image

    try:
        file = BytesIO(source) if isinstance(source, bytes) else source
        with Image.open(file, formats=_PICTURE_FORMATS) as image:
            image.draft("RGB", (TEXTURE_SIDE, TEXTURE_SIDE))
            limits.TEXTURE_PIXELS.check(image.width * image.height)
            return texture_pixels(image)
    except OSError, ValueError, SyntaxError, ReadError, Image.DecompressionBombError:
        return None


def texture_pixels(image: Image) -> Pixels:
    """An `(h, w, 3)` copy of a picture, at most `TEXTURE_SIDE` a side."""
    factors = [math.ceil(side / TEXTURE_SIDE) for side in image.size]
    return np.array(image.convert("RGB").reduce((factors[0], factors[1])))


def share_texture(parts: Sequence[Mesh]) -> tuple[Floats, Pixels]:
    """Give the vertices of all parts, in order, `(n, 2)` coordinates in one texture.

    Each different picture or plain colour gets a cell of a square atlas.
    """
    cells: dict[int | bytes, list[int]] = {}
    pictures: dict[int | bytes, Pixels] = {}
    uv: list[Floats] = []
    for index, part in enumerate(parts):
        if part.uv is not None and part.texture is not None:
            picture, key = part.texture, id(part.texture)
            uv.append(np.nan_to_num(part.uv.astype(np.float32), posinf=0, neginf=0))
            pictures[key] = picture
            cells.setdefault(key, []).append(index)
        else:
            color = UNPAINTED if part.colors is None else to_bytes(part.colors).mean(axis=0)
            picture = np.array([[color]]).round().astype(np.uint8)
            uv.append(np.zeros((len(part.points), 2), dtype=np.float32))
            pictures[picture.tobytes()] = picture
            cells.setdefault(picture.tobytes(), []).append(index)
    if len(cells) == 1:
        return np.concatenate(uv), picture

    across = math.ceil(math.sqrt(len(cells)))
    side = max(4, min(TEXTURE_SIDE, ATLAS_SIDE // across))
    atlas = np.zeros((across * side, across * side, 3), dtype=np.uint8)
    for number, (cell, members) in enumerate(cells.items()):
        low = np.min([uv[index].min(axis=0) for index in members], axis=0).astype(np.float64)
        high = np.max([uv[index].max(axis=0) for index in members], axis=0)
        span = np.maximum(high - low, 1e-6)
        row, column = divmod(number, across)
        pixels = _repeated(pictures[cell], low.tolist(), span.tolist(), side)
        atlas[row * side : (row + 1) * side, column * side : (column + 1) * side] = pixels
        for index in members:
            # The margin keeps a filtered look-up out of the neighbouring cells.
            inside = 1.5 + (uv[index] - low) / span * (side - 3)
            uv[index] = ((inside / side + (column, row)) / across).astype(np.float32)
    return np.concatenate(uv), atlas[::-1].copy()


def _repeated(picture: Pixels, low: list[float], span: list[float], side: int) -> Pixels:
    """Sample the repeating picture over a range of uv, bottom row first."""
    from PIL import Image

    if picture.shape[:2] == (1, 1):
        return picture
    size = [
        min(pixels, math.ceil(side / repeats))
        for pixels, repeats in zip(picture.shape[1::-1], span, strict=True)
    ]
    small = np.asarray(Image.fromarray(picture).resize((size[0], size[1]), Image.Resampling.BOX))
    steps = ((np.arange(side) - 1) / (side - 3)).clip(1e-3, 1 - 1e-3)
    columns, rows = (
        ((low[axis] + steps * span[axis]) % 1 * size[axis]).astype(np.intp) % size[axis]
        for axis in range(2)
    )
    return small[::-1][rows][:, columns]
