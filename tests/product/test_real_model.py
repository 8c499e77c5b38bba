"""The default recipe and model, from files to labels."""

import json
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import trimesh
from PIL import Image

from pointspeak import Classifier, Index
from pointspeak.cli import main
from pointspeak.generated.samples import samples
from pointspeak.sampling import surface_points

LABELS = ["airplane", "chair", "mug", "table"]


@pytest.fixture(scope="module")
def chair(tmp_path_factory):
    shape = samples()["chair"]
    path = tmp_path_factory.mktemp("models") / "model.stl"
    trimesh.Trimesh(shape.points, shape.faces).export(path)
    return path


def run_and_list_modules(*arguments):
    script = "import sys; from pointspeak.cli import main; main(); print(*sys.modules)"
    command = [sys.executable, "-c", script, *map(str, arguments), "--format", "json"]
    result, modules = subprocess.check_output(command, text=True).splitlines()
    return json.loads(result), set(modules.split())


def test_the_demo_names_its_samples(capsys):
    assert main(["demo", "--format", "json"]) == 0
    lines = [json.loads(line) for line in capsys.readouterr().out.splitlines()]
    assert [line["label"] for line in lines] == list(samples())


def test_the_library_names_meshes_and_clouds_and_doubts_a_stranger():
    shapes = samples()
    clouds = [surface_points(shapes[label], 4000) for label in LABELS]
    classifier = Classifier(LABELS, up="y", cache=False)
    assert list(classifier.predict(clouds)) == LABELS
    known, stranger = classifier.stream([shapes["chair"], shapes["bottle"]])
    assert (known.label, known.uncertain, stranger.uncertain) == ("chair", False, True)


def test_one_example_teaches_a_class_with_no_good_name(tmp_path):
    shapes = samples()
    Classifier(["chair", "table"], up="y").fit([shapes["lamp"]], ["A7"]).save(tmp_path / "saved")
    other_lamp = replace(shapes["lamp"], points=shapes["lamp"].points * np.float32([1, 1.2, 1]))
    predicted = Classifier.load(tmp_path / "saved").predict([other_lamp, shapes["table"]])
    assert list(predicted) == ["A7", "table"]


def test_a_warm_run_loads_no_torch_and_a_cached_one_no_model_or_numba(chair, tmp_path):
    assert list(Classifier(LABELS).predict(chair)) == ["chair"]
    command = ("classify", chair, "--labels", ", ".join(LABELS))
    result, modules = run_and_list_modules(*command, "--no-cache")
    assert result["label"] == "chair"
    assert not modules & {"torch", "transformers", "huggingface_hub"}
    Index(tmp_path).update(chair)
    for reuse in ((), ("--no-cache", "--index", tmp_path)):
        result, modules = run_and_list_modules(*command, *reuse)
        assert result["label"] == "chair"
        assert not modules & {"torch", "numba", "openvino", "lancedb", "ray", "matplotlib"}


def test_search_finds_each_sample_by_words_by_a_scan_and_by_a_picture(tmp_path):
    shapes = samples()
    for label in LABELS:
        trimesh.Trimesh(shapes[label].points, shapes[label].faces).export(tmp_path / f"{label}.stl")
    (index := Index(tmp_path / "index")).update(tmp_path, up="y")
    assert [Path(index.search(label)[0].name).stem for label in LABELS] == LABELS
    scan = surface_points(shapes["mug"], 4000)
    assert Path(index.search(like=scan, up="y")[0].name).stem == "mug"
    drawing = Image.new("RGB", (300, 200), "white")
    for box in ((40, 60, 260, 75), (55, 75, 70, 170), (230, 75, 245, 170)):
        drawing.paste("brown", box)
    assert Path(index.search(image=drawing)[0].name).stem == "table"


def test_render_saves_pictures_of_the_object(chair, tmp_path):
    assert main(["render", str(chair), "--up", "y", "-o", str(tmp_path / "views.png")]) == 0
    sheet = np.asarray(Image.open(tmp_path / "views.png").convert("L"))
    assert sheet.shape[0] % 224 == sheet.shape[1] % 224 == 0
    assert 0.03 < (sheet != sheet[0, 0]).mean() < 0.6
    assert main(["render", str(tmp_path / "none.ply"), "-o", str(tmp_path / "none.png")]) == 1
    assert main(["render", str(chair), "-o", str(chair)]) == 2


def test_most_modelnet_files_are_named_among_forty_labels(shared, capsys):
    labels = json.loads((shared / "data/splits.json").read_text())["modelnet40_classes"]
    files = sorted(map(str, (shared / "data/native").glob("*.ply")))
    assert main(["classify", *files, "--labels", ",".join(labels), "--format", "json"]) == 0
    lines = [json.loads(line) for line in capsys.readouterr().out.splitlines()]
    assert len(lines) == 8
    assert sum(line["file"].endswith(f"{line['label']}_0001.ply") for line in lines) >= 6
