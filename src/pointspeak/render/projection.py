"""PointCLIP V2's realistic projection: quantise, densify, smooth, squeeze."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from pointspeak.arrays import Floats, Pixels

# (azimuth, elevation) in degrees: eight around the object, then from below and from above.
VIEWS = (
    *((azimuth, 20) for azimuth in (45, 135, 225, 315, 0, 90, 180, 270)),
    (0, -78),
    (0, 102),
)


@dataclass(frozen=True, slots=True)
class RealisticProjection:
    """Ten smoothed depth pictures on white; nearer is darker."""

    point_count: ClassVar[int] = 1024
    key: ClassVar[str] = "realistic-projection-1"

    def draw(self, points: Floats) -> Pixels:
        """`(n, 3)` points, Y up, to `(10, 224, 224, 3)`."""
        from pointspeak.render.projection_grid import enlarge, project

        return enlarge(project(seen_from(points, VIEWS)))


def seen_from(points: Floats, views: Sequence[tuple[int, int]]) -> Floats:
    """`(n, 3)` Y-up points to `(views, n, 3)`: down the picture, rightwards, towards the viewer."""
    azimuth, elevation = np.radians(views).T
    right = np.stack([np.cos(azimuth), np.zeros_like(azimuth), -np.sin(azimuth)], axis=-1)
    towards = np.stack(
        [
            np.sin(azimuth) * np.cos(elevation),
            np.sin(elevation),
            np.cos(azimuth) * np.cos(elevation),
        ],
        axis=-1,
    )
    axes = np.stack([np.cross(right, towards), right, towards], axis=-1)
    return points @ axes.astype(np.float32)
