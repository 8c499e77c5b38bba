"""A small transformer over a cloud's groups, written once for both training and inference."""

from pathlib import Path
from typing import Any, Protocol

import numpy as np
from safetensors.numpy import load_file

from pointspeak.arrays import Floats, softmax

_WIDTH, _DEPTH, _HEADS, _SUMMARY = 128, 4, 4, 256


class Layers(Protocol):
    """A framework's operations on tensors whose last axis is the channels."""

    arrays: Any

    def linear(self, name: str, x: Any, channels: int) -> Any: ...
    def relu(self, x: Any) -> Any: ...
    def norm(self, x: Any) -> Any: ...
    def largest(self, x: Any, axis: int) -> Any: ...
    def attend(self, query: Any, key: Any, value: Any) -> Any: ...


def summarise(layers: Layers, groups: Any) -> Any:
    """`(batch, groups, members, 3)` points of any size and place to `(batch, channels)`."""
    x = _tokens(layers, groups)
    for block in range(_DEPTH):
        projected = layers.linear(f"project{block}", layers.norm(x), 3 * _WIDTH)
        heads = projected.reshape(*x.shape[:2], 3, _HEADS, -1).swapaxes(1, 3).swapaxes(0, 2)
        attended = layers.attend(*heads).swapaxes(0, 1).swapaxes(1, 2).reshape(x.shape)
        x = x + layers.linear(f"mix{block}", attended, _WIDTH)
        wide = layers.relu(layers.linear(f"widen{block}", layers.norm(x), 2 * _WIDTH))
        x = x + layers.linear(f"narrow{block}", wide, _WIDTH)
    x = layers.norm(x)
    pooled = layers.arrays.concatenate([x.mean(1), layers.largest(x, 1) / 2], -1)
    return layers.relu(layers.linear("summary", pooled, _SUMMARY))


def _tokens(layers: Layers, groups: Any) -> Any:
    """Each group's shape, where it lies, and how near it comes to each side of the whole's box."""
    arrays = layers.arrays
    by_axis = groups.swapaxes(2, 3)
    lows, highs = arrays.amin(by_axis, 3), arrays.amax(by_axis, 3)
    low, high = arrays.amin(lows, 1)[:, None], arrays.amax(highs, 1)[:, None]
    size = arrays.amax(high - low, 2)[..., None] + 1e-6
    offsets = (groups - groups[:, :, :1]) * (10 / size[..., None])
    members = layers.linear("local", layers.relu(layers.linear("member", offsets, 32)), 48)

    centres, sides = (2 * groups[:, :, 0] - low - high) / size, (high - low) / size
    place = arrays.concatenate([centres, centres / (sides + 0.02), sides + 0 * centres], -1)
    waves = arrays.sin(4 * layers.linear("place", place, 74))
    nearness = arrays.exp(-30 * arrays.concatenate([lows - low, high - highs], -1) / size)
    facts = arrays.concatenate([layers.largest(members, 2), waves, 2 * nearness], -1)
    return layers.linear("token", facts, _WIDTH)


class StoredLayers:
    """`Layers` in NumPy, with trained weights."""

    arrays: Any = np

    def __init__(self, path: Path) -> None:
        self._weights = {name: w.T.astype(np.float32) for name, w in load_file(path).items()}

    def linear(self, name: str, x: Floats, channels: int) -> Floats:
        flat = x.reshape(-1, x.shape[-1]) @ self._weights[f"{name}.weight"]
        flat += self._weights[f"{name}.bias"]
        return flat.reshape(*x.shape[:-1], channels)

    def relu(self, x: Floats) -> Floats:
        return np.maximum(x, 0)

    def norm(self, x: Floats) -> Floats:
        return x / np.sqrt(np.vecdot(x, x) / x.shape[-1] + 1e-5)[..., None]

    def largest(self, x: Floats, axis: int) -> Floats:
        return x.max(axis)

    def attend(self, query: Floats, key: Floats, value: Floats) -> Floats:
        return softmax(query @ key.mT / query.shape[-1] ** 0.5) @ value
