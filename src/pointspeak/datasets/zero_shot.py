"""Splits into seen classes, which are trained on, and unseen ones, which are only named."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np

from pointspeak.datasets import classes as lists
from pointspeak.datasets.catalog import open_dataset
from pointspeak.datasets.dataset import Dataset, DatasetError
from pointspeak.datasets.folders import labelled_folders, mcgill
from pointspeak.errors import UsageError
from pointspeak.prompts.templates import spoken
from pointspeak.shape import Up

# Each benchmark's seen and unseen classes.
BENCHMARKS = {
    "modelnet10": (lists.MODELNET_SEEN, lists.MODELNET10),
    "scanobjectnn": (lists.SCANOBJECTNN_SEEN, lists.SCANOBJECTNN_UNSEEN),
    "mcgill": (lists.MODELNET_SEEN, lists.MCGILL_UNSEEN),
}
FOLDS = 5
# Objects of one class in a validation, so that a large class does not decide it.
VALIDATION_SEEN, VALIDATION_UNSEEN = 20, 60


@dataclass(frozen=True, slots=True)
class ZeroShotSplit:
    """The objects to train on, others of the same classes, and those of the unseen classes."""

    train: Dataset
    seen: Dataset
    unseen: Dataset

    def __post_init__(self) -> None:
        if len(self.train.classes) < 2:
            raise UsageError("training needs at least two seen classes")
        for part, use in ((self.train, "train on"), (self.unseen, "test on")):
            filled = {item.label for item in part.items}
            if empty := [name for name in part.classes if name not in filled]:
                raise UsageError(f"the class {empty[0]!r} is empty: it has no object to {use}")

    def validation(self, fold: int = 0) -> Self:
        """A split of the training objects alone, in which a fifth of the classes play unseen."""
        names = self.train.classes
        if len(names) < FOLDS:
            raise UsageError(f"validation needs at least {FOLDS} seen classes")
        if not 0 <= fold < FOLDS:
            raise UsageError(f"--fold must be from 0 to {FOLDS - 1}")
        hidden = np.array_split(np.random.default_rng(0).permutation(len(names)), FOLDS)[fold]
        unseen = [names[number] for number in sorted(hidden)]
        rest = self.train.only([name for name in names if name not in unseen])
        return type(self)(
            *_held_out(rest, VALIDATION_SEEN),
            self.train.only(unseen).subset(per_class=VALIDATION_UNSEEN),
        )


def open_zero_shot(
    source: str,
    data: Path | None = None,
    *,
    seen: Sequence[str] = (),
    unseen: Sequence[str] = (),
    up: Up = "auto",
    accept_terms: bool = False,
) -> ZeroShotSplit:
    """A benchmark's split, or one of the `<label>/` folders in the folder `source`.

    Args:
        source: A name in `BENCHMARKS`, or a folder.
        data: The folder that has a benchmark's files; without it they are downloaded.
        seen: The seen classes, in place of the benchmark's or of all other folders.
        unseen: The unseen classes, in place of the benchmark's or of none.
        up: The axis that points up in a folder's files.
        accept_terms: Confirms ScanObjectNN's terms of use, to download it.
    """
    if source in BENCHMARKS:
        usual_seen, usual_unseen = BENCHMARKS[source]
        _check_apart(seen or usual_seen, unseen or usual_unseen)
        strangers = _unseen_set(source, data, accept_terms)
        train, test = (open_dataset("modelnet40", part, data) for part in ("tune", "report"))
        seen, unseen = _found(seen or usual_seen, train), _found(unseen or usual_unseen, strangers)
        return ZeroShotSplit(train.only(seen), test.only(seen), strangers.only(unseen))
    if not Path(source).is_dir():
        raise UsageError(f"{source} is neither a folder nor one of {', '.join(BENCHMARKS)}")
    if data:
        raise UsageError(f"--data is for the benchmarks; {source} is itself the data")
    _check_apart(seen, unseen)
    whole = labelled_folders(Path(source), up)
    unseen = _found(unseen, whole)
    known = whole.only(_found(seen, whole) or [n for n in whole.classes if n not in unseen])
    tested = {item.id for item in known.items if item.id.split("/")[1:-1][:1] == ["test"]}
    return ZeroShotSplit(
        *(_parted(known, tested) if tested else _held_out(known)), whole.only(unseen)
    )


def _unseen_set(name: str, data: Path | None, accept_terms: bool) -> Dataset:
    match name:
        case "modelnet10":
            return open_dataset("modelnet10", "report", data)
        case "scanobjectnn":
            return open_dataset("scanobjectnn-obj-only", "report", data, accept_terms=accept_terms)
    if data and not data.is_dir():
        raise DatasetError(f"{data} is not a folder")
    return mcgill(data)


def _check_apart(seen: Sequence[str], unseen: Sequence[str]) -> None:
    if both := sorted(set(map(_key, seen)) & set(map(_key, unseen))):
        raise UsageError(f"the class {both[0]!r} is both seen and unseen: it must be only one")


def _found(names: Sequence[str], dataset: Dataset) -> list[str]:
    """The classes as the data set spells and orders them."""
    wanted, own = set(map(_key, names)), {_key(name): name for name in dataset.classes}
    if missing := sorted(wanted - own.keys()):
        raise UsageError(f"there is no class {missing[0]!r} among {', '.join(dataset.classes)}")
    return [name for key, name in own.items() if key in wanted]


def _key(name: str) -> str:
    return spoken(name).casefold()


def _held_out(dataset: Dataset, most: int | None = None) -> tuple[Dataset, Dataset]:
    """The rest, and a fifth of each class; one object at least, unless it is the only one."""
    groups = dataset.by_class(seed=1).values()
    held = (group[: max(len(group) // 5, len(group) > 1)][:most] for group in groups)
    return _parted(dataset, {item.id for group in held for item in group})


def _parted(dataset: Dataset, ids: set[str]) -> tuple[Dataset, Dataset]:
    return (
        dataset.with_items(item for item in dataset.items if item.id not in ids),
        dataset.with_items(item for item in dataset.items if item.id in ids),
    )
