"""Finds the side that a one-sided scan was taken from."""

import numpy as np

from pointspeak.arrays import Doubles, Floats
from pointspeak.kernel import kernel
from pointspeak.render.camera import View

_SIDES = [
    View(azimuth, elevation)
    for elevation, step in ((3, 10), (17, 10), (32, 12), (48, 15), (66, 24), (88, 360))
    for azimuth in range(0, 360, step)
]
_MOST_HIDDEN = 0.06
_ROTATIONS = np.stack([side.rotation for side in _SIDES])


def scanned_side(points: Floats, spacing: float) -> View | None:
    """The side from which hardly any of some boxed, upright points are hidden, if there is one."""
    sample = points[:768]
    cell = max(1.4 * spacing * (len(points) / len(sample)) ** 0.5, 0.012)
    hidden, shown = _visibility(sample, _ROTATIONS, cell).T
    best = np.argmax(shown / shown.max() - 3 * hidden)
    if hidden[best] > _MOST_HIDDEN:
        return None
    side = _SIDES[best]
    x, y, depth = ((sample - sample.mean(axis=0)) @ side.rotation).T
    # A level scanner could have been on either side; things bulge toward it.
    if side.elevation < 10 and depth @ (x**2 / (x.var() + 1e-9) + y**2 / (y.var() + 1e-9)) > 0:
        side = View(side.azimuth + 180, side.elevation)
    return side


@kernel
def _visibility(points: Floats, rotations: Floats, cell: float) -> Doubles:
    """For each side, the share of points well behind another, and the cells that points fill."""
    size = int(1.8 / cell) + 1
    found = np.zeros((len(rotations), 2))
    front = np.full(size * size, -np.inf, np.float32)
    cells, depths = np.empty(len(points), np.int32), np.empty(len(points), np.float32)
    for side in range(len(rotations)):
        r = rotations[side]
        for i in range(len(points)):
            x, y, z = points[i, 0], points[i, 1], points[i, 2]
            column = int((x * r[0, 0] + y * r[1, 0] + z * r[2, 0] + 0.9) / cell)
            row = int((x * r[0, 1] + y * r[1, 1] + z * r[2, 1] + 0.9) / cell)
            cells[i] = min(max(row * size + column, 0), size * size - 1)
            depths[i] = x * r[0, 2] + y * r[1, 2] + z * r[2, 2]
            front[cells[i]] = max(front[cells[i]], depths[i])
        hidden = shown = 0
        for i in range(len(points)):
            hidden += depths[i] < front[cells[i]] - 2.5 * cell
            shown += depths[i] == front[cells[i]]
        for i in range(len(points)):
            front[cells[i]] = -np.inf
        found[side, 0], found[side, 1] = hidden / len(points), shown
    return found
