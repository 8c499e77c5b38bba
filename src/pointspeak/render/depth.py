"""PointCLIP's raw depth maps: each point colours one pixel with its distance from the camera."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from pointspeak.arrays import Floats, Pixels
from pointspeak.render.projection import seen_from

GRID = 128
DISTANCE = 1.6
# (azimuth, elevation) in degrees: the six sides of the bounding box.
VIEWS = ((0, 0), (90, 0), (180, 0), (270, 0), (0, -90), (0, 90))


@dataclass(frozen=True, slots=True)
class DepthMaps:
    """Six perspective pictures of scattered dots on black; farther is brighter."""

    point_count: ClassVar[int] = 1024
    key: ClassVar[str] = "depth-maps-1"

    def draw(self, points: Floats) -> Pixels:
        """`(n, 3)` points, Y up, to `(6, 224, 224, 3)`."""
        from pointspeak.render.projection_grid import enlarge

        # The camera's distance assumes ModelNet's scale: the unit ball around the centroid.
        points = points - points.mean(axis=0)
        seen = seen_from(points / np.linalg.norm(points, axis=1).max(), VIEWS)
        depth = DISTANCE + seen[..., 2:]
        cells = np.ceil((seen[..., :2] / depth + 1) * GRID / 2 - 0.5).astype(np.intp)
        shape = (len(VIEWS), GRID, GRID)
        view = np.arange(len(VIEWS))[:, None]
        pixel = np.ravel_multi_index((view, cells[..., 0], cells[..., 1]), shape).ravel()
        # Points that share a pixel give the harmonic mean of their depths.
        hits = np.bincount(pixel, minlength=np.prod(shape))
        weights = np.bincount(pixel, 1 / depth.ravel(), minlength=np.prod(shape))
        greys = hits / np.maximum(weights, 1e-12) / (DISTANCE + 1)
        return enlarge(greys.reshape(shape).astype(np.float32))
