"""A split's objects as standard clouds in memory."""

import os
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np

from pointspeak.arrays import Floats, Indices
from pointspeak.datasets import Dataset, Item
from pointspeak.datasets.dataset import DatasetError
from pointspeak.datasets.zero_shot import ZeroShotSplit
from pointspeak.errors import ShapeError
from pointspeak.io import read_objects
from pointspeak.parallel import map_objects
from pointspeak.pointnets.clouds import CLOUD_POINTS, standard_cloud
from pointspeak.progress import track
from pointspeak.shape import Shape

type _Read = tuple[int, Shape | ShapeError]


@dataclass(frozen=True, slots=True, eq=False)
class Clouds:
    """`(objects, CLOUD_POINTS, 3)` points, and `(objects,)` positions in `classes`."""

    classes: tuple[str, ...]
    points: Floats
    targets: Indices


@dataclass(frozen=True, slots=True, eq=False)
class Objects:
    """The parts of a `ZeroShotSplit`, and the errors of the files that were left out."""

    train: Clouds
    seen: Clouds
    unseen: Clouds
    failures: list[ShapeError]

    @classmethod
    def read(cls, split: ZeroShotSplit) -> Self:
        failures: list[ShapeError] = []
        train, seen, unseen = (
            _read(part, failures, every_class=part is not split.seen)
            for part in (split.train, split.seen, split.unseen)
        )
        return cls(train, seen, unseen, failures)


def _read(dataset: Dataset, failures: list[ShapeError], *, every_class: bool) -> Clouds:
    def read(item: Item) -> Iterator[_Read]:
        target = dataset.classes.index(item.label)
        try:
            yield from ((target, shape) for shape in read_objects(item.source()))
        except ShapeError as error:
            yield target, error

    def work(found: _Read) -> tuple[int, Floats | ShapeError]:
        target, shape = found
        return target, shape if isinstance(shape, ShapeError) else standard_cloud(shape, dataset.up)

    clouds, targets, errors = [], [], {}
    results = map_objects(track(dataset.items, "Reading"), read, work, os.process_cpu_count() or 1)
    for target, result in results:
        if isinstance(result, ShapeError):
            errors[target] = result
            failures.append(result)
        else:
            clouds.append(result)
            targets.append(target)
    if every_class and (empty := sorted(errors.keys() - set(targets))):
        raise DatasetError(f"the class {dataset.classes[empty[0]]!r} is empty: {errors[empty[0]]}")
    points = np.array(clouds, np.float32).reshape(-1, CLOUD_POINTS, 3)
    return Clouds(dataset.classes, points, np.array(targets, np.int32))
