"""Draws flat convex polygons, in half the time that their triangles would take."""

import math

import numpy as np

from pointspeak.arrays import Floats, Indices
from pointspeak.kernel import kernel
from pointspeak.render.raster import FAR


@kernel
def draw_polygons(screen: Floats, sizes: Indices, surface: Floats) -> Floats:
    """Write coverage and normals as `resolve` would into a zeroed surface; return the depth.

    `screen` holds each polygon's corners in order around it, and `sizes` says how many.
    """
    size = surface.shape[1]
    nearest = np.full((size, size), -1, np.int32)
    depth = np.full((size, size), FAR, np.float32)
    normals = np.empty((len(sizes), 3), np.float32)
    sides = np.empty((2, size), np.int32)
    end = np.uint32(0)  # Unsigned indices spare each access Numba's test for a negative one.
    for polygon in range(len(sizes)):
        first, end = end, np.uint32(end + sizes[polygon])
        x0, y0, z0 = _in_pixels(screen, first, size)
        ax, ay, az = _in_pixels(screen, np.uint32(end - 1), size)
        nx = ny = nz = 0.0
        first_row, end_row = size, 0
        for corner in range(first, end):
            bx, by, bz = _in_pixels(screen, corner, size)
            nx += (ay - y0) * (bz - z0) - (az - z0) * (by - y0)
            ny += (az - z0) * (bx - x0) - (ax - x0) * (bz - z0)
            nz += (ax - x0) * (by - y0) - (ay - y0) * (bx - x0)
            # The edges that go down make one side, and those that go up the other.
            top, bottom = _pixel(min(ay, by), size), _pixel(max(ay, by), size)
            slope, side = (bx - ax) / (by - ay), np.uint32(by > ay)
            for row in range(top, bottom):
                sides[side, row] = _pixel(ax + (row - ay) * slope, size)
            first_row, end_row = min(first_row, top), max(end_row, bottom)
            ax, ay, az = bx, by, bz
        if abs(nz) < 1e-9:
            continue
        length = math.copysign(math.sqrt(nx * nx + ny * ny + nz * nz), nz)
        normals[polygon, 0], normals[polygon, 1] = nx / length, ny / length
        normals[polygon, 2] = nz / length
        z_by_x, z_by_y = -nx / (nz * size), -ny / (nz * size)
        for row in range(np.uint32(first_row), np.uint32(end_row)):
            one, other = np.uint32(sides[0, row]), np.uint32(sides[1, row])
            row_z = z0 / size + (row - y0) * z_by_y - x0 * z_by_x
            for column in range(min(one, other), max(one, other)):
                z = np.float32(row_z + column * z_by_x)
                nearer = z > depth[row, column]
                nearest[row, column] = polygon if nearer else nearest[row, column]
                depth[row, column] = z if nearer else depth[row, column]
    for row in range(size):
        for column in range(size):
            if nearest[row, column] >= 0:
                surface[0, row, column] = 1
                for axis in range(3):
                    surface[1 + axis, row, column] = normals[nearest[row, column], axis]
    return depth


@kernel
def _in_pixels(screen: Floats, corner: int, size: int) -> tuple[float, float, float]:
    return screen[corner, 0] * size - 0.5, screen[corner, 1] * size - 0.5, screen[corner, 2] * size


@kernel
def _pixel(place: float, size: int) -> np.uint32:
    """The first pixel whose centre is not before a place."""
    return np.uint32(min(max(math.ceil(place), 0), size))
