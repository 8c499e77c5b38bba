"""A trained PointNet and text head in NumPy, so that naming does not wait for PyTorch to load."""

from collections.abc import Mapping

import numpy as np

from pointspeak.arrays import Floats, unit

_NORM_EPSILON = np.float32(1e-5)

type Layer = tuple[Floats, Floats]


class FrozenPointNet:
    def __init__(self, arrays: Mapping[str, Floats]) -> None:
        *self._each, self._pooled = (
            _layer(arrays, f"points.0.{name}") for name in ("first", "second", "last")
        )
        self._head = [_layer(arrays, f"points.{number}") for number in (1, 2)]

    def __call__(self, clouds: Floats) -> Floats:
        """`(k, n, 3)` to `(k, dim)`."""
        weight, bias = self._pooled
        greatest = np.stack([(_hidden(c, self._each) @ weight).max(axis=0) for c in clouds])
        return _perceptron(np.maximum(greatest + bias, 0), self._head)


def project_texts(features: Floats, arrays: Mapping[str, Floats], *, head: bool) -> Floats:
    """Without a head the lengths differ: a text that says more of a shape scores more widely."""
    centred = (features - arrays["text_centre"]) / arrays["text_spread"]
    if not head:
        return centred
    return unit(_perceptron(centred, [_layer(arrays, f"texts.{number}") for number in range(3)]))


def _layer(arrays: Mapping[str, Floats], name: str) -> Layer:
    """The `(inputs, outputs)` weight and the bias, with any batch norm folded in."""
    if f"{name}.bias" in arrays:
        return arrays[f"{name}.weight"].T, arrays[f"{name}.bias"]
    gain, shift, mean, variance = (
        arrays[f"{name}.norm.{part}"] for part in ("weight", "bias", "running_mean", "running_var")
    )
    gain = (gain / np.sqrt(variance + _NORM_EPSILON)).astype(np.float32)
    return arrays[f"{name}.linear.weight"].T * gain, shift - mean * gain


def _hidden(x: Floats, layers: list[Layer]) -> Floats:
    for weight, bias in layers:
        x = np.maximum(x @ weight + bias, 0)
    return x


def _perceptron(x: Floats, layers: list[Layer]) -> Floats:
    *hidden, (weight, bias) = layers
    return _hidden(x, hidden) @ weight + bias
