"""The PLY container: a header, then elements whose rows hold numbers and lists of numbers."""

from collections.abc import Collection, Iterator
from typing import Any, BinaryIO, NamedTuple

import numpy as np
from numpy.typing import NDArray

from pointspeak.io import limits
from pointspeak.io.faults import ReadError, cut_short
from pointspeak.io.files import bytes_left
from pointspeak.io.headers import read_header
from pointspeak.io.kernels import compiled, is_worth_compiling
from pointspeak.io.polygons import check_sizes
from pointspeak.io.readers.ply_header import TEXT, Element, Row, parse_header
from pointspeak.io.records import as_records, stream_records
from pointspeak.io.tokens import Dialect, Lines, TextFile, spans

_DIALECT = Dialect()
_NO_RECORDS = as_records({})


class Ragged(NamedTuple):
    """One list for each row: their lengths, and all their values in turn."""

    lengths: NDArray[Any]
    values: NDArray[Any]


class Block(NamedTuple):
    """Some rows: their single numbers as a structured array, and their lists by name."""

    records: NDArray[Any]
    lists: dict[str, Ragged]


class PlyFile:
    """An open PLY file. Its elements must be read in order."""

    def __init__(self, file: BinaryIO) -> None:
        header = read_header(file, b"end_header", "PLY")
        self._order, self.elements, self.textures = parse_header(header.decode(errors="replace"))
        self._file = file
        is_text = self._order == TEXT
        self._text = TextFile(file, _DIALECT, header.count(b"\n") + 1) if is_text else None

    def read(self, element: Element, wanted: Collection[str]) -> Iterator[Block]:
        """Yield the next element's rows, with at least the wanted properties."""
        row = element.row
        if not element.size or not row.properties:
            return
        if self._text:
            for lines in self._text.take(element.size, element.rows):
                yield _even_text_block(lines, row) or _text_block(lines, element, wanted)
        elif row.list_names:
            yield from self._binary_lists(element, wanted)
        else:
            for records in stream_records(self._file, row.stored, element.size, element.rows):
                yield Block(records, {})

    def _binary_lists(self, element: Element, wanted: Collection[str]) -> Iterator[Block]:
        layout = element.row.sizes
        start, size = self._file.tell(), bytes_left(self._file)
        least_row = sum(length or value for length, value in layout)
        if element.size * least_row > size:
            raise ReadError(
                f"the file is cut short: it is too small for its {element.size:,} {element.rows}"
            )
        limits.UNPACKED_BYTES.check(size)
        data = self._file.read()

        def walk(rows: int) -> tuple[NDArray[np.int64], int]:
            offsets = np.empty((rows, len(layout)), dtype=np.int64)
            if rows > 1 and is_worth_compiling(size):
                array = np.frombuffer(data, dtype=np.uint8)
                used = compiled(_walk_lists)(array, np.array(layout), self._order == ">", offsets)
            else:
                used = _walk_lists(data, layout, self._order == ">", offsets)
            if used < 0:
                raise cut_short(element.size, -1 - used, element.rows)
            return offsets, used

        first_row, row_bytes = walk(1)
        used = row_bytes * element.size
        block = _even_block(data, element, first_row[0].tolist(), row_bytes, wanted)
        if block is None:
            offsets, used = walk(element.size)
            block = _uneven_block(data, element, offsets, wanted)
        self._file.seek(start + used)
        yield block


def _even_text_block(lines: Lines, row: Row) -> Block | None:
    """A short cut for what most files have: rows of numbers alone, or of one even list."""
    if (row.list_names and len(row.properties) > 1) or (grid := lines.grid()) is None:
        return None
    if not row.list_names:
        if grid.shape[1] != len(row.names):
            return None
        # A view would keep all of the scanner's working space.
        return Block(grid.copy().view(row.parsed)[:, 0], {})
    whole, length = grid.astype(np.int32), grid.shape[1] - 1
    lengths = whole[:, 0].copy()
    if np.count_nonzero(lengths != length) or np.count_nonzero(whole.astype(np.float64) != grid):
        return None
    values = _packed(whole, len(whole), whole.itemsize, whole.strides[0], whole.dtype, length)
    return Block(_NO_RECORDS, {row.list_names[0]: Ragged(lengths, values)})


def _packed(
    data: Any, rows: int, offset: int, row_bytes: int, kind: np.dtype[Any], length: int
) -> NDArray[Any]:
    """Gather a list of `length` values from each row."""
    if not length:
        return np.empty(0, kind)
    # Each list is copied as one opaque item, which is several times faster.
    item = f"V{length * kind.itemsize}"
    return np.ndarray(rows, item, data, offset, (row_bytes,)).copy().view(kind)


def _text_block(lines: Lines, element: Element, wanted: Collection[str]) -> Block:
    singles, lists = {}, {}
    at, ends = lines.first, lines.first + lines.widths
    for name, kind, length_kind in element.row.properties:
        if length_kind is None:
            if name in wanted:
                singles[name] = at
            at = at + 1
            continue
        if name not in wanted and (at == ends).all():
            # Some exporters declare a list for each vertex, and write none.
            continue
        if (at >= ends).any():
            lines.require(at + 1 - lines.first)
        lengths = lines.integers(at)
        check_sizes(lengths)
        first, at = at + 1, at + 1 + lengths
        if name in wanted:
            lines.require(at - lines.first)
            parse = lines.numbers if kind.kind == "f" else lines.integers
            lists[name] = Ragged(lengths, parse(spans(first, lengths)))
    if (at > ends).any():
        lines.require(at - lines.first)
    return Block(as_records({name: lines.numbers(at) for name, at in singles.items()}), lists)


def _walk_lists(data: Any, layout: Any, is_big_endian: bool, offsets: NDArray[np.int64]) -> int:
    """Find each property of each row of a binary PLY element whose lists vary in length.

    Args:
        data: The bytes from the element's start.
        layout: For each property, the bytes in its length (0 if it is no list) and in a value.
        offsets: `(rows, properties)`, to be filled.

    Returns:
        The bytes used, or -1 minus the number of whole rows if the data ends early.
    """
    at = 0
    for row in range(offsets.shape[0]):
        for column in range(offsets.shape[1]):
            length_bytes, value_bytes = layout[column][0], layout[column][1]
            offsets[row, column] = at
            if at + length_bytes > len(data):
                return -1 - row
            length = 0 if length_bytes else 1
            for byte in range(length_bytes):
                length = (
                    256 * length + data[at + (byte if is_big_endian else length_bytes - 1 - byte)]
                )
            at += length_bytes + length * value_bytes
            if at > len(data):
                return -1 - row
    return at


def _even_block(
    data: bytes, element: Element, offsets: list[int], row_bytes: int, wanted: Collection[str]
) -> Block | None:
    """View rows whose lists are all as long as the first row's; None if they are not."""
    if row_bytes * element.size > len(data):
        return None
    singles, lists = {}, {}
    for (name, kind, length_kind), offset in zip(element.row.properties, offsets, strict=True):
        column = np.ndarray(element.size, length_kind or kind, data, offset, (row_bytes,))
        if length_kind is None:
            if name in wanted:
                singles[name] = column
            continue
        lengths = column.copy()
        length = lengths.item(0)
        if length < 0 or np.count_nonzero(lengths != length):
            return None
        if name in wanted:
            start = offset + lengths.itemsize
            values = _packed(data, len(lengths), start, row_bytes, kind, length)
            lists[name] = Ragged(lengths, values)
    return Block(as_records(singles) if singles else _NO_RECORDS, lists)


def _uneven_block(
    data: bytes, element: Element, offsets: NDArray[np.int64], wanted: Collection[str]
) -> Block:
    def gather(kind: np.dtype[Any], places: NDArray[Any]) -> NDArray[Any]:
        return np.ndarray(max(0, len(data) - kind.itemsize + 1), kind, data, 0, (1,))[places]

    singles, lists = {}, {}
    for (name, kind, length_kind), at in zip(element.row.properties, offsets.T, strict=True):
        if name in wanted and length_kind is None:
            singles[name] = gather(kind, at)
        elif name in wanted and length_kind is not None:
            lengths = gather(length_kind, at).astype(np.int64)
            check_sizes(lengths)
            places = spans(at + length_kind.itemsize, lengths, kind.itemsize)
            lists[name] = Ragged(lengths, gather(kind, places))
    return Block(as_records(singles), lists)
