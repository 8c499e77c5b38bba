"""`pointspeak render`."""

import math
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter
from PIL import Image

from pointspeak.arrays import Pixels
from pointspeak.cli.options import ModelOptions, ReadingOptions, UpOption
from pointspeak.cli.output import report
from pointspeak.errors import UsageError
from pointspeak.picking import pick_object
from pointspeak.pipeline import Pipeline
from pointspeak.storage import atomic_path

SUFFIXES = (".png", ".jpg", ".jpeg", ".webp")
MAX_PICTURES_IN_A_ROW = 6


def render(
    path: Path,
    /,
    *,
    output: Annotated[Path, Parameter(alias="-o")],
    item: str | None = None,
    up: UpOption = "auto",
    reading: ReadingOptions = ReadingOptions(),  # noqa: B008 (frozen)
    models: ModelOptions = ModelOptions(),  # noqa: B008 (frozen)
) -> int:
    """Save the pictures that the model sees, side by side.

    Args:
        path: A 3D file.
        output: The PNG, JPEG or WebP file to write.
        item: Which object, if the file holds several. Without it, the first.
    """
    if output.suffix.lower() not in SUFFIXES:
        raise UsageError(f"{output}: the picture's name must end in {', '.join(SUFFIXES)}")
    if path.is_dir():
        raise UsageError(f"{path} is a folder: name one file")
    shape = pick_object(path, item, reading.read_options())
    sheet = _side_by_side(Pipeline(**vars(models)).embedder.pictures(shape, up))
    with atomic_path(output) as scratch:
        sheet.save(scratch)
    report(f"Wrote {output}." if shape.item is None else f"Wrote item {shape.item} to {output}.")
    return 0


def _side_by_side(pictures: Pixels) -> Image.Image:
    count, height, width, _ = pictures.shape
    rows = math.ceil(count / MAX_PICTURES_IN_A_ROW)
    columns = math.ceil(count / rows)
    sheet = Image.new("RGB", (columns * width, rows * height), "white")
    for number, picture in enumerate(pictures):
        row, column = divmod(number, columns)
        sheet.paste(Image.fromarray(picture), (column * width, row * height))
    return sheet
