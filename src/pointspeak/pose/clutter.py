"""Finds the points of a scan that are not the object: strays, and the ground under it."""

import numpy as np
from numpy.typing import NDArray

from pointspeak.arrays import Floats
from pointspeak.pose.frames import bounds
from pointspeak.pose.sketch import SKETCH_POINTS, nearest_neighbours, search_tree

type Mask = NDArray[np.bool]

_FEWEST = 40  # with fewer points, nothing tells a stray from a part


def object_points(points: Floats) -> Mask:
    """Which of `(n, 3)` points, in random order, lie in the box of the connected, dense part."""
    sample = points[:SKETCH_POINTS]
    if len(sample) < _FEWEST:
        return np.ones(len(points), bool)
    gaps = nearest_neighbours(search_tree(sample), sample, 5)[0][:, -1]
    size = np.ptp(np.quantile(sample, [0.05, 0.95], axis=0), axis=0).max()
    is_stray = gaps > max(4 * np.quantile(gaps, 0.75), 0.12 * size)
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
    heights = upright[:, 1] - np.quantile(upright[:SKETCH_POINTS, 1], 0.02)
    is_low = heights < 0.03
    if is_low.mean() < 0.15 or (~is_low).sum() < _FEWEST:
        return everything
    (ground_low, ground_high), (low, high) = bounds(upright[is_low]), bounds(upright[~is_low])
    size = (high - low).max()
    margins = np.concatenate([low - ground_low, ground_high - high])[[0, 2, 3, 5]]
    # A lamp's or a screen's foot is flat too, but is not wider than the object is large.
    surrounds = margins.min() > 0.08 * size and (ground_high - ground_low).max() > 1.2 * size
    if not surrounds or high[1] - low[1] < 0.15 * size:
        return everything
    ground = heights[is_low]
    return heights > min(0.03, np.median(ground) + 3 * ground.std() + 1e-3)
