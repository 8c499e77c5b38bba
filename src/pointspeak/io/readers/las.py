"""LAS and LAZ survey clouds, through laspy."""

import struct
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from pointspeak.io import limits
from pointspeak.io.clouds import Chunk, build_clouds, from_degrees
from pointspeak.io.columns import find_column
from pointspeak.io.faults import Objects, ReadError, cut_short
from pointspeak.io.isolation import isolated, still_working
from pointspeak.io.options import ReadOptions
from pointspeak.io.records import side_by_side

# The signature; the header's size, the points' offset and the number of records between them;
# the point format.
_START = struct.Struct("<4s90xHIIB")
_RECORD_HEADER_BYTES = 54
_COMPRESSED_BIT = 0x80
# A compressed block must span many of LAZ's chunks for all cores to have work.
_PLAIN_BLOCK_BYTES, _COMPRESSED_BLOCK_BYTES = 2**21, 2**25
_MODEL_TYPE_KEY, _GEOGRAPHIC_MODEL = 1024, 2


def read(path: Path, options: ReadOptions) -> Objects:
    with path.open("rb") as file:
        start = file.read(_START.size)
    if len(start) < _START.size or not start.startswith(b"LASF"):
        raise ReadError("it is not a LAS or LAZ file, or it is cut short in its header")
    _, header_size, offset, records, point_format = _START.unpack(start)
    if offset > path.stat().st_size or header_size + records * _RECORD_HEADER_BYTES > offset:
        raise ReadError("its header is damaged or cut short")
    is_compressed = point_format & _COMPRESSED_BIT
    yield from isolated(_read, path, options) if is_compressed else _read(path, options)


def _read(path: Path, options: ReadOptions) -> Objects:
    import laspy

    selection = laspy.DecompressionSelection.all()
    if options.split_by is None:
        selection = laspy.DecompressionSelection.base().decompress_z().decompress_rgb()
    try:
        reader = laspy.open(path, read_evlrs=False, decompression_selection=selection)
    except (laspy.LaspyException, ValueError, struct.error) as error:
        raise ReadError(f"its header is damaged ({error})") from None
    with reader:
        header = reader.header
        _check_count(header, path.stat().st_size)
        names = list(header.point_format.dimension_names)
        field = None if options.split_by is None else names[find_column(options.split_by, names)]
        chunks = _chunks(reader, field, has_color="red" in names)
        # The stored integers are exact, so only the points that are kept need scaling.
        results = build_clouds(
            chunks,
            split=field is not None,
            scale=header.scales.tolist(),
            offset=header.offsets.tolist(),
        )
        yield from map(from_degrees, results) if _is_in_degrees(header) else results


def _check_count(header: Any, size: int) -> None:
    if not header.are_points_compressed:
        # Extended records after the points must not be taken for more points.
        if header.number_of_evlrs and header.start_of_first_evlr >= header.offset_to_point_data:
            size = min(size, header.start_of_first_evlr)
        found = (size - header.offset_to_point_data) // header.point_format.size
        if header.point_count > found:
            raise cut_short(header.point_count, found, "points")
    limits.POINTS.check(header.point_count)


def _chunks(reader: Any, field: str | None, *, has_color: bool) -> Iterator[Chunk]:
    from lazrs import LazrsError

    header, found = reader.header, 0
    size = _COMPRESSED_BLOCK_BYTES if header.are_points_compressed else _PLAIN_BLOCK_BYTES
    try:
        for points in reader.chunk_iterator(max(1, size // header.point_format.size)):
            still_working()
            found += len(points)
            ids = None if field is None else np.asarray(points[field])
            if ids is not None and ids.ndim > 1:
                raise ReadError(f"its field {field!r} has several values for each point")
            colors = side_by_side(points.array, ("red", "green", "blue")) if has_color else None
            yield Chunk(side_by_side(points.array, ("X", "Y", "Z")), colors, ids)
    except LazrsError as error:
        raise ReadError(f"its compressed points are cut short or damaged ({error})") from None
    if found < header.point_count:
        raise cut_short(header.point_count, found, "points")


def _is_in_degrees(header: Any) -> bool:
    for record in header.vlrs:
        if wkt := getattr(record, "string", ""):
            return "GEOG" in wkt and "PROJ" not in wkt
        for key in getattr(record, "geo_keys", ()):
            if key.id == _MODEL_TYPE_KEY:
                return key.value_offset == _GEOGRAPHIC_MODEL
    return False
