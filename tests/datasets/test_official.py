"""The official layouts, on small files that a local server offers."""

import hashlib
import io
import threading
import zipfile
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import h5py
import numpy as np
import pytest

from pointspeak.datasets import official, open_dataset
from pointspeak.datasets.archives import Archive
from pointspeak.datasets.dataset import DatasetError
from pointspeak.errors import UsageError
from pointspeak.io import load

# ModelNet's files often have no line break after the first word.
TETRAHEDRON = b"OFF4 4 0\n0 0 0\n1 0 0\n0 2 0\n0 0 3\n3 0 1 2\n3 0 1 3\n3 0 2 3\n3 1 2 3\n"
MODELNET10 = {
    "ModelNet10/night_stand/train/night_stand_0001.off": TETRAHEDRON,
    "ModelNet10/night_stand/test/night_stand_0002.off": TETRAHEDRON,
    "ModelNet10/bed/train/bed_0001.off": TETRAHEDRON,
    "ModelNet10/bed/test/bed_0002.off": TETRAHEDRON,
    "ModelNet10/bed/test/._bed_0002.off": b"resource fork",
    "ModelNet10/.DS_Store": b"",
    "ModelNet10/README.txt": b"",
    "__MACOSX/ModelNet10/._bed": b"",
}


def h5(labels):
    """Clouds whose longest side is their label plus one."""
    labels = np.array(labels, np.uint8)
    unit = np.float32([[0, 0, 0], [1, 0, 0], [0, 0.5, 0], [0, 0, 0.5], [0.5, 0.5, 0.5]])
    with h5py.File(content := io.BytesIO(), "w") as file:
        file["data"] = unit * (labels.reshape(-1, 1, 1) + 1)
        file["label"] = labels
    return content.getvalue()


def zipped(path, members):
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return path


def labels_of(dataset):
    return [item.label for item in dataset.items]


@pytest.fixture
def site(tmp_path, monkeypatch):
    """Publishes members as one of the official archives, and returns the zip file."""
    (folder := tmp_path / "site").mkdir()
    handler = partial(SimpleHTTPRequestHandler, directory=folder)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        monkeypatch.setenv("NO_PROXY", "127.0.0.1")

        def publish(constant, members, sha256=None):
            real = getattr(official, constant)
            path = zipped(folder / real.url.rpartition("/")[2], members)
            if real.sha256:
                sha256 = sha256 or hashlib.sha256(path.read_bytes()).hexdigest()
            url = f"http://127.0.0.1:{server.server_port}/{path.name}"
            monkeypatch.setattr(official, constant, Archive(url, sha256, real.terms))
            return path

        yield publish
        server.shutdown()


@pytest.fixture
def modelnet40(monkeypatch):
    labels = {f"ply_data_train{n}.h5": [[n], [37]] for n in range(5)}
    labels |= {"ply_data_test0.h5": [[39], [15]], "ply_data_test1.h5": [[8]]}
    contents = {name: h5(numbers) for name, numbers in labels.items()}
    assert contents.keys() == official.MODELNET40_MD5.keys()
    sums = {name: hashlib.md5(content).hexdigest() for name, content in contents.items()}
    monkeypatch.setattr(official, "MODELNET40_MD5", sums)
    return {f"modelnet40_ply_hdf5_2048/{name}": content for name, content in contents.items()}


def test_modelnet10_is_downloaded_once(site):
    site("MODELNET10_ZIP", MODELNET10)
    test = open_dataset("modelnet10")
    assert (test.classes, test.up) == (("bed", "night stand"), "z")
    assert [item.id for item in test.items] == ["bed_0002", "night_stand_0002"]
    assert np.ptp(load(test.items[1].source()).points, axis=0) == pytest.approx([1, 2, 3])
    site("MODELNET10_ZIP", {}).unlink()
    assert open_dataset("modelnet10", "tune").items[0].id == "bed_0001"


def test_a_download_with_the_wrong_checksum_is_not_kept(site, cache):
    site("MODELNET10_ZIP", MODELNET10, sha256="0" * 64)
    with pytest.raises(DatasetError, match="wrong checksum"):
        open_dataset("modelnet10")
    assert not list(cache.rglob("*.zip"))


def test_a_failed_download_says_what_to_do(site, cache):
    site("MODELNET10_ZIP", MODELNET10).unlink()
    with pytest.raises(DatasetError, match=r"404.*--data"):
        open_dataset("modelnet10")
    assert not list(cache.rglob("*.zip"))


@pytest.mark.parametrize("given", ["zip", "parent", "folder"])
def test_a_copy_is_read_zipped_or_unpacked(tmp_path, given):
    archive = zipped(tmp_path / "ModelNet10.zip", MODELNET10)
    if given != "zip":
        with zipfile.ZipFile(archive) as opened:
            opened.extractall(tmp_path)
        archive.unlink()
    data = tmp_path / "ModelNet10" if given == "folder" else tmp_path
    assert labels_of(open_dataset("modelnet10", data=data)) == ["bed", "night stand"]


def test_modelnet40_and_its_few_shot_split(site, modelnet40):
    site("MODELNET40_ZIP", modelnet40)
    test = open_dataset("modelnet40")
    assert labels_of(test) == ["xbox", "flower pot", "chair"]
    assert np.ptp(test.items[2].source().points[:, 0]) == 9
    few_shot = open_dataset("modelnet40-fs")
    assert sorted(labels_of(few_shot)) == ["bookshelf", "flower pot", *["vase"] * 5]
    assert labels_of(open_dataset("modelnet40-fs", "tune")) == [
        "airplane",
        "bathtub",
        "bed",
        "bench",
    ]


def test_a_changed_modelnet40_file_is_refused(site, modelnet40):
    site("MODELNET40_ZIP", modelnet40 | {"modelnet40_ply_hdf5_2048/ply_data_test1.h5": h5([[9]])})
    with pytest.raises(DatasetError, match=r"ply_data_test1\.h5 has the wrong checksum"):
        open_dataset("modelnet40")


def test_scanobjectnn_needs_its_terms_accepted_and_has_three_variants(site):
    site(
        "SCANOBJECTNN_ZIP",
        {
            "h5_files/main_split_nobg/test_objectdataset.h5": h5([10]),
            "h5_files/main_split/test_objectdataset.h5": h5([9]),
            "h5_files/main_split/training_objectdataset.h5": h5([0, 14]),
            "h5_files/main_split/test_objectdataset_augmentedrot_scale75.h5": h5([6]),
        },
    )
    with pytest.raises(DatasetError, match="--accept-terms"):
        open_dataset("scanobjectnn-obj-only")
    assert labels_of(open_dataset("scanobjectnn-obj-only", accept_terms=True)) == ["bed"]
    assert labels_of(open_dataset("scanobjectnn-obj-bg")) == ["table"]
    assert labels_of(open_dataset("scanobjectnn-obj-bg", "tune")) == ["bag", "toilet"]
    assert labels_of(open_dataset("scanobjectnn-pb-t50-rs")) == ["display"]


def test_shapenet70_has_numbered_classes(tmp_path):
    with pytest.raises(DatasetError, match=r"ShapeNet70_FS_test\.h5"):
        open_dataset("shapenet70-fs", data=tmp_path)
    (tmp_path / "ShapeNet70_FS_test.h5").write_bytes(h5([61, 52, 61]))
    dataset = open_dataset("shapenet70-fs", data=tmp_path)
    assert (dataset.classes, dataset.named) == (("class 52", "class 61"), False)
    assert dataset.targets.tolist() == [1, 0, 1]


def test_missing_and_damaged_copies_are_named(tmp_path):
    with pytest.raises(UsageError, match="not a folder"):
        open_dataset("psb", data=tmp_path / "nowhere")
    with pytest.raises(UsageError, match="--data"):
        open_dataset("sydney")
    with pytest.raises(DatasetError, match=r"neither ModelNet10\.zip"):
        open_dataset("modelnet10", data=tmp_path)
    for name, file in [("modelnet10", "modelnet10_test.npz"), ("psb", "psb_train_meshes.zip")]:
        (tmp_path / file).write_bytes(b"cut short")
        with pytest.raises(DatasetError, match=f"cannot read {name}"):
            open_dataset(name, data=tmp_path)
