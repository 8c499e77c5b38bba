"""The Point Cloud Library's PCD files: text, binary and compressed."""

import struct
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray

from pointspeak.io import limits
from pointspeak.io.bounds import BLOCK_ROWS
from pointspeak.io.clouds import build_clouds
from pointspeak.io.faults import Objects, ReadError, cut_short
from pointspeak.io.files import bytes_left, open_file
from pointspeak.io.headers import parse_count, read_header
from pointspeak.io.options import ReadOptions
from pointspeak.io.readers import lzf
from pointspeak.io.records import as_records, named_layout, record_chunks, stream_records
from pointspeak.io.tokens import Dialect, TextFile, without_comments

_TYPES = ("f2", "f4", "f8", "i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8")
_DIALECT = Dialect(clean=without_comments)


def read(path: Path, options: ReadOptions) -> Objects:
    with open_file(path) as file:
        lines = read_header(file, rb"data[ \t]+\w+", "PCD").decode(errors="replace").split("\n")
        header = {words[0].upper(): words[1:] for words in map(str.split, lines) if words}
        fields = header.get("FIELDS") or header.get("COLUMNS") or []
        dtype = _record(
            tuple(fields),
            tuple(header.get("SIZE", "4" * len(fields))),
            tuple(header.get("TYPE", "F" * len(fields))),
            tuple(header.get("COUNT", "1" * len(fields))),
        )
        count, encoding = _count(header), header["DATA"][0].lower()
        names = dtype.names or ()
        layout = named_layout(names, options.split_by)
        wanted = list(dict.fromkeys(names[column] for column in layout.used))
        match encoding:
            case "ascii":
                text = TextFile(file, _DIALECT, len(lines))
                blocks = _text_records(text, dtype, count, wanted)
            case "binary":
                blocks = stream_records(file, dtype, count)
            case "binary_compressed":
                blocks = _compressed_records(file, dtype, count, wanted)
            case _:
                raise ReadError(f"its header names the unknown encoding {encoding[:40]!r}")
        chunks = record_chunks(blocks, names, layout)
        yield from build_clouds(chunks, split=layout.instance is not None)


@lru_cache(maxsize=16)
def _record(
    names: tuple[str, ...], sizes: tuple[str, ...], kinds: tuple[str, ...], counts: tuple[str, ...]
) -> np.dtype[Any]:
    limits.FIELDS.check(len(names))
    if not len(names) == len(sizes) == len(kinds) == len(counts):
        raise ReadError("FIELDS, SIZE, TYPE and COUNT in its header differ in length")
    fields: dict[str, Any] = {}
    for name, size, kind, repeats in zip(names, sizes, kinds, counts, strict=True):
        if (code := kind.lower() + size) not in _TYPES:
            raise ReadError(f"its header gives {name[:40]!r} the unknown type {code[:40]!r}")
        count = parse_count(repeats, "values in a field")
        limits.FIELDS.check(count)
        # Every stretch of padding is named "_".
        name = f"{name} {len(fields)}" if name in fields else name
        fields[name] = "<" + code if count == 1 else ("<" + code, count)
    return np.dtype(list(fields.items()))


def _count(header: dict[str, list[str]]) -> int:
    def number(key: str) -> int | None:
        return parse_count(header[key][0], "points") if header.get(key) else None

    points, width = number("POINTS"), number("WIDTH")
    count = points or (width or 0) * (number("HEIGHT") or 1)
    if not count:
        raise ReadError("it holds no points")
    return count


def _text_records(
    text: TextFile, dtype: np.dtype[Any], count: int, wanted: list[str]
) -> Iterator[NDArray[Any]]:
    columns, width = {}, 0
    for name in dtype.names or ():
        columns[name] = width
        # The library leaves padding out of text.
        if name.split()[0] != "_":
            width += dtype[name].itemsize // dtype[name].base.itemsize
    for lines in text.take(count, "points"):
        lines.require(width)
        yield as_records({name: lines.numbers(lines.first + columns[name]) for name in wanted})


def _compressed_records(
    file: BinaryIO, dtype: np.dtype[Any], count: int, wanted: list[str]
) -> Iterator[NDArray[Any]]:
    if bytes_left(file) < 8:
        raise cut_short(count, 0, "points")
    packed, unpacked = struct.unpack("<II", file.read(8))
    if packed > bytes_left(file):
        raise cut_short(packed, bytes_left(file), "bytes of compressed points")
    fields = {name: dtype[name] for name in dtype.names or ()}
    if unpacked != count * dtype.itemsize:
        fields = {name: kind for name, kind in fields.items() if name.split()[0] != "_"}
    expected = count * sum(kind.itemsize for kind in fields.values())
    if unpacked != expected or unpacked > packed * lzf.BEST_COMPRESSION:
        raise ReadError(f"its compressed data cannot hold the {count:,} points that it declares")
    data = lzf.decompress(file.read(packed), unpacked)
    # Each field's values for all the points come together.
    columns, offset = {}, 0
    for name, kind in fields.items():
        columns[name] = np.ndarray(count, kind, data, offset)
        offset += count * kind.itemsize
    for start in range(0, count, BLOCK_ROWS):
        yield as_records({name: columns[name][start : start + BLOCK_ROWS] for name in wanted})
