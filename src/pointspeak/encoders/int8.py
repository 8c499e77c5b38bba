"""Builds a tower's large matrix products in 8-bit integers.

Weights get one step for each output. Inputs are first evened out across channels, which moves
part of their range into the weights (as SmoothQuant does), and the mean error of rounding the
weights is taken out of the bias.
"""

import platform
from functools import cache

import numpy as np

from pointspeak.arrays import Floats
from pointspeak.encoders.graph import GraphOperations, Node, op
from pointspeak.encoders.measuring import Ranges
from pointspeak.encoders.runtime import compile_model, ov
from pointspeak.encoders.transformer import Affine

SMOOTHING = 0.8
"""From 0, one step for all input channels, to 1, a step in proportion to each one's range."""
SMOOTHING_AFTER_GELU = 0.25
HEADROOM = 1.5
"""How much wider than the calibration inputs' an input's range may be before it is clipped."""
GELU_FLOOR = 0.17
"""GELU never falls further below zero than this."""
STEPS_BELOW_ZERO, STEPS_ABOVE_ZERO = 32, 223
_FULL, _NARROW = 127, 64


class Int8Operations(GraphOperations):
    def __init__(self, ranges: Ranges, *, bf16: bool) -> None:
        super().__init__(bf16=bf16)
        self._ranges = ranges

    def linear(self, x: Node, name: str, read: Affine) -> Node:
        # Rounding in the first layer alone does more harm than in all the others together.
        in_later_layer = ".layers." in name and ".layers.0." not in name
        if name not in self._ranges or not (in_later_layer or name.endswith(".head.attention")):
            return super().linear(x, name, read)
        low, mean, high = self._ranges[name]
        if name.endswith(".fc2"):
            return _with_step_by_token(x, *read(), mean=mean, spread=high - low)
        return _with_fixed_steps(x, *read(), mean=mean, spread=high - low, middle=(low + high) / 2)

    def activate(self, x: Node, activation: str) -> Node:
        """Exact GELU is faster than its tanh form, and differs by far less than a step."""
        return super().activate(x, activation.removesuffix("_pytorch_tanh"))


def _with_fixed_steps(
    x: Node, weight: Floats, bias: Floats, *, mean: Floats, spread: Floats, middle: Floats
) -> Node:
    spread = np.maximum(spread, np.median(spread) / 4)
    evener = spread**SMOOTHING
    step = evener * (spread / evener).max() * HEADROOM / 255
    # Without a rounding of its own, this is folded into limits by channel, which run far slower.
    x = op.round(op.add(op.multiply(x, 1 / step[None]), -(middle / step)[None]), "half_to_even")
    matrix = _Matrix(weight * step, largest_weight())
    return matrix.times(x, -128, bias + weight @ mean - matrix.rounded @ ((mean - middle) / step))


def _with_step_by_token(
    x: Node, weight: Floats, bias: Floats, *, mean: Floats, spread: Floats
) -> Node:
    """After GELU a few tokens are a hundred times the rest, so no fixed step suits them all."""
    evener = np.maximum(spread, np.median(spread)) ** SMOOTHING_AFTER_GELU
    x = op.multiply(x, 1 / evener[None])
    peak = op.reduce_max(x, [1], True)
    finest = np.float32(GELU_FLOOR / evener.min() / STEPS_BELOW_ZERO)
    step = op.maximum(op.multiply(peak, np.float32(1 / STEPS_ABOVE_ZERO)), finest)
    x = op.multiply(x, op.divide(np.float32(1), step))
    matrix = _Matrix(weight * evener, largest_weight())
    bias = bias + weight @ mean - matrix.rounded @ (mean / evener)
    return op.add(op.multiply(matrix.times(x, -STEPS_BELOW_ZERO), step), bias[None])


class _Matrix:
    """Weights as integers up to `largest`. `rounded` is what they then stand for."""

    def __init__(self, weight: Floats, largest: int) -> None:
        self._step = np.maximum(np.abs(weight).max(axis=1, keepdims=True), 1e-20) / largest
        self._steps = np.rint(weight / self._step)
        self._is_narrow = largest == _NARROW
        self.rounded = self._steps * self._step

    def times(self, x: Node, low: int, bias: Floats | float = 0) -> Node:
        """`x @ rounded.T + bias`, with `x` rounded to the 256 integers from `low` up."""
        lowest = -128 if low == -128 and not self._is_narrow else 0
        shift = (bias + (low - lowest) * self.rounded.sum(axis=1))[None]
        if not self._is_narrow:
            return op.add(op.matmul(_round(x, low, lowest), self._node(), False, True), shift)
        # Here only a convolution of unsigned inputs beats fp32. These orders transpose fastest.
        outputs, inputs = self.rounded.shape
        row = op.transpose(op.reshape(x, [1, 1, -1, inputs], False), [0, 3, 1, 2])
        filters = self._node(1, 1)
        product = op.convolution(_round(row, low, lowest), filters, [1, 1], [0, 0], [0, 0], [1, 1])
        product = op.transpose(op.add(product, shift[:, :, None, None]), [2, 0, 3, 1])
        return op.reshape(product, [-1, outputs], False)

    def _node(self, *kernel: int) -> Node:
        """In the form that OpenVINO runs in int8."""
        steps, step = (part.reshape(*part.shape, *kernel) for part in (self._steps, self._step))
        return op.multiply(op.convert(op.constant(steps.astype(np.int8)), np.float32), step)


def _round(x: Node, low: int, lowest: int) -> Node:
    """Map the 256 integers from `low` up to those from `lowest` up."""
    limits = (np.asarray(limit, np.float32) for limit in (low, low + 255, lowest, lowest + 255))
    return op.fake_quantize(x, *limits, 256)


@cache
def largest_weight() -> int:
    """The largest integer weight that this processor multiplies rightly; 0 if it has no int8.

    Without VNNI or AMX, pairs of products are summed in 16 bits, so weights get only seven.
    """
    if platform.machine().lower() not in ("x86_64", "amd64"):
        return 0
    return next(filter(_sums_are_exact, (_FULL, _NARROW)), 0)


def _sums_are_exact(largest: int) -> bool:
    channels = 64
    x = op.parameter([channels, channels], np.float32)
    ones = np.ones((channels, channels), np.float32)
    network = compile_model(ov.Model([_Matrix(ones, largest).times(x, 0)], [x]), exact=True)
    return bool(np.allclose(network(255 * ones), 255 * channels, rtol=0.01))
