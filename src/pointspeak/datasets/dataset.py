"""A labelled set of objects that are loaded only when asked for."""

import hashlib
import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal, Self

import numpy as np

from pointspeak.arrays import Indices
from pointspeak.errors import PointspeakError
from pointspeak.shape import Shape, Up

type Split = Literal["report", "tune"]


class DatasetError(PointspeakError):
    """A data set is missing, damaged or not in its published layout."""


@dataclass(frozen=True, slots=True)
class Item:
    """One object: its name in its set, its class, and a way to get it or its file."""

    id: str
    label: str
    source: Callable[[], Shape | Path]

    def seed(self, *purpose: object) -> int:
        """A random number that depends on the object's name, and not on its neighbours."""
        return int.from_bytes(hashlib.sha256(repr((self.id, *purpose)).encode()).digest()[:8])


@dataclass(frozen=True, slots=True)
class Dataset:
    """One split of a benchmark.

    Attributes:
        classes: Every label, whether or not it has an object here.
        items: The objects.
        up: The objects' up axis; `auto` if they have none in common.
        form: What the objects are, for the results.
        named: False if the classes have numbers but no names.
    """

    classes: tuple[str, ...]
    items: Sequence[Item]
    up: Up
    form: str
    named: bool = True

    def __len__(self) -> int:
        return len(self.items)

    @property
    def targets(self) -> Indices:
        """`(objects,)` positions in `classes`."""
        positions = {label: position for position, label in enumerate(self.classes)}
        return np.array([positions[item.label] for item in self.items], np.int32)

    def with_items(self, items: Iterable[Item]) -> Self:
        return replace(self, items=tuple(items))

    def only(self, classes: Sequence[str]) -> Self:
        kept = (item for item in self.items if item.label in classes)
        return replace(self.with_items(kept), classes=tuple(classes))

    def by_class(self, seed: int) -> dict[str, list[Item]]:
        """Each class's objects, shuffled. Two objects have the same order in every set."""
        groups = defaultdict(list)
        for item in sorted(self.items, key=lambda item: item.seed(seed)):
            groups[item.label].append(item)
        return {label: groups[label] for label in self.classes if label in groups}

    def subset(self, *, per_class: int | None = None, fraction: float = 1, seed: int = 0) -> Self:
        """A share of each class, rounded up, and at most `per_class` of it.

        A smaller subset lies inside a larger one, so runs share their cached features.
        """
        return self.with_items(
            item
            for group in self.by_class(seed).values()
            for item in group[: math.ceil(fraction * len(group))][:per_class]
        )
