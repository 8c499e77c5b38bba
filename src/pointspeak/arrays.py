"""Names for the array types that cross module boundaries."""

import numpy as np
from numpy.typing import NDArray

type Floats = NDArray[np.float32]
type Doubles = NDArray[np.float64]
type Indices = NDArray[np.int32]
type Pixels = NDArray[np.uint8]


def unit(vectors: Floats) -> Floats:
    """Scale each vector along the last axis to length 1; a zero vector stays zero."""
    lengths = np.linalg.norm(vectors, axis=-1, keepdims=True)
    return vectors / np.maximum(lengths, np.float32(1e-12))
