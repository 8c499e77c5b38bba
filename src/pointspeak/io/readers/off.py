"""OFF meshes, with colours on vertices or faces."""

import re
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pointspeak.io import limits
from pointspeak.io.clouds import Chunk, build_cloud
from pointspeak.io.colors import UNPAINTED, to_bytes
from pointspeak.io.faults import Objects, ReadError
from pointspeak.io.files import open_file
from pointspeak.io.headers import parse_count
from pointspeak.io.meshes import Mesh, build_mesh, joined_chunks
from pointspeak.io.options import ReadOptions
from pointspeak.io.polygons import check_sizes, triangulate
from pointspeak.io.tokens import Dialect, Lines, TextFile, spans, without_comments

# ModelNet runs the counts on straight after the keyword, which may also be left out.
_HEADER = re.compile(r"(?:(?:ST)?(?P<flags>[CN]*)OFF|(?=\d))\s*(?P<counts>.*)", re.IGNORECASE)


def read(path: Path, options: ReadOptions) -> Objects:
    with open_file(path) as file:
        text = TextFile(file, Dialect(clean=without_comments))
        header = _HEADER.fullmatch(" ".join(_next_words(text)))
        if not header or header["counts"].upper().startswith("BINARY"):
            raise ReadError("it is not a three-dimensional OFF text file")
        counts = header["counts"].split()
        while len(counts) < 2:
            counts += _next_words(text)
        vertices, faces = parse_count(counts[0], "vertices"), parse_count(counts[1], "faces")
        flags = (header["flags"] or "").upper()
        red = (6 if "N" in flags else 3) if "C" in flags else None
        chunks = (_vertices(lines, red) for lines in text.take(vertices, "vertices"))
        if not vertices or not faces:
            yield build_cloud(chunks)
            return
        limits.VERTICES.check(vertices)
        limits.TRIANGLES.check(faces)
        points, colors, _ = joined_chunks(chunks)
        blocks = [_faces(lines) for lines in text.take(faces, "faces")]
    sizes, indices = (np.concatenate([block[part] for block in blocks]) for part in range(2))
    triangles = triangulate(points, sizes, indices)
    mesh = Mesh(points, triangles.of_corners(indices), colors)
    face_colors = np.concatenate([block[2] for block in blocks])
    if colors is None and (is_painted := ~np.isnan(face_colors[:, 0])).any():
        painted = np.full(face_colors.shape, UNPAINTED, dtype=np.uint8)
        painted[is_painted] = to_bytes(face_colors[is_painted])
        mesh = mesh.with_face_colors(triangles.of_polygons(painted))
    yield build_mesh(mesh)


def _next_words(text: TextFile) -> list[str]:
    return next(text.take(1, "header lines")).words(0)


def _vertices(lines: Lines, red: int | None) -> Chunk:
    points = lines.columns(range(3))
    return Chunk(points, None if red is None else lines.optional_columns(range(red, red + 3)))


def _faces(lines: Lines) -> tuple[NDArray[Any], NDArray[Any], NDArray[Any]]:
    sizes = lines.integers(lines.first)
    check_sizes(sizes)
    lines.require(sizes.astype(np.intp) + 1)
    colors = np.full((len(lines), 3), np.nan, dtype=np.float32)
    if len(painted := np.flatnonzero(lines.widths >= sizes + 4)):
        colors[painted] = lines.numbers((lines.first + sizes)[painted, None] + np.arange(1, 4))
    return sizes, lines.integers(spans(lines.first + 1, sizes)), colors
