"""Exact nearest neighbours among some thousands of points.

SciPy's KD-tree is slower at this size, and importing it would add 0.4 s to every start.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from pointspeak.arrays import Floats, Indices
from pointspeak.kernel import kernel

_LEAF_POINTS = 32


@dataclass(frozen=True, slots=True, eq=False)
class Neighbours:
    """The leaves of a KD-tree. They are few enough that a search measures its way to each.

    Attributes:
        columns: `(3, n)` the points, leaf after leaf.
        order: `(n,)` the index that each of them had.
        starts: `(leaves + 1,)` where each leaf begins.
        boxes: `(6, leaves)` their lowest and highest corners.
    """

    columns: Floats
    order: Indices
    starts: Indices
    boxes: Floats

    @classmethod
    def among(cls, points: Floats) -> Self:
        columns = np.array(points.T, np.float32, order="C")
        return cls(columns, *_split(columns))

    def nearest(self, places: Floats, count: int, limit: float = np.inf) -> tuple[Floats, Indices]:
        """Distances and indices, `(len(places), <= count)`, nearest first.

        A point finds itself. Where too few are nearer than `limit`, it and -1 fill the row.
        """
        places, count = np.ascontiguousarray(places, np.float32), min(count, len(self.order))
        squares = np.full((len(places), count), limit**2, np.float32)
        indices = np.full((len(places), count), -1, np.int32)
        _search(self.columns, self.order, self.starts, self.boxes, places, squares, indices)
        return np.sqrt(squares), indices


@kernel
def _split(columns: Floats) -> tuple[Indices, Indices, Floats]:
    """Halve boxes across their longest side, sorting `columns` to match."""
    count = columns.shape[1]
    order, starts = np.empty(count, np.int32), np.zeros(count + 1, np.int32)
    boxes, ends = np.empty((6, count), np.float32), np.empty(count, np.int32)
    for i in range(count):
        order[i] = i
    ends[0], waiting, leaves = count, 1, 0
    while waiting:
        start, end, box, longest = starts[leaves], ends[waiting - 1], boxes[:, leaves], 0
        for axis in range(3):
            low = high = columns[axis, start]
            for value in columns[axis, start:end]:
                low, high = min(low, value), max(high, value)
            box[axis], box[3 + axis] = low, high
            longest = axis if high - low > box[3 + longest] - box[longest] else longest
        middle, cut = (box[longest] + box[3 + longest]) / 2, start
        for i in range(start, end if end - start > _LEAF_POINTS else start):
            is_lower = columns[longest, i] < middle
            # Swapping every point is faster than a branch that cannot be foreseen.
            order[i], order[cut] = order[cut], order[i]
            for axis in range(3):
                columns[axis, i], columns[axis, cut] = columns[axis, cut], columns[axis, i]
            cut += is_lower
        if start < cut < end:
            ends[waiting], waiting = cut, waiting + 1
        else:
            leaves, waiting = leaves + 1, waiting - 1
            starts[leaves] = end
    return order, starts[: leaves + 1], boxes[:, :leaves].copy()


@kernel
def _search(
    columns: Floats,
    order: Indices,
    starts: Indices,
    boxes: Floats,
    places: Floats,
    squares: Floats,
    indices: Indices,
) -> None:
    leaves, last, zero = boxes.shape[1], squares.shape[1] - 1, np.float32(0)
    gaps = np.empty(leaves, np.float32)
    for place in range(len(places)):
        x, y, z = places[place, 0], places[place, 1], places[place, 2]
        for leaf in range(leaves):
            a = max(boxes[0, leaf] - x, x - boxes[3, leaf], zero)
            b = max(boxes[1, leaf] - y, y - boxes[4, leaf], zero)
            c = max(boxes[2, leaf] - z, z - boxes[5, leaf], zero)
            gaps[leaf] = a * a + b * b + c * c
        home, least = 0, gaps[0]
        for leaf in range(leaves):
            if gaps[leaf] < least:
                home, least = leaf, gaps[leaf]
        # Going outward from the nearest leaf soon rules out most of the others.
        bound = squares[place, last]
        for first, end, step in ((home, leaves, 1), (home - 1, -1, -1)):
            for leaf in range(first, end, step):
                if gaps[np.uint32(leaf)] >= bound:
                    continue
                for i in range(np.uint32(starts[leaf]), np.uint32(starts[leaf + 1])):
                    a, b, c = columns[0, i] - x, columns[1, i] - y, columns[2, i] - z
                    square = a * a + b * b + c * c
                    if square >= bound:
                        continue
                    slot = last
                    while slot > 0 and squares[place, slot - 1] > square:
                        squares[place, slot] = squares[place, slot - 1]
                        indices[place, slot] = indices[place, slot - 1]
                        slot -= 1
                    squares[place, slot], indices[place, slot] = square, order[i]
                    bound = squares[place, last]
