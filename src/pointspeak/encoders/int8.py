"""Builds a tower's large matrix products in 8-bit integers.

Weights get one step for each output. Inputs are first evened out across channels, which moves
part of their range into the weights (as SmoothQuant does), and the mean error of rounding the
weights is taken out of the bias.
"""

import platform
from functools import cache
from typing import Literal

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

type Sums = Literal["wide", "paired"]
"""Without VNNI or AMX, neighbouring products are first added in pairs, in only 16 bits."""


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
    matrix = _Matrix(weight * step, int8_sums())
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
    matrix = _Matrix(weight * evener, int8_sums())
    bias = bias + weight @ mean - matrix.rounded @ (mean / evener)
    return op.add(op.multiply(matrix.times(x, -STEPS_BELOW_ZERO), step), bias[None])


class _Matrix:
    """Weights as 8-bit integers. `rounded` is what they then stand for."""

    def __init__(self, weight: Floats, sums: Sums | None) -> None:
        self._is_paired = sums == "paired"
        sizes = np.abs(weight)
        if self._is_paired:
            # A rounded pair then sums to at most 128, and 128 x 255 fits.
            sizes = np.hstack([sizes, np.abs(weight[:, ::2] + weight[:, 1::2])])
        self._step = np.maximum(sizes.max(axis=1, keepdims=True), 1e-20) / 127
        self._steps = np.rint(weight / self._step)
        self.rounded = self._steps * self._step

    def times(self, x: Node, low: int, bias: Floats | float = 0) -> Node:
        """`x @ rounded.T + bias`, with `x` rounded to the 256 integers from `low` up."""
        lowest = -128 if low == -128 and not self._is_paired else 0
        shift = (bias + (low - lowest) * self.rounded.sum(axis=1))[None]
        if not self._is_paired:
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
def int8_sums() -> Sums | None:
    """How this processor adds int8 products; None if it has no int8 that is known to be right."""
    if platform.machine().lower() not in ("x86_64", "amd64"):
        return None
    kinds: tuple[Sums, ...] = ("wide", "paired")
    return next(filter(_are_exact, kinds), None)


def _are_exact(sums: Sums) -> bool:
    """Tries the largest inputs on even weights, and on weights that fill one place of each pair."""
    channels = 64
    weight = np.ones((channels, channels), np.float32)
    places = np.random.default_rng(0).integers(2, size=(channels // 2, channels // 2))
    weight[::2] = np.eye(2)[places].reshape(-1, channels)
    x = op.parameter([channels, channels], np.float32)
    network = compile_model(ov.Model([_Matrix(weight, sums).times(x, 0)], [x]), exact=True)
    return bool(np.allclose(network(np.full_like(weight, 255)), 255 * weight.sum(1), rtol=0.02))
