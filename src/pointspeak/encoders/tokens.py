"""A tower's input: the tokens of several pictures or texts, packed end to end.

Matrix products, which are most of the work, then waste nothing on padding. Only attention lays
the tokens out as one padded row an item, through tables of their places in the pack.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pointspeak.arrays import Floats, Indices

HIDDEN = np.float32(-1e4)
"""The bias of a token that gets no attention. It is finite in half precision."""

SIZE_STEP = 16
"""Sizes are rounded up to this, as runtimes compile and keep kernels for each size they meet."""

type Pack = dict[str, NDArray[Any]]


@dataclass(frozen=True, slots=True, eq=False)
class Tokens:
    """One picture or text: `own` tokens, then one for each group of blank patches; t in all.

    Where a tower pools one of its tokens, that one comes first.

    Attributes:
        embedded: `(own, width)` position embeddings, plus the words' for a text.
        bias: `(1 or t, t)`, added to attention scores: the log of each token's weight.
        pool_bias: `(n, t)`, the same for each of the n features that are pooled.
        patches: `(own, 3 * patch * patch)` normalised pixels of a picture.
        groups: `(t - own, positions)`, each blank patch's share in each group.
    """

    embedded: Floats
    bias: Floats
    pool_bias: Floats
    patches: Floats | None = None
    groups: Floats | None = None

    def __len__(self) -> int:
        return self.bias.shape[1]


def in_batches(items: Iterable[Tokens], limit: int) -> Iterator[list[Tokens]]:
    """Consecutive items, each batch closed once it has `limit` tokens."""
    batch: list[Tokens] = []
    for item in items:
        batch.append(item)
        if sum(map(len, batch)) >= limit:
            yield batch
            batch = []
    if batch:
        yield batch


def pack(items: Sequence[Tokens]) -> Pack:
    """The inputs of `Transformer.forward`: all own tokens first, then all groups."""
    packed: Pack = {"embedded": _concatenate([item.embedded for item in items])}
    count = own_count = len(packed["embedded"])
    own = rows = _ranges([len(item.embedded) for item in items], start=0)
    if patches := [item.patches for item in items if item.patches is not None]:
        packed["patches"] = _concatenate(patches)
    if groups := [item.groups for item in items if item.groups is not None]:
        packed["groups"] = _concatenate(groups)
        count += len(packed["groups"])
        rows = _join(own, _ranges([len(shares) for shares in groups], start=own_count))
        packed["early_slots"], packed["early_places"] = _layout(own, own_count)
        # Early layers append a white picture's keys to the pack's: one for every position.
        blanks = [own_count + np.flatnonzero(shares.any(axis=0)) for shares in groups]
        packed["early_keys"] = np.stack(_join(own, blanks))

    packed["slots"], packed["places"] = _layout(rows, count)
    longest, features = packed["slots"].shape[1], len(items[0].pool_bias)
    queries = max(len(item.bias) for item in items)
    packed["bias"] = _biases([item.bias for item in items], longest if queries > 1 else 1, longest)
    packed["pool_bias"] = _biases([item.pool_bias for item in items], features, longest)
    packed["pooled"] = packed["slots"][:, :1].repeat(features, axis=1)
    packed["probes"] = np.zeros_like(packed["pooled"])
    return packed


def _rounded(size: int) -> int:
    return size + -size % SIZE_STEP


def _concatenate(parts: list[Floats]) -> Floats:
    count = sum(map(len, parts))
    return np.concatenate([*parts, np.zeros((_rounded(count) - count, parts[0].shape[1]), "f4")])


def _ranges(lengths: list[int], start: int) -> list[Indices]:
    places = np.arange(start, start + sum(lengths), dtype=np.int32)
    return np.split(places, np.cumsum(lengths)[:-1])


def _join(starts: list[Indices], ends: Sequence[NDArray[np.integer]]) -> list[Indices]:
    return [np.concatenate(parts, dtype=np.int32) for parts in zip(starts, ends, strict=True)]


def _layout(rows: list[Indices], count: int) -> tuple[Indices, Indices]:
    """The tokens in padded rows, and the flat place of each of `count` tokens in those rows."""
    slots = np.zeros((len(rows), _rounded(max(map(len, rows)))), np.int32)
    places = np.zeros(count, np.int32)
    for index, row in enumerate(rows):
        slots[index, : len(row)] = row
        places[row] = index * slots.shape[1] + np.arange(len(row))
    return slots, places


def _biases(biases: list[Floats], queries: int, keys: int) -> Floats:
    """`(items, 1, queries, keys)`, with the padding hidden."""
    stacked = np.full((len(biases), 1, queries, keys), HIDDEN)
    for target, bias in zip(stacked, biases, strict=True):
        target[0, : bias.shape[0], : bias.shape[1]] = bias
    return stacked
