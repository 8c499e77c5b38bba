"""Points stored as rows of named fields: PLY, PCD, raw LiDAR scans and structured arrays."""

from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray

from pointspeak.io import limits
from pointspeak.io.clouds import Chunk
from pointspeak.io.columns import Layout, find_color, find_column, find_position, listed
from pointspeak.io.faults import ReadError, cut_short
from pointspeak.io.files import bytes_left
from pointspeak.io.options import Column

BLOCK_BYTES = 2**21
_SPLAT_COLOR = ("f_dc_0", "f_dc_1", "f_dc_2")
# The constant spherical harmonic, which carries a Gaussian splat's colour.
_SPLAT_COLOR_SCALE = 0.28209479


def stream_records(
    file: BinaryIO, dtype: np.dtype[Any], count: int, what: str = "points"
) -> Iterator[NDArray[Any]]:
    """Yield `count` binary records in blocks, having checked that the file holds them all."""
    if count * dtype.itemsize > (left := bytes_left(file)):
        raise cut_short(count, max(left, 0) // dtype.itemsize, what)
    limits.POINTS.check(count)
    step = max(1, BLOCK_BYTES // dtype.itemsize)
    for start in range(0, count, step):
        rows = min(step, count - start)
        yield np.frombuffer(file.read(rows * dtype.itemsize), dtype, rows)


@lru_cache(maxsize=64)
def named_layout(names: tuple[str, ...], split: Column | None) -> Layout:
    """Find the fields by name. `color` has a single entry for colours packed into one number."""
    position = find_position(names)
    if position is None:
        raise ReadError(f"it has no x, y and z fields; it has {listed(names) or 'none'}")
    lower = [name.lower() for name in names]
    color = find_color(names)
    for others in (_SPLAT_COLOR, ("rgb",), ("rgba",)):
        if color is None and set(others) <= set(lower):
            color = tuple(map(lower.index, others))
    return Layout(position, color, None if split is None else find_column(split, names))


def record_chunks(
    blocks: Iterable[NDArray[Any]], names: Sequence[str], layout: Layout
) -> Iterator[Chunk]:
    """Turn structured arrays, which have at least the layout's fields, into chunks."""
    for records in blocks:
        colors = None
        if layout.color is not None:
            colors = _colors(records, [names[index] for index in layout.color])
        yield Chunk(
            side_by_side(records, [names[index] for index in layout.position]),
            colors,
            None if layout.instance is None else records[names[layout.instance]],
        )


def as_records(columns: dict[str, NDArray[Any]]) -> NDArray[Any]:
    """Join named columns into a structured array."""
    count = len(next(iter(columns.values()), ()))
    fields = [(name, values.dtype, values.shape[1:]) for name, values in columns.items()]
    records = np.empty(count, fields)
    for name, values in columns.items():
        records[name] = values
    return records


def side_by_side(records: NDArray[Any], names: Sequence[str]) -> NDArray[Any]:
    """Some fields as an `(n, len(names))` array: a view, if they are neighbours of one type."""
    if view := _joint_field(records.dtype, *names):
        return records.view(view)["joint"]
    return np.array([records[name] for name in names]).T


@lru_cache(maxsize=64)
def _joint_field(dtype: np.dtype[Any], *names: str) -> np.dtype[Any] | None:
    """A record of the same size with those fields as one, if they allow it."""
    assert dtype.fields is not None
    kind, first = dtype.fields[names[0]][:2]
    if any(dtype[name].shape for name in names):
        raise ReadError(f"its fields {listed(names)} are not single numbers")
    if dtype.hasobject or any(
        dtype.fields[name][:2] != (kind, first + index * kind.itemsize)
        for index, name in enumerate(names)
    ):
        return None
    field = {"names": ["joint"], "formats": [(kind, len(names))], "offsets": [first]}
    return np.dtype({**field, "itemsize": dtype.itemsize})  # type: ignore[call-overload]


def _colors(records: NDArray[Any], names: Sequence[str]) -> NDArray[Any] | None:
    if len(names) == 3:
        colors = side_by_side(records, names)
        is_splat = names[0].lower() == _SPLAT_COLOR[0]
        return (0.5 + _SPLAT_COLOR_SCALE * colors).clip(0, 1) if is_splat else colors
    packed = records[names[0]]
    if packed.ndim > 1:
        return packed[:, :3] if packed.shape[1] >= 3 else None
    if packed.dtype.itemsize == 8:
        # Text gives the same four bytes either as an integer or as the float that they spell.
        whole = (packed == np.floor(packed)) & (packed >= 0) & (packed < 2**32)
        packed = np.where(whole, packed.astype(np.uint32), packed.astype(np.float32).view("u4"))
    elif packed.dtype.itemsize != 4:
        return None
    bits = packed.view(packed.dtype.byteorder.replace("|", "=") + "u4").astype("<u4")
    return bits.view(np.uint8).reshape(-1, 4)[:, 2::-1]
