"""A z-buffer rasteriser for two-sided triangles in screen space."""

import math

import numpy as np

from pointspeak.arrays import Floats, Indices
from pointspeak.kernel import kernel
from pointspeak.sampling import face_cross

FAR = -8.0  # the depth of an empty pixel: z grows toward the viewer


@kernel
def rasterise(screen: Floats, faces: Indices, size: int) -> tuple[Indices, Floats]:
    """The nearest face at each pixel's centre (-1 for none) and its depth, both `(size, size)`."""
    nearest = np.full((size, size), -1, np.int32)
    depth = np.full((size, size), FAR, np.float32)
    for face in range(len(faces)):
        # Unsigned indices spare each access Numba's test for a negative one.
        a, b, c = np.uint32(faces[face, 0]), np.uint32(faces[face, 1]), np.uint32(faces[face, 2])
        ay, by, cy = screen[a, 1] * size - 0.5, screen[b, 1] * size - 0.5, screen[c, 1] * size - 0.5
        first_row = max(math.ceil(min(ay, by, cy)), 0)
        end_row = min(math.ceil(max(ay, by, cy)), size)
        if first_row >= end_row:
            continue
        a, b, ay, by = (b, a, by, ay) if ay > by else (a, b, ay, by)
        b, c, by, cy = (c, b, cy, by) if by > cy else (b, c, by, cy)
        a, b, ay, by = (b, a, by, ay) if ay > by else (a, b, ay, by)
        ax, bx, cx = screen[a, 0] * size - 0.5, screen[b, 0] * size - 0.5, screen[c, 0] * size - 0.5
        area = (bx - ax) * (cy - ay) - (cx - ax) * (by - ay)
        if abs(area) < 1e-9:
            continue
        az = screen[a, 2]
        rise_b, rise_c = screen[b, 2] - az, screen[c, 2] - az
        z_by_x = (rise_b * (cy - ay) - rise_c * (by - ay)) / area
        z_by_y = (rise_c * (bx - ax) - rise_b * (cx - ax)) / area
        long_slope = (cx - ax) / (cy - ay)
        upper_slope, lower_slope = (bx - ax) / max(by - ay, 1e-9), (cx - bx) / max(cy - by, 1e-9)
        for row in range(first_row, end_row):
            long_x = ax + (row - ay) * long_slope
            short_x = ax + (row - ay) * upper_slope if row < by else bx + (row - by) * lower_slope
            start = max(math.ceil(min(long_x, short_x)), 0)
            end = min(math.ceil(max(long_x, short_x)), size)
            row_z = az + (row - ay) * z_by_y - ax * z_by_x
            for column in range(start, end):
                z = np.float32(row_z + column * z_by_x)
                pixel = np.uint32(row), np.uint32(column)
                nearer = z > depth[pixel]
                nearest[pixel] = face if nearer else nearest[pixel]
                depth[pixel] = z if nearer else depth[pixel]
    return nearest, depth


@kernel
def resolve(
    screen: Floats, faces: Indices, nearest: Indices, depth: Floats, samples: int
) -> tuple[Floats, Floats]:
    """Merge each `samples` x `samples` block of a raster into one pixel.

    Returns:
        The surface, `(5, size, size)`: coverage, the unit normal facing the viewer, and ambient
        occlusion; and the `(size, size)` depth.
    """
    size = len(nearest) // samples
    surface = np.zeros((5, size, size), np.float32)
    front = np.full((size, size), FAR, np.float32)
    known, nx, ny, nz = -1, 0.0, 0.0, 0.0
    for row in range(size):
        for column in range(size):
            hits, x, y, z, total_depth = 0, 0.0, 0.0, 0.0, 0.0
            for down in range(row * samples, (row + 1) * samples):
                for across in range(column * samples, (column + 1) * samples):
                    face = nearest[down, across]
                    if face < 0:
                        continue
                    if face != known:
                        known = face
                        nx, ny, nz = face_cross(screen, faces, face)
                        length = math.copysign(math.sqrt(nx * nx + ny * ny + nz * nz) + 1e-30, nz)
                        nx, ny, nz = nx / length, ny / length, nz / length
                    hits, x, y, z = hits + 1, x + nx, y + ny, z + nz
                    total_depth += depth[down, across]
            if hits:
                length = math.sqrt(x * x + y * y + z * z) + 1e-12
                surface[0, row, column] = hits / samples**2
                surface[1, row, column] = x / length
                surface[2, row, column] = y / length
                surface[3, row, column] = z / length
                front[row, column] = total_depth / hits
    return surface, front
