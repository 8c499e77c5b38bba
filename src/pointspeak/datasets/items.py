"""Items from the two ways that data sets keep objects: arrays of clouds, and mesh files."""

from dataclasses import replace
from functools import partial
from importlib.resources.abc import Traversable
from typing import Any

from numpy.typing import NDArray

from pointspeak.datasets.archives import on_disk
from pointspeak.datasets.dataset import Item
from pointspeak.io import load


def cloud_item(id: str, label: str, points: NDArray[Any]) -> Item:
    return Item(id, label, lambda: replace(load(points), name=id))


def mesh_items(folder: Traversable, label: str) -> list[Item]:
    """The `.off` files in a folder."""
    return [
        Item(entry.name.removesuffix(".off"), label, partial(on_disk, entry))
        for entry in visible(folder)
        if entry.name.endswith(".off")
    ]


def class_folders(root: Traversable) -> dict[str, Traversable]:
    """Each subfolder, under its name with spaces for underscores."""
    return {entry.name.replace("_", " "): entry for entry in visible(root) if entry.is_dir()}


def visible(folder: Traversable) -> list[Traversable]:
    """A folder's entries in order, less those that macOS adds to archives."""
    entries = (entry for entry in folder.iterdir() if not entry.name.startswith((".", "__")))
    return sorted(entries, key=lambda entry: entry.name)
