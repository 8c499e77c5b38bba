"""From a benchmark's name to its objects."""

from pathlib import Path
from typing import Literal
from zipfile import BadZipFile

from pointspeak.datasets import official, packed
from pointspeak.datasets.classes import MODELNET40_FS_TEST, MODELNET40_FS_TRAIN
from pointspeak.datasets.dataset import Dataset, DatasetError, Split
from pointspeak.errors import UsageError

type DatasetName = Literal[
    "modelnet40",
    "modelnet10",
    "modelnet40-fs",
    "shapenet70-fs",
    "scanobjectnn-obj-only",
    "scanobjectnn-obj-bg",
    "scanobjectnn-pb-t50-rs",
    "psb",
    "sydney",
]


def open_dataset(
    name: DatasetName,
    split: Split = "report",
    data: Path | None = None,
    *,
    accept_terms: bool = False,
) -> Dataset:
    """One split, from the folder `data` or, where there is an official one, from a download."""
    if data is not None and not data.is_dir():
        raise UsageError(f"{data} is not a folder")
    try:
        dataset = _open(name, split, data, accept_terms)
    except UsageError:
        raise
    except (OSError, LookupError, ValueError, EOFError, BadZipFile) as error:
        raise DatasetError(f"cannot read {name} from {data or 'the cache'}: {error}") from error
    if not dataset.items:
        raise DatasetError(f"{data or 'the cache'} has no objects of {name}'s {split} split")
    return dataset


def _open(name: str, split: Split, data: Path | None, accept_terms: bool) -> Dataset:
    part: official.Part = "test" if split == "report" else "train"
    match name:
        case "modelnet40" | "modelnet10" if data and (data / f"{name}_{part}.npz").exists():
            return packed.clouds(data / f"{name}_{part}.npz")
        case "modelnet40":
            return official.modelnet40(data, part)
        case "modelnet10":
            return official.modelnet10(data, part)
        case "modelnet40-fs":
            train = _open("modelnet40", "tune", data, accept_terms)
            if split == "tune":
                return train.only(MODELNET40_FS_TRAIN)
            test = _open("modelnet40", "report", data, accept_terms)
            return train.with_items([*train.items, *test.items]).only(MODELNET40_FS_TEST)
        case "shapenet70-fs":
            return official.shapenet70_fs(data, part)
        case "psb" | "sydney":
            if data is None:
                raise UsageError(f"{name} has no download: name its folder with --data")
            return packed.psb(data, split) if name == "psb" else packed.sydney(data, split)
    if (variant := name.removeprefix("scanobjectnn-")) in official.SCANOBJECTNN_FILES:
        return official.scanobjectnn(data, part, variant, accept_terms=accept_terms)
    raise UsageError(f"there is no data set {name!r}")
