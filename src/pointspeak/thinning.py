"""Small copies of shapes, which look the same in a picture but are cheap to keep."""

import math
from dataclasses import replace

import numpy as np

from pointspeak.arrays import Indices, Pixels
from pointspeak.shape import Shape


def thin(shape: Shape, limit: int) -> Shape:
    """A copy with at most `limit` points or faces, and a texture of like size."""
    if shape.faces is None:
        if len(shape.points) <= limit:
            return shape
        chosen = np.random.default_rng(0).choice(len(shape.points), limit, replace=False)
        colors = None if shape.colors is None else shape.colors[chosen]
        return Shape(shape.points[chosen], colors=colors)
    if len(shape.faces) > limit:
        return _merge_vertices(shape, shape.faces, limit)
    if shape.texture is None:
        return shape
    step = math.ceil(max(shape.texture.shape) / (2 * math.isqrt(limit)))
    return replace(shape, texture=shape.texture[::step, ::step].copy())


def _merge_vertices(shape: Shape, faces: Indices, limit: int) -> Shape:
    """Merge the vertices in each cell of a grid, coarser and coarser until the faces are few."""
    points, colors = shape.points, _vertex_colors(shape)
    corner, size = points.min(axis=0), np.ptp(points, axis=0).max()
    cells = 2 * math.isqrt(limit)
    while len(faces) > limit:
        x, y, z = ((points - corner) * (cells / size)).astype(np.int64).T
        cell = (x * (cells + 1) + y) * (cells + 1) + z
        _, kept, merged = np.unique(cell, return_index=True, return_inverse=True)
        faces = merged.astype(np.int32)[faces]
        faces = faces[(faces != np.roll(faces, 1, axis=1)).all(axis=1)]
        faces = faces[np.unique(np.sort(faces, axis=1), axis=0, return_index=True)[1]]
        points, colors = points[kept], None if colors is None else colors[kept]
        cells = cells * 3 // 4
    # Specks smaller than a cell leave no face, but still make a cloud.
    thinned = Shape(points, faces if len(faces) else None, colors)
    return thinned if len(faces) else thin(thinned, limit)


def _vertex_colors(shape: Shape) -> Pixels | None:
    if shape.texture is None or shape.uv is None:
        return shape.colors
    height, width, _ = shape.texture.shape
    columns, rows = np.floor(shape.uv * (width, height)).astype(np.int64).T
    return shape.texture[height - 1 - rows % height, columns % width]
