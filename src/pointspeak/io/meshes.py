"""Checked, centred triangle meshes."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from pointspeak.arrays import Floats, Indices, Pixels
from pointspeak.io import limits
from pointspeak.io.bounds import BLOCK_ROWS, Bounds
from pointspeak.io.clouds import Chunk, build_cloud
from pointspeak.io.colors import point_colors
from pointspeak.io.faults import ReadError
from pointspeak.io.kernels import compiled, is_busy
from pointspeak.shape import Shape


@dataclass(frozen=True, slots=True, eq=False)
class Mesh:
    """Geometry as a file gives it: like a Shape, but unchecked and with any number types.

    `faces` is None for points alone. `texture` counts only together with `uv`.
    """

    points: NDArray[Any]
    faces: NDArray[Any] | None = None
    colors: NDArray[Any] | None = None
    uv: NDArray[Any] | None = None
    texture: Pixels | None = None

    @property
    def has_faces(self) -> bool:
        return self.faces is not None and len(self.faces) > 0

    def check(self) -> None:
        if self.faces is not None:
            check_indices(self.faces, len(self.points))

    def with_vertices(self, rows: NDArray[Any], faces: NDArray[Any] | None) -> Mesh:
        """Keep the vertices at `rows`, which the new `faces` index."""
        check_indices(rows, len(self.points))
        colors, uv = (None if values is None else values[rows] for values in (self.colors, self.uv))
        return Mesh(self.points[rows], faces, colors, uv, self.texture)

    def only(self, rows: NDArray[Any] | slice) -> Mesh:
        """Keep some faces, and the vertices that they use."""
        assert self.faces is not None
        faces = self.faces[rows]
        check_indices(faces, len(self.points))
        if faces.size * 8 < len(self.points):
            used, faces = np.unique(faces, return_inverse=True)
            return self.with_vertices(used, faces.reshape(-1, 3))
        is_used = _used(faces, len(self.points))
        renumbered = (np.cumsum(is_used, dtype=np.int32) - 1)[faces]
        return self.with_vertices(np.flatnonzero(is_used), renumbered)

    def unwelded(self) -> Mesh:
        """Give each face three vertices of its own, so that it can have its own colour or uv."""
        assert self.faces is not None
        return self.with_vertices(self.faces.ravel(), separate_faces(len(self.faces)))

    def with_corner_uv(self, uv: NDArray[Any], texture: Pixels | None) -> Mesh:
        """Texture the mesh from `(m, 3, 2)` coordinates. Only vertices on a seam are repeated."""
        assert self.faces is not None
        corners, uv = self.faces.ravel(), uv.reshape(-1, 2)
        usual = np.zeros((len(self.points), 2), dtype=uv.dtype)
        usual[corners] = uv
        on_seam = np.flatnonzero((usual[corners, 0] != uv[:, 0]) | (usual[corners, 1] != uv[:, 1]))
        faces = corners.astype(np.int32)
        faces[on_seam] = len(usual) + np.arange(len(on_seam))
        rows = np.concatenate([np.arange(len(usual)), corners[on_seam].astype(np.intp)])
        mesh = self.with_vertices(rows, faces.reshape(-1, 3))
        return replace(mesh, uv=np.concatenate([usual, uv[on_seam]]), texture=texture)

    def with_color(self, color: ArrayLike) -> Mesh:
        """Paint the whole mesh in one 0..255 colour."""
        return replace(self, colors=np.broadcast_to(np.asarray(color, np.uint8), self.points.shape))

    def with_face_colors(self, colors: NDArray[Any]) -> Mesh:
        """Paint each face with its row of `(m, 3)` colours."""
        painted = point_colors(colors)
        if painted is None:
            return self
        if (painted == painted[0]).all():
            return self.with_color(painted[0])
        return replace(self.unwelded(), colors=painted.repeat(3, axis=0))


def joined_chunks(chunks: Iterable[Chunk]) -> Chunk:
    """All of a mesh's vertices. They have colours only if every chunk has."""
    points, colors, _ = zip(*chunks, strict=True)
    has_colors = all(block is not None for block in colors)
    return Chunk(np.concatenate(points), np.concatenate(colors) if has_colors else None)


def separate_faces(count: int) -> Indices:
    """The `(count, 3)` faces of a mesh that lists three vertices for each triangle."""
    return np.arange(3 * count, dtype=np.int32).reshape(-1, 3)


def check_indices(indices: NDArray[Any], count: int) -> None:
    if indices.size and not (indices.min() >= 0 and indices.max() < count):
        raise ReadError(f"a face uses a vertex that is not among the {count:,} in the file")


def build_mesh(mesh: Mesh, *, owned: bool = False) -> Shape:
    """Make a shape. Faces with a NaN or infinite vertex go, and so do vertices of no face.

    With `owned`, float32 points are centred in place.
    """
    if mesh.faces is None or not len(mesh.faces):
        return build_cloud([Chunk(mesh.points, mesh.colors)])
    limits.VERTICES.check(len(mesh.points))
    limits.TRIANGLES.check(len(mesh.faces))
    check_indices(mesh.faces, len(mesh.points))
    faces = np.ascontiguousarray(mesh.faces, dtype=np.int32)

    bounds = Bounds()
    finite = bounds.add(mesh.points)
    counted = bounds.measures()
    if finite is not None:
        faces = faces[finite[faces].all(axis=1)]
        if not len(faces):
            raise ReadError("every face has a NaN or infinite vertex")
    measures = counted
    if np.count_nonzero(_used(faces, len(mesh.points))) < len(mesh.points):
        mesh = replace(mesh, faces=faces).only(slice(None))
        faces = np.ascontiguousarray(mesh.faces, dtype=np.int32)
        bounds = Bounds()
        bounds.add(mesh.points)
        measures = replace(bounds.measures(), points=counted.points, dropped=counted.dropped)

    points = bounds.centered(mesh.points, max(measures.extent), in_place=owned)
    if not _has_area(points, faces):
        raise ReadError("none of its faces has any area, so it has no surface")
    uv = None
    if mesh.uv is not None and mesh.texture is not None:
        uv = np.nan_to_num(mesh.uv.astype(np.float32, order="C"), posinf=0, neginf=0)
    texture = None if uv is None else mesh.texture
    return Shape(points, faces, point_colors(mesh.colors), uv, texture, measures=measures)


def _used(faces: NDArray[Any], count: int) -> NDArray[np.bool_]:
    """Which vertices the faces use. Their indices must have been checked."""
    is_used = np.zeros(count, dtype=bool)
    if faces.dtype == np.int32 and is_busy(faces.nbytes):
        compiled(_mark)(faces.ravel(), is_used)
        return is_used
    for start in range(0, len(faces), BLOCK_ROWS):
        is_used[faces[start : start + BLOCK_ROWS].ravel().astype(np.intp)] = True
    return is_used


def _mark(indices: Indices, is_used: NDArray[np.bool_]) -> None:
    for place in range(len(indices)):
        is_used[np.uint32(indices[place])] = True


def _has_area(points: Floats, faces: Indices) -> bool:
    # The first face nearly always settles it, and otherwise the first few.
    a, b, c = points.take(faces[0], axis=0).tolist()
    sides = math.dist(a, b), math.dist(b, c), math.dist(c, a)
    if sum(sides) > 2.0001 * max(sides):
        return True
    starts = [0, *range(16, len(faces), BLOCK_ROWS)]
    for start, end in zip(starts, [*starts[1:], len(faces)], strict=True):
        corners = points[faces[start:end]].astype(np.float64)
        first, second = corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]
        lengths = np.vecdot(first, first) * np.vecdot(second, second)
        if (lengths - np.vecdot(first, second) ** 2 > 1e-12 * lengths).any():
            return True
    return False
