"""Taking objects' features from an index, so that their files are not even read."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from pointspeak.catalog.database import Catalog, Entry, canonical
from pointspeak.catalog.fingerprints import Reading
from pointspeak.io import ReadOptions
from pointspeak.pipeline import Embedded, Pipeline
from pointspeak.storage import fingerprint


class Recall:
    """Knows the files that were indexed as `pipeline` would embed them, and have not changed."""

    def __init__(self, folder: Path, pipeline: Pipeline, options: ReadOptions | None) -> None:
        self._catalog = Catalog(folder)
        self._reading = Reading.of(pipeline.up, options)
        self._embedder = fingerprint(pipeline.embedder.key)

    def __call__(self, position: int, source: Any) -> Iterator[Embedded] | None:
        if not isinstance(source, str | os.PathLike):
            return None
        entry = self._catalog.recognise(canonical(source), self._reading, self._embedder)
        return self._objects(entry, os.fsdecode(source), position) if entry else None

    def _objects(self, entry: Entry, name: str, position: int) -> Iterator[Embedded]:
        for item, embedding in self._catalog.embeddings(entry):
            yield Embedded(name, item, embedding, position)
