"""Polygons and strips, cut into triangles."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from pointspeak.arrays import Doubles
from pointspeak.io import limits
from pointspeak.io.bounds import BLOCK_ROWS
from pointspeak.io.faults import ReadError
from pointspeak.io.meshes import check_indices


class Triangles(NamedTuple):
    """Where each triangle came from. Both are None if the polygons were all triangles.

    Attributes:
        corners: `(m, 3)` places in the flat list of all polygons' corners.
        polygons: `(m,)` polygon numbers.
    """

    corners: NDArray[Any] | None = None
    polygons: NDArray[Any] | None = None

    def of_corners(self, values: NDArray[Any]) -> NDArray[Any]:
        """Arrange one value for each polygon corner as `(m, 3, ...)`."""
        if self.corners is None:
            return values.reshape(-1, 3, *values.shape[1:])
        return values[self.corners]

    def of_polygons(self, values: NDArray[Any]) -> NDArray[Any]:
        """Repeat one value for each polygon for each of its triangles."""
        return values if self.polygons is None else values[self.polygons]


def triangulate(points: NDArray[Any], sizes: NDArray[Any], indices: NDArray[Any]) -> Triangles:
    """Cut polygons of `sizes` corners, listed in turn in `indices`. Lines are left out."""
    if not np.count_nonzero(sizes != 3):
        return Triangles()
    limits.CORNERS.check(int(sizes.max()))
    limits.TRIANGLES.check(len(indices) - 2 * len(sizes))
    check_indices(indices, len(points))
    sizes = sizes.astype(np.int32)
    starts = np.cumsum(sizes, dtype=np.int32) - sizes
    corners, polygons = [np.empty((0, 3), dtype=np.int32)], [np.empty(0, dtype=np.int32)]
    for size in (np.flatnonzero(np.bincount(sizes)[3:]) + 3).tolist():
        alike = np.flatnonzero(sizes == size).astype(np.int32)
        step = max(1, BLOCK_ROWS // size)
        for first in range(0, len(alike), step):
            chosen = alike[first : first + step]
            rings = starts[chosen, None] + np.arange(size, dtype=np.int32)
            corners.append(_cut(points, indices, rings).reshape(-1, 3))
            polygons.append(chosen.repeat(size - 2))
    return Triangles(np.concatenate(corners), np.concatenate(polygons))


def strip_triangles(indices: NDArray[Any]) -> NDArray[Any]:
    """The `(m, 3)` faces of triangle strips, which a negative index separates."""
    faces = np.stack([indices[:-2], indices[1:-1], indices[2:]], axis=1)
    places = np.arange(len(faces))
    restarts = np.maximum.accumulate(np.where(indices[:-2] < 0, places + 1, 0))
    is_odd = (places - restarts) % 2 == 1
    faces[is_odd] = faces[is_odd, ::-1]
    return faces[(faces >= 0).all(axis=1)]


def fan(size: int) -> NDArray[Any]:
    """The `(size - 2, 3)` triangles that share a polygon's first corner."""
    second = np.arange(1, size - 1)
    return np.stack([np.zeros_like(second), second, second + 1], axis=1)


def check_sizes(sizes: NDArray[Any]) -> None:
    if sizes.min(initial=0) < 0:
        raise ReadError("a face has a negative number of corners")


def _cut(points: NDArray[Any], indices: NDArray[Any], rings: NDArray[Any]) -> NDArray[Any]:
    """Cut `(k, size)` polygons into `(k, size - 2, 3)` triangles."""
    size = rings.shape[1]
    triangles = rings[:, fan(size)]
    if size == 3:
        return triangles
    # (3, size, k), so that each operation runs along many polygons.
    outline = points[indices[rings.T]].transpose(2, 0, 1).astype(np.float64, order="C")
    outline -= outline[:, :1].copy()
    (ax, ay, az), (bx, by, bz) = outline[:, 1:-1], outline[:, 2:]
    areas = np.array([ay * bz - az * by, az * bx - ax * bz, ax * by - ay * bx])
    normals = areas.sum(axis=1, keepdims=True)
    # A fan covers ground outside a concave polygon exactly where one of its triangles flips.
    flipped = (areas * normals).sum(axis=0) < -1e-9 * (normals * normals).sum(axis=0)
    concave = np.flatnonzero(flipped.any(axis=0))
    if size == 4:
        triangles[concave] = rings[concave][:, [[1, 2, 3], [1, 3, 0]]]
        return triangles
    for polygon in concave.tolist():
        ears = _ears(outline[:, :, polygon].T, normals[:, 0, polygon])
        triangles[polygon] = rings[polygon, 0]
        triangles[polygon, : len(ears)] = rings[polygon, ears]
    return triangles


def _ears(outline: Doubles, normal: Doubles) -> NDArray[Any]:
    from mapbox_earcut import triangulate_float64

    axis = int(np.abs(normal).argmax())
    plane = [(axis + 1) % 3, (axis + 2) % 3][:: 1 if normal[axis] > 0 else -1]
    flat = np.ascontiguousarray(outline[:, plane])
    ears = triangulate_float64(flat, np.array([len(flat)], dtype=np.uint32))
    return ears.reshape(-1, 3)[: len(flat) - 2]
