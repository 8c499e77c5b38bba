"""`pointspeak index`."""

from dataclasses import asdict
from pathlib import Path

from pointspeak.cli.options import IndexOption, ModelOptions, RayOption, ReadingOptions, UpOption
from pointspeak.cli.output import FormatOption, Writer
from pointspeak.errors import UsageError
from pointspeak.index import Index


def index(
    *paths: Path,
    index: IndexOption = None,
    forget: bool = False,
    up: UpOption | None = None,
    ray: RayOption = None,
    format: FormatOption = "table",
    reading: ReadingOptions = ReadingOptions(),  # noqa: B008 (frozen)
    models: ModelOptions = ModelOptions(),  # noqa: B008 (frozen)
) -> int:
    """Index folders for search, or bring the index up to date.

    Args:
        paths: Folders, with their subfolders, and files. Without them, all that were indexed.
        forget: Drop the paths from the index instead. The files are not touched.
    """
    opened = Index(index, **vars(models))
    if not forget:
        counts = opened.update(paths or None, up=up, options=reading.read_options(), ray=ray)
    elif paths:
        counts = opened.forget(paths)
    else:
        raise UsageError("name the folders or files to forget")
    record = asdict(counts) | {"objects": len(opened), "index": str(opened.folder)}
    with Writer(format, list(record)) as writer:
        writer.write(record)
    return 1 if counts.failed else 0
