"""Light: from a surface's normals and depth to a picture."""

import math
from dataclasses import dataclass

import numpy as np
from numpy import float32

from pointspeak.arrays import Floats, Pixels
from pointspeak.kernel import kernel
from pointspeak.render.raster import FAR

_REACH = 0.07  # of the picture's side: how far away a surface still shades another
_TAPS = 20
_SPIRAL = np.array(
    [
        (radius * math.cos(2.39996 * tap), radius * math.sin(2.39996 * tap))
        for tap, radius in enumerate(np.linspace(0.12, 1, _TAPS) * _REACH)
    ],
    float32,
)


@dataclass(frozen=True, slots=True)
class Look:
    """A material. Pictures in several looks make fewer of the same mistakes than those in one.

    Attributes:
        tint: The colour of an object that has none of its own.
        ambient: The share of light that comes from all around.
        gloss: The brightness of highlights.
        ink: The darkness of lines along creases and the outline.
    """

    tint: tuple[float, float, float]
    ambient: float
    gloss: float = 0.0
    ink: float = 0.0


DRAWING = Look((0.92, 0.92, 0.92), ambient=0.5, ink=0.35)
CLAY = Look((0.9, 0.74, 0.56), ambient=0.42)
METAL = Look((0.55, 0.55, 0.55), ambient=0.28, gloss=0.3)
PLASTIC = Look((0.58, 0.72, 0.9), ambient=0.28, gloss=0.2)


@kernel
def occlude(surface: Floats, depth: Floats) -> None:
    """Fill in a surface's ambient occlusion, from 0 (open) to 1."""
    size = len(depth)
    normal_x, normal_y, normal_z, occlusion = surface[1], surface[2], surface[3], surface[4]
    bias, softness = float32(0.15), float32(1 / (2.5 * _REACH) ** 2)
    one, zero, share = float32(1), float32(0), float32(3 / _TAPS)
    for row in range(size):
        if max(depth[row]) == FAR:
            continue
        for tap in range(_TAPS):
            across, down = round(_SPIRAL[tap, 0] * size), round(_SPIRAL[tap, 1] * size)
            if not 0 <= row + down < size:
                continue
            x, y = float32(across / size), float32(down / size)
            start, end = max(0, -across), min(size, size - across)
            # Slices let the compiler see that no index is negative, and use vector instructions.
            here, there = depth[row, start:end], depth[row + down, start + across : end + across]
            nx, ny = normal_x[row, start:end], normal_y[row, start:end]
            nz, total = normal_z[row, start:end], occlusion[row, start:end]
            for i in range(end - start):
                z = there[i] - here[i]
                squared = x * x + y * y + z * z + float32(1e-9)
                rise = (x * nx[i] + y * ny[i] + z * nz[i]) / np.sqrt(squared) - bias
                total[i] = min(one, total[i] + share * max(rise, zero) / (one + squared * softness))


def shade(surface: Floats, look: Look, albedo: Floats | None = None) -> Pixels:
    """Light a `(5, size, size)` surface on white; `(size, size, 3)` colours replace the tint."""
    if albedo is None:
        albedo = np.array([[look.tint]], float32)
    return _lit(surface, albedo, float32(look.ambient), float32(look.gloss), float32(look.ink))


@kernel
def _lit(surface: Floats, albedo: Floats, ambient: float32, gloss: float32, ink: float32) -> Pixels:
    """Light is found for whole rows in single precision, which compiles to vector instructions."""
    size, last_color, zero, one = surface.shape[1], len(albedo) - 1, float32(0), float32(1)
    picture = np.full((size, size, 3), 255, np.uint8)
    light, shine = np.empty(size, float32), np.empty(size, float32)
    for row in range(size):
        for column in range(size):
            x, y, z = _normal(surface, row, column)
            key = max(zero, float32(-0.42) * x - float32(0.66) * y + float32(0.62) * z)
            direct = (one - ambient) * (float32(0.82) * key + float32(0.18) * z)
            light[column] = (ambient + direct) * (one - float32(0.75) * surface[4, row, column])
            # Below the floor there is no highlight to see, and tiny powers are slow.
            facing = max(float32(0.2), float32(0.9) * z - float32(0.233) * x - float32(0.367) * y)
            shine[column] = gloss * facing**30
        if ink:
            _darken_edges(surface, row, ink, light)
        for column in range(size):
            coverage = surface[0, row, column]
            if coverage <= 0:
                continue
            for channel in range(3):
                color = albedo[min(row, last_color), min(column, last_color), channel]
                value = one - coverage + coverage * (light[column] * color + shine[column])
                picture[row, column, channel] = min(255.0, max(0.0, 255 * value + 0.5))
    return picture


@kernel
def _normal(surface: Floats, row: int, column: int) -> tuple[float32, float32, float32]:
    x, y, z = surface[1, row, column], surface[2, row, column], surface[3, row, column]
    length = np.sqrt(x * x + y * y + z * z) + float32(1e-6)
    return x / length, y / length, z / length


@kernel
def _darken_edges(surface: Floats, row: int, ink: float32, light: Floats) -> None:
    """Take up to the share `ink` from a row's light where it lies on a crease or the outline."""
    above, below, one = max(row - 1, 0), min(row + 1, len(light) - 1), float32(1)
    for left in range(len(light) - 2):
        column = left + 1
        x, y, z = _normal(surface, row, column)
        a, b, c = _normal(surface, above, column)
        bend = surface[0, above, column] * ((x - a) ** 2 + (y - b) ** 2 + (z - c) ** 2)
        a, b, c = _normal(surface, row, left)
        bend += surface[0, row, left] * ((x - a) ** 2 + (y - b) ** 2 + (z - c) ** 2)
        around = surface[0, above, column] + surface[0, below, column]
        around += surface[0, row, left] + surface[0, row, left + 2]
        outline = one - float32(0.36) * surface[0, row, column] - float32(0.16) * around
        edge = float32(2.5) * max(outline, np.sqrt(bend) - float32(0.12))
        light[column] *= one - ink * min(one, max(float32(0), edge))
