"""Two rough surfaces through a cloud, each a small polygon for every point.

The smooth one closes gaps but rounds edges. The flat one joins only points that lie on one
plane, so it keeps edges but leaves gaps. The surface network sees both.
"""

from dataclasses import dataclass
from itertools import product
from typing import Self

import numpy as np

from pointspeak.arrays import Floats, Indices
from pointspeak.kernel import kernel
from pointspeak.pose.neighbours import Neighbours
from pointspeak.pose.sketch import fit_plane
from pointspeak.render.polygons import MOST_POLYGONS

_NEIGHBOURS = 20
_SMOOTH_NEIGHBOURS = 14
_LEAST_COPLANAR = 6
_PLANE_TOLERANCE = 0.02  # of the neighbourhood's radius

type Polygons = tuple[Floats, Indices]
"""The corners of one polygon after another, and how many each has."""


@dataclass(frozen=True, slots=True, eq=False)
class Patches:
    """A cloud with its mirror images, its two surfaces, and its neighbourhoods' usual radius."""

    points: Floats
    smooth: Polygons
    flat: Polygons
    radius: float

    @classmethod
    def of(cls, points: Floats, mirrors: dict[int, float]) -> Self:
        """From `(n, 3)` points in random order, and the offsets of their mirror planes by axis."""
        own = points[:MOST_POLYGONS]
        planes = list(mirrors.items())[: int(np.log2(MOST_POLYGONS / len(own)))]
        everything = _with_images(own, planes)
        distances, neighbours = Neighbours.among(everything).nearest(own, _NEIGHBOURS)
        radii = distances[:, -1].copy()
        # Mirror images have mirrored patches, so only the cloud's own points need fitting.
        smooth, flat = (
            _mirrored(_polygons(everything, neighbours, radii, is_flat), planes)
            for is_flat in (False, True)
        )
        return cls(
            everything if planes else points, smooth, flat, max(float(np.median(radii)), 1e-3)
        )


def _with_images(points: Floats, planes: list[tuple[int, float]]) -> Floats:
    copies = []
    for flips in product((False, True), repeat=len(planes)):
        copies.append(copy := points.copy())
        for flipped, (axis, offset) in zip(flips, planes, strict=True):
            if flipped:
                copy[:, axis] = 2 * offset - copy[:, axis]
    return np.concatenate(copies)


def _mirrored(polygons: Polygons, planes: list[tuple[int, float]]) -> Polygons:
    corners, sizes = polygons
    return _with_images(corners, planes), np.tile(sizes, 2 ** len(planes))


@kernel
def _polygons(points: Floats, neighbours: Indices, radii: Floats, is_flat: bool) -> Polygons:
    """For each neighbourhood, the convex hull of its members on their plane."""
    count, width = neighbours.shape
    corners = np.empty((count * width, 3), np.float32)
    sizes = np.empty(count, np.int32)
    corner_count = polygon_count = 0
    members, hull = np.empty(width, np.int32), np.empty(width, np.int32)
    plane, local = np.empty(6, np.float32), np.empty((3, width), np.float32)
    uses = np.zeros(len(points), np.int32)
    for i in range(count):
        # A point that several patches already cover would add little but drawing time.
        if uses[i] >= 6:
            continue
        if is_flat:
            size = _coplanar(points, neighbours[i], radii[i] * _PLANE_TOLERANCE, local, members)
            if size < _LEAST_COPLANAR:
                continue
        else:
            size = min(width, _SMOOTH_NEIGHBOURS)
            for k in range(size):
                members[k] = neighbours[i, k]
        fit_plane(points, members[:size], plane)
        nx, ny, nz = plane[3], plane[4], plane[5]
        ux, uy, uz = (-ny, nx, np.float32(0)) if abs(nz) < 0.7 else (np.float32(0), -nz, ny)
        length = np.sqrt(ux * ux + uy * uy + uz * uz) + np.float32(1e-12)
        ux, uy, uz = ux / length, uy / length, uz / length
        vx, vy, vz = ny * uz - nz * uy, nz * ux - nx * uz, nx * uy - ny * ux
        for k in range(size):
            member = members[k]
            uses[member] += 1
            x, y = points[member, 0] - plane[0], points[member, 1] - plane[1]
            z = points[member, 2] - plane[2]
            local[0, k], local[1, k] = x * ux + y * uy + z * uz, x * vx + y * vy + z * vz
        sizes[polygon_count] = _wrap(local, size, hull)
        for k in range(sizes[polygon_count]):
            u, v = local[0, hull[k]], local[1, hull[k]]
            corners[corner_count, 0] = plane[0] + u * ux + v * vx
            corners[corner_count, 1] = plane[1] + u * uy + v * vy
            corners[corner_count, 2] = plane[2] + u * uz + v * vz
            corner_count += 1
        polygon_count += 1
    return corners[:corner_count], sizes[:polygon_count]


@kernel
def _coplanar(
    points: Floats, neighbours: Indices, tolerance: float, local: Floats, members: Indices
) -> int:
    """Write the largest set of neighbours on a plane through the first; return its size."""
    width = len(neighbours)
    for axis in range(3):
        for k in range(width):
            local[axis, k] = points[neighbours[k], axis] - points[neighbours[0], axis]
    x, y, z = local[0], local[1], local[2]
    most = 0
    for a in range(1, min(width, 7)):
        for b in range(a + 1, min(width, 11)):
            nx, ny = y[a] * z[b] - z[a] * y[b], z[a] * x[b] - x[a] * z[b]
            nz = x[a] * y[b] - y[a] * x[b]
            limit = np.float32(tolerance * np.sqrt(nx * nx + ny * ny + nz * nz))
            inliers = 0
            for k in range(width):
                inliers += abs(x[k] * nx + y[k] * ny + z[k] * nz) < limit
            if inliers > most:
                most = 0
                for k in range(width):
                    if abs(x[k] * nx + y[k] * ny + z[k] * nz) < limit:
                        members[most] = neighbours[k]
                        most += 1
        if most > 0.7 * width:
            break
    return most


@kernel
def _wrap(local: Floats, size: int, hull: Indices) -> int:
    """Write the convex hull of the first `size` 2D columns of `local`; return its length."""
    start = 0
    for k in range(size):
        start = k if local[0, k] < local[0, start] else start
    current = start
    for length in range(size):
        hull[length] = current
        x, y = local[0, current], local[1, current]
        best, best_x, best_y = current, np.float32(0), np.float32(0)
        for k in range(size):
            dx, dy = local[0, k] - x, local[1, k] - y
            turn = best_x * dy - best_y * dx
            if turn < 0 or (turn == 0 and dx * dx + dy * dy > best_x * best_x + best_y * best_y):
                best, best_x, best_y = k, dx, dy
        current = best
        if current == start:
            return length + 1
    return size
