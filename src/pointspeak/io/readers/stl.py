"""STL meshes, as text or binary."""

import codecs
import re
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray

from pointspeak.io import limits
from pointspeak.io.faults import Objects, ReadError, cut_short
from pointspeak.io.meshes import Mesh, build_mesh, separate_faces
from pointspeak.io.options import ReadOptions
from pointspeak.io.records import bytes_left, stream_records
from pointspeak.io.tokens import Dialect, Lines, Positions, TextFile

_HEADER_BYTES = 84
_TRIANGLE = np.dtype([("normal", "V12"), ("corners", "V36"), ("color", "<u2")])
_ENDING = re.compile(rb"end\s?solid[^\n]*[\s\0\x1a]*\Z", re.IGNORECASE)
# What exporters leave in the colour field when they mean nothing by it.
_UNSET_COLORS = (0xFFFF, 0xCCCC)


def read(path: Path, options: ReadOptions) -> Objects:
    with path.open("rb") as file:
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
    blocks, loops, ending = [np.empty((0, 3))], 0, b""
    for lines in TextFile(file, Dialect()):
        letters = lines.data.take(lines.starts) | 32
        tokens, closers, openers = (np.flatnonzero(letters == letter) for letter in b"ves")
        tokens = _find(lines, tokens, b"vertex")
        loops += len(_find(lines, closers, b"endloop"))
        limits.TRIANGLES.check(loops)
        for token in (*_find(lines, openers, b"solid"), *_find(lines, closers, b"endsolid")):
            tokens = _outside_name(lines, tokens, token)
        if len(tokens) and tokens[-1] + 3 >= len(lines.starts):
            raise lines.fault(tokens[-1], "the file is cut short in a vertex")
        # Setting the bit for lower case leaves digits and signs below the letters.
        after = tokens[: tokens.searchsorted(len(letters) - 4)] + 4
        if (is_extra := letters.take(after) < ord("a")).any():
            raise lines.fault(after[is_extra.argmax()], "a vertex has more than three values")
        blocks.append(lines.numbers(np.stack([tokens + 1, tokens + 2, tokens + 3], axis=1)))
        ending = lines.text[-4096:]
    if not _ENDING.search(ending):
        raise ReadError("the file is cut short: it does not end with 'endsolid'")
    points = np.concatenate(blocks)
    if len(points) != 3 * loops:
        raise ReadError(f"it has {len(points):,} vertices for {loops:,} facets, not three for each")
    return points


def _find(lines: Lines, tokens: Positions, word: bytes) -> Positions:
    """Of the tokens that begin as a keyword does, those that are it, in either case."""
    starts = lines.starts.take(tokens)
    is_match = lines.data.take(starts + len(word) - 1, mode="clip") | 32 == word[-1]
    is_match &= lines.ends.take(tokens) - starts == len(word)
    return tokens if is_match.all() else tokens.compress(is_match)


def _outside_name(lines: Lines, tokens: Positions, solid: int) -> Positions:
    """A solid may have "vertex" in its name, which runs to the end of the line."""
    line = lines.first.searchsorted(solid, side="right") - 1
    start, end = tokens.searchsorted([solid, lines.first[line] + lines.widths[line]])
    # A whole solid may also stand on one line.
    return np.delete(tokens, slice(start, end)) if 0 < end - start < 3 else tokens
