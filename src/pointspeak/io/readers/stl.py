"""STL meshes, as text or binary."""

import codecs
import re
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray

from pointspeak.io import limits
from pointspeak.io.faults import Objects, ReadError, cut_short, refuse_utf16
from pointspeak.io.files import bytes_left, open_file
from pointspeak.io.kernels import compiled
from pointspeak.io.meshes import Mesh, build_mesh, separate_faces
from pointspeak.io.options import ReadOptions
from pointspeak.io.records import stream_records
from pointspeak.io.tokens import Dialect, Lines, Positions, TextFile

_HEADER_BYTES = 84
_TRIANGLE = np.dtype([("normal", "V12"), ("corners", "V36"), ("color", "<u2")])
_ENDING = re.compile(rb"end\s?solid[^\n]*[\s\0\x1a]*\Z")
# What exporters leave in the colour field when they mean nothing by it.
_UNSET_COLORS = (0xFFFF, 0xCCCC)
_D, _E, _P, _S, _V, _X = b"depsvx"


def read(path: Path, options: ReadOptions) -> Objects:
    with open_file(path) as file:
        size = bytes_left(file)
        start = file.read(512)
        declared = int.from_bytes(start[80:_HEADER_BYTES], "little")
        # Binary files may begin with "solid" too.
        is_text = (
            size != _HEADER_BYTES + declared * _TRIANGLE.itemsize
            and start.removeprefix(codecs.BOM_UTF8).lstrip()[:5].lower() == b"solid"
            and b"\0" not in start[:-1]
        )
        file.seek(0 if is_text else _HEADER_BYTES)
        points, colors = (_text(file), None) if is_text else _binary(file, start, declared)
    mesh = Mesh(points, separate_faces(len(points) // 3), colors)
    yield build_mesh(mesh, owned=True)


def _binary(file: BinaryIO, start: bytes, count: int) -> tuple[NDArray[Any], NDArray[Any] | None]:
    if len(start) < _HEADER_BYTES:
        raise ReadError("it is not an STL file, or it is cut short in its header")
    found, spare = divmod(bytes_left(file), _TRIANGLE.itemsize)
    if count != found:
        refuse_utf16(start)
    if count > found:
        raise cut_short(count, found, "triangles")
    if count < found and not spare:
        if count:
            raise ReadError(f"its header declares {count:,} triangles, but it holds {found:,}")
        # A writer that streams cannot know the count in advance.
        count = found
    limits.TRIANGLES.check(count)
    corners, packed = np.empty(count, _TRIANGLE["corners"]), np.empty(count, np.uint16)
    done = 0
    for records in stream_records(file, _TRIANGLE, count):
        rows = slice(done, done := done + len(records))
        corners[rows], packed[rows] = records["corners"], records["color"]
    colors = _face_colors(packed, start[:80])
    return corners.view("<f4").reshape(-1, 3), None if colors is None else colors.repeat(3, axis=0)


def _face_colors(packed: NDArray[np.uint16], header: bytes) -> NDArray[Any] | None:
    """Five bits a channel. Materialise and VisCAM differ in their order and in the top bit."""
    default = header.partition(b"COLOR=")[2][:3]
    if len(default) == 3:
        is_own, shifts = packed < 0x8000, (0, 5, 10)
        is_own &= packed.any()
    elif packed.max(initial=0) >= 0x8000 and not np.isin(packed, _UNSET_COLORS).all():
        is_own, shifts, default = packed >= 0x8000, (10, 5, 0), bytes([200] * 3)
    else:
        return None
    channels = (packed[:, None] >> np.array(shifts, dtype=np.uint16) & 31) * 255 // 31
    return np.where(is_own[:, None], channels.astype(np.uint8), np.frombuffer(default, np.uint8))


def _text(file: BinaryIO) -> NDArray[Any]:
    blocks, loops, ending = [], 0, b""
    for lines in TextFile(file, Dialect()):
        tokens, solids, new_loops = _keywords(lines)
        loops += new_loops
        limits.TRIANGLES.check(loops)
        for solid in solids:
            tokens = _outside_name(lines, tokens, solid)
        if len(tokens) and tokens[-1] + 3 >= len(lines.starts):
            raise lines.fault(tokens[-1], "the file is cut short in a vertex")
        # Setting the bit for lower case leaves digits and signs below the letters.
        after = tokens[: tokens.searchsorted(len(lines.starts) - 4)] + 4
        if (is_extra := lines.data.take(lines.starts.take(after)) | 32 < ord("a")).any():
            raise lines.fault(after[is_extra.argmax()], "a vertex has more than three values")
        blocks.append(lines.numbers(np.add.outer((1, 2, 3), tokens)))
        ending = lines.text[-4096:].lower()
    if not _ENDING.search(ending):
        raise ReadError("the file is cut short: it does not end with 'endsolid'")
    points = np.concatenate(blocks, axis=1).T
    if len(points) != 3 * loops:
        raise ReadError(f"it has {len(points):,} vertices for {loops:,} facets, not three for each")
    return points


def _keywords(lines: Lines) -> tuple[Positions, Positions, int]:
    """The tokens that are "vertex", those that are "solid" or "endsolid", and the "endloop"s."""
    vertices, solids = np.empty((2, len(lines.starts)), dtype=np.intp)
    arrays: tuple[Any, ...] = (lines.data, lines.starts, lines.ends, vertices, solids)
    if lines.values is None:
        counts = _find_keywords(*(array.data for array in arrays))
    else:
        counts = compiled(_find_keywords)(*arrays)
    return vertices[: counts[0]], solids[: counts[1]], counts[2]


def _find_keywords(text: Any, starts: Any, ends: Any, vertices: Any, solids: Any) -> Any:
    """A word is known by its length and its first and last letters, in either case."""
    vertex_count = solid_count = loop_count = 0
    for token in range(len(starts)):
        first = text[starts[token]] | 32
        if first >= _E:
            word = (first, ends[token] - starts[token], text[ends[token] - 1] | 32)
            if word == (_V, 6, _X):
                vertices[vertex_count] = token
                vertex_count += 1
            elif word == (_E, 7, _P):
                loop_count += 1
            elif word == (_S, 5, _D) or word == (_E, 8, _D):
                solids[solid_count] = token
                solid_count += 1
    return vertex_count, solid_count, loop_count


def _outside_name(lines: Lines, tokens: Positions, solid: int) -> Positions:
    """A solid may have "vertex" in its name, which runs to the end of the line."""
    line = lines.first.searchsorted(solid, side="right") - 1
    start, end = tokens.searchsorted([solid, lines.first[line] + lines.widths[line]])
    # A whole solid may also stand on one line.
    return np.delete(tokens, slice(start, end)) if 0 < end - start < 3 else tokens
