"""A trained network's layers as plain matrices, so that naming does not wait for PyTorch."""

from collections.abc import Mapping

import numpy as np

from pointspeak.arrays import Floats, unit

_NORM_EPSILON = 1e-5


def folded_layer(arrays: Mapping[str, Floats], name: str) -> tuple[Floats, Floats]:
    """The `(inputs, outputs)` weight and the bias, with any batch norm folded in."""
    if f"{name}.bias" in arrays:
        return arrays[f"{name}.weight"].T, arrays[f"{name}.bias"]
    gain, shift, mean, variance = (
        arrays[f"{name}.norm.{part}"] for part in ("weight", "bias", "running_mean", "running_var")
    )
    gain = (gain / np.sqrt(variance + _NORM_EPSILON)).astype(np.float32)
    return arrays[f"{name}.linear.weight"].T * gain, shift - mean * gain


def project_texts(features: Floats, arrays: Mapping[str, Floats], *, head: bool) -> Floats:
    """Without a head the lengths differ: a text that says more of a shape scores more widely."""
    x = (features - arrays["text_centre"]) / arrays["text_spread"]
    if not head:
        return x
    *hidden, (last_weight, last_bias) = (folded_layer(arrays, f"texts.{n}") for n in range(3))
    for weight, bias in hidden:
        x = np.maximum(x @ weight + bias, 0)
    return unit(x @ last_weight + last_bias)
