"""Turns an object about its up direction to a heading that depends on its shape alone."""

from dataclasses import dataclass

import numpy as np

from pointspeak.arrays import Floats
from pointspeak.pose.frames import bounds, standing
from pointspeak.pose.sketch import Sketch
from pointspeak.pose.symmetry import EXACT, ROUGH, best_mirror, fitted_mirror

_ANGLES = np.radians(np.arange(0, 180, 2, dtype=np.float32))
_FEWEST_TO_MIRROR = 500  # among fewer points, any mirror image seems to fit


@dataclass(frozen=True, slots=True, eq=False)
class Pose:
    """`points @ rotation` has Y up; `mirrors` maps an axis of that frame to its plane's offset."""

    rotation: Floats
    mirrors: dict[int, float]


def posed(sketch: Sketch, up: Floats) -> Pose:
    """Square an object up with the axes, given its up direction."""
    directions = level_directions(up)
    boxy = box_direction(sketch, directions)
    freedom = (np.eye(3) - np.outer(up, up)).astype(np.float32)
    mirror = best_mirror(sketch, np.stack([boxy, np.cross(boxy, up)]), freedom)
    if mirror.mismatch >= EXACT:
        other = best_mirror(sketch, directions, freedom, tries=1)
        mirror = other if other.mismatch < mirror.mismatch - 0.1 else mirror
    right = mirror.normal if mirror.mismatch < ROUGH else boxy
    rotation = _facing_forward(sketch.points, np.stack([right, up, np.cross(right, up)], axis=1))
    if len(sketch.points) < _FEWEST_TO_MIRROR:
        return Pose(rotation, {})
    planes = {axis: fitted_mirror(sketch, rotation[:, axis].copy()) for axis in range(3)}
    return Pose(rotation, {axis: m.offset for axis, m in planes.items() if m.mismatch < EXACT})


def level_directions(up: Floats) -> Floats:
    """`(k, 3)` unit vectors over half a turn about `up`."""
    level = standing(up)
    return np.outer(np.cos(_ANGLES), level[:, 0]) + np.outer(np.sin(_ANGLES), level[:, 2])


def box_direction(sketch: Sketch, directions: Floats) -> Floats:
    """The level direction along which most walls face and the footprint is tightest."""
    widths = np.ptp(directions @ sketch.points.T, axis=1) + 0.02
    walls = np.maximum(np.abs(directions @ sketch.normals.T) - 0.99, 0) @ sketch.flatness**2
    fit = walls * (100 / len(sketch.points)) - np.log(widths)
    return directions[np.argmax(fit + np.roll(fit, len(fit) // 2))]


def _facing_forward(points: Floats, rotation: Floats) -> Floats:
    """Of the four quarter turns, the one that puts the object's high side at the back."""
    upright = points @ rotation
    low, high = bounds(upright)
    centred = (upright - (low + high) / 2) / (high - low + 0.1)
    lean = (centred * (centred[:, 1:2] + 0.75) ** 2).mean(axis=0)
    axis = 0 if abs(lean[0]) > abs(lean[2]) else 2
    front, up = rotation[:, axis] * (-1 if lean[axis] > 0 else 1), rotation[:, 1]
    return np.stack([np.cross(up, front), up, front], axis=1).astype(np.float32)
