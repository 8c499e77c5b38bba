"""Finds the points of a scan that are not the object: strays, and the ground under it."""

import numpy as np
from numpy.typing import NDArray

from pointspeak.arrays import Floats
from pointspeak.pose.frames import bounds
from pointspeak.pose.sketch import SKETCH_POINTS, Sketch

type Mask = NDArray[np.bool]

_FEWEST = 40  # with fewer points, nothing tells a stray from a part
_GROUND_DEPTH = 0.025
_LEAST_GROUND = 0.15  # of the points


def object_points(points: Floats, sketch: Sketch) -> Mask:
    """Which of `(n, 3)` points lie in the box of the connected, dense part.

    The points are in random order, and `sketch` is of the first of them.
    """
    sample, gaps = sketch.points, sketch.gaps
    if len(sample) < _FEWEST:
        return np.ones(len(points), bool)
    size = float(np.ptp(np.quantile(sample, [0.05, 0.95], axis=0), axis=0).max())
    is_stray = gaps > max(4 * float(np.quantile(gaps, 0.75)), 0.12 * size)
    core = sample[~is_stray]
    low, high = np.transpose([_connected_range(np.sort(axis), 0.3 * size) for axis in core.T])
    # The sample may have missed the tip of a thin part, so the box is a little generous.
    margin = (0.12 if len(points) > len(sample) else 1e-4) * size
    kept = ((points >= low - margin) & (points <= high + margin)).all(axis=1)
    kept[: len(sample)] &= ~is_stray
    return kept if size > 0 and kept.mean() > 0.75 else np.ones(len(points), bool)


def _connected_range(ordered: Floats, widest_gap: float) -> tuple[float, float]:
    """The range left when a small tail beyond a wide gap is cut from each end."""
    tail = len(ordered) // 25
    gaps = np.flatnonzero(np.diff(ordered) > widest_gap)
    first = max(gaps[gaps < tail] + 1, default=0)
    last = min(gaps[gaps >= len(ordered) - 1 - tail], default=-1)
    return ordered[first], ordered[last]


def above_ground(upright: Floats) -> Mask:
    """Which boxed, upright points are not a flat patch that spreads all round the object."""
    everything = np.ones(len(upright), bool)
    if (floor := _floor(upright[:SKETCH_POINTS])) is None:
        return everything
    heights = upright[:, 1] - upright[:, ::2] @ floor[:2] - floor[2]
    is_low = heights < _GROUND_DEPTH
    if is_low.mean() < _LEAST_GROUND or (~is_low).sum() < _FEWEST:
        return everything
    (ground_low, ground_high), (low, high) = bounds(upright[is_low]), bounds(upright[~is_low])
    size = (high - low).max()
    margins = np.concatenate([low - ground_low, ground_high - high])[[0, 2, 3, 5]]
    # A lamp's or a screen's foot is flat too, but is not wider than the object is large.
    surrounds = margins.min() > 0.08 * size and (ground_high - ground_low).max() > 1.2 * size
    if not surrounds or high[1] - low[1] < 0.15 * size:
        return everything
    return heights > min(_GROUND_DEPTH, 3.5 * heights[is_low].std() + 1e-3)


def _floor(points: Floats) -> Floats | None:
    """The slopes along x and z, and the height, of a gentle plane through the lowest points."""
    near = points[:, 1] < np.quantile(points[:, 1], 0.02) + 0.08
    terms = np.column_stack([points[:, ::2], np.ones(len(points), np.float32)])
    for tolerance in (0.04, 0.02, 0.02):
        if near.mean() < _LEAST_GROUND:
            return None
        plane = np.linalg.lstsq(terms[near], points[near, 1])[0]
        near = np.abs(points[:, 1] - terms @ plane) < tolerance
    return plane if np.hypot(*plane[:2]) < 0.2 else None
