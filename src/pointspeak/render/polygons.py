"""Draws flat convex polygons, in a third of the time that their triangles would take.

Small polygons make short loops, whose ends a processor cannot foresee. So each loop here runs
over whole vectors, and is single precision with unsigned indices so that it compiles to them.
"""

import math
from typing import Any

import numpy as np
from numpy import float32, int32, uint32, uint64

from pointspeak.arrays import Floats, Indices
from pointspeak.kernel import kernel, whole_vectors
from pointspeak.render.raster import FAR

MOST_POLYGONS = 2**13
# A pixel is one integer: its depth in these steps, with its polygon's number as the low bits.
_DEPTH_STEP, _DEEPEST, _EMPTY = float32(2**-29), float32(3.99), int32(-(2**31))


@kernel
def draw_polygons(screen: Floats, sizes: Indices, surface: Floats) -> Floats:
    """Write coverage and normals as `resolve` would into a zeroed surface; return the depth.

    `screen` holds each polygon's corners in order around it, and `sizes` says how many.
    """
    assert len(sizes) <= MOST_POLYGONS
    size = surface.shape[1]
    pixels, normals = _rasterise(screen, sizes, size)
    depth = np.full((size, size), FAR, float32)
    for row in range(size):
        for column in range(size):
            pixel = pixels[row, column]
            if pixel != _EMPTY:
                polygon = pixel % MOST_POLYGONS
                depth[row, column] = (pixel - polygon) * _DEPTH_STEP
                surface[0, row, column] = 1
                for axis in range(3):
                    surface[1 + axis, row, column] = normals[polygon, axis]
    return depth


@kernel
def _rasterise(screen: Floats, sizes: Indices, size: int) -> tuple[Indices, Floats]:
    padded = size + whole_vectors(0)
    pixels, sides = np.full((size, padded), _EMPTY, int32), np.zeros((2, padded), float32)
    normals = np.empty((len(sizes), 3), float32)
    end = uint32(0)
    for polygon in range(len(sizes)):
        first, end = end, uint32(end + sizes[polygon])
        x0, y0, z0 = _in_pixels(screen, first, size)
        ax, ay, az = _in_pixels(screen, uint32(end - 1), size)
        nx = ny = nz = float32(0)
        first_row, end_row = uint32(size), uint32(0)
        for corner in range(first, end):
            bx, by, bz = _in_pixels(screen, corner, size)
            nx += (ay - y0) * (bz - z0) - (az - z0) * (by - y0)
            ny += (az - z0) * (bx - x0) - (ax - x0) * (bz - z0)
            nz += (ax - x0) * (by - y0) - (ay - y0) * (bx - x0)
            # The edges that go down make one side, and those that go up the other.
            top, bottom = _next_pixel(min(ay, by), size), _next_pixel(max(ay, by), size)
            slope, side, rows = (bx - ax) / (by - ay), uint32(by > ay), int32(bottom - top)
            x = ax + (float32(top) - ay) * slope
            for k in range(whole_vectors(rows)):
                if int32(k) < rows:
                    sides[side, top + uint64(k)] = x + float32(int32(k)) * slope
            first_row, end_row = min(first_row, top), max(end_row, bottom)
            ax, ay, az = bx, by, bz
        if abs(nz) < 1e-4:
            continue
        length = math.copysign(math.sqrt(nx * nx + ny * ny + nz * nz), nz)
        normals[polygon, 0], normals[polygon, 1] = nx / length, ny / length
        normals[polygon, 2] = nz / length
        z_by_x, z_by_y = -nx / (nz * float32(size)), -ny / (nz * float32(size))
        for row in range(first_row, end_row):
            one, other = _next_pixel(sides[0, row], size), _next_pixel(sides[1, row], size)
            left, width = min(one, other), int32(max(one, other) - min(one, other))
            z = z0 / float32(size) + (float32(row) - y0) * z_by_y + (float32(left) - x0) * z_by_x
            for k in range(whole_vectors(width)):
                steps = min(max(z + float32(int32(k)) * z_by_x, -_DEEPEST), _DEEPEST) / _DEPTH_STEP
                pixel = int32(int32(steps) & -MOST_POLYGONS | polygon)
                place = row, left + uint64(k)
                pixels[place] = max(pixels[place], pixel if int32(k) < width else _EMPTY)
    return pixels, normals


@kernel
def _in_pixels(screen: Floats, corner: Any, size: int) -> tuple[float32, float32, float32]:
    x, y, z = screen[corner, 0], screen[corner, 1], screen[corner, 2]
    return x * float32(size) - float32(0.5), y * float32(size) - float32(0.5), z * float32(size)


@kernel
def _next_pixel(place: float32, size: int) -> uint32:
    """The first pixel whose centre is not before a place."""
    return uint32(int32(np.ceil(min(float32(size), max(float32(0), place)))))
