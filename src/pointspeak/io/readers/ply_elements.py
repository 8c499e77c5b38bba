"""The PLY container: a header, then elements whose rows hold numbers and lists of numbers."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from typing import Any, BinaryIO, NamedTuple

import numpy as np
from numpy.typing import NDArray

from pointspeak.io import limits
from pointspeak.io.faults import ReadError, cut_short
from pointspeak.io.headers import parse_count, read_header
from pointspeak.io.kernels import compiled, is_worth_compiling
from pointspeak.io.polygons import check_sizes
from pointspeak.io.records import as_records, bytes_left, stream_records
from pointspeak.io.tokens import Dialect, Lines, TextFile, spans

_BYTE_ORDERS = {"ascii": "=", "binary_little_endian": "<", "binary_big_endian": ">"}
_TYPES = {
    name: code
    for code, names in {
        "i1": "char int8",
        "u1": "uchar uint8",
        "i2": "short int16",
        "u2": "ushort uint16",
        "i4": "int int32",
        "u4": "uint uint32",
        "i8": "int64",
        "u8": "uint64",
        "f2": "half float16",
        "f4": "float float32",
        "f8": "double float64",
    }.items()
    for name in names.split()
}


class Property(NamedTuple):
    name: str
    kind: np.dtype[Any]
    length_kind: np.dtype[Any] | None = None


class Ragged(NamedTuple):
    """One list for each row: their lengths, and all their values in turn."""

    lengths: NDArray[Any]
    values: NDArray[Any]


class Block(NamedTuple):
    """Some rows: their single numbers as a structured array, and their lists by name."""

    records: NDArray[Any]
    lists: dict[str, Ragged]


@dataclass(slots=True)
class Element:
    name: str
    count: int
    properties: list[Property] = field(default_factory=list)

    @property
    def names(self) -> list[str]:
        """Those of the properties that are not lists."""
        return [one.name for one in self.properties if one.length_kind is None]

    @property
    def rows(self) -> str:
        return {"vertex": "vertices", "face": "faces"}.get(self.name, f"rows of {self.name[:40]}")


class PlyFile:
    """An open PLY file. Its elements must be read in order."""

    def __init__(self, file: BinaryIO) -> None:
        header = read_header(file, b"end_header", "PLY")
        self.elements: list[Element] = []
        self.textures: list[str] = []
        self._file = file
        self._order = ""
        lines = [words for words in header if words]
        if lines[0][0].lower() != "ply":
            raise ReadError("it is not a PLY file")
        for keyword, *words in lines:
            self._declare(keyword.lower(), words)
        if not self._order:
            raise ReadError("its header names no PLY format")
        self._text = TextFile(file, Dialect(), len(header) + 1) if self._order == "=" else None

    def read(self, element: Element, wanted: Collection[str]) -> Iterator[Block]:
        """Yield the next element's rows, with at least the wanted properties."""
        if not element.count or not element.properties:
            return
        if self._text:
            for lines in self._text.take(element.count, element.rows):
                yield _text_block(lines, element, wanted)
        elif len(element.names) == len(element.properties):
            dtype = np.dtype([(one.name, one.kind) for one in element.properties])
            for records in stream_records(self._file, dtype, element.count, element.rows):
                yield Block(records, {})
        else:
            yield from self._binary_lists(element, wanted)

    def _declare(self, keyword: str, words: list[str]) -> None:
        match keyword, words:
            case "format", [name, *_]:
                self._order = _BYTE_ORDERS.get(name.lower(), "")
            case "comment", [tag, *name] if tag.lower() == "texturefile":
                self.textures.append(" ".join(name))
            case "element", [name, count]:
                self.elements.append(Element(name.lower(), parse_count(count, name[:40])))
            case "property", ["list", length, kind, name] if self.elements:
                length_kind = self._kind(length)
                if length_kind.kind == "f" or length_kind.itemsize > 4:
                    raise ReadError(f"its header gives a list a length of type {length}")
                self._add(Property(name, self._kind(kind), length_kind))
            case "property", [kind, *name] if name and self.elements:
                self._add(Property(" ".join(name), self._kind(kind)))
            case "element" | "property", _:
                raise ReadError(f"its header has a damaged line: {keyword} {' '.join(words)[:60]}")

    def _kind(self, name: str) -> np.dtype[Any]:
        if name.lower() not in _TYPES:
            raise ReadError(f"its header has the unknown type {name[:40]!r}")
        return np.dtype(self._order + _TYPES[name.lower()])

    def _add(self, new: Property) -> None:
        properties = self.elements[-1].properties
        limits.FIELDS.check(len(properties) + 1)
        if any(one.name == new.name for one in properties):
            new = new._replace(name=f"{new.name} {len(properties)}")
        properties.append(new)

    def _binary_lists(self, element: Element, wanted: Collection[str]) -> Iterator[Block]:
        layout = [
            (one.length_kind.itemsize if one.length_kind else 0, one.kind.itemsize)
            for one in element.properties
        ]
        start, size = self._file.tell(), bytes_left(self._file)
        least_row = sum(length or value for length, value in layout)
        if element.count * least_row > size:
            raise ReadError(
                f"the file is cut short: it is too small for its {element.count:,} {element.rows}"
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
                raise cut_short(element.count, -1 - used, element.rows)
            return offsets, used

        first_row, row_bytes = walk(1)
        used = row_bytes * element.count
        block = _even_block(data, element, first_row[0].tolist(), row_bytes, wanted)
        if block is None:
            offsets, used = walk(element.count)
            block = _uneven_block(data, element, offsets, wanted)
        self._file.seek(start + used)
        yield block


def _text_block(lines: Lines, element: Element, wanted: Collection[str]) -> Block:
    singles, lists = {}, {}
    at, ends = lines.first, lines.first + lines.widths
    for name, kind, length_kind in element.properties:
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
    if row_bytes * element.count > len(data):
        return None
    singles, lists = {}, {}
    for (name, kind, length_kind), offset in zip(element.properties, offsets, strict=True):
        column = np.ndarray(element.count, length_kind or kind, data, offset, (row_bytes,))
        if length_kind is None:
            if name in wanted:
                singles[name] = column
            continue
        lengths = column.copy()
        check_sizes(lengths[:1])
        if (lengths != lengths[0]).any():
            return None
        if name in wanted:
            # Each list is copied as one opaque item, which is several times faster.
            item = np.dtype((np.void, int(lengths[0]) * kind.itemsize))
            packed = np.ndarray(len(lengths), item, data, offset + lengths.itemsize, (row_bytes,))
            values = packed.copy().view(kind) if lengths[0] else np.empty(0, kind)
            lists[name] = Ragged(lengths, values)
    return Block(as_records(singles), lists)


def _uneven_block(
    data: bytes, element: Element, offsets: NDArray[np.int64], wanted: Collection[str]
) -> Block:
    def gather(kind: np.dtype[Any], places: NDArray[Any]) -> NDArray[Any]:
        return np.ndarray(max(0, len(data) - kind.itemsize + 1), kind, data, 0, (1,))[places]

    singles, lists = {}, {}
    for (name, kind, length_kind), at in zip(element.properties, offsets.T, strict=True):
        if name in wanted and length_kind is None:
            singles[name] = gather(kind, at)
        elif name in wanted and length_kind is not None:
            lengths = gather(length_kind, at).astype(np.int64)
            check_sizes(lengths)
            places = spans(at + length_kind.itemsize, lengths, kind.itemsize)
            lists[name] = Ragged(lengths, gather(kind, places))
    return Block(as_records(singles), lists)
