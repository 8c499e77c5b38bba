"""One folder's objects, as the index has them, held in memory."""

import json
import os
from dataclasses import dataclass
from functools import cache
from itertools import batched
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from pointspeak.arrays import Floats
from pointspeak.catalog import Reading
from pointspeak.catalog.database import UNDER, canonical, under
from pointspeak.errors import ShapeError, UsageError
from pointspeak.index import Index
from pointspeak.index.roots import Roots
from pointspeak.picking import pick_object
from pointspeak.progress import announce
from pointspeak.scoring import Features
from pointspeak.shape import Shape
from pointspeak.storage import fingerprint

OBJECTS_IN_A_CHUNK = 2048


@dataclass(frozen=True, slots=True)
class Member:
    """An object of the collection. `number` is its id in the catalog."""

    path: str
    item: int | str | None
    number: int
    digest: str
    reading: Reading

    @property
    def identity(self) -> str:
        """The same wherever the file goes, and whatever draws or encodes it."""
        return fingerprint(self.digest, self.item, _split_by(self.reading))


class Collection:
    """Objects are known by their place in `members`, so no request ever holds a path."""

    def __init__(self, index: Index, folder: Path) -> None:
        self.catalog, self.pipeline = index.catalog, index.pipeline
        self.folder = Path(canonical(folder))
        self.reading = Roots(self.catalog).reading(os.fspath(self.folder))
        self.members = self._members()
        if not self.members:
            raise UsageError(f"{folder} has no 3D file that could be read")
        numbers = (member.number for member in self.members)
        self.chunks = [
            self.catalog.features(chunk)
            for chunk in batched(numbers, OBJECTS_IN_A_CHUNK, strict=False)
        ]

    def features(self, rows: list[int]) -> Features:
        places = [divmod(row, OBJECTS_IN_A_CHUNK) for row in rows]
        return Features(
            np.stack([self.chunks[chunk].views[place] for chunk, place in places]),
            np.stack([self.chunks[chunk].likeness[place] for chunk, place in places]),
        )

    def matching(self, query: Floats) -> NDArray[np.intp]:
        """All rows, the best for some words or a photo first."""
        return _ranked([chunk.pooled @ query for chunk in self.chunks])

    def resembling(self, one: Features) -> NDArray[np.intp]:
        """All rows, the most like an object first."""
        return _ranked([chunk.descriptors @ one.descriptors[0] for chunk in self.chunks])

    def name(self, row: int) -> str:
        return self.members[row].path.removeprefix(os.fspath(self.folder)).lstrip(os.sep)

    def shape(self, row: int) -> Shape:
        member = self.members[row]
        if not self._holds(member.path):
            raise ShapeError(self.name(row), "it now leads out of the collection")
        return pick_object(member.path, member.item, member.reading.options)

    def thumbnail(self, row: int) -> bytes:
        """Drawn when it is first looked at, and kept in the index."""
        member = self.members[row]
        picture = self.catalog.value("SELECT picture FROM thumbnails WHERE id = ?", member.number)
        if picture is None:
            picture = self.pipeline.with_up(member.reading.up).thumbnail(self.shape(row))
            entries = self.catalog.entries("path = ?", os.fsencode(member.path))
            states = (entry.fingerprint for entry in entries)
            if any(state.digest == member.digest and state.fits(member.path) for state in states):
                rows = [(member.number, picture)]
                self.catalog.write("REPLACE INTO thumbnails VALUES (?, ?)", rows)
        return picture

    def _members(self) -> list[Member]:
        rows = self.catalog.read(
            "SELECT path, item, id, digest, reading FROM files JOIN objects USING (content) "
            f"WHERE {UNDER} AND +files.embedder = ? ORDER BY path, position",
            *under(self.folder),
            fingerprint(self.pipeline.embedder.key),
        )
        members = [
            Member(os.fsdecode(path), json.loads(item), number, digest, Reading(reading))
            for path, item, number, digest, reading in rows
        ]
        # Following every folder of every path would take seconds.
        holds_folder = cache(self._holds)
        inside = [
            member
            for member in members
            if holds_folder(os.path.dirname(member.path))  # noqa: PTH120
            and (not os.path.islink(member.path) or self._holds(member.path))  # noqa: PTH114
        ]
        if outside := len(members) - len(inside):
            announce(f"Left off the page: {outside} objects whose links lead out of {self.folder}.")
        return inside

    def _holds(self, path: str) -> bool:
        return Path(path).resolve().is_relative_to(self.folder)


def _ranked(scores: list[Floats]) -> NDArray[np.intp]:
    return np.argsort(-np.concatenate(scores), kind="stable")


@cache
def _split_by(reading: Reading) -> object:
    return reading.options.split_by
