"""Runs a tower in NumPy, once, to measure what the fast graphs are built from."""

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pointspeak.arrays import Floats, softmax
from pointspeak.encoders.architecture import Tower
from pointspeak.encoders.tokens import Tokens, pack
from pointspeak.encoders.transformer import Affine, Attention, Backdrop, Transformer

type Array = NDArray[Any]
type Ranges = dict[str, tuple[Floats, Floats, Floats]]
"""The lowest, mean and highest value of each input channel, by linear layer."""


class RecordingOperations:
    """`Operations` in fp32 that note the range of each linear layer's input."""

    def __init__(self) -> None:
        self.ranges: Ranges = {}

    def constant(self, name: str, read: Callable[[], Floats]) -> Array:
        return read()

    def add(self, left: Array, right: Array) -> Array:
        return left + right

    def join(self, first: Array, second: Array) -> Array:
        return np.concatenate([first, second])

    def split(self, x: Array, parts: int) -> list[Array]:
        return np.split(x, parts, axis=1)

    def linear(self, x: Array, name: str, read: Affine) -> Array:
        self.ranges[name] = x.min(axis=0), x.mean(axis=0), x.max(axis=0)
        weight, bias = read()
        return x @ weight.T + bias

    def norm(self, x: Array, name: str, read: Affine, epsilon: float) -> Array:
        gain, bias = read()
        centred = x - x.mean(axis=1, keepdims=True)
        return centred / np.sqrt(x.var(axis=1, keepdims=True) + epsilon) * gain + bias

    def activate(self, x: Array, activation: str) -> Array:
        """Exact GELU is taken for its tanh form, which is within 0.0005 of it."""
        inner = 0.851 * x if activation == "quick_gelu" else x * (0.7978846 + 0.0356774 * x * x)
        return 0.5 * x * (1 + np.tanh(inner))

    def take(self, x: Array, tokens: Array) -> Array:
        return x[tokens]

    def flatten(self, x: Array) -> Array:
        return x.reshape(-1, x.shape[-1])

    def attend(
        self, query: Array, key: Array, value: Array, bias: Array | None, heads: int
    ) -> Array:
        q, k, v = (x.reshape(*x.shape[:2], heads, -1).swapaxes(1, 2) for x in (query, key, value))
        scores = q @ k.mT * q.shape[-1] ** -0.5 + (0 if bias is None else bias)
        return (softmax(scores) @ v).swapaxes(1, 2).reshape(query.shape)


def measure_ranges(tower: Tower, items: Iterable[Tokens], backdrop: Backdrop | None) -> Ranges:
    ops = RecordingOperations()
    Transformer(tower, ops, backdrop).forward(pack(list(items)))
    return ops.ranges


def measure_backdrop(tower: Tower, white: Tokens, layers: int) -> Backdrop:
    """`white` is an all-white picture with a token for every patch."""
    packed = pack([white])
    transformer = Transformer(tower, RecordingOperations())
    # The pack's padding is cut off: a backdrop has exactly one row for each position.
    places = np.arange(len(white))
    everyone = Attention(places[None], places[None], None, places)
    x, projections = transformer.embed(packed)[places], []
    for index in range(layers):
        projections.append(transformer.project(x, index))
        x = transformer.layer(x, index, everyone)
    _, keys, values = np.stack(projections, axis=1)
    return Backdrop(keys, values, x)
