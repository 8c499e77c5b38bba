"""The folders and files that the user has indexed, and how the files in each are read."""

import os
from collections.abc import Iterable
from pathlib import Path

from pointspeak.catalog import Catalog, Reading
from pointspeak.catalog.database import UNDER, under
from pointspeak.io import ReadOptions
from pointspeak.shape import Up


class Roots:
    def __init__(self, catalog: Catalog) -> None:
        self._catalog = catalog
        rows = catalog.read("SELECT path, reading FROM roots")
        self._readings = {os.fsdecode(path): Reading(reading) for path, reading in rows}

    def outermost(self) -> list[str]:
        return sorted(root for root in self._readings if not is_inside(root, self._readings))

    def reading(self, path: str) -> Reading:
        """That of the nearest root at or above a path."""
        while path not in self._readings:
            if path == (path := os.path.dirname(path)):  # noqa: PTH120 (runs for every file)
                return Reading.of()
        return self._readings[path]

    def add(self, paths: Iterable[str], up: Up | None, options: ReadOptions | None) -> None:
        """Record roots. The choices given hold for all below them; the others stay as they were."""
        added = set(paths)
        inner = {root for root in self._readings if is_inside(root, added)}
        gone = {root for root in inner if not Path(root).exists()}
        chosen = {root: self.reading(root).changed(up, options) for root in (added | inner) - gone}
        rows = [(os.fsencode(root), str(reading)) for root, reading in chosen.items()]
        self._catalog.write("REPLACE INTO roots VALUES (?, ?)", rows)
        self._readings |= chosen
        self.remove(gone)

    def remove(self, paths: Iterable[str]) -> None:
        """Forget these roots and those below them."""
        self._catalog.write(f"DELETE FROM roots WHERE {UNDER}", map(under, paths))


def is_inside(path: str, folders: set[str] | dict[str, Reading]) -> bool:
    return any(os.fspath(parent) in folders for parent in Path(path).parents)
