"""Wavefront OBJ meshes and clouds, with the colours and textures of their MTL files."""

import re
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pointspeak.io import limits
from pointspeak.io.clouds import Chunk, group_rows
from pointspeak.io.faults import Objects, ReadError
from pointspeak.io.files import open_file
from pointspeak.io.meshes import Mesh, build_mesh, joined_chunks
from pointspeak.io.options import ReadOptions
from pointspeak.io.polygons import triangulate
from pointspeak.io.readers.mtl import Material, read_materials
from pointspeak.io.scenes import join
from pointspeak.io.textures import read_texture
from pointspeak.io.tokens import COMMENT, Dialect, Lines, TextFile, spans

_SLASH = ord("/")
_NO_UV = -1


@dataclass(slots=True)
class _Contents:
    """What the lines read so far hold. Indices count from 0."""

    vertices: list[Chunk] = field(default_factory=list)
    uv: list[NDArray[Any]] = field(default_factory=list)
    sizes: list[NDArray[Any]] = field(default_factory=list)
    indices: list[NDArray[Any]] = field(default_factory=list)
    uv_indices: list[NDArray[Any]] = field(default_factory=list)
    libraries: list[str] = field(default_factory=list)
    # Each `usemtl`: the number of faces before it, and its name.
    uses: list[tuple[int, str]] = field(default_factory=lambda: [(0, "")])
    vertex_count: int = 0
    uv_count: int = 0
    face_count: int = 0
    has_nurbs: bool = False


def read(path: Path, options: ReadOptions) -> Objects:
    contents = _Contents()
    with open_file(path) as file:
        text = TextFile(file, Dialect(also_blank=b"/", clean=_clean))
        for lines in text:
            ends_in_a_face = _add(contents, lines)
            if ends_in_a_face and not text.ends_in_newline and contents.sizes[-1][-1] < 3:
                raise ReadError("the file is cut short in its last face")
    if not contents.vertex_count:
        raise ReadError("it holds no vertices")
    if contents.has_nurbs:
        raise ReadError("it has NURBS surfaces, which cannot be read; export it as polygons")
    points, colors, _ = joined_chunks(_drained(contents.vertices))
    mesh = Mesh(points, colors=colors)
    yield build_mesh(_with_faces(mesh, contents, path) if contents.face_count else mesh)


def _clean(text: bytes) -> bytes:
    def unless_in_name(comment: re.Match[bytes]) -> bytes:
        start = text.rfind(b"\n", 0, comment.start()) + 1
        is_name = text[start : comment.start()].lstrip().startswith((b"usemtl", b"mtllib"))
        return comment[0] if is_name else b""

    if b"#" in text:
        text = COMMENT.sub(unless_in_name, text)
    return text.replace(b"\\\n", b" ") if b"\\" in text else text


def _add(contents: _Contents, lines: Lines) -> bool:
    """Take in a block. Returns whether its last line is a face."""
    data, starts = lines.data, lines.starts.take(lines.first)
    letters, lengths = data.take(starts) | 32, lines.ends.take(lines.first) - starts
    is_v = letters == ord("v")
    vertex_lines = np.flatnonzero(is_v & (lengths == 1))
    uv_lines = np.flatnonzero(is_v & (lengths == 2) & (data.take(starts + 1) | 32 == ord("t")))
    face_lines = np.flatnonzero((letters == ord("f")) & (lengths == 1))

    # Their vertices are control points, which would pass for a cloud.
    maybe_surfaces = lines.first[(lengths == 4) & (letters == ord("s"))]
    contents.has_nurbs |= "surf" in map(lines.word, maybe_surfaces)
    for line in np.flatnonzero((lengths == 6) & ((letters == ord("u")) | (letters == ord("m")))):
        keyword, *rest = lines.text[starts[line] : lines.text.index(b"\n", starts[line])].split()
        name = b" ".join(rest).decode(errors="surrogateescape")
        if keyword == b"usemtl":
            contents.uses.append((contents.face_count + int(face_lines.searchsorted(line)), name))
        elif keyword == b"mtllib":
            contents.libraries.append(name)
    if len(face_lines):
        vertices_before = contents.vertex_count + vertex_lines.searchsorted(face_lines)
        uv_before = contents.uv_count + uv_lines.searchsorted(face_lines)
        _add_faces(contents, lines[face_lines], vertices_before, uv_before)
    if len(vertex_lines):
        own = lines[vertex_lines]
        colors = own.optional_columns(range(4, 7)) if own.widths.max() >= 7 else None
        contents.vertices.append(Chunk(own.columns(range(1, 4)), colors))
    if len(uv_lines):
        contents.uv.append(lines[uv_lines].optional_columns(range(1, 3)).astype(np.float32))
    contents.vertex_count += len(vertex_lines)
    contents.uv_count += len(uv_lines)
    contents.face_count += len(face_lines)
    limits.VERTICES.check(max(contents.vertex_count, contents.uv_count))
    limits.TRIANGLES.check(contents.face_count)
    return bool(len(face_lines)) and face_lines[-1] == len(lines) - 1


def _add_faces(
    contents: _Contents, lines: Lines, vertices_before: NDArray[Any], uv_before: NDArray[Any]
) -> None:
    sizes = lines.widths - 1
    tokens = spans(lines.first + 1, sizes)
    has_slashes = b"/" in lines.text
    if has_slashes:
        # A corner reads vertex, vertex/uv, vertex/uv/normal or vertex//normal.
        corners = np.flatnonzero(lines.data.take(lines.starts.take(tokens) - 1) != _SLASH)
        tokens, sizes = tokens[corners], np.diff(corners.searchsorted(np.cumsum(sizes)), prepend=0)
    contents.sizes.append(sizes.astype(np.int32))
    contents.indices.append(_from_zero(lines.integers(tokens), vertices_before, sizes))

    uv = np.broadcast_to(np.int32(_NO_UV), len(tokens))
    if has_slashes and (contents.libraries or len(contents.uses) > 1):
        ends = lines.ends.take(tokens)
        has_uv = lines.data.take(ends) == _SLASH
        has_uv &= lines.starts.take(tokens + 1, mode="clip") == ends + 1
        uv = np.zeros(len(tokens), dtype=np.int32)
        uv[has_uv] = lines.integers(tokens[has_uv] + 1)
        uv = _from_zero(uv, uv_before, sizes)
    contents.uv_indices.append(uv)


def _from_zero(indices: NDArray[Any], before: NDArray[Any], sizes: NDArray[Any]) -> NDArray[Any]:
    """OBJ counts from 1, or backwards from the last entry before the face."""
    if indices.min(initial=0) >= 0:
        return indices - 1
    return np.where(indices < 0, indices + before.repeat(sizes), indices - 1).astype(np.int32)


def _with_faces(mesh: Mesh, contents: _Contents, path: Path) -> Mesh:
    indices = np.concatenate(_drained(contents.indices))
    triangles = triangulate(mesh.points, np.concatenate(_drained(contents.sizes)), indices)
    mesh = replace(mesh, faces=triangles.of_corners(indices))
    known = read_materials(path, contents.libraries)
    firsts, names = zip(*contents.uses, strict=True)
    materials = list(dict.fromkeys(known.get(name, Material()) for name in names))
    if materials == [Material()] or not mesh.has_faces:
        return mesh

    places = {material: number for number, material in enumerate(materials)}
    numbers = np.array([places[known.get(name, Material())] for name in names], dtype=np.int32)
    numbers = triangles.of_polygons(numbers.repeat(np.diff(firsts, append=contents.face_count)))
    # The added row stands in for a missing or wrong index.
    uv = np.concatenate([*_drained(contents.uv), np.zeros((1, 2), dtype=np.float32)])
    uv_indices = triangles.of_corners(np.concatenate(_drained(contents.uv_indices)))
    uv_indices[(uv_indices < 0) | (uv_indices >= len(uv))] = _NO_UV
    del indices, triangles
    decoded = cache(read_texture)
    parts = []
    for number, rows in group_rows(numbers):
        color, file = materials[int(number)]
        part = mesh.only(rows)
        texture = decoded(file) if file and (uv_indices[rows] != _NO_UV).any() else None
        if texture is not None:
            part = part.with_corner_uv(uv[uv_indices[rows]], texture)
        elif color is not None and part.colors is None:
            part = part.with_color(color)
        parts.append(part)
    return join(parts)


def _drained[Item](items: list[Item]) -> list[Item]:
    """Hand over a list's items, so that they are freed once they have been joined."""
    taken, items[:] = items[:], []
    return taken
