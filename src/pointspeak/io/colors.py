"""Colours, however a file stores them, as bytes."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from pointspeak.arrays import Pixels

# For the uncoloured parts of a model that has colour elsewhere.
UNPAINTED = (200, 200, 200)


def to_bytes(colors: NDArray[Any]) -> Pixels:
    """Scale `(n, 3)` colours to 0..255.

    The range comes from the values, as types do not tell: many LAS files keep 8-bit colours in
    16-bit fields, and text has no types at all.
    """
    if colors.dtype == np.uint8:
        return np.ascontiguousarray(colors)
    values = colors.astype(np.float32)
    if colors.dtype.kind == "f":
        values[~np.isfinite(values)] = 0
    brightest = values.max(initial=0)
    # Lighting baked into 0..1 colours overshoots a little.
    if brightest < 2:
        values *= 255
    elif brightest > 256:
        values /= 257
    return np.ascontiguousarray(values.clip(0, 255).round(), dtype=np.uint8)


def point_colors(colors: NDArray[Any] | None) -> Pixels | None:
    """Like `to_bytes`, but None for the zeros that writers leave in unused colour fields."""
    if colors is None or not np.count_nonzero(colors):
        return None
    scaled = to_bytes(colors)
    return scaled if scaled.any() else None


def linear_to_srgb(linear: NDArray[Any]) -> NDArray[Any]:
    """Convert 0..1 light intensities to the 0..1 values that pictures hold."""
    linear = linear.clip(0, 1)
    return np.where(linear <= 0.0031308, 12.92 * linear, 1.055 * linear ** (1 / 2.4) - 0.055)
