"""Finding the points among the named arrays of an NPZ or HDF5 file."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from math import prod
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pointspeak.errors import ShapeError
from pointspeak.io import limits
from pointspeak.io.batches import Rows, holds_points, read_array
from pointspeak.io.columns import find_position, listed, plain_name
from pointspeak.io.faults import Objects, ReadError
from pointspeak.io.meshes import Mesh, build_mesh
from pointspeak.io.options import ReadOptions
from pointspeak.io.polygons import triangulate

# An array of points, and the arrays beside it.
type Choice = tuple[Rows, dict[str, Rows]]

# In order of preference.
_POINTS = (
    *("points", "pointcloud", "pointclouds", "xyz", "vertices", "verts", "pos", "positions"),
    *("coords", "coord", "coordinates", "cloud", "clouds", "pc", "pcs", "pts", "data", "v", "x"),
)
_COLORS = ("colors", "colours", "color", "colour", "rgb", "vertexcolors")
_FACES = ("faces", "triangles", "f")
_NOT_POINTS = ("normal", "color", "colour", "rgb", "face", "triangle", "label", "mask", "feat")


@dataclass(frozen=True, slots=True)
class _Columns:
    """Separate x, y and z arrays, seen as one."""

    axes: list[Rows]

    @property
    def shape(self) -> tuple[int, ...]:
        return (*self.axes[0].shape, 3)

    @property
    def dtype(self) -> np.dtype[Any]:
        return np.result_type(*(axis.dtype for axis in self.axes))

    def __getitem__(self, rows: slice, /) -> NDArray[Any]:
        return np.stack([axis[rows] for axis in self.axes], axis=-1)


def read_bundle(arrays: Mapping[str, Rows], options: ReadOptions) -> Objects:
    """Yield the objects in arrays named by paths such as `scan1/points`."""
    groups: dict[str, dict[str, Rows]] = {}
    for path, array in arrays.items():
        group, _, name = path.rpartition("/")
        groups.setdefault(group, {})[name] = array
    if (wanted := options.array_name) is not None:
        group, _, name = wanted.strip("/").rpartition("/")
        if name not in groups.get(group, {}):
            raise ReadError(f"it has no array {wanted!r}; it has {listed(list(arrays))}")
        chosen = {wanted: (groups[group][name], groups[group])}
    else:
        chosen = _choose(groups, options)
    if not chosen:
        found = listed([f"{name} {array.shape}" for name, array in arrays.items()]) or "no arrays"
        raise ReadError(f"it has no array of (n, 3) or (objects, n, 3) numbers; it has {found}")
    if len(chosen) == 1:
        yield from _read(*next(iter(chosen.values())), options)
        return
    for name, (array, siblings) in chosen.items():
        try:
            for result in _read(array, siblings, options):
                item = name if result.item is None else f"{name}/{result.item}"
                if isinstance(result, ShapeError):
                    yield ShapeError("", result.cause, item)
                else:
                    yield replace(result, item=item)
        except ReadError as error:
            yield ShapeError("", str(error), name)


def _choose(groups: dict[str, dict[str, Rows]], options: ReadOptions) -> dict[str, Choice]:
    """In each group, the array named as points usually are; failing any, all that could be."""
    named: dict[str, Choice] = {}
    others: dict[str, Choice] = {}
    for group, siblings in groups.items():
        fitting = {name: array for name, array in siblings.items() if _fits(array, options)}
        axes = [list(siblings.values())[at] for at in find_position(list(siblings)) or ()]
        if axes and len({axis.shape for axis in axes}) == 1 and _fits(_Columns(axes), options):
            named[group or "xyz"] = (_Columns(axes), siblings)
        elif (array := _named(fitting, _POINTS)) is not None:
            named[group or "points"] = (array, siblings)
        else:
            for name, array in fitting.items():
                is_matrix = array.shape[-2:] in ((3, 3), (3, 4), (4, 4))
                if not is_matrix and not any(word in name.lower() for word in _NOT_POINTS):
                    others[f"{group}/{name}".lstrip("/")] = (array, {})
    return named or others


def _fits(array: Rows, options: ReadOptions) -> bool:
    if array.dtype.names:
        return find_position(array.dtype.names) is not None
    is_real = array.dtype.kind in "fiu"
    return is_real and len(array.shape) <= 3 and holds_points(array.shape, options)


def _named(arrays: Mapping[str, Rows], names: Iterable[str]) -> Rows | None:
    plain = {plain_name(name): array for name, array in arrays.items()}
    return next((plain[name] for name in names if name in plain), None)


def _read(points: Rows, siblings: dict[str, Rows], options: ReadOptions) -> Objects:
    shape = points.shape
    colors = _named(siblings, _COLORS)
    if colors is not None and not (
        colors.dtype.kind in "fiu" and colors.shape in ((*shape[:-1], 3), (*shape[:-1], 4))
    ):
        colors = None
    instances = None
    if isinstance(options.split_by, str) and not points.dtype.names:
        instances = _named(siblings, [plain_name(options.split_by)])
        if instances is None or instances.shape not in (shape[:1], (*shape[:1], 1)):
            raise ReadError(f"it has no array {options.split_by!r} with a value for each point")
    faces = _named(siblings, _FACES)
    if faces is None or options.split_by is not None or not _is_mesh(points, faces):
        yield from read_array(points, options, colors, instances)
        return
    limits.VERTICES.check(shape[0])
    limits.TRIANGLES.check(faces.shape[0])
    vertices, indices = points[:], faces[:].ravel()
    triangles = triangulate(vertices, np.full(faces.shape[0], faces.shape[1]), indices)
    own_colors = None if colors is None else colors[:][:, :3]
    yield build_mesh(Mesh(vertices, triangles.of_corners(indices), own_colors))


def _is_mesh(points: Rows, faces: Rows) -> bool:
    has_polygons = faces.dtype.kind in "iu" and faces.shape[1:] in ((3,), (4,))
    return has_polygons and points.shape[1:] == (3,) and prod(faces.shape + points.shape) > 0
