"""Getting features the cheapest way: from an index, or else here or on a cluster."""

import heapq
from collections.abc import Generator, Iterable, Iterator
from contextlib import closing
from dataclasses import replace
from functools import partial
from operator import itemgetter
from pathlib import Path
from typing import Any

from pointspeak.catalog import Catalog, default_index
from pointspeak.catalog.recall import Recall
from pointspeak.errors import PointspeakError, ShapeError
from pointspeak.io import ReadOptions
from pointspeak.pipeline import Embedded, Numbered, Pipeline
from pointspeak.progress import announce


def embed_sources(
    pipeline: Pipeline,
    sources: Iterable[Any],
    options: ReadOptions | None,
    *,
    pictures: bool,
    index: Path | None,
    ray: str | None,
) -> Generator[Embedded | ShapeError]:
    """Yield what `pipeline.stream` would."""
    # Pictures are drawn from the files, so an index would save nothing.
    recall = None if pictures else _recall(pipeline, options, index)
    if ray is None:
        results = pipeline.numbered(enumerate(sources), options, pictures=pictures, recall=recall)
    else:
        results = _with_cluster(ray, pipeline, list(sources), options, pictures, recall)
    with closing(results):
        for _, result in results:
            yield result


def _recall(pipeline: Pipeline, options: ReadOptions | None, index: Path | None) -> Recall | None:
    if index is not None:
        return Recall(index, pipeline, options)
    try:
        if pipeline.cache and Catalog.exists(default_index()):
            return Recall(default_index(), pipeline, options)
    except (PointspeakError, OSError) as error:
        announce(f"Going on without the index: {error}")
    return None


def _failed(numbered: tuple[int, Any], cause: str) -> Numbered:
    position, _ = numbered
    return position, ShapeError(f"input {position + 1}", cause)


def _with_cluster(
    address: str,
    pipeline: Pipeline,
    sources: list[Any],
    options: ReadOptions | None,
    pictures: bool,
    recall: Recall | None,
) -> Generator[Numbered]:
    from pointspeak.cluster import map_on_cluster

    indexed, others = [], []
    for position, source in enumerate(sources):
        if recall and recall(position, source):
            indexed.append((position, source))
        else:
            # Workers have another working folder.
            others.append((position, source.absolute() if isinstance(source, Path) else source))

    def as_given(results: Iterable[Numbered]) -> Iterator[Numbered]:
        for position, result in results:
            if isinstance(source := sources[position], Path):
                if isinstance(result, ShapeError):
                    result = ShapeError(str(source), result.cause, result.item)
                else:
                    result = replace(result, name=str(source))
            yield position, result

    work = partial(Pipeline.numbered, options=options, pictures=pictures)
    with (
        closing(pipeline.numbered(indexed, options, recall=recall)) as here,
        closing(map_on_cluster(address, pipeline, work, others, _failed)) as there,
    ):
        yield from heapq.merge(here, as_given(there), key=itemgetter(0))
