"""Cuts a cloud into small groups of neighbouring points, spread evenly over it."""

import numpy as np

from pointspeak.arrays import Floats, Indices
from pointspeak.kernel import kernel
from pointspeak.pose.neighbours import Neighbours

GROUPS, MEMBERS, MOST_POINTS = 64, 16, 1024


def point_groups(points: Floats) -> Floats:
    """`(GROUPS, MEMBERS, 3)` from `(n, 3)` points in random order; each group's centre is first."""
    points = points[:MOST_POINTS]
    points = points - points.mean(axis=0)
    centres = _spread(points, int(np.square(points).sum(axis=1).argmax()))
    _, members = Neighbours.among(points).nearest(points[centres], MEMBERS)
    return points[members[:, np.arange(MEMBERS) % members.shape[1]]]


@kernel
def _spread(points: Floats, centre: int) -> Indices:
    """`GROUPS` indices from `centre` on, each of the point farthest from those before it."""
    centres, to_any = np.empty(GROUPS, np.int32), np.full(len(points), np.inf, np.float32)
    for group in range(GROUPS):
        centres[group], farthest = centre, np.float32(0)
        x, y, z = points[centre, 0], points[centre, 1], points[centre, 2]
        for i in range(len(points)):
            squared = (points[i, 0] - x) ** 2 + (points[i, 1] - y) ** 2 + (points[i, 2] - z) ** 2
            to_any[i] = min(to_any[i], squared)
            if to_any[i] > farthest:
                centre, farthest = i, to_any[i]
    return centres
