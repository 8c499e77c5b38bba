"""Which objects are trained on and which are tested on."""

import gzip
import json
import shutil

import h5py
import numpy as np
import pytest

from pointspeak.datasets.classes import MCGILL_UNSEEN, MODELNET40
from pointspeak.datasets.zero_shot import BENCHMARKS, FOLDS, open_zero_shot
from pointspeak.scenes.objects import Objects

TETRAHEDRON = (
    b"ply\nformat ascii 1.0\nelement vertex 4\nproperty float x\nproperty float y\n"
    b"property float z\nelement face 4\nproperty list uchar int vertex_indices\nend_header\n"
    b"0 0 0\n1 0 0\n0 2 0\n0 0 3\n3 0 1 2\n3 0 1 3\n3 0 2 3\n3 1 2 3\n"
)


def ids(dataset):
    return {item.id for item in dataset.items}


@pytest.fixture
def data(tmp_path):
    """ModelNet40 with five training objects of each class and one to test."""
    for part, each in (("train", 5), ("test", 1)):
        count = 40 * each
        np.savez(
            tmp_path / f"modelnet40_{part}.npz",
            points=np.random.default_rng(0).random((count, 9, 3)),
            counts=[9] * count,
            labels=np.arange(count) % 40,
            classes=MODELNET40,
            ids=[f"{part}{number}" for number in range(count)],
        )
    return tmp_path


def test_the_class_lists_are_the_published_ones(shared):
    published = json.loads((shared / "data/splits.json").read_text())["zero_shot"]
    for name, (seen, unseen) in BENCHMARKS.items():
        split = published[name.removesuffix("10")]
        for ours, theirs in ((seen, split["seen"]), (unseen, split["unseen"])):
            assert list(ours) == [label.replace("_", " ") for label in theirs]


def test_scanobjectnn_and_its_validation_folds(data):
    (folder := data / "h5_files/main_split_nobg").mkdir(parents=True)
    with h5py.File(folder / "test_objectdataset.h5", "w") as file:
        file["data"], file["label"] = np.random.default_rng(0).random((15, 9, 3)), np.arange(15)
    split = open_zero_shot("scanobjectnn", data)
    assert (len(split.train), len(split.seen), len(split.unseen)) == (130, 26, 11)
    folds = [split.validation(fold) for fold in range(FOLDS)]
    assert sorted(c for fold in folds for c in fold.unseen.classes) == list(split.train.classes)
    for fold in folds:
        assert not set(fold.train.classes) & set(fold.unseen.classes)
        assert not ids(fold.train) & ids(fold.seen)
        assert ids(fold.train) | ids(fold.seen) | ids(fold.unseen) == ids(split.train)


def test_mcgill_as_its_archives_unpack(data):
    for name in (*MCGILL_UNSEEN, "human", "airplane"):
        odd = {"quadruped": "four", "octopus": "octopus", "teddy": "teddy", "fish": "fishes"}
        (folder := data / "articulated" / f"{odd.get(name, name + 's')}Ply").mkdir(parents=True)
        (folder / "b1.ply.gz").write_bytes(gzip.compress(TETRAHEDRON))
    (data / "articulated/antsPly/b1.ply").write_bytes(TETRAHEDRON)
    (data / "articulated/antsPly/b2.ply.gz").write_bytes(b"cut short")
    objects = Objects.read(open_zero_shot("mcgill", data))
    assert sorted(objects.unseen.targets) == list(range(14))
    assert len(objects.train.classes) == 30
    assert ["b2.ply.gz" in str(error) for error in objects.failures] == [True]


def test_own_folders_hold_out_a_fifth_or_their_test_folders(boxes, tmp_path):
    split = open_zero_shot(str(boxes), unseen=["Night Stand"])
    assert split.unseen.classes == ("night stand",)
    assert (len(split.train), len(split.seen), len(split.unseen)) == (20, 5, 5)
    assert not ids(split.train) & ids(split.seen)

    shutil.copytree(boxes / "pole", tmp_path / "pole/train")
    shutil.copytree(boxes / "cube", tmp_path / "cube/train")
    shutil.copytree(boxes / "cube", tmp_path / "cube/test")
    split = open_zero_shot(str(tmp_path))
    assert ids(split.seen) == {f"cube/test/{number}.npy" for number in range(5)}
    assert len(split.train) == 10
