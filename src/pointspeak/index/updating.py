"""Bringing a catalog in line with the files. The caller holds the index's lock."""

import os
import time
from collections import defaultdict
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from functools import partial
from itertools import groupby
from operator import itemgetter
from pathlib import Path

from pointspeak.catalog import Catalog, Entry, Fingerprint, Reading
from pointspeak.catalog.database import UNDER, under
from pointspeak.errors import ShapeError
from pointspeak.index.roots import Roots, is_inside
from pointspeak.index.vectors import FOLDER_NAME, Vectors
from pointspeak.io import ReadOptions, find_files
from pointspeak.pipeline import Embedded, Pipeline
from pointspeak.progress import track
from pointspeak.shape import Up
from pointspeak.storage import fingerprint

type Outcome = tuple[str, Fingerprint | None, Embedded | ShapeError]

# How often a long run lets searches see what it has done.
PUBLISH_SECONDS = 120


@dataclass(slots=True)
class Counts:
    """How many files an update found to be in each state.

    A file of which only some objects could be read counts as `failed`; the others are indexed.
    """

    added: int = 0
    changed: int = 0
    moved: int = 0
    removed: int = 0
    unchanged: int = 0
    failed: int = 0


class Update:
    """One run. Each file is committed as it is done, so another run goes on where it stopped."""

    def __init__(
        self,
        catalog: Catalog,
        vectors: Vectors,
        pipeline: Pipeline,
        on_error: Callable[[ShapeError], object],
        ray: str | None = None,
    ) -> None:
        self.counts = Counts()
        self._catalog, self._pipeline, self._on_error, self._ray = catalog, pipeline, on_error, ray
        self._vectors = vectors
        self._embedder = fingerprint(pipeline.embedder.key)
        self._known: dict[str, Entry] = {}
        self._touched = False

    def scan(self, paths: Sequence[str], up: Up | None, options: ReadOptions | None) -> None:
        """Index what is at or below these canonical paths, and drop what no longer is."""
        roots = Roots(self._catalog)
        roots.add(filter(os.path.exists, paths), up, options)
        for path in paths:
            self._known |= {e.path: e for e in self._catalog.entries(UNDER, *under(path))}
        present, unreachable = self._list(paths, roots)
        gone = {
            path: entry
            for path, entry in self._known.items()
            if not (path in present or path in unreachable or is_inside(path, unreachable))
        }
        self._apply({path: roots.reading(path) for path in present}, gone)

    def refresh(self, paths: Iterable[str]) -> None:
        """Embed these files again, each as it was read before."""
        for path in paths:
            self._known |= {e.path: e for e in self._catalog.entries("path = ?", os.fsencode(path))}
        self._apply({path: entry.reading for path, entry in self._known.items()}, {})

    def _list(self, paths: Sequence[str], roots: Roots) -> tuple[dict[str, None], set[str]]:
        """The files found, and the folders that cannot be looked into, whose entries are kept."""
        present: dict[str, None] = {}
        unreachable = set()
        own = os.path.join(self._catalog.folder.resolve(), FOLDER_NAME)  # noqa: PTH118
        given = set(paths)
        for file in find_files(paths, known=self._known):
            path = os.fspath(file)
            if path in self._known and path not in given:
                present[path] = None
            elif path in self._known and not file.exists() and file.parent.exists():
                roots.remove([path])
            elif file.is_dir() or (path in given and not file.exists()):
                try:
                    os.scandir(path).close()
                except OSError as error:
                    # An unplugged disk is not a deleted collection.
                    unreachable.add(path)
                    cause = f"{error.strerror}; anything indexed there is kept".lower()
                    self._fail(ShapeError(path, cause))
                else:
                    if not self._catalog.read(
                        f"SELECT 1 FROM files WHERE {UNDER} LIMIT 1", *under(path)
                    ):
                        roots.remove([path])
                        self._fail(ShapeError(path, "the folder has no 3D file"))
            elif not path.startswith(own):
                present[path] = None
        return present, unreachable

    def _apply(self, present: dict[str, Reading], gone: dict[str, Entry]) -> None:
        recognised: list[Entry] = []
        unknown: defaultdict[Reading, list[str]] = defaultdict(list)
        for path, reading in track(present.items(), "Checking files"):
            old = self._known.get(path)
            if old and self._is_current(old, reading):
                self.counts.unchanged += 1
            elif entry := self._catalog.recognise(path, reading, self._embedder):
                recognised.append(entry)
            else:
                unknown[reading].append(path)

        origins = self._count_recognised(recognised, gone)
        # In this order, so that features are never without a file that keeps them.
        self._catalog.put_entries(recognised)
        self._catalog.remove_files(gone.keys() | origins)
        self.counts.removed += len(gone.keys() - origins)
        for reading, paths in unknown.items():
            self._embed(paths, reading)
        if self._touched or recognised or gone:
            self._catalog.remove_unused_objects()
        self._vectors.catch_up()

    def _is_current(self, entry: Entry, reading: Reading) -> bool:
        made_alike = entry.embedder == self._embedder and entry.reading == reading
        return made_alike and entry.complete and entry.fingerprint.fits(entry.path)

    def _count_recognised(self, entries: list[Entry], gone: dict[str, Entry]) -> set[str]:
        """Count files whose features are known already. Returns the paths they were moved from."""
        vacated: dict[str, list[str]] = {}
        origins = set()
        for entry in entries:
            if old := self._known.get(entry.path):
                same = old.content == entry.content
                self.counts.unchanged += same
                self.counts.changed += not same
                continue
            if entry.content not in vacated:
                twins = (e.path for e in self._catalog.entries("content = ?", entry.content))
                vacated[entry.content] = [p for p in twins if p in gone or not os.path.lexists(p)]
            if vacated[entry.content]:
                origins.add(vacated[entry.content].pop())
                self.counts.moved += 1
            else:
                self.counts.added += 1
        return origins

    def _embed(self, paths: list[str], reading: Reading) -> None:
        pipeline = self._pipeline.with_up(reading.up)
        work = partial(_embed_files, options=reading.options)
        if self._ray is None:
            results = work(pipeline, paths)
        else:
            from pointspeak.cluster import map_on_cluster

            results = map_on_cluster(self._ray, pipeline, work, paths, _failed)
        published = time.monotonic()
        with closing(results):
            files = track(groupby(results, itemgetter(0, 1)), "Indexing", len(paths))
            for (path, state), objects in files:
                entry = state and Entry(path, state, reading, self._embedder)
                self._store(path, entry, map(itemgetter(2), objects))
                if time.monotonic() - published > PUBLISH_SECONDS:
                    self._vectors.catch_up()
                    published = time.monotonic()

    def _store(
        self, path: str, entry: Entry | None, results: Iterable[Embedded | ShapeError]
    ) -> None:
        stored = failed = False
        for position, result in enumerate(results):
            if isinstance(result, ShapeError):
                self._on_error(result)
                failed = True
            elif entry:
                self._catalog.put_objects([(entry, position, result.item, result.embedding)])
                stored = True
        if entry and stored:
            self._catalog.put_entries([replace(entry, complete=not failed)])
        else:
            self._catalog.remove_files([path])
        self._touched |= stored or path in self._known
        self.counts.failed += failed
        self.counts.changed += not failed and path in self._known
        self.counts.added += not failed and path not in self._known

    def _fail(self, error: ShapeError) -> None:
        self.counts.failed += 1
        self._on_error(error)


def _failed(path: str, cause: str) -> Outcome:
    return path, None, ShapeError(path, cause)


def _embed_files(
    pipeline: Pipeline, paths: Iterable[str], options: ReadOptions
) -> Generator[Outcome]:
    """Each object, with the state that its file was in all the while it was read."""
    begun: dict[int, tuple[str, Fingerprint | None]] = {}

    def sources() -> Iterator[tuple[int, str]]:
        for position, path in enumerate(paths):
            begun[position] = path, Fingerprint.of(Path(path))
            yield position, path

    with closing(pipeline.numbered(sources(), options)) as results:
        for position, objects in groupby(results, itemgetter(0)):
            path, state = begun.pop(position)
            for _, result in objects:
                if isinstance(result, Embedded) and not (state and state.fits(path)):
                    yield path, state, ShapeError(path, "it changed while it was read")
                    break
                yield path, state, result
