"""Arrays of points: one cloud or a batch, in memory or read from a file in slices."""

import math
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from pointspeak.io import limits
from pointspeak.io.clouds import Chunk, build_cloud, build_clouds
from pointspeak.io.columns import POINT_TO_COLUMNS, Layout, find_column, guess_color
from pointspeak.io.faults import Objects, ReadError, as_item
from pointspeak.io.options import ReadOptions
from pointspeak.io.records import BLOCK_BYTES, named_layout, record_chunks
from pointspeak.shape import Shape

# Position, then perhaps colour, normal, intensity, class and the like.
MOST_COLUMNS = 16


class Rows(Protocol):
    """An array that is read in slices along its first axis, in order."""

    @property
    def shape(self) -> tuple[int, ...]: ...
    @property
    def dtype(self) -> np.dtype[Any]: ...
    def __getitem__(self, rows: slice, /) -> NDArray[Any]: ...


def read_array(
    array: Rows, options: ReadOptions, colors: Rows | None = None, instances: Rows | None = None
) -> Objects:
    """Yield the cloud in an `(n, 3+)` or `(3, n)` array, or each in a batch of such arrays.

    `colors` and `instances`, if given, have a row for each point.
    """
    shape = array.shape
    split = options.split_by is not None
    if array.dtype.names:
        if len(shape) not in (1, 2):
            raise ReadError(f"expected a list of records, not an array of shape {shape}")
        names = array.dtype.names
        blocks = (block.ravel() for block, _, _ in _slices(array, None, None))
        chunks = record_chunks(blocks, names, named_layout(names, options.split_by))
        yield from build_clouds(chunks, split=split)
        return
    if array.dtype.kind not in "fiu":
        raise ReadError(f"expected an array of real numbers, not of {array.dtype}")
    if 0 in shape:
        raise ReadError("it holds no points")
    if len(shape) not in (2, 3) or not holds_points(shape, options):
        raise ReadError(
            f"expected points of shape (n, 3) or (objects, n, 3), not {shape}"
            + (f"; {POINT_TO_COLUMNS}" if len(shape) == 2 and shape[1] > 3 else "")
        )
    if len(shape) == 2:
        limits.POINTS.check(max(shape))
        if _is_transposed(shape):
            limits.UNPACKED_BYTES.check(math.prod(shape) * array.dtype.itemsize)
            array, colors = array[:].T, None
        yield from build_clouds(_chunks(array, options, colors, instances), split=split)
        return
    if split:
        raise ReadError("it is a batch of objects already, so --split-by does not apply")
    limits.OBJECTS.check(shape[0])
    limits.UNPACKED_BYTES.check(math.prod(shape[1:]) * array.dtype.itemsize)
    item = 0
    for block, block_colors, _ in _slices(array, colors, None):
        if _is_transposed(shape):
            block, block_colors = block.mT, None
        for index, points in enumerate(block):
            own_colors = None if block_colors is None else block_colors[index]
            result = as_item(item, partial(build_cloud, _chunks(points, options, own_colors, None)))
            is_alone = shape[0] == 1
            yield replace(result, item=None) if is_alone and isinstance(result, Shape) else result
            item += 1


def holds_points(shape: tuple[int, ...], options: ReadOptions) -> bool:
    """Whether the last two axes can be points and their columns, in either order."""
    widest = math.inf if options.chosen_columns else MOST_COLUMNS
    return len(shape) >= 2 and (3 <= shape[-1] <= widest or _is_transposed(shape))


def _is_transposed(shape: tuple[int, ...]) -> bool:
    return shape[-2] in (3, 6) and shape[-1] > MOST_COLUMNS


def _slices(array: Rows, colors: Rows | None, instances: Rows | None) -> Iterator[Chunk]:
    row_bytes = math.prod(array.shape[1:]) * array.dtype.itemsize
    step = max(1, BLOCK_BYTES // max(1, row_bytes))
    for start in range(0, array.shape[0], step):
        rows = slice(start, start + step)
        yield Chunk(
            array[rows],
            None if colors is None else colors[rows][..., :3],
            None if instances is None else instances[rows].ravel(),
        )


def _chunks(
    array: Rows, options: ReadOptions, colors: Rows | None, instances: Rows | None
) -> Iterator[Chunk]:
    layout = None
    for block, block_colors, ids in _slices(array, colors, instances):
        layout = layout or _layout(block, options, has_instances=instances is not None)
        if block_colors is None and layout.color:
            block_colors = block[:, layout.color]
        points = block[:, :3] if layout.position == (0, 1, 2) else block[:, layout.position]
        # NumPy has no fast arithmetic for float16.
        points = points.astype(np.float32) if points.dtype.itemsize < 4 else points
        yield Chunk(
            points, block_colors, ids if layout.instance is None else block[:, layout.instance]
        )


def _layout(block: NDArray[Any], options: ReadOptions, *, has_instances: bool) -> Layout:
    names = [""] * block.shape[1]
    split = None if has_instances else options.split_by
    instance = None if split is None else find_column(split, names)
    # Columns given by name are meant for the text tables in the same call.
    chosen = options.chosen_columns
    if chosen and all(isinstance(column, int) for column in chosen):
        found = tuple(find_column(column, names) for column in chosen)
        return Layout(found[:3], found[3:] or None, instance)
    return Layout((0, 1, 2), guess_color(block[:1000]), instance)
