"""Rotations into the inner frame, where Y is up."""

import numpy as np

from pointspeak.arrays import Floats
from pointspeak.shape import Axis

AXES: dict[Axis, Floats] = {
    "y": np.array([0, 1, 0], np.float32),
    "z": np.array([0, 0, 1], np.float32),
    "x": np.array([1, 0, 0], np.float32),
    "-y": np.array([0, -1, 0], np.float32),
    "-z": np.array([0, 0, -1], np.float32),
    "-x": np.array([-1, 0, 0], np.float32),
}


def standing(up: Floats) -> Floats:
    """The `(3, 3)` rotation R for which `points @ R` has the unit vector `up` as +Y."""
    across = np.eye(3, dtype=np.float32)[np.argmin(np.abs(up))]
    right = across - up * (across @ up)
    right /= np.linalg.norm(right)
    return np.stack([right, up, np.cross(right, up)], axis=1).astype(np.float32)


def turning(axis: int, degrees: float) -> Floats:
    """The `(3, 3)` rotation R for which `points @ R` are turned anticlockwise about an axis."""
    first, second = (axis + 1) % 3, (axis + 2) % 3
    cosine, sine = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
    rotation = np.eye(3, dtype=np.float32)
    rotation[first, first] = rotation[second, second] = cosine
    rotation[first, second], rotation[second, first] = sine, -sine
    return rotation


def bounds(points: Floats) -> tuple[Floats, Floats]:
    """The bounding box's lowest and highest corners."""
    # NumPy reduces a column many times faster than it reduces along axis 0 of (n, 3).
    columns = points.T
    return np.array([c.min() for c in columns]), np.array([c.max() for c in columns])


def boxed(points: Floats) -> Floats:
    """Centre the bounding box and scale its longest side to 1."""
    low, high = bounds(points)
    return ((points - (low + high) / 2) / (high - low).max()).astype(np.float32, copy=False)


def upright_points(points: Floats, axis: Axis) -> Floats:
    """`(n, 3)` with `axis` turned to +Y, the box centred and its longest side 1."""
    return boxed(points @ standing(AXES[axis]))
