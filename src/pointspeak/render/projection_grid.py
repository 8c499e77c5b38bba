"""The compiled loops of the realistic projection.

The method works on a dense 112 x 112 x 8 grid. Stamping each point's 7 x 7 window straight
into the densified grid gives the same pictures without visiting the empty cells.
"""

import numpy as np

from pointspeak.arrays import Floats, Pixels
from pointspeak.kernel import kernel

SIZE = 224
GRID = 112
LAYERS = 8
WINDOW = 7
PADDING = 2
DENSE = GRID + 2 * PADDING - WINDOW + 1
SIGMA = 3.0
FILL = 0.8
DEPTH_BIAS = 0.2


@kernel
def enlarge(greys: Floats) -> Pixels:
    """`(views, side, side)` in 0 to 1 to `(views, 224, 224, 3)`: bilinear, corners aligned."""
    views, side, _ = greys.shape
    place = np.arange(SIZE) * ((side - 1) / (SIZE - 1))
    low = np.minimum(place.astype(np.int64), side - 2)
    share = (place - low).astype(np.float32)
    pictures = np.empty((views, SIZE, SIZE, 3), np.uint8)
    line = np.empty(side, np.float32)
    for view in range(views):
        for row in range(SIZE):
            above, below = greys[view, low[row]], greys[view, low[row] + 1]
            for column in range(side):
                line[column] = above[column] + share[row] * (below[column] - above[column])
            for column in range(SIZE):
                left, right = line[low[column]], line[low[column] + 1]
                grey = np.uint8(255 * (left + share[column] * (right - left)) + 0.5)
                for channel in range(3):
                    pictures[view, row, column, channel] = grey
    return pictures


@kernel
def project(seen: Floats) -> Floats:
    """`(views, n, 3)` from `seen_from` to `(views, 110, 110)` greys."""
    greys = np.empty((len(seen), DENSE, DENSE), np.float32)
    for view in range(len(seen)):
        nearness = _smooth_and_squeeze(_densify(seen[view]))
        greys[view] = 1 - nearness / nearness.max()
    return greys


@kernel
def _densify(points: Floats) -> Floats:
    """The depth grid after its 7 x 7 maximum, with a border of zeros for the smoothing."""
    centre = np.empty(3, np.float32)
    longest = np.float32(0)
    for axis in range(3):
        low, high = points[:, axis].min(), points[:, axis].max()
        centre[axis] = (low + high) / 2
        longest = max(longest, high - low)
    grid = np.zeros((LAYERS, DENSE + 2, DENSE + 2), np.float32)
    for point in points:
        row = int(np.ceil(((point[0] - centre[0]) / longest * FILL + 0.5) * GRID))
        column = int(np.ceil(((point[1] - centre[1]) / longest * FILL + 0.5) * GRID))
        depth = (point[2] - centre[2]) / longest + 0.5
        depth = (depth + DEPTH_BIAS) / (1 + DEPTH_BIAS) * (LAYERS - 2)
        layer = grid[int(np.ceil(depth))]
        value = np.float32(min(max(depth, 1), LAYERS - 2))
        # FILL keeps every window inside the grid.
        top, left = row + PADDING - WINDOW + 2, column + PADDING - WINDOW + 2
        for y in range(top, top + WINDOW):
            for x in range(left, left + WINDOW):
                layer[y, x] = max(layer[y, x], value)
    return grid


@kernel
def _smooth_and_squeeze(grid: Floats) -> Floats:
    """A 3 x 3 Gaussian on each layer, then the maximum over the layers; not to scale."""
    side = np.float32(np.exp(-1 / (2 * SIGMA**2)))
    nearness = np.zeros((DENSE, DENSE), np.float32)
    line = np.empty(DENSE + 2, np.float32)
    for layer in grid:
        for y in range(DENSE):
            for x in range(DENSE + 2):
                line[x] = layer[y + 1, x] + side * (layer[y, x] + layer[y + 2, x])
            for x in range(DENSE):
                nearness[y, x] = max(nearness[y, x], line[x + 1] + side * (line[x] + line[x + 2]))
    return nearness
