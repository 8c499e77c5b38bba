"""`pointspeak info`: what is read from each file."""

from pathlib import Path
from typing import Annotated, Any

from cyclopts import Parameter

from pointspeak.cli.options import ReadingOptions
from pointspeak.cli.output import FormatOption, Writer, identify
from pointspeak.errors import ShapeError
from pointspeak.io import find_files, read_objects
from pointspeak.shape import Shape

_COLUMNS = ("file", "item", "kind", "points", "dropped", "faces", "color", "extent", "error")


def info(
    paths: Annotated[list[Path], Parameter(help="3D files, or folders of them.")],
    /,
    *,
    format: FormatOption = "table",
    reading: ReadingOptions = ReadingOptions(),  # noqa: B008
) -> int:
    """Show what is read from 3D files: kind, finite points, and extent in the file's own units."""
    options = reading.read_options()
    with Writer(format, _COLUMNS) as out:
        for path in find_files(paths):
            for result in read_objects(path, options):
                if isinstance(result, ShapeError):
                    out.fail(result)
                else:
                    out.write(_record(result))
    return out.status


def _record(shape: Shape) -> dict[str, Any]:
    assert shape.measures is not None
    color = None if shape.colors is None else "per point"
    return {
        **identify(shape.name, shape.item),
        "kind": shape.kind,
        "points": shape.measures.points,
        "dropped": shape.measures.dropped,
        "faces": None if shape.faces is None else len(shape.faces),
        "color": color if shape.texture is None else "texture",
        "extent": shape.measures.extent,
        "center": shape.measures.center,
    }
