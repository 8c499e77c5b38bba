"""The benchmarks in the layouts that their makers publish."""

import hashlib
import io
from collections.abc import Sequence
from importlib.resources.abc import Traversable
from pathlib import Path
from typing import Any, Literal

from numpy.typing import NDArray

from pointspeak.datasets.archives import Archive
from pointspeak.datasets.classes import MODELNET40, SCANOBJECTNN
from pointspeak.datasets.dataset import Dataset, DatasetError, Item
from pointspeak.datasets.items import class_folders, cloud_item, mesh_items

type Part = Literal["train", "test"]

MODELNET10_ZIP = Archive(
    "http://3dvision.princeton.edu/projects/2014/3DShapeNets/ModelNet10.zip",
    sha256="9d8679435fc07d1d26f13009878db164a7aa8ea5e7ea3c8880e42794b7307d51",
)
MODELNET40_ZIP = Archive("https://shapenet.cs.stanford.edu/media/modelnet40_ply_hdf5_2048.zip")
MODELNET40_MD5 = {
    "ply_data_train0.h5": "3176385ffc31a7b6b5af22191fd920d1",
    "ply_data_train1.h5": "e3f613fb500559403b34925112754dc4",
    "ply_data_train2.h5": "0c56e233a090ff87c3049d4ce08e7d8b",
    "ply_data_train3.h5": "9d2af465adfa33a3285c369f3ca66c45",
    "ply_data_train4.h5": "dff38de489b2c41bfaeded86c2208984",
    "ply_data_test0.h5": "e9732e6d83b09e79e9a7617df058adee",
    "ply_data_test1.h5": "aba4b12a67c34391cc3c015a6f08ed4b",
}
SCANOBJECTNN_ZIP = Archive(
    "https://hkust-vgd.ust.hk/scanobjectnn/h5_files.zip",
    terms="https://hkust-vgd.github.io/scanobjectnn/",
)
SCANOBJECTNN_FILES = {
    "obj-only": "main_split_nobg/{}_objectdataset.h5",
    "obj-bg": "main_split/{}_objectdataset.h5",
    "pb-t50-rs": "main_split/{}_objectdataset_augmentedrot_scale75.h5",
}
SHAPENET70_PAGE = "https://github.com/cgye96/A_Closer_Look_At_3DFSL"
OFFICIAL_POINTS = "official points"


def modelnet10(data: Path | None, part: Part) -> Dataset:
    folders = class_folders(MODELNET10_ZIP.open(data))
    items = [item for label, folder in folders.items() for item in mesh_items(folder / part, label)]
    return Dataset(tuple(folders), items, "z", "meshes")


def modelnet40(data: Path | None, part: Part) -> Dataset:
    root = MODELNET40_ZIP.open(data)
    items = [
        item
        for name, md5 in MODELNET40_MD5.items()
        if part in name
        for item in _items(name, *_read_h5(root / name, md5), MODELNET40)
    ]
    return Dataset(MODELNET40, items, "y", OFFICIAL_POINTS)


def scanobjectnn(data: Path | None, part: Part, variant: str, *, accept_terms: bool) -> Dataset:
    root = SCANOBJECTNN_ZIP.open(data, accept_terms=accept_terms)
    name = SCANOBJECTNN_FILES[variant].format("training" if part == "train" else part)
    items = _items(name, *_read_h5(root / name), SCANOBJECTNN)
    return Dataset(SCANOBJECTNN, items, "y", OFFICIAL_POINTS)


def shapenet70_fs(data: Path | None, part: Part) -> Dataset:
    """The authors' files define the split. They number the classes and do not name them."""
    name = f"ShapeNet70_FS_{part}.h5"
    if data is None or not (data / name).is_file():
        raise DatasetError(f"get {name} from {SHAPENET70_PAGE} and name its folder with --data")
    points, labels = _read_h5(data / name)
    names = [f"class {number}" for number in range(labels.max() + 1)]
    classes = tuple(names[number] for number in sorted(set(labels)))
    return Dataset(classes, _items(name, points, labels, names), "y", OFFICIAL_POINTS, named=False)


def _read_h5(entry: Traversable, md5: str | None = None) -> tuple[NDArray[Any], NDArray[Any]]:
    """`(n, points, 3)` clouds and `(n,)` class numbers."""
    import h5py

    content = entry.read_bytes()
    if md5 and hashlib.md5(content, usedforsecurity=False).hexdigest() != md5:
        raise DatasetError(f"{entry} has the wrong checksum; delete it or its zip file and retry")
    with h5py.File(io.BytesIO(content)) as file:
        return file["data"][..., :3], file["label"][:].ravel().astype(int)


def _items(
    name: str, points: NDArray[Any], labels: NDArray[Any], classes: Sequence[str]
) -> list[Item]:
    return [
        cloud_item(f"{name}:{index}", classes[label], cloud)
        for index, (cloud, label) in enumerate(zip(points, labels, strict=True))
    ]
