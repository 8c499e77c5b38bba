"""What the surface network is shown of a cloud from one camera."""

import math

import numpy as np

from pointspeak.arrays import Floats
from pointspeak.kernel import kernel
from pointspeak.render.camera import PICTURE_SIZE, Camera
from pointspeak.render.patches import Patches
from pointspeak.render.polygons import draw_polygons
from pointspeak.render.raster import FAR
from pointspeak.render.shading import occlude

EVIDENCE_SIZE = PICTURE_SIZE // 2
CHANNELS = 16


def evidence(patches: Patches, camera: Camera) -> tuple[Floats, Floats]:
    """The network's `(CHANNELS, size, size)` input, all in -1..1, and the front surface's depth.

    Channels 0 to 4 are the smooth surface and 5 to 8 the flat one (see `resolve`); 9 is depth, 10
    the flat surface's height over the smooth one, 11 the point spacing; 12 counts all points, 13
    those on the front surface and 14 those before it, and 15 is their height over it.
    """
    channels = np.zeros((CHANNELS, EVIDENCE_SIZE, EVIDENCE_SIZE), np.float32)
    depth, flat_depth = (
        draw_polygons(camera.project(corners), sizes, surface)
        for (corners, sizes), surface in ((patches.smooth, channels), (patches.flat, channels[5:]))
    )
    occlude(channels, depth)
    radius = patches.radius * camera.scale
    _add_depths(channels, depth, flat_depth, radius)
    _add_points(channels, camera.project(patches.points), depth, radius)
    return channels, depth


@kernel
def _add_depths(channels: Floats, depth: Floats, flat_depth: Floats, radius: float) -> None:
    spacing = min(1.0, max(-1.0, math.log(radius / 0.06) / 2))
    for row in range(EVIDENCE_SIZE):
        for column in range(EVIDENCE_SIZE):
            smooth, flat = depth[row, column], flat_depth[row, column]
            if max(smooth, flat) > FAR:
                channels[9, row, column] = min(1.0, max(-1.0, 2 * max(smooth, flat)))
                channels[11, row, column] = spacing
            if flat > FAR:
                channels[10, row, column] = _squashed(3 * (flat - smooth) / radius)


@kernel
def _add_points(channels: Floats, screen: Floats, depth: Floats, radius: float) -> None:
    # A dense cloud's points each count for less, so that the sums do not saturate.
    share = min(1.0, 4000 / len(screen)) ** 0.5
    for i in range(len(screen)):
        x, y = screen[i, 0] * EVIDENCE_SIZE - 0.5, screen[i, 1] * EVIDENCE_SIZE - 0.5
        if not (0 <= x < EVIDENCE_SIZE - 1 and 0 <= y < EVIDENCE_SIZE - 1):
            continue
        for row in range(int(y), int(y) + 2):
            for column in range(int(x), int(x) + 2):
                weight = 2 * share * (1 - abs(x - column)) * (1 - abs(y - row))
                height = (screen[i, 2] - depth[row, column]) / radius
                nearness = weight / (1 + (2.5 * height) ** 4)
                channels[12, row, column] += weight
                channels[13, row, column] += nearness
                channels[14, row, column] += weight - nearness if height > 0 else 0
                channels[15, row, column] += nearness * 6 * height
    for channel in range(12, 16):
        for row in range(EVIDENCE_SIZE):
            for column in range(EVIDENCE_SIZE):
                channels[channel, row, column] = _squashed(channels[channel, row, column])


@kernel
def _squashed(value: float) -> float:
    return value / math.sqrt(1 + value * value)
