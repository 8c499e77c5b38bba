"""The directions that could be up: the file's axes, and the axes of the shape itself."""

import numpy as np
from numpy.typing import NDArray

from pointspeak.arrays import Floats, unit
from pointspeak.pose.heading import box_direction, level_directions
from pointspeak.pose.sketch import Sketch
from pointspeak.pose.symmetry import ROUGH, best_mirror

SAME = np.cos(np.radians(6))
_SQUARE = np.sin(np.radians(4))
_LEAST_WALL = 0.2  # of the surface


def _hemisphere(count: int) -> Floats:
    heights = (np.arange(count) + 0.5) / count
    angles, radii = np.arange(count) * np.pi * (3 - 5**0.5), np.sqrt(1 - heights**2)
    return np.stack([radii * np.cos(angles), heights, radii * np.sin(angles)], 1, dtype=np.float32)


_DIRECTIONS = _hemisphere(200)


def candidate_frames(sketch: Sketch) -> tuple[Floats, NDArray[np.bool]]:
    """`(k, 3, 3)` distinct sets of three axes, the file's first; and which `(k, 3)` are askew.

    An axis is askew if it is square to neither the shape's mirror plane nor its main wall.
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
    frames = np.eye(3, dtype=np.float32)[None]
    for frame in own:
        if (np.abs(frames @ frame.T).max(axis=1) < SAME).any(axis=1).all():
            frames = np.concatenate([frames, frame[None]])
    if not landmarks:
        return frames, np.zeros(frames.shape[:2], bool)
    cosines = np.abs(frames @ np.transpose(landmarks))
    return frames, ((cosines > _SQUARE) & (cosines < SAME)).all(axis=2)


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
