"""The way in: any source becomes named shapes or named errors."""

import os
import stat
from collections.abc import Generator
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from pointspeak.errors import ModelError, ShapeError
from pointspeak.io import limits
from pointspeak.io.faults import Objects, ReadError, cause_of
from pointspeak.io.formats import FORMATS
from pointspeak.io.memory import describe, read_memory
from pointspeak.io.options import Columns, ReadOptions
from pointspeak.shape import Shape

if TYPE_CHECKING:
    from trimesh.parent import Geometry

type Source = str | os.PathLike[str] | Shape | ArrayLike | Geometry

_DEFAULTS = ReadOptions()
# Damaged numbers overflow; the checks on the finished shape deal with that.
_next_object = np.errstate(all="ignore")(next)


def load(source: Source, *, columns: Columns | None = None) -> Shape:
    """Read the one object in a file, an `(n, 3)` array, a trimesh object or a shape.

    Args:
        source: What to read.
        columns: Where x, y and z are in a table, as names or as positions counted from 1.

    Raises:
        ShapeError: The source is unreadable, empty or degenerate, or holds several objects.
    """
    objects = read_objects(source, _DEFAULTS if columns is None else ReadOptions(columns))
    first = next(objects)
    if next(objects, None) is not None:
        objects.close()
        raise ShapeError(
            first.name, "it holds several objects; pointspeak.io.read_objects yields each"
        )
    if isinstance(first, ShapeError):
        raise first
    return first


def read_objects(source: Source, options: ReadOptions = _DEFAULTS) -> Generator[Shape | ShapeError]:
    """Yield a shape or an error for each object in a source, and at least one of them.

    Bad input never raises. Several threads may read different sources at once.
    """
    item = source.item if isinstance(source, Shape) else None
    path = None
    if isinstance(source, Path):
        name, path = str(source), source
    elif isinstance(source, str | os.PathLike):
        name, path = os.fsdecode(source), Path(source)
    else:
        name = describe(source)
    found = False
    try:
        objects = read_memory(source, options) if path is None else _read_file(path, options)
        while (result := _next_object(objects, None)) is not None:
            found = True
            if isinstance(result, ShapeError):
                yield ShapeError(name, result.cause, result.item)
            else:
                yield result if result is source else _named(result, name)
        if not found:
            raise ReadError("it holds no points")
    except Exception as error:
        failure = ShapeError(name, cause_of(error), item)
        failure.__cause__ = None if isinstance(error, ReadError | ModelError) else error
        yield failure


def _named(shape: Shape, name: str) -> Shape:
    geometry = (shape.points, shape.faces, shape.colors, shape.uv, shape.texture)
    return Shape(*geometry, name, shape.item, shape.measures)


def _read_file(path: Path, options: ReadOptions) -> Objects:
    status = path.stat()
    if stat.S_ISDIR(status.st_mode):
        os.scandir(path).close()
        raise ReadError("it is a folder, and no 3D file was read from it")
    if not stat.S_ISREG(status.st_mode):
        raise ReadError("it is not a regular file")
    kind = FORMATS.get(path.suffix.lower())
    if kind is None:
        raise ReadError(f"its suffix is none of those that can be read: {' '.join(FORMATS)}")
    if not status.st_size:
        raise ReadError("the file is empty")
    if status.st_size < 200 and path.read_bytes().startswith(b"version https://git-lfs"):
        raise ReadError("it is only a Git LFS pointer; fetch the file with `git lfs pull`")
    limits.FILE_BYTES.check(status.st_size)
    if options.split_by is not None and not kind.has_fields:
        raise ReadError(f"{path.suffix} files have no fields for --split-by to use")
    return kind.read(path, options)
