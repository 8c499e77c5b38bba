"""What a point network is given. A stored network depends on all of this staying as it is."""

import numpy as np

from pointspeak.arrays import Floats
from pointspeak.pose.frames import boxed, upright_points
from pointspeak.sampling import surface_points
from pointspeak.shape import Shape, Up

CLOUD_POINTS = 1024

_ANGLES = np.radians(np.arange(0, 180, 3, dtype=np.float32))
_LEVEL = np.stack([np.cos(_ANGLES), 0 * _ANGLES, np.sin(_ANGLES)], axis=1)
# Of a shape that is about as wide every way, keep the file's own heading.
_OWN_HEADING_BONUS = 0.97
_QUARTER_TURN = np.array([[0, 0, -1], [0, 1, 0], [1, 0, 0]], np.float32)
QUARTER_TURNS = np.stack([np.linalg.matrix_power(_QUARTER_TURN, turns) for turns in range(4)])


def standard_cloud(shape: Shape, up: Up) -> Floats:
    """`(CLOUD_POINTS, 3)` shuffled points: Y up, square to the axes, boxed. Few are repeated."""
    if up == "auto":
        from pointspeak.pose.geometric import likely_up

        up = likely_up(shape)
    points = upright_points(surface_points(shape, CLOUD_POINTS), up)
    # Sorted first, so that the order of a file's points changes nothing.
    order = np.argsort(points @ np.array([1, np.pi, np.e]), kind="stable")
    shuffled = order[np.random.default_rng(0).permutation(len(points))]
    return boxed(_squared(points[np.resize(shuffled, CLOUD_POINTS)]))


def views_of(clouds: Floats, points: int, views: int) -> Floats:
    """`(k, CLOUD_POINTS, 3)` to `(k, views, points, 3)`: other points, a quarter turn on."""
    chosen = np.arange(views * points).reshape(views, points) % CLOUD_POINTS
    columns = QUARTER_TURNS[np.arange(views) % 4] @ clouds[:, chosen].swapaxes(-1, -2)
    return boxed_columns(columns).swapaxes(-1, -2)


def boxed_columns(columns: Floats) -> Floats:
    """`(..., 3, n)` clouds, each with its box centred and its longest side 1."""
    low, high = columns.min(axis=-1, keepdims=True), columns.max(axis=-1, keepdims=True)
    size = np.maximum((high - low).max(axis=-2, keepdims=True), np.float32(1e-9))
    return (columns - (low + high) / 2) / size


def _squared(points: Floats) -> Floats:
    """Turn about Y to the heading with the smallest footprint."""
    widths = np.ptp(_LEVEL @ points.T, axis=1).reshape(2, -1) + 0.02
    footprints = widths[0] * widths[1]
    footprints[0] *= _OWN_HEADING_BONUS
    cosine, _, sine = _LEVEL[footprints.argmin()]
    return points @ np.array([[cosine, 0, -sine], [0, 1, 0], [sine, 0, cosine]], np.float32)
