import json
import shutil
from pathlib import Path

import numpy as np
import pytest
import trimesh
from PIL import Image

from pointspeak import Prediction, ShapeError, load
from pointspeak.sorting import Sorter

LABELS = ["--labels", "pole, slab, cube"]
pytestmark = pytest.mark.usefixtures("toy", "write")


def contents(folder):
    files = (path for path in Path(folder).rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


def place(sorter, name, label, uncertain=False):
    return sorter.place(Prediction(str(name), None, label, {}, uncertain))


@pytest.mark.parametrize("copy", [False, True])
def test_files_are_sorted_and_nothing_is_replaced_or_repeated(write, ask, copy):
    write("in/a/x.npy", "pole"), write("in/b/x.npy", "pole"), write("in/y.npy", "slab")
    before = contents("in")
    Path("in/out/slab").mkdir(parents=True), Path("in/out/slab/y.npy").write_text("mine")
    for _ in range(2):
        assert len(ask("classify", "in", *LABELS, "--sort-into", "in/out", *["--copy"] * copy)) == 3
        assert contents("in/out") == {
            "pole/x.npy": before["a/x.npy"],
            "pole/x-2.npy": before["b/x.npy"],
            "slab/y.npy": b"mine",
            "slab/y-2.npy": before["y.npy"],
        }
    assert before.items() <= contents("in").items()
    assert Path("in/y.npy").samefile("in/out/slab/y-2.npy") != copy


def test_no_label_leads_outside_or_shares_a_folder(write):
    labels = ["..", "../up", str(Path("root").absolute()), "a/b", "a_b", "a\\b", "C:x", "nul", "."]
    labels += ["Uncertain", "x" * 500, "é" * 500, "\0", 7]
    sorter = Sorter(Path("deep/out"), labels)
    write("a.npy", "pole")
    for label in labels:
        assert isinstance(place(sorter, "a.npy", label), Prediction)
    place(sorter, "a.npy", 7, uncertain=True)
    placed = [Path(name) for name in contents(".") if name != "a.npy"]
    assert {path.parent.parent for path in placed} == {Path("deep/out")}
    assert len({str(path).casefold() for path in placed}) == len(labels) + 1
    assert Path("deep/out/uncertain/a.npy") in placed


def test_a_link_in_the_folder_is_not_followed(write):
    Path("elsewhere").mkdir(), Path("out/slab").mkdir(parents=True)
    Path("out/pole").symlink_to("../elsewhere")
    Path("out/slab/a.npy").symlink_to("../../elsewhere/a.npy")
    sorter = Sorter(Path("out"), ["pole", "slab"], copy=True)
    assert isinstance(place(sorter, write("a.npy", "pole"), "pole"), ShapeError)
    place(sorter, "a.npy", "slab")
    assert not contents("elsewhere")
    assert Path("out/slab/a-2.npy").is_file()


def test_models_keep_their_own_companions():
    sorter = Sorter(Path("out"), ["cube"])
    Path("secret.png").write_text("secret")
    for color in ("red", "blue"):
        Path(color, "maps").mkdir(parents=True)
        Image.new("RGB", (4, 4), color).save(f"{color}/maps/skin 1.png")
        Image.new("RGB", (4, 4)).save(f"{color}/maps/real.png")
        Path(color, "bumps.png").symlink_to("maps/real.png")
        Path(color, "m.mtl").write_text(
            "newmtl a\nmap_Kd -s 1 1 1 maps\\skin 1.png\nbump bumps.png\n"
            + "map_Ks ../secret.png\n" * (color == "blue")
        )
        Path(color, "m.obj").write_text(
            "mtllib m.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 1\nvt 0 0\nusemtl a\nf 1/1 2/1 3/1\n"
        )
        place(sorter, f"{color}/m.obj", "cube")
    Path("scene").mkdir()
    trimesh.creation.box().export("scene/box.gltf")
    place(sorter, "scene/box.gltf", "cube")
    buffers = [b["uri"] for b in json.loads(Path("scene/box.gltf").read_text())["buffers"]]
    for original in ("red", "blue", "scene"):
        shutil.rmtree(original)

    own = ["m.obj", "m.mtl", "bumps.png", "maps/skin 1.png"]
    assert set(contents("out/cube")) == {*own, *(f"m-2/{n}" for n in own), "box.gltf", *buffers}
    assert load("out/cube/m.obj").texture.mean(axis=(0, 1)).argmax() == 0
    assert load("out/cube/m-2/m.obj").texture.mean(axis=(0, 1)).argmax() == 2
    assert len(load("out/cube/box.gltf").faces) == 12


def test_a_file_of_several_objects_goes_once_under_each_label(cloud, ask, run):
    np.save("many.npy", np.stack([cloud("pole"), cloud("slab"), cloud("pole")]))
    ask("classify", "many.npy", *LABELS, "--sort-into", "out")
    assert set(contents("out")) == {"pole/many.npy", "slab/many.npy"}
    assert run("classify", "out", *LABELS, "--sort-into", "out")[0] == 2
    assert run("classify", "out", *LABELS, "--sort-into", "many.npy")[0] == 2
