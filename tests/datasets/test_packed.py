import json

import pytest

from pointspeak.datasets import classes, open_dataset


@pytest.mark.parametrize(
    ("name", "report", "tune", "labels"),
    [
        ("modelnet40", 2468, 9843, 40),
        ("modelnet10", 908, 3991, 10),
        ("psb", 486, 418, 90),
        ("sydney", 287, 301, 14),
    ],
)
def test_the_splits_have_their_published_sizes_and_share_nothing(
    shared, name, report, tune, labels
):
    splits = [open_dataset(name, split, shared / "data") for split in ("report", "tune")]
    assert [len(split) for split in splits] == [report, tune]
    assert len(splits[0].classes) == labels
    assert len({item.id for split in splits for item in split.items}) == report + tune


def test_reports_use_odd_meshes_and_the_last_folds_without_their_padding(shared):
    assert all(item.id[-1] in "13579" for item in open_dataset("psb", data=shared / "data").items)
    scans = open_dataset("sydney", data=shared / "data").items
    assert {item.id[:5] for item in scans} == {"fold2", "fold3"}
    assert min(len(item.source().points) for item in scans) < 50


def test_the_class_lists_match_their_sources(shared):
    splits = json.loads((shared / "data/splits.json").read_text().replace("_", " "))
    assert list(classes.MODELNET40) == splits["modelnet40 classes"]
    assert list(classes.SCANOBJECTNN) == splits["scanobjectnn classes"]
    few_shot = splits["few shot"]["modelnet40 fs"]
    assert set(classes.MODELNET40_FS_TEST) == set(few_shot["test"])
    assert set(classes.MODELNET40_FS_TRAIN) == set(few_shot["train"])
