"""`pointspeak search`."""

from pathlib import Path

from pointspeak.cli.options import IndexOption, ModelOptions, ReadingOptions, UpOption
from pointspeak.cli.output import FormatOption, Writer, identify
from pointspeak.index import Index


def search(
    *words: str,
    like: Path | None = None,
    image: Path | None = None,
    top: int = 10,
    index: IndexOption = None,
    item: str | None = None,
    up: UpOption | None = None,
    format: FormatOption = "table",
    reading: ReadingOptions = ReadingOptions(),  # noqa: B008 (frozen)
    models: ModelOptions = ModelOptions(),  # noqa: B008 (frozen)
) -> int:
    """Find indexed objects by words, by shape or by photo.

    Args:
        words: What to look for, such as "office chair with wheels".
        like: A 3D file; finds objects that look like it.
        image: A photo or drawing of one object.
        top: How many objects to list.
        item: Which object of --like, if its file holds several.
    """
    hits = Index(index, **vars(models)).search(
        " ".join(words) if words else None,
        like=like,
        image=image,
        top=top,
        item=item,
        up=up,
        options=reading.read_options(),
    )
    with Writer(format, ["file", "item", "score"]) as writer:
        for hit in hits:
            writer.write(identify(hit.name, hit.item) | {"score": hit.score})
    return 0
