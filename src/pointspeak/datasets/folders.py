"""Objects in folders that are named after their classes: a user's own, and McGill's."""

import gzip
import zlib
from collections.abc import Callable
from functools import partial
from pathlib import Path

from pointspeak.classes import describe_labels
from pointspeak.datasets.classes import MCGILL_UNSEEN
from pointspeak.datasets.dataset import Dataset, DatasetError, Item
from pointspeak.errors import ShapeError, UsageError
from pointspeak.io import find_files
from pointspeak.prompts.templates import spoken
from pointspeak.shape import Up
from pointspeak.storage import cache_dir, fingerprint, write_atomic

MCGILL_PAGE = "https://www.cim.mcgill.ca/~shape/benchMark/"
# Its archives unpack to names such as `antsPly`.
_MCGILL_STARTS = {name: (name,) for name in MCGILL_UNSEEN} | {
    "octopus": ("octop",),
    "quadruped": ("quadruped", "four"),
    "teddy": ("tedd",),
}


def labelled_folders(root: Path, up: Up) -> Dataset:
    """The 3D files anywhere under each `root/<label>/`. An item's id is its path under `root`."""
    folders = sorted(path for path in root.iterdir() if path.is_dir() and path.name[0] not in "._")
    if not folders:
        raise UsageError(f"{root} has no subfolders: put each object in {root / '<label>'}")
    describe_labels([folder.name for folder in folders], None)
    items = []
    for file in find_files([root]):
        if file.parent == root and not file.is_dir():
            raise UsageError(f"{file} has no class: put each object in {root / '<label>'}")
        place = file.relative_to(root)
        if place.parts and root / place.parts[0] in folders:
            items.append(Item(place.as_posix(), spoken(place.parts[0]), _giving(file)))
    return Dataset(tuple(spoken(folder.name) for folder in folders), items, up, "files")


def mcgill(data: Path | None) -> Dataset:
    """The 14 classes that ModelNet40 lacks, from the unpacked archives anywhere under `data`."""
    items = []
    for file in sorted(data.rglob("[!.]*.ply*")) if data else ():
        packed = file.suffix == ".gz"
        if file.suffix == ".ply" or (packed and not file.with_suffix("").exists()):
            source = partial(_unpacked, file) if packed else _giving(file)
            items += [
                Item(f"{label}/{file.name.removesuffix('.gz')}", label, source)
                for label, starts in _MCGILL_STARTS.items()
                if file.parent.name.lower().startswith(starts)
            ]
    if not items:
        raise DatasetError(
            f"get the meshes from {MCGILL_PAGE}, unpack them, and name their folder with --data"
        )
    return Dataset(MCGILL_UNSEEN, items, "auto", "meshes")


def _giving(file: Path) -> Callable[[], Path]:
    return lambda: file


def _unpacked(file: Path) -> Path:
    try:
        content = gzip.decompress(file.read_bytes())
    except (OSError, EOFError, zlib.error) as error:
        raise ShapeError(str(file), f"it cannot be unpacked: {error}") from error
    path = cache_dir() / "datasets" / "unpacked" / f"{fingerprint(str(file.resolve()))}.ply"
    write_atomic(path, content)
    return path
