"""`Index`: a collection's features on disk."""

import json
import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from filelock import FileLock, Timeout

from pointspeak.arrays import Floats
from pointspeak.catalog import Catalog, default_index
from pointspeak.catalog.database import UNDER, canonical, under
from pointspeak.cells import printable
from pointspeak.errors import ShapeError, UsageError
from pointspeak.index.method import Method, choose_method
from pointspeak.index.roots import Roots
from pointspeak.index.updating import Counts, Update
from pointspeak.index.vectors import Vectors
from pointspeak.io import ReadOptions
from pointspeak.picking import pick_object
from pointspeak.pipeline import Pipeline, check_up
from pointspeak.progress import announce
from pointspeak.recipes import Recipe
from pointspeak.scoring import Features
from pointspeak.shape import Shape, Up
from pointspeak.storage import fingerprint

if TYPE_CHECKING:
    from pointspeak.pictures import Photo

type Paths = str | os.PathLike[str] | Iterable[str | os.PathLike[str]]


@dataclass(frozen=True, slots=True)
class Hit:
    """An object that a search found.

    Attributes:
        name: Its file's absolute path.
        item: Which object it is, if its file holds several.
        score: The cosine between it and the query. Only scores of one search can be compared.
    """

    name: str
    item: int | str | None
    score: float


class Index:
    """The features of files, for searching them and for naming them without reading them again.

    Args:
        folder: Where the index is kept. Without it, the user's own index.
        recipe, model, precision: As for `Classifier`. An index keeps those it was made with.
        device: `auto`, `cpu`, `cuda`, `cuda:N` or `mps`.
        cache: Use the feature cache too.
    """

    def __init__(
        self,
        folder: str | os.PathLike[str] | None = None,
        *,
        recipe: str | Recipe | None = None,
        model: str | os.PathLike[str] | None = None,
        device: str = "auto",
        precision: str = "auto",
        cache: bool = True,
    ) -> None:
        self.folder = (default_index() if folder is None else Path(folder)).absolute()
        self._lock_file = self.folder / "pointspeak.lock"
        self._recipe, self._model = recipe, None if model is None else os.fspath(model)
        self._device, self._precision, self._cache = device, precision, cache

    def update(
        self,
        paths: Paths | None = None,
        *,
        up: Up | None = None,
        options: ReadOptions | None = None,
        ray: str | None = None,
        on_error: Callable[[ShapeError], object] | None = None,
    ) -> Counts:
        """Take in new, changed and moved files, and drop deleted ones.

        Args:
            paths: Folders and files. Without them, all that were indexed before.
            up, options: How the files are read. Those not given stay as they were.
            ray: Embed on a Ray cluster: `auto`, its `HOST:PORT`, or `local` to start one.
            on_error: Is given the error of each bad file. Without it, the error is printed.
        """
        check_up(up or "auto")
        listed = None if paths is None else _canonical(paths)
        Catalog(self.folder, create=bool(listed))
        with self._locked():
            # Another run may have made the index since this object first looked at it.
            method = choose_method(self.catalog, self._method.recipe, None, self._method.precision)
            if method != self._method:
                raise UsageError(f"the index {self.folder} has been made anew: open it again")
            self.catalog.set("method", method.record())
            run = Update(self.catalog, self._vectors, self.pipeline, on_error or _print_error, ray)
            run.scan(Roots(self.catalog).outermost() if listed is None else listed, up, options)
        return run.counts

    def forget(self, paths: Paths) -> Counts:
        """Drop folders and files from the index. The files themselves are not touched."""
        listed, catalog = _canonical(paths), self.catalog
        with self._locked():
            before = catalog.value("SELECT count(*) FROM files")
            Roots(catalog).remove(listed)
            catalog.write(f"DELETE FROM files WHERE {UNDER}", map(under, listed))
            catalog.remove_unused_objects()
            self._vectors.catch_up()
            return Counts(removed=before - catalog.value("SELECT count(*) FROM files"))

    def search(
        self,
        words: str | None = None,
        *,
        like: Any = None,
        image: Photo | None = None,
        top: int = 10,
        item: int | str | None = None,
        up: Up | None = None,
        options: ReadOptions | None = None,
    ) -> list[Hit]:
        """The `top` objects that best match one of `words`, `like` and `image`, best first.

        Args:
            words: A description, such as "office chair with wheels".
            like: A file, a shape, an `(n, 3)` array or a trimesh object.
            image: A photo or drawing: a path, an open file or a Pillow image.
            top: How many objects to give.
            item: Which object of `like`, if it holds several.
            up, options: How `like` is read. A file in an indexed folder is read as it is there.
        """
        from pointspeak.index.queries import photo_query, words_query

        if sum(query is not None for query in (words, like, image)) != 1:
            raise UsageError("search by one of words, a shape (--like) and a photo (--image)")
        if top < 1:
            raise UsageError(f"--top must be at least 1, not {top}")
        if self.catalog.is_empty():
            raise UsageError(
                f"the index {self.folder} is empty: fill it with `pointspeak index DIR`"
            )
        if words is not None:
            query = words_query(self.pipeline.encoder, words)
        elif image is not None:
            query = photo_query(self.pipeline.encoder, image)
        else:
            query = self._shape_query(like, item, up, options)
        return self.nearest(query, top, by_shape=like is not None)

    def nearest(self, query: Floats, top: int = 10, *, by_shape: bool = False) -> list[Hit]:
        """The objects whose pooled features, or `by_shape` descriptors, are closest to a vector."""
        self._renew()
        asked = top
        while True:
            found = self._vectors.nearest(query, asked, by_shape=by_shape)
            hits = [hit for number, score in found for hit in self._hits(number, score, top)]
            # While another run is at work, the table may have objects that no file has.
            if len(hits) >= top or len(found) < asked:
                return hits[:top]
            asked *= 4

    def __len__(self) -> int:
        """The number of objects."""
        if not Catalog.exists(self.folder):
            return 0
        return self.catalog.value("SELECT count(*) FROM files JOIN objects USING (content)")

    @cached_property
    def catalog(self) -> Catalog:
        return Catalog(self.folder)

    @cached_property
    def pipeline(self) -> Pipeline:
        recipe, precision = self._method.recipe, self._method.precision
        return Pipeline(recipe, device=self._device, precision=precision, cache=self._cache)

    @cached_property
    def _method(self) -> Method:
        return choose_method(self.catalog, self._recipe, self._model, self._precision)

    @cached_property
    def _embedder(self) -> str:
        return fingerprint(self.pipeline.embedder.key)

    @cached_property
    def _vectors(self) -> Vectors:
        return Vectors(self.catalog, self._embedder)

    def _renew(self) -> None:
        """Finish what a killed run left undone, and embed again what another release made."""
        embedder = self._embedder
        stale = self.catalog.entries("embedder < ? OR embedder > ?", embedder, embedder)
        present = [entry.path for entry in stale if Path(entry.path).exists()]
        if missing := len(stale) - len(present):
            announce(
                f"Left out: {missing:,} files that must be embedded again but cannot be found."
            )
        if present:
            with self._locked():
                announce(
                    f"Embedding {len(present):,} files again: the renderer or model has changed."
                )
                Update(self.catalog, self._vectors, self.pipeline, _print_error).refresh(present)
        elif self._vectors.is_behind():
            try:
                with FileLock(self._lock_file, blocking=False):
                    self._vectors.catch_up()
            except Timeout:
                announce("The index is being updated: its newest files are not searched yet.")

    def _hits(self, number: int, score: float, most: int) -> Iterator[Hit]:
        query = (
            "SELECT path, item FROM objects JOIN files USING (content) WHERE id = ? "
            "ORDER BY path LIMIT ?"
        )
        for path, item in self.catalog.read(query, number, most):
            yield Hit(os.fsdecode(path), json.loads(item), score)

    def _shape_query(
        self, source: Any, item: int | str | None, up: Up | None, options: ReadOptions | None
    ) -> Floats:
        path = canonical(source) if isinstance(source, str | os.PathLike) else ""
        reading = Roots(self.catalog).reading(path).changed(up, options)
        shape = pick_object(source, item, reading.options)
        if item is None and shape.item is not None and not isinstance(source, Shape):
            raise UsageError(f"{shape.name} holds several objects: choose one with --item")
        return Features.stack([self.pipeline.with_up(reading.up).embed(shape)]).descriptors[0]

    @contextmanager
    def _locked(self) -> Iterator[None]:
        """One run writes at a time. The system frees the lock of a run that is killed."""
        lock = FileLock(self._lock_file)
        with suppress(Timeout):
            lock.acquire(blocking=False)
        if not lock.is_locked:
            announce(f"Waiting for another run that is updating {self.folder}.")
            lock.acquire()
        try:
            yield
        finally:
            lock.release()


def _canonical(paths: Paths) -> list[str]:
    listed = [paths] if isinstance(paths, str | os.PathLike) else paths
    return list(dict.fromkeys(map(canonical, listed)))


def _print_error(error: ShapeError) -> None:
    announce(printable(f"error: {error}"))
