"""Lets a collection's objects inform each other."""

import numpy as np
from scipy.sparse import csr_array

from pointspeak.arrays import Floats, log_sum_exp, softmax
from pointspeak.scoring.features import distance_blocks

_NEIGHBOURS = 8
_ALIKE, _FALL_OFF = 0.12, 5  # squared distances: a link is full up to here, then fades
_SHARING, _AGREEMENT, _CROWDING = 0.7, 2.5, 8
_ROUNDS = 15


def pool_evidence(logits: Floats, descriptors: Floats) -> Floats:
    """`(objects, classes)` probabilities, from each object's own logits and its look-alikes'.

    Look-alikes share their logits and then pull toward one label. A label that draws far more
    objects than others is held back, but only as far as the collection proves to be even.
    """
    if len(logits) < 2:
        return softmax(logits)
    links = _links(descriptors)
    degree = links.sum(axis=1)[:, None]
    own = shared = (logits - log_sum_exp(logits, axis=1)[:, None]).clip(-12)
    for _ in range(3):
        shared = (own + _SHARING * (links @ shared)) / (1 + _SHARING * degree)

    beliefs = softmax(shared)
    shares = beliefs.mean(axis=0)
    evenness = np.exp(-shares @ np.log(shares + 1e-9)) / len(shares)
    handicap = np.zeros_like(shares)
    for _ in range(_ROUNDS):
        sizes = np.log(beliefs.sum(axis=0) + 5)
        excess = (sizes - beliefs.mean(axis=0) @ sizes).clip(-1)
        handicap = (handicap + _CROWDING * evenness**4 * excess) / 2
        pull = (_AGREEMENT * (links @ beliefs) - degree * handicap) / (degree + 1)
        beliefs = (beliefs + softmax(shared + pull)) / 2
    return beliefs.astype(np.float32)


def _links(descriptors: Floats) -> csr_array:
    """Symmetric weights between each object and its nearest others."""
    count = len(descriptors)
    kept = min(_NEIGHBOURS, count - 1)
    nearest, distances = np.empty((count, kept), np.intp), np.empty((count, kept), np.float32)
    for rows, block in distance_blocks(descriptors, descriptors):
        np.fill_diagonal(block[:, rows], np.inf)
        nearest[rows] = np.argpartition(block, kept - 1, axis=1)[:, :kept]
        distances[rows] = np.take_along_axis(block, nearest[rows], axis=1)
    # In a small collection the nearest object is often of another class.
    weights = np.exp(-_FALL_OFF * (distances - _ALIKE).clip(0)) * (count / (count + 30))
    starts = np.arange(count + 1) * kept
    links = csr_array((weights.ravel(), nearest.ravel(), starts), shape=(count, count))
    return (links + links.T) / 2
