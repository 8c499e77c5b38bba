"""Bounding boxes in float64, and the step from a file's coordinates to a shape's."""

import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from pointspeak.arrays import Floats
from pointspeak.io.faults import ReadError
from pointspeak.shape import Measures

# Few enough rows to stay in the processor's cache.
BLOCK_ROWS = 2**15
# Sizes whose fourth power, as in a squared area, float32 holds with room to spare.
_SAFE_SIZES = (1e-4, 1e7)


class Bounds:
    """The box around the finite points seen so far, and how many there were.

    Args:
        scale, offset: What turns stored coordinates into real ones, as in LAS.
    """

    def __init__(self, scale: ArrayLike = 1.0, offset: ArrayLike = 0.0) -> None:
        self.count = 0
        self.dropped = 0
        self._low = np.full(3, np.inf)
        self._high = np.full(3, -np.inf)
        self._scale = np.asarray(scale, dtype=np.float64)
        self._offset = np.asarray(offset, dtype=np.float64)

    def add(self, points: NDArray[Any]) -> NDArray[np.bool_] | None:
        """Take in `(n, 3)` points. Returns which are finite, or None if all are."""
        finite = None
        for start in range(0, len(points), BLOCK_ROWS):
            # NumPy reduces contiguous rows many times faster than columns.
            axes = points[start : start + BLOCK_ROWS].T
            axes = axes if points.flags.f_contiguous else axes.copy()
            low, high = axes.min(axis=1), axes.max(axis=1)
            if not all(map(math.isfinite, low.tolist() + high.tolist())):
                good = np.isfinite(axes).all(axis=0)
                finite = np.ones(len(points), dtype=bool) if finite is None else finite
                finite[start : start + BLOCK_ROWS] = good
                axes = axes.compress(good, axis=1)
                self.dropped += len(good) - axes.shape[1]
                low, high = axes.min(axis=1, initial=np.inf), axes.max(axis=1, initial=-np.inf)
            self.count += axes.shape[1]
            np.minimum(self._low, low, out=self._low)
            np.maximum(self._high, high, out=self._high)
        return finite

    def measures(self) -> Measures:
        """Raises ReadError if the points have no shape."""
        if not self.count:
            raise ReadError(
                f"all its {self.dropped:,} points are NaN or infinite"
                if self.dropped
                else "it holds no points"
            )
        extent = np.abs((self._high - self._low) * self._scale).tolist()
        if not all(map(math.isfinite, extent)):
            raise ReadError("its coordinates are too large to measure")
        if max(extent) < 1e-300:
            raise ReadError("all its points are in one place, so it has no shape")
        center = (self._low / 2 + self._high / 2) * self._scale + self._offset
        return Measures(self.count, self.dropped, tuple(extent), tuple(center.tolist()))

    def centered(self, points: NDArray[Any], size: float, *, in_place: bool = False) -> Floats:
        """Move `(n, 3)` points to the origin in float64, and only then round them to float32."""
        factor = self._scale if _SAFE_SIZES[0] <= size <= _SAFE_SIZES[1] else self._scale / size
        center = (self._low / 2 + self._high / 2)[:, None]
        in_place = in_place and points.dtype == np.float32
        result = points if in_place else np.empty((len(points), 3), dtype=np.float32)
        for start in range(0, len(points), BLOCK_ROWS):
            axes = points[start : start + BLOCK_ROWS].T.astype(np.float64, order="C")
            axes -= center
            axes *= factor.reshape(-1, 1)
            for axis in range(3):
                result[start : start + BLOCK_ROWS, axis] = axes[axis]
        return result
