"""Compact copies of benchmarks: clouds in `.npz` files, and PSB's meshes in one zip file."""

import zipfile
from dataclasses import replace
from pathlib import Path

import numpy as np

from pointspeak.datasets.dataset import Dataset, Split
from pointspeak.datasets.items import class_folders, cloud_item, mesh_items

SYDNEY_FOLDS = {"tune": ("fold0", "fold1"), "report": ("fold2", "fold3")}


def clouds(path: Path) -> Dataset:
    """Y-up clouds: `points` `(N, P, 3)`, `counts`, `labels`, `classes` and `ids`."""
    with np.load(path, allow_pickle=False) as packed:
        classes = tuple(packed["classes"].tolist())
        columns = (packed[key] for key in ("ids", "labels", "points", "counts"))
        items = [
            cloud_item(str(id), classes[label], points[:count])
            for id, label, points, count in zip(*columns, strict=True)
        ]
        return Dataset(classes, items, "y", f"{packed['counts'].max():,} points")


def sydney(data: Path, split: Split) -> Dataset:
    whole = replace(clouds(data / "sydney_urban.npz"), form="LiDAR")
    return whole.with_items(i for i in whole.items if i.id.startswith(SYDNEY_FOLDS[split]))


def psb(data: Path, split: Split) -> Dataset:
    """`<label>/m<number>.off`: the odd numbers are for reports and the even ones for tuning."""
    folders = class_folders(zipfile.Path(data / "psb_train_meshes.zip"))
    items = [
        item
        for label, folder in folders.items()
        for item in mesh_items(folder, label)
        if int(item.id.removeprefix("m")) % 2 == (split == "report")
    ]
    return Dataset(tuple(folders), items, "y", "meshes")
