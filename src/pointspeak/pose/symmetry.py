"""Mirror planes. They give an object's heading, and a sparse cloud more points."""

from dataclasses import dataclass

import numpy as np

from pointspeak.arrays import Doubles, Floats, Indices, unit
from pointspeak.kernel import kernel
from pointspeak.pose.sketch import Sketch, near_point

_PROBES = 160  # points reflected to rank a candidate plane
_FAR = 0.08  # a miss counts as this distance
EXACT = 1.15  # the mismatch under which a mirror image may be added to a cloud
ROUGH = 1.6  # the mismatch under which a mirror plane still shows how an object stands
_HOPELESS = 2.2  # the mismatch over which measuring stops


@dataclass(frozen=True, slots=True, eq=False)
class Mirror:
    """The plane `normal . p = offset`.

    `mismatch` is the distance from mirrored points to real ones, over the distance between real
    ones, with far misses weighing most: about 1 or less for a true symmetry.
    """

    normal: Floats
    offset: float
    mismatch: float


def best_mirror(sketch: Sketch, candidates: Floats, freedom: Floats, tries: int = 2) -> Mirror:
    """The best plane near one of `(k, 3)` normals; `(3, 3) freedom` projects allowed moves."""
    errors = _mirror_errors(sketch.points, sketch.table, candidates)
    mirrors = []
    for _ in range(tries):
        normal = candidates[np.argmin(errors)]
        errors[np.abs(candidates @ normal) > 0.95] = np.inf
        mirrors.append(fitted_mirror(sketch, normal, freedom))
        if mirrors[-1].mismatch < EXACT:
            break
    return min(mirrors, key=lambda mirror: mirror.mismatch)


def fitted_mirror(sketch: Sketch, normal: Floats, freedom: Floats | None = None) -> Mirror:
    """Slide a plane, and tilt it within `freedom`, until the mirror image fits best."""
    heights = sketch.points @ normal
    offset = float(heights.min() + heights.max()) / 2
    moves = np.eye(4)
    for tolerance in (0.02, 0.01, 0.005, 0.003) if freedom is not None else (0.005, 0.003):
        moves[:3, :3] = 0 if freedom is None else freedom - np.outer(normal, normal)
        hessian, gradient = _normal_equations(
            sketch.points, sketch.normals, sketch.flatness, sketch.table, normal, offset, tolerance
        )
        step = -np.linalg.solve(moves @ hessian @ moves + np.eye(4), moves @ gradient)
        normal, offset = unit((normal + step[:3]).astype(np.float32)), offset + float(step[3])
    probes = sketch.points[:512]
    images = probes - 2 * np.outer(probes @ normal - offset, normal)
    total = 0.0
    for some in (images[:96], images[96:]):
        distances = sketch.neighbours.nearest(some, 1, limit=0.2)[0][:, 0]
        total += float(distances**2 @ distances)
        # For random points on a surface, the cubic mean of that distance is 1.24 times its mean.
        mismatch = float(np.cbrt(total / len(images)) / (1.24 * sketch.spacing))
        if mismatch > _HOPELESS:
            break
    return Mirror(normal, offset, mismatch)


@kernel
def _mirror_errors(points: Floats, table: Indices, normals: Floats) -> Doubles:
    errors = np.zeros(len(normals))
    for candidate in range(len(normals)):
        nx, ny, nz = normals[candidate, 0], normals[candidate, 1], normals[candidate, 2]
        low, high = np.inf, -np.inf
        for i in range(len(points)):
            height = points[i, 0] * nx + points[i, 1] * ny + points[i, 2] * nz
            low, high = min(low, height), max(high, height)
        for i in range(min(len(points), _PROBES)):
            twice = 2 * (points[i, 0] * nx + points[i, 1] * ny + points[i, 2] * nz) - low - high
            x, y, z = (
                points[i, 0] - twice * nx,
                points[i, 1] - twice * ny,
                points[i, 2] - twice * nz,
            )
            near, squared = near_point(table, x, y, z), _FAR**2
            if near >= 0:
                squared = (points[near, 0] - x) ** 2 + (points[near, 1] - y) ** 2
                squared += (points[near, 2] - z) ** 2
            errors[candidate] += min(squared, _FAR**2)
    return errors


@kernel
def _normal_equations(
    points: Floats,
    normals: Floats,
    flatness: Floats,
    table: Indices,
    normal: Floats,
    offset: float,
    tolerance: float,
) -> tuple[Doubles, Doubles]:
    """Gauss-Newton terms, in (normal, offset), of the mirror image's point-to-plane distances."""
    hessian, gradient, slope, image = np.zeros((4, 4)), np.zeros(4), np.empty(4), np.empty(3)
    for i in range(len(points)):
        height = -offset
        for axis in range(3):
            height += points[i, axis] * normal[axis]
        for axis in range(3):
            image[axis] = points[i, axis] - 2 * height * normal[axis]
        near = near_point(table, image[0], image[1], image[2])
        if near < 0:
            continue
        miss = facing = 0.0
        for axis in range(3):
            miss += (image[axis] - points[near, axis]) * normals[near, axis]
            facing += normal[axis] * normals[near, axis]
        for axis in range(3):
            slope[axis] = -2 * (points[i, axis] * facing + height * normals[near, axis])
        slope[3] = 2 * facing
        weight = flatness[near] ** 4 / (1 + (miss / tolerance) ** 2)
        for row in range(4):
            gradient[row] += weight * miss * slope[row]
            for column in range(4):
                hessian[row, column] += weight * slope[row] * slope[column]
    return hessian, gradient
