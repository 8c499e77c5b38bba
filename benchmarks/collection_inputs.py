"""Large collections and indexes that take seconds to make, since nothing in them is embedded."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import batched
from pathlib import Path

import numpy as np
import trimesh

from pointspeak import Index
from pointspeak.arrays import unit
from pointspeak.catalog import Catalog, Entry, Fingerprint, Reading
from pointspeak.embedders.base import Embedding
from pointspeak.generated.samples import samples
from pointspeak.index.method import Method
from pointspeak.storage import fingerprint

DIM = 768


class Topics:
    """Features with the proportions of the default model's on the even-numbered PSB meshes.

    There, objects share a mean of length 0.87, class means lie 0.43 from it and objects 0.27 from
    those; 30 directions hold 68% of the variance and 100 hold 92%. Texts share another mean, of
    length 0.91, and the rest of a text has a cosine of 0.57 with its class's offset.
    """

    def __init__(self, objects: int, rng: np.random.Generator) -> None:
        self._rng = rng
        self._axes = np.linalg.qr(rng.standard_normal((DIM, DIM)))[0].astype("f")
        self._spread = unit((np.arange(DIM, dtype="f") + 12) ** -1)
        self._picture_mean, self._text_mean = unit(rng.standard_normal((2, DIM), "f"))
        self._classes = self._offsets(max(objects // 500, 10))

    def objects(self, count: int) -> np.ndarray:
        classes = self._rng.choice(self._classes, count)
        return unit(0.87 * self._picture_mean + 0.43 * classes + 0.27 * self._offsets(count))

    def words(self, count: int) -> np.ndarray:
        own = unit(self._rng.standard_normal((count, DIM), "f"))
        meaning = 0.57 * self._rng.choice(self._classes, count) + 0.82 * own
        return unit(0.91 * self._text_mean + 0.41 * meaning)

    def _offsets(self, count: int) -> np.ndarray:
        return unit(self._rng.standard_normal((count, DIM), "f") * self._spread) @ self._axes


def fill_index(
    folder: Path,
    paths: Sequence[str],
    views: Callable[[int], np.ndarray],
    likeness: np.ndarray | None = None,
) -> Index:
    """An index whose catalog has `views(count)` as the features of the files, real or not."""
    catalog, index = Catalog(folder, create=True), Index(folder)
    embedder, reading = fingerprint(index.pipeline.embedder.key), Reading.of("y")
    likeness = np.empty((1, 0), "f") if likeness is None else likeness
    catalog.set("method", Method(index.pipeline.recipe, "auto").record())
    for some in batched(paths, 16384, strict=False):
        entries = [Entry(path, _own_fingerprint(path), reading, embedder) for path in some]
        catalog.put_objects(
            (entry, 0, None, Embedding(own, likeness[place % len(likeness)]))
            for place, (entry, own) in enumerate(zip(entries, unit(views(len(some))), strict=True))
        )
        catalog.put_entries(entries)
    return index


def _own_fingerprint(path: str) -> Fingerprint:
    """Passes for the file's, but differs from that of its copies."""
    return replace(Fingerprint.of(Path(path)) or Fingerprint(0, b"", "", ""), digest=path)


def sample_files(folder: Path, count: int) -> list[str]:
    """The demo's meshes and links to them, a hundred to a subfolder."""
    shapes = list(samples().values())
    paths = [folder / f"{number // 100:04}" / f"{number:07}.ply" for number in range(count)]
    for number, path in enumerate(paths):
        path.parent.mkdir(parents=True, exist_ok=True)
        if number < len(shapes):
            trimesh.Trimesh(shapes[number].points, shapes[number].faces).export(path)
        else:
            path.hardlink_to(paths[number % len(shapes)])
    return list(map(str, paths))
