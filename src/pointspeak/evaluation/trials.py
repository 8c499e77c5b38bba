"""The protocols. Each draws trials before anything is embedded, so only what they use is."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from pointspeak.datasets import Dataset, Item
from pointspeak.errors import UsageError


@dataclass(frozen=True, slots=True)
class Trial:
    """One call of a classifier: its classes, its examples and the objects that it must name."""

    classes: Sequence[str]
    queries: Sequence[Item]
    examples: Sequence[Item] = ()


def zero_shot(dataset: Dataset) -> list[Trial]:
    return [Trial(dataset.classes, dataset.items)]


def episodes(
    dataset: Dataset, *, ways: int, shots: int, queries: int, count: int, seed: int
) -> list[Trial]:
    """Each draws `ways` classes, then distinct examples and queries from each."""
    needed = shots + queries
    groups = {name: items for name, items in dataset.by_class(seed).items() if len(items) >= needed}
    if len(groups) < ways:
        raise UsageError(
            f"an episode needs {ways} classes of {needed} objects, and there are {len(groups)}; "
            "ask for fewer ways, shots or queries, or for more objects"
        )
    rng = np.random.default_rng(seed)
    trials = []
    for _ in range(count):
        classes = _pick(list(groups), ways, rng)
        drawn = [_pick(groups[name], needed, rng) for name in classes]
        asked = [item for items in drawn for item in items[shots:]]
        trials.append(Trial(classes, asked, [item for items in drawn for item in items[:shots]]))
    return trials


def k_shot(
    dataset: Dataset, training: Dataset, *, shots: int, count: int, seed: int
) -> list[Trial]:
    """All classes, with the next `shots` of each class's training objects in each trial.

    So four trials of one example and one trial of four embed the same objects.
    """
    if training.classes != dataset.classes:
        raise UsageError("this data set's splits have different classes: add --ways for episodes")
    asked = {item.id for item in dataset.items}
    spare = training.with_items(item for item in training.items if item.id not in asked)
    groups = spare.by_class(seed)
    if missing := [name for name in dataset.classes if name not in groups]:
        raise UsageError(
            f"no object of {missing[0]!r} is left to be an example; "
            "name fewer objects with --per-class or --fraction"
        )
    return [
        Trial(
            dataset.classes,
            dataset.items,
            [
                items[(trial * shots + shot) % len(items)]
                for items in groups.values()
                for shot in range(min(shots, len(items)))
            ],
        )
        for trial in range(count)
    ]


def left_out(dataset: Dataset, *, share: float, count: int, seed: int) -> list[Trial]:
    """Every object, against label lists that each lack a random share of the classes."""
    rng = np.random.default_rng(seed)
    total = len(dataset.classes)
    kept = min(max(total - round(share * total), 1), total - 1)
    return [Trial(_pick(dataset.classes, kept, rng), dataset.items) for _ in range(count)]


def majority(dataset: Dataset, *, share: float, count: int | None, seed: int) -> list[Trial]:
    """Folders of one whole class and a few other objects, against all the labels."""
    rng = np.random.default_rng(seed)
    trials = []
    for name, items in dataset.by_class(seed).items():
        others = [item for item in dataset.items if item.label != name]
        if 1 <= (strays := round(len(items) * (1 - share) / share)) <= len(others):
            trials.append(Trial(dataset.classes, [*items, *_pick(others, strays, rng)]))
    if not trials:
        raise UsageError(f"no class has the objects to make up {share:.0%} of a folder")
    return _pick(trials, min(count or len(trials), len(trials)), rng)


def _pick[T](choices: Sequence[T], count: int, rng: np.random.Generator) -> list[T]:
    return [choices[index] for index in rng.choice(len(choices), count, replace=False)]
