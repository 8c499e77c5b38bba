"""Builds a tower's large matrix products in 8-bit integers.

Weights get one step for each output. Inputs are first evened out across channels, which moves
part of their range into the weights (as SmoothQuant does), and the mean error of rounding the
weights is taken out of the bias.
"""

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
    product, rounded = _multiply(_round(x, -128, 127, lowest=-128), weight * step)
    return op.add(product, (bias + weight @ mean - rounded @ ((mean - middle) / step))[None])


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
    integers = _round(x, -STEPS_BELOW_ZERO, STEPS_ABOVE_ZERO, lowest=0)
    product, rounded = _multiply(integers, weight * evener)
    product = op.add(product, -STEPS_BELOW_ZERO * rounded.sum(axis=1)[None])
    bias = bias + weight @ mean - rounded @ (mean / evener)
    return op.add(op.multiply(product, step), bias[None])


def _round(x: Node, low: float, high: float, *, lowest: int) -> Node:
    """Map `low..high` to the 256 integers from `lowest` up."""
    limits = (np.asarray(limit, np.float32) for limit in (low, high, lowest, lowest + 255))
    return op.fake_quantize(x, *limits, 256)


def _multiply(integers: Node, weight: Floats) -> tuple[Node, Floats]:
    """The product, in the form that OpenVINO runs in int8, and the weights as they are rounded."""
    step = np.maximum(np.abs(weight).max(axis=1, keepdims=True), 1e-20) / 127
    steps = np.rint(weight / step)
    matrix = op.multiply(op.convert(op.constant(steps.astype(np.int8)), np.float32), step)
    return op.matmul(integers, matrix, False, True), steps * step


@cache
def sums_are_exact() -> bool:
    """Whether this processor has VNNI or AMX: before those, int8 sums overflow at 16 bits."""
    channels = 64
    x = op.parameter([channels, channels], np.float32)
    product, _ = _multiply(_round(x, 0, 255, lowest=0), np.ones((channels, channels), np.float32))
    network = compile_model(ov.Model([product], [x]), exact=True)
    sums = network(np.full((channels, channels), 255, np.float32))
    return bool(np.allclose(sums, 255 * channels, rtol=0.01))
