"""A small sample of a shape with its local geometry: all that finding a pose needs."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from pointspeak.arrays import Floats, Indices
from pointspeak.kernel import kernel, whole_vectors
from pointspeak.pose.neighbours import Neighbours

SKETCH_POINTS = 1536
_GRID = 64  # cells along a side of the look-up table
_SPAN = 1.4  # that side's length: a boxed shape with room for its misplaced mirror images
# An entry of the table is a scaled, squared distance, with a point's index as its low bits.
_MOST_POINTS, _NOTHING = 2**12, np.int32(2**31 - 1)


@dataclass(frozen=True, slots=True, eq=False)
class Sketch:
    """Boxed points with normals, and a table that gives a near point for any place at once.

    Attributes:
        points: `(n, 3)`.
        normals: `(n, 3)` unit vectors of either sign.
        flatness: `(n,)` from 0 to 1: how far to trust each normal.
        spacing: The mean distance to the nearest neighbour.
        gaps: `(n,)` each point's distance to its fourth neighbour.
        table: For each cell, the point nearest its centre, unless all are far: see `near_point`.
    """

    points: Floats
    normals: Floats
    flatness: Floats
    spacing: float
    gaps: Floats
    neighbours: Neighbours
    table: Indices

    @classmethod
    def of(cls, points: Floats) -> Self:
        neighbours = Neighbours.among(points)
        distances, nearest = neighbours.nearest(points, 8)
        spacing = max(float(distances[:, 1].mean()), 1e-4)
        normals, flatness = _local_planes(points, nearest)
        gaps = distances[:, :5][:, -1]
        return cls(points, normals, flatness, spacing, gaps, neighbours, _nearest_table(points))


@kernel
def near_point(table: Indices, x: float, y: float, z: float) -> int:
    """The index of a point near a place, or -1."""
    i, j, k = _cell(x), _cell(y), _cell(z)
    if min(i, j, k) < 0 or max(i, j, k) >= _GRID or table[i, j, k] == _NOTHING:
        return -1
    return table[i, j, k] % _MOST_POINTS


@kernel
def fit_plane(points: Floats, members: Indices, plane: Floats) -> float:
    """Write the best plane's centre and unit normal into `(6,) plane`; return its flatness."""
    x = y = z = 0.0
    for i in members:
        x, y, z = x + points[i, 0], y + points[i, 1], z + points[i, 2]
    x, y, z = x / len(members), y / len(members), z / len(members)
    xx = xy = xz = yy = yz = zz = 0.0
    for i in members:
        a, b, c = points[i, 0] - x, points[i, 1] - y, points[i, 2] - z
        xx, xy, xz, yy, yz, zz = (
            xx + a * a,
            xy + a * b,
            xz + a * c,
            yy + b * b,
            yz + b * c,
            zz + c * c,
        )
    spread = xx + yy + zz + 1e-20
    xx, yy, zz = xx / spread + 1e-6, yy / spread + 1e-6, zz / spread + 1e-6
    xy, xz, yz = xy / spread, xz / spread, yz / spread
    # The normal is the covariance's least eigenvector, so its adjugate's greatest.
    aa, ab, ac = yy * zz - yz * yz, xz * yz - xy * zz, xy * yz - xz * yy
    bb, bc, cc = xx * zz - xz * xz, xy * xz - xx * yz, xx * yy - xy * xy
    nx, ny, nz = (aa, ab, ac) if aa >= max(bb, cc) else (ab, bb, bc) if bb >= cc else (ac, bc, cc)
    length = 1.0
    for _ in range(4):
        nx, ny, nz = (
            aa * nx + ab * ny + ac * nz,
            ab * nx + bb * ny + bc * nz,
            ac * nx + bc * ny + cc * nz,
        )
        length = np.sqrt(nx * nx + ny * ny + nz * nz) + 1e-300
        nx, ny, nz = nx / length, ny / length, nz / length
    plane[0], plane[1], plane[2], plane[3], plane[4], plane[5] = x, y, z, nx, ny, nz
    return min(1.0, max(0.0, 2 * length / (aa + bb + cc) - 1))


@kernel
def _local_planes(points: Floats, neighbours: Indices) -> tuple[Floats, Floats]:
    planes, flatness = np.empty((len(points), 6), np.float32), np.empty(len(points), np.float32)
    for i in range(len(points)):
        flatness[i] = fit_plane(points, neighbours[i], planes[i])
    return planes[:, 3:].copy(), flatness


@kernel
def _cell(coordinate: float) -> int:
    return int((coordinate / _SPAN + 1.5) * _GRID) - _GRID


@kernel
def _centre(cell: int) -> float:
    return ((cell + 0.5) / _GRID - 0.5) * _SPAN


@kernel
def _nearest_table(points: Floats) -> Indices:
    assert len(points) <= _MOST_POINTS
    table = np.full((_GRID, _GRID, _GRID + whole_vectors(0)), _NOTHING, np.int32)
    for point in range(len(points)):
        x, y, z = points[point, 0], points[point, 1], points[point, 2]
        first = max(_cell(z) - 3, 0)
        count, offset = np.int32(min(_cell(z) + 4, _GRID) - first), np.float32(_centre(first) - z)
        for i in range(max(_cell(x) - 3, 0), min(_cell(x) + 4, _GRID)):
            for j in range(max(_cell(y) - 3, 0), min(_cell(y) + 4, _GRID)):
                across = np.float32((_centre(i) - x) ** 2 + (_centre(j) - y) ** 2)
                for k in range(whole_vectors(count)):
                    along = offset + np.float32(np.int32(k)) * np.float32(_SPAN / _GRID)
                    squared = np.int32((across + along * along) * np.float32(2**36))
                    entry = np.int32(squared & -_MOST_POINTS | point)
                    cell = i, j, np.uint64(first) + np.uint64(k)
                    table[cell] = min(table[cell], entry if np.int32(k) < count else _NOTHING)
    return table
