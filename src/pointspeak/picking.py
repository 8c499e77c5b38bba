"""Reading one object of a source that may hold several."""

from contextlib import closing

from pointspeak.errors import ShapeError, UsageError
from pointspeak.io import ReadOptions, Source, read_objects
from pointspeak.shape import Shape


def pick_object(source: Source, item: int | str | None, options: ReadOptions) -> Shape:
    """The object of that item; without one, the first."""
    with closing(read_objects(source, options)) as objects:
        for found in objects:
            wanted = item is None or str(found.item) == str(item)
            if isinstance(found, ShapeError) and (wanted or found.item is None):
                raise found
            if isinstance(found, Shape) and wanted:
                return found
    raise UsageError(f"{found.name} has no item {item}; `pointspeak info` lists its items")
