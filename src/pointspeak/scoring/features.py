"""The features of many objects, and of class names, as arrays."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from pointspeak.arrays import Floats, unit
from pointspeak.embedders.base import Embedding
from pointspeak.encoders.base import Encoder

type Classes = NDArray[np.integer[Any]]
type Selection = Classes | list[int] | slice

# Bounds the cosines held at once, whatever the numbers of queries and examples.
MAX_CELLS = 2**24


def squared_distances(first: Floats, second: Floats) -> Floats:
    """`(m, k)` from `(m, g)` and `(k, g)` unit vectors."""
    return np.maximum(2 - 2 * (first @ second.T), 0)


def distance_blocks(first: Floats, second: Floats) -> Iterator[tuple[slice, Floats]]:
    """`squared_distances` some rows at a time."""
    step = max(1, MAX_CELLS // len(second))
    for start in range(0, len(first), step):
        rows = slice(start, start + step)
        yield rows, squared_distances(first[rows], second)


@dataclass(frozen=True, eq=False)
class Features:
    """Several objects' embeddings.

    Attributes:
        views: `(objects, views, n, dim)`, at most 1 long.
        likeness: `(objects, g)`; g may be 0.
    """

    views: Floats
    likeness: Floats

    @classmethod
    def stack(cls, embeddings: Iterable[Embedding]) -> Self:
        listed = list(embeddings)
        return cls(np.stack([e.views for e in listed]), np.stack([e.likeness for e in listed]))

    @cached_property
    def pooled(self) -> Floats:
        """`(objects, dim)`: each object's mean feature, of unit length."""
        return unit(self.views.mean(axis=(1, 2)))

    @property
    def descriptors(self) -> Floats:
        """`(objects, g or dim)` unit vectors, by which objects are compared with each other."""
        return self.likeness if self.likeness.shape[1] else self.pooled

    @property
    def geometry(self) -> Floats:
        """Unit vectors of the part of `likeness` that comes from no picture. It may be empty."""
        return unit(self.likeness[:, self.views.shape[-1] :])

    def __len__(self) -> int:
        return len(self.views)

    def __getitem__(self, objects: Selection) -> Features:
        return Features(self.views[objects], self.likeness[objects])


@dataclass(frozen=True, eq=False)
class Examples:
    """Objects of known class: `classes` is `(objects,)` class numbers, counted from 0."""

    features: Features
    classes: Classes

    def nearest(self, objects: Features) -> tuple[Classes, Floats]:
        """Each object's most alike example, and their descriptors' squared distance."""
        places, distances = np.empty(len(objects), np.intp), np.empty(len(objects), np.float32)
        for rows, block in distance_blocks(objects.descriptors, self.features.descriptors):
            places[rows], distances[rows] = block.argmin(axis=1), block.min(axis=1)
        return places, distances


@dataclass(frozen=True, eq=False)
class Names:
    """The text features of the classes.

    Attributes:
        prompts: For each class, `(q, dim)` unit features; q may differ between classes.
        background: `(b, dim)` features of everyday names, which show what a poor fit is.
    """

    prompts: Sequence[Floats]
    background: Floats

    @classmethod
    def encode(
        cls, encoder: Encoder, prompts: Sequence[Sequence[str]], background: Sequence[str]
    ) -> Self:
        encoded = encoder.encode_texts(
            [*(text for texts in prompts for text in texts), *background]
        )
        *classes, rest = np.split(encoded, np.cumsum([len(texts) for texts in prompts]))
        return cls(classes, rest)

    @cached_property
    def means(self) -> Floats:
        """`(classes, dim)`: each class's mean prompt, not rescaled."""
        return np.stack([prompts.mean(axis=0) for prompts in self.prompts])

    @cached_property
    def pooled(self) -> Floats:
        """`(classes, dim)`: each class's mean prompt, of unit length."""
        return unit(self.means)

    @cached_property
    def levelled(self) -> tuple[Floats, Floats]:
        """`pooled` and `background`, each moved to the same distance from half of the usual name.

        A plain word lies nearer to the usual name than a detailed one, and would score lower.
        """
        centre = self.background.mean(axis=0) / 2
        distance = np.linalg.norm(self.background - centre, axis=1).mean()
        return distance * unit(self.pooled - centre), distance * unit(self.background - centre)

    def __len__(self) -> int:
        return len(self.prompts)

    def __getitem__(self, classes: Classes | Sequence[int]) -> Names:
        return Names([self.prompts[index] for index in classes], self.background)
