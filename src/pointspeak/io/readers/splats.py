"""Gaussian splats as a cloud of their centres."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pointspeak.io.clouds import CHUNK_ROWS, Chunk, Cloud
from pointspeak.io.faults import ReadError, cut_short
from pointspeak.io.records import side_by_side
from pointspeak.shape import Shape

type Splats = tuple[Chunk, NDArray[Any]]

_LEAST_VISIBLE_OPACITY = 0.05
_SPLATS_IN_A_CHUNK = 256


def build(blocks: Iterable[Splats]) -> Shape:
    """Measure all the centres, but keep those that can be seen: training leaves clear strays."""
    everything, visible = Cloud(), Cloud()
    for (points, colors, _), opacity in blocks:
        everything.add(points, colors)
        seen = opacity >= _LEAST_VISIBLE_OPACITY
        visible.add(points[seen], None if colors is None else colors[seen])
    whole = everything.finish()
    try:
        return replace(visible.finish(), measures=whole.measures)
    except ReadError:
        return whole


def unpack(packed: NDArray[Any], ranges: NDArray[Any]) -> Iterator[Splats]:
    """Decode PlayCanvas's compressed splats, stored as fractions of their chunk's ranges."""
    if len(packed) > len(ranges) * _SPLATS_IN_A_CHUNK:
        raise cut_short(len(packed), len(ranges) * _SPLATS_IN_A_CHUNK, "splats")
    for start in range(0, len(packed), CHUNK_ROWS):
        rows = packed[start : start + CHUNK_ROWS]
        own = ranges[np.arange(start, start + len(rows)) // _SPLATS_IN_A_CHUNK]
        points = _within(own, "xyz", _fractions(rows["packed_position"], (11, 10, 11)))
        rgba = _fractions(rows["packed_color"], (8, 8, 8, 8))
        has_color_ranges = "min_r" in (ranges.dtype.names or ())
        colors = _within(own, "rgb", rgba[:, :3]) if has_color_ranges else rgba[:, :3]
        yield Chunk(points, colors.clip(0, 1)), rgba[:, 3]


def _fractions(words: NDArray[Any], bits: tuple[int, ...]) -> NDArray[Any]:
    masks = 2 ** np.array(bits) - 1
    return (words.astype(np.int64)[:, None] >> 32 - np.cumsum(bits) & masks) / masks


def _within(ranges: NDArray[Any], axes: str, fractions: NDArray[Any]) -> NDArray[Any]:
    low, high = (side_by_side(ranges, [f"{end}_{axis}" for axis in axes]) for end in ("min", "max"))
    return low + fractions * (high - low)
