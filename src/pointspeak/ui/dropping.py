"""Files that are dropped on the page. They are looked at, and not kept."""

import shutil
from contextlib import closing
from dataclasses import replace
from pathlib import Path, PureWindowsPath
from tempfile import TemporaryDirectory
from typing import IO

from pointspeak.errors import ShapeError, UsageError
from pointspeak.io import ReadOptions, find_files, read_objects
from pointspeak.io.formats import FORMATS
from pointspeak.shape import Shape


def has_model(names: list[str]) -> bool:
    return any(Path(name).suffix.lower() in FORMATS for name in names)


def read_dropped(files: list[tuple[str, IO[bytes]]], options: ReadOptions) -> Shape:
    """The first object of the one model among the files; the others may be its companions."""
    with TemporaryDirectory(prefix="pointspeak-") as scratch:
        paths = [Path(scratch, PureWindowsPath(name).name) for name, _ in files]
        for path, (name, content) in zip(paths, files, strict=True):
            try:
                with path.open("xb") as file:
                    shutil.copyfileobj(content, file)
            except (OSError, ValueError) as error:
                raise UsageError(f"{name[:100]!r} could not be taken in") from error
        models = paths if len(paths) == 1 else [p for p in find_files([scratch]) if p.is_file()]
        if len(models) != 1:
            raise UsageError("drop one model at a time, with any materials and textures of its own")
        with closing(read_objects(models[0], options)) as objects:
            first = next(objects)
    if isinstance(first, ShapeError):
        raise ShapeError(models[0].name, first.cause, first.item)
    return replace(first, name=models[0].name)
