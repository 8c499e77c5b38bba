"""Light: from a surface's normals and depth to a picture."""

import math

import numpy as np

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
    np.float32,
)


@kernel
def occlude(surface: Floats, depth: Floats) -> None:
    """Fill in a surface's ambient occlusion, from 0 (open) to 1."""
    size = len(depth)
    normal_x, normal_y, normal_z, occlusion = surface[1], surface[2], surface[3], surface[4]
    bias, softness = np.float32(0.15), np.float32(1 / (2.5 * _REACH) ** 2)
    one, zero, share = np.float32(1), np.float32(0), np.float32(3 / _TAPS)
    for row in range(size):
        if depth[row].max() == FAR:
            continue
        for tap in range(_TAPS):
            across, down = round(_SPIRAL[tap, 0] * size), round(_SPIRAL[tap, 1] * size)
            if not 0 <= row + down < size:
                continue
            x, y = np.float32(across / size), np.float32(down / size)
            start, end = max(0, -across), min(size, size - across)
            # Slices let the compiler see that no index is negative, and use vector instructions.
            here, there = depth[row, start:end], depth[row + down, start + across : end + across]
            nx, ny = normal_x[row, start:end], normal_y[row, start:end]
            nz, total = normal_z[row, start:end], occlusion[row, start:end]
            for i in range(end - start):
                z = there[i] - here[i]
                squared = x * x + y * y + z * z + np.float32(1e-9)
                rise = (x * nx[i] + y * ny[i] + z * nz[i]) / np.sqrt(squared) - bias
                total[i] = min(one, total[i] + share * max(rise, zero) / (one + squared * softness))


@kernel
def shade(surface: Floats, albedo: Floats) -> Pixels:
    """Light a `(5, size, size)` surface, coloured by `(size, size, 3)` in 0..1, on pure white."""
    size = surface.shape[1]
    picture = np.full((size, size, 3), 255, np.uint8)
    for row in range(size):
        for column in range(size):
            coverage = surface[0, row, column]
            if coverage <= 0:
                continue
            x, y, z = surface[1, row, column], surface[2, row, column], surface[3, row, column]
            length = math.sqrt(x * x + y * y + z * z) + 1e-6
            key = max(0.0, (-0.42 * x - 0.66 * y + 0.62 * z) / length)
            light = (0.28 + 0.54 * key + 0.16 * z / length) * (1 - 0.55 * surface[4, row, column])
            for channel in range(3):
                value = 1 - coverage + coverage * light * albedo[row, column, channel]
                picture[row, column, channel] = min(255.0, 255 * value + 0.5)
    return picture
