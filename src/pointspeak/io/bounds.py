"""Bounding boxes in float64, and the step from a file's coordinates to a shape's."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pointspeak.arrays import Floats
from pointspeak.io.faults import ReadError
from pointspeak.io.kernels import compiled, is_busy
from pointspeak.shape import Measures

type Triple = Sequence[float]

UNSCALED, ORIGIN = (1.0, 1.0, 1.0), (0.0, 0.0, 0.0)
# Few enough rows to stay in the processor's cache.
BLOCK_ROWS = 2**15
# Sizes whose fourth power, as in a squared area, float32 holds with room to spare.
_SAFE_SIZES = (1e-4, 1e7)
_COMPILED_TYPES = (np.dtype(np.float32), np.dtype(np.float64))
_least, _most = np.minimum.reduce, np.maximum.reduce


class Bounds:
    """The box around the finite points seen so far, and how many there were.

    Args:
        scale, offset: What turns stored coordinates into real ones, as in LAS.
    """

    def __init__(self, scale: Triple = UNSCALED, offset: Triple = ORIGIN) -> None:
        self.count = 0
        self.dropped = 0
        # Plain floats, since a NumPy call costs more than the arithmetic on three numbers.
        self._low: Triple = (math.inf,) * 3
        self._high: Triple = (-math.inf,) * 3
        self._scale = scale
        self._offset = offset

    def add(self, points: NDArray[Any]) -> NDArray[np.bool_] | None:
        """Take in `(n, 3)` points. Returns which are finite, or None if all are."""
        finite = None
        for start in range(0, len(points), BLOCK_ROWS):
            # NumPy reduces contiguous rows many times faster than columns.
            axes = points[start : start + BLOCK_ROWS].T
            axes = axes if points.flags.f_contiguous else axes.copy()
            low, high = _least(axes, 1).tolist(), _most(axes, 1).tolist()
            if not math.isfinite(sum(low) + sum(high)):
                good = np.isfinite(axes).all(axis=0)
                finite = np.ones(len(points), dtype=bool) if finite is None else finite
                finite[start : start + BLOCK_ROWS] = good
                axes = axes.compress(good, axis=1)
                self.dropped += len(good) - axes.shape[1]
                low = axes.min(axis=1, initial=np.inf).tolist()
                high = axes.max(axis=1, initial=-np.inf).tolist()
            if self.count:
                low, high = (
                    np.minimum(low, self._low).tolist(),
                    np.maximum(high, self._high).tolist(),
                )
            self._low, self._high = low, high
            self.count += axes.shape[1]
        return finite

    def measures(self) -> Measures:
        """Raises ReadError if the points have no shape."""
        if not self.count:
            raise ReadError(
                f"all its {self.dropped:,} points are NaN or infinite"
                if self.dropped
                else "it holds no points"
            )
        extent, center = [], []
        for axis in range(3):
            low, high, scale = float(self._low[axis]), float(self._high[axis]), self._scale[axis]
            extent.append(abs((high - low) * scale))
            center.append((low / 2 + high / 2) * scale + self._offset[axis])
        if not all(map(math.isfinite, extent)):
            raise ReadError("its coordinates are too large to measure")
        if max(extent) < 1e-300:
            raise ReadError("all its points are in one place, so it has no shape")
        return Measures(self.count, self.dropped, tuple(extent), tuple(center))

    def centered(self, points: NDArray[Any], size: float, *, in_place: bool = False) -> Floats:
        """Move `(n, 3)` points to the origin in float64, and only then round them to float32."""
        unit = 1.0 if _SAFE_SIZES[0] <= size <= _SAFE_SIZES[1] else size
        in_place = in_place and points.dtype == np.float32
        result = points if in_place else np.empty((len(points), 3), dtype=np.float32)
        low, high, scale = self._low, self._high, self._scale
        center = (low[0] / 2 + high[0] / 2, low[1] / 2 + high[1] / 2, low[2] / 2 + high[2] / 2)
        factors = (scale[0] / unit, scale[1] / unit, scale[2] / unit)
        if points.dtype in _COMPILED_TYPES and is_busy(points.nbytes):
            compiled(_move)(points, center, factors, result)
            return result
        for start in range(0, len(points), BLOCK_ROWS):
            axes = points[start : start + BLOCK_ROWS].T.astype(np.float64, order="C")
            for axis, values in enumerate(axes):
                values -= center[axis]
                if factors[axis] != 1:
                    values *= factors[axis]
                result[start : start + BLOCK_ROWS, axis] = values
        return result


def _move(points: NDArray[Any], center: Triple, factors: Triple, result: Floats) -> None:
    for row in range(len(points)):
        for axis in range(3):
            result[row, axis] = (points[row, axis] - center[axis]) * factors[axis]
