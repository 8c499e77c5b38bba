"""From files, shapes or arrays to features: reading, drawing and encoding on all cores."""

import os
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import closing
from copy import copy
from dataclasses import dataclass
from itertools import repeat
from typing import Any, get_args

from pointspeak.embedders.base import Embedding
from pointspeak.errors import ModelError, ShapeError, UsageError
from pointspeak.feature_cache import FeatureCache, feature_key
from pointspeak.io import ReadOptions, read_objects
from pointspeak.parallel import map_objects
from pointspeak.recipes import Recipe, find_recipe
from pointspeak.shape import Axis, Shape, Up

UPS = ("auto", *get_args(Axis.__value__))


def check_up(up: Up) -> Up:
    if up not in UPS:
        raise UsageError(f"up must be one of {', '.join(UPS)}, not {up!r}")
    return up


@dataclass(frozen=True, slots=True, eq=False)
class Embedded:
    """One object's features.

    Attributes:
        name: Its shape's name.
        item: Its shape's item.
        embedding: The features.
        source: The position of its source among the inputs.
        kept: What was kept of its shape, if anything.
        pictures: What the model saw, as WebP, if that was asked for.
    """

    name: str
    item: int | str | None
    embedding: Embedding
    source: int
    kept: Shape | None = None
    pictures: tuple[bytes, ...] = ()


type Numbered = tuple[int, Embedded | ShapeError]
type Recall = Callable[[int, Any], Iterator[Embedded] | None]


class Pipeline:
    """Embeds objects as a recipe says."""

    def __init__(
        self,
        recipe: str | Recipe | None = None,
        *,
        model: str | None = None,
        device: str = "auto",
        precision: str = "auto",
        up: Up = "auto",
        cache: bool = True,
    ) -> None:
        self.recipe = find_recipe(recipe, model)
        self.up = check_up(up)
        self.settings = {"device": device, "precision": precision, "up": up, "cache": cache}
        self.cache = FeatureCache() if cache else None
        self.encoder = self.recipe.encoder(device=device, precision=precision)
        self.embedder = self.recipe.embedder(self.encoder)
        # A thread that waits for a GPU leaves its core free to draw the next object.
        self.threads = (os.process_cpu_count() or 1) * (1 if self.encoder.device == "cpu" else 2)

    def with_up(self, up: Up) -> Pipeline:
        """The same pipeline for objects that have another axis up."""
        other = copy(self)
        other.up, other.settings = check_up(up), self.settings | {"up": up}
        return other

    def stream(
        self,
        sources: Iterable[Any],
        options: ReadOptions | None = None,
        *,
        keep: Callable[[Shape], Shape] | None = None,
    ) -> Generator[Embedded | ShapeError]:
        """Yield the features or the error of each object of each source, in input order.

        Args:
            sources: Paths, shapes, `(n, 3)` arrays or trimesh objects, taken as they are needed.
            options: How files are read.
            keep: Gives what to keep of each shape; by default nothing is.
        """
        with closing(self.numbered(enumerate(sources), options, keep=keep)) as results:
            for _, result in results:
                yield result

    def numbered(
        self,
        sources: Iterable[tuple[int, Any]],
        options: ReadOptions | None = None,
        *,
        keep: Callable[[Shape], Shape] | None = None,
        pictures: bool = False,
        recall: Recall | None = None,
    ) -> Generator[Numbered]:
        """As `stream`, but each source comes with a number, which each of its results gets.

        Args:
            pictures: Draw each object for people to see, too.
            recall: Gives a numbered source's objects if they are known, and otherwise None.
        """

        def read(numbered: tuple[int, Any]) -> Iterator[tuple[int, Shape | Embedded | ShapeError]]:
            position, source = numbered
            known = recall(position, source) if recall else None
            return zip(repeat(position), known or read_objects(source, options or ReadOptions()))

        def work(numbered: tuple[int, Shape | Embedded | ShapeError]) -> Numbered:
            position, found = numbered
            if isinstance(found, Shape):
                return position, self._embed_or_fail(position, found, keep, pictures)
            return position, found

        return map_objects(sources, read, work, self.threads)

    def pictures(self, shape: Shape) -> tuple[bytes, ...]:
        """What the model sees of a shape, as WebP."""
        from pointspeak.pictures import to_webp

        return tuple(map(to_webp, self.embedder.pictures(shape, self.up)))

    def thumbnail(self, shape: Shape) -> bytes:
        """One of `pictures`. The first may be a drawing without the object's colours."""
        from pointspeak.pictures import to_webp

        pictures = self.embedder.pictures(shape, self.up)
        return to_webp(pictures[len(pictures) // 2])

    def embed(self, shape: Shape) -> Embedding:
        if self.cache is None:
            return self.embedder.embed(shape, self.up)
        key = feature_key(shape, self.up, self.embedder.key)
        if (embedding := self.cache.get(key)) is None:
            embedding = self.embedder.embed(shape, self.up)
            self.cache.put(key, embedding)
        return embedding

    def _embed_or_fail(
        self, source: int, shape: Shape, keep: Callable[[Shape], Shape] | None, pictures: bool
    ) -> Embedded | ShapeError:
        try:
            kept = keep(shape) if keep else None
            drawn = self.pictures(shape) if pictures else ()
            return Embedded(shape.name, shape.item, self.embed(shape), source, kept, drawn)
        except ShapeError as error:
            return error
        except ModelError, UsageError, OSError, ImportError:
            raise  # The set-up is at fault, and every other object would fail the same way.
        except Exception as error:
            failure = ShapeError(shape.name, f"could not be drawn: {error!r}", shape.item)
            failure.__cause__ = error
            return failure
