"""Embedding a benchmark's objects through the pipeline."""

import time
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from pointspeak.arrays import Pixels
from pointspeak.datasets import Item
from pointspeak.embedders.base import Embedder, Embedding
from pointspeak.errors import ShapeError
from pointspeak.pipeline import Pipeline
from pointspeak.progress import track
from pointspeak.shape import Shape, Up


@dataclass(frozen=True, slots=True)
class Embeddings:
    """Objects' features by their ids.

    Attributes:
        objects_per_second: None if features came from the cache, which would flatter the method.
    """

    by_id: dict[str, Embedding]
    failures: list[ShapeError]
    objects_per_second: float | None


class _Counting:
    """Notes each object that is really embedded; the pipeline asks only after a cache miss."""

    def __init__(self, embedder: Embedder) -> None:
        self._embedder = embedder
        self.names: list[str] = []

    @property
    def key(self) -> str:
        return self._embedder.key

    def pictures(self, shape: Shape, up: Up) -> Pixels:
        return self._embedder.pictures(shape, up)

    def embed(self, shape: Shape, up: Up) -> Embedding:
        self.names.append(shape.name)
        return self._embedder.embed(shape, up)


def embed_items(pipeline: Pipeline, items: Sequence[Item]) -> Embeddings:
    by_id: dict[str, Embedding] = {}
    failures: list[ShapeError] = []
    loaded: list[Item] = []

    def sources() -> Iterator[Shape | Path]:
        for item in items:
            try:
                source = item.source()
            except ShapeError as error:
                failures.append(ShapeError(item.id, error.cause))
            else:
                loaded.append(item)
                yield source

    pipeline.embedder = counting = _Counting(pipeline.embedder)
    start = time.perf_counter()
    with closing(pipeline.stream(sources())) as results:
        for position, result in enumerate(track(results, "Embedding", len(items))):
            if isinstance(result, ShapeError):
                failures.append(ShapeError(loaded[position].id, result.cause))
            else:
                by_id[loaded[position].id] = result.embedding
    speed = len(by_id) / (time.perf_counter() - start)
    # A benchmark's few exact duplicates are cache hits even on a first run.
    fresh = len(counting.names) >= 0.98 * len(by_id)
    return Embeddings(by_id, failures, speed if fresh else None)
