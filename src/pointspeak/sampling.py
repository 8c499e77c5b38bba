"""Points that stand for a shape's surface."""

import numpy as np

from pointspeak.arrays import Doubles, Floats, Indices
from pointspeak.kernel import kernel
from pointspeak.shape import Shape


def surface_points(shape: Shape, count: int, seed: int = 0) -> Floats:
    """`(<= count, 3)`: a mesh sampled evenly by area, or a cloud thinned at random."""
    rng = np.random.default_rng(seed)
    if shape.faces is None:
        return thinned(shape.points, count, seed)
    running_area = np.cumsum(face_areas(shape.points, shape.faces))
    chosen = np.searchsorted(running_area, rng.random(count) * running_area[-1])
    weights = rng.dirichlet(np.ones(3), count).astype(np.float32)
    return np.einsum("nc,ncd->nd", weights, shape.points[shape.faces[chosen]])


def thinned(points: Floats, count: int, seed: int = 0) -> Floats:
    """At most `count` of the points, at random."""
    if len(points) <= count:
        return points
    return points[np.random.default_rng(seed).choice(len(points), count, replace=False)]


@kernel
def face_areas(points: Floats, faces: Indices) -> Doubles:
    """`(m,)` areas, without the `(m, 3, 3)` copy that NumPy would make of a huge mesh."""
    areas = np.empty(len(faces))
    for face in range(len(faces)):
        x, y, z = face_cross(points, faces, face)
        areas[face] = 0.5 * np.sqrt(x * x + y * y + z * z)
    return areas


@kernel
def face_cross(points: Floats, faces: Indices, face: int) -> tuple[float, float, float]:
    """A face's normal, twice its area long."""
    a, b, c = faces[face, 0], faces[face, 1], faces[face, 2]
    x, y, z = np.float64(points[a, 0]), np.float64(points[a, 1]), np.float64(points[a, 2])
    ux, uy, uz = points[b, 0] - x, points[b, 1] - y, points[b, 2] - z
    vx, vy, vz = points[c, 0] - x, points[c, 1] - y, points[c, 2] - z
    return uy * vz - uz * vy, uz * vx - ux * vz, ux * vy - uy * vx
