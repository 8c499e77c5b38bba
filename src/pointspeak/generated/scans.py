"""What a scanner would measure of a mesh."""

import numpy as np
from numpy.random import Generator

from pointspeak.arrays import Floats
from pointspeak.pose.frames import boxed
from pointspeak.render.camera import View
from pointspeak.render.raster import rasterise
from pointspeak.sampling import surface_points, thinned
from pointspeak.shape import Shape

_RAYS = 256  # across the scanned square


def one_sided_scan(
    mesh: Shape, count: int, rng: Generator, noise: float = 0.005, side: View | None = None
) -> Floats:
    """`(<= count, 3)` points that a depth camera sees of a Y-up mesh, by default from any side.

    `noise` is the standard deviation, in longest sides of the object.
    """
    points, _ = _visible(mesh, side or View(rng.uniform(0, 360), rng.uniform(10, 40)))
    points = thinned(points, count, int(rng.integers(2**31)))
    return (points + rng.normal(0, noise, points.shape)).astype(np.float32)


def lidar_scan(mesh: Shape, rng: Generator, side: View) -> Floats:
    """Points on the level rings of a spinning LiDAR at a random distance."""
    points, (rows, columns) = _visible(mesh, side)
    ring_step = int(rng.integers(3, 14))
    column_step = max(1, round(ring_step * rng.uniform(0.25, 0.7)))
    on_ring = (rows % ring_step == 0) & ((columns + rows * 7) % column_step == 0)
    points = points[on_ring & (rng.random(len(points)) < 0.9)]
    return (points + rng.normal(0, rng.uniform(0.002, 0.01), points.shape)).astype(np.float32)


def room_scan(mesh: Shape, count: int, rng: Generator) -> Floats:
    """What someone who walks past with a depth camera gets: a few sides, and no underside."""
    start, noise = rng.uniform(0, 360), rng.uniform(0.002, 0.008)
    sides = [View(start + rng.uniform(-110, 110), rng.uniform(10, 55)) for _ in range(3)]
    points = np.vstack([one_sided_scan(mesh, count // 3, rng, noise, side) for side in sides])
    if len(points) and rng.random() < 0.5:  # Something stood in the way.
        points = points[
            np.linalg.norm(points - rng.choice(points), axis=1) > rng.uniform(0.08, 0.25)
        ]
    return points


def random_scan(mesh: Shape, rng: Generator) -> tuple[Floats, View | None]:
    """A cloud of a random kind and quality, in a boxed mesh's frame, and its one side if any."""
    count = int(np.clip(rng.lognormal(np.log(1200), 0.5 if rng.random() < 0.7 else 1.6), 200, 3e4))
    kind, side = rng.random(), None
    if kind < 0.12:
        side = View(rng.uniform(0, 360), rng.uniform(-3, 15))
        points = lidar_scan(mesh, rng, side)
    elif kind < 0.3:
        side = View(rng.uniform(0, 360), rng.triangular(0, 25, 90))
        points = one_sided_scan(mesh, count, rng, rng.uniform(0.001, 0.012), side)
    elif kind < 0.37:
        points = room_scan(mesh, 2 * count, rng)
    else:
        is_even = kind < 0.45
        points = surface_points(mesh, count * (4 if is_even else 1), int(rng.integers(2**31)))
        if is_even:
            cells = np.floor(points * np.sqrt(count / 2.5) + rng.random(3)) @ (1, 2**10, 2**20)
            points = points[np.unique(cells, return_index=True)[1]]
        if rng.random() < 0.15:
            points = points + rng.normal(0, rng.uniform(0.001, 0.012), points.shape)
    if len(points) < 20:
        points = surface_points(mesh, 60)
    if rng.random() < 0.08:
        strays = rng.uniform(points.min(axis=0), points.max(axis=0), (len(points) // 80, 3))
        points = np.vstack([points, strays])
    return points.astype(np.float32), side


def _visible(mesh: Shape, side: View) -> tuple[Floats, tuple[np.ndarray, ...]]:
    """The points that parallel rays hit first, and each ray's row and column."""
    assert mesh.faces is not None
    rotation, span = side.rotation, np.float32(1.75)
    _, depth = hits = rasterise(boxed(mesh.points) @ rotation / span + 0.5, mesh.faces, _RAYS)
    rows, columns = np.nonzero(hits[0] >= 0)
    seen = np.stack([(columns + 0.5) / _RAYS, (rows + 0.5) / _RAYS, depth[rows, columns]], axis=1)
    return ((seen - 0.5) * span @ rotation.T).astype(np.float32), (rows, columns)
