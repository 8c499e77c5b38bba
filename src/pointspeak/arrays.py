"""Names for the array types that cross module boundaries."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

# Single precision by convention: NumPy's stubs widen it after any arithmetic with a Python float.
type Floats = NDArray[np.floating[Any]]
type Doubles = NDArray[np.float64]
type Indices = NDArray[np.int32]
type Pixels = NDArray[np.uint8]


def unit(vectors: Floats) -> Floats:
    """Scale each vector along the last axis to length 1; a zero vector stays zero."""
    lengths = np.linalg.norm(vectors, axis=-1, keepdims=True)
    return vectors / np.maximum(lengths, np.float32(1e-12))


def log_sum_exp(values: Floats, axis: int) -> Floats:
    """Here and below, SciPy's own would add a fifth of a second to every start."""
    peak = values.max(axis=axis, keepdims=True)
    return np.log(np.exp(values - peak).sum(axis=axis)) + peak.squeeze(axis)


def softmax(logits: Floats) -> Floats:
    """Probabilities along the last axis."""
    odds = np.exp(logits - logits.max(axis=-1, keepdims=True))
    return odds / odds.sum(axis=-1, keepdims=True)


def sigmoid(logits: Floats) -> Floats:
    return (1 + np.tanh(logits / 2)) / 2
