"""The directions that could be up: the file's axes, and the axes of the shape itself."""

import numpy as np
from numpy.typing import NDArray

from pointspeak.arrays import Floats, unit
from pointspeak.pose.frames import AXES
from pointspeak.pose.heading import box_direction, level_directions
from pointspeak.pose.sketch import Sketch
from pointspeak.pose.symmetry import ROUGH, best_mirror

_SAME = np.cos(np.radians(6))
_SQUARE = np.sin(np.radians(4))
_LEAST_WALL = 0.2  # of the surface


def _hemisphere(count: int) -> Floats:
    heights = (np.arange(count) + 0.5) / count
    angles, radii = np.arange(count) * np.pi * (3 - 5**0.5), np.sqrt(1 - heights**2)
    return np.stack([radii * np.cos(angles), heights, radii * np.sin(angles)], 1, dtype=np.float32)


_DIRECTIONS = _hemisphere(200)


def up_candidates(sketch: Sketch) -> tuple[Floats, NDArray[np.bool]]:
    """`(k, 3)` distinct unit vectors, of which the first six are `AXES`; and which are askew.

    A direction is askew if it is square to neither the shape's mirror plane nor its main wall.
    """
    principal = _principal_axes(sketch.points)
    wall, wall_share = _commonest_normal(sketch)
    walls = _frame_about(sketch, wall)
    guesses = np.vstack([walls, principal, _DIRECTIONS])
    mirror = best_mirror(sketch, guesses, np.eye(3, dtype=np.float32))
    own, landmarks = [walls, principal], [wall] if wall_share > _LEAST_WALL else []
    if mirror.mismatch < ROUGH:
        # Most things stand with a mirror plane upright, so up lies in that plane.
        in_plane = _principal_axes(
            sketch.points - np.outer(sketch.points @ mirror.normal, mirror.normal)
        )
        own = [_frame_about(sketch, mirror.normal), in_plane, walls]
        landmarks.append(mirror.normal)
    candidates = np.stack(list(AXES.values()))
    for axis in np.vstack(own):
        if (candidates @ axis).max() < _SAME:
            candidates = np.vstack([candidates, axis, -axis])
    if not landmarks:
        return candidates, np.zeros(len(candidates), bool)
    cosines = np.abs(candidates @ np.transpose(landmarks))
    return candidates, ((cosines > _SQUARE) & (cosines < _SAME)).all(axis=1)


def _principal_axes(points: Floats) -> Floats:
    return np.linalg.eigh(np.cov(points.T))[1].T.astype(np.float32)


def _commonest_normal(sketch: Sketch) -> tuple[Floats, float]:
    normals, trust = sketch.normals, sketch.flatness**2
    votes = np.maximum(np.abs(normals[:128] @ normals.T) - 0.98, 0) @ trust
    cosines = normals @ normals[np.argmax(votes)]
    mean = ((np.abs(cosines) > 0.98) * np.sign(cosines) * (trust + 1e-6)) @ normals
    return unit(mean.astype(np.float32)), float(np.linalg.norm(mean)) / len(normals)


def _frame_about(sketch: Sketch, axis: Floats) -> Floats:
    second = box_direction(sketch, level_directions(axis))
    return np.stack([axis, second, np.cross(axis, second)])
