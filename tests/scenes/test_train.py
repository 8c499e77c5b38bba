"""`pointspeak train`, and its checkpoints as `--model`."""

import json
import shutil
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from safetensors import safe_open
from safetensors.numpy import load_file, save_file

from pointspeak import Classifier, load
from pointspeak.pointnets.checkpoint import read_checkpoint, write_checkpoint
from pointspeak.pointnets.trained import load_trained
from pointspeak.scenes import runs
from pointspeak.scenes.trainer import Trainer

TINY = ["--epochs", "1", "--steps", "2"]


@pytest.fixture
def no_training(monkeypatch):
    monkeypatch.setattr(Trainer, "step", lambda *_: pytest.fail("training began"))


def test_a_checkpoint_names_its_classes_and_labels_it_never_saw(run, checkpoint, boxes):
    files = [boxes / kind / "0.npy" for kind in ("pole", "slab", "cube")]
    arguments = ("--labels", "Slab, post, cube", "--model", checkpoint, "--up", "y")
    status, lines, _ = run("classify", *files, *arguments)
    assert (status, [line["label"] for line in lines]) == (0, ["post", "Slab", "cube"])
    assert Image.open(checkpoint.with_suffix(".loss.png")).size == (600, 360)


def test_a_saved_classifier_finds_its_checkpoint_from_elsewhere(
    checkpoint, boxes, tmp_path, monkeypatch
):
    monkeypatch.chdir(checkpoint.parent)
    examples = [boxes / "pole/0.npy", boxes / "slab/0.npy"]
    classifier = Classifier(model=checkpoint.name, up="y", use_names=False).fit(
        examples, ["A", "B"]
    )
    classifier.save(tmp_path / "saved")
    monkeypatch.chdir(tmp_path)
    assert list(Classifier.load("saved").predict(boxes / "slab")) == ["B"] * 5


def test_naming_with_a_pointnet_does_not_import_torch(checkpoint, boxes):
    code = (
        "import sys, pointspeak\n"
        "namer = pointspeak.Classifier('pole, slab', model=sys.argv[1], up='y', cache=False)\n"
        "print(*namer.predict(sys.argv[2]), 'torch' in sys.modules)"
    )
    command = [sys.executable, "-c", code, checkpoint, boxes / "slab/1.npy"]
    assert subprocess.check_output(command, text=True).split() == ["slab", "False"]


def test_the_seen_bias_lowers_the_log_odds_of_seen_labels_only(checkpoint, boxes, tmp_path):
    content, _ = read_checkpoint(checkpoint)
    biased = replace(content, design=replace(content.design, seen_bias=0.14))
    write_checkpoint(tmp_path / "biased.safetensors", biased)
    before, after = (
        np.log(Classifier("post, Pole, cube", model=m, up="y").predict_proba(boxes / "pole/0.npy"))
        for m in (checkpoint, tmp_path / "biased.safetensors")
    )
    change = (after - before)[0]
    assert change - change[0] == pytest.approx([0, -0.14 / 0.07, -0.14 / 0.07], abs=0.01)


@pytest.mark.parametrize("backbone", ["pointnet", "edgeconv", "pointconv"])
def test_the_reported_zsl_is_what_the_checkpoint_gives(run, quick, boxes, backbone):
    unseen = ["beam", "cube", "pole"]
    status, [result], _ = run(*quick, *TINY, "--backbone", backbone, "--unseen", ",".join(unseen))
    classifier = Classifier(unseen, model=result["checkpoint"], up="y")
    classes = {name: 100 * classifier.score(boxes / name, [name] * 5) for name in unseen}
    assert (status, result["checkpoint"]) == (0, "boxes.safetensors")
    assert result["classes"] == pytest.approx(classes)
    assert result["zsl"] == pytest.approx(np.mean([*classes.values()]), abs=0.01)
    assert {"seen", "unseen", "hm"} < result.keys()


def test_eval_and_render_take_a_checkpoint(run, checkpoint, boxes):
    points = [np.load(boxes / kind / "1.npy") for kind in ("slab", "pole")]
    packed = {"labels": [1, 0], "classes": ["post", "slab"], "ids": ["a", "b"]}
    np.savez("modelnet10_test.npz", points=points, counts=[200, 200], **packed)
    status, [result], _ = run("eval", "modelnet10", "--data", ".", "--model", checkpoint)
    assert (status, result["accuracy"]) == (0, 100)

    [picture] = load_trained(checkpoint).pictures(load(points[1]), "y")
    rows, columns = np.nonzero(picture.min(axis=2) < 255)
    assert np.ptp(rows) > 3 * np.ptp(columns)


def test_a_resumed_run_is_the_same_run(run, quick, monkeypatch):
    arguments = (*quick, "--epochs", "3", "--steps", "2", "--unseen", "cube")
    _, [whole], _ = run(*arguments)

    def die(path, content):
        if len(content.run["history"]) == 2:
            raise SystemExit
        write_checkpoint(path, content)

    with monkeypatch.context() as patch:
        patch.setattr(runs, "write_checkpoint", die)
        with pytest.raises(SystemExit):
            run(*arguments)
    assert "begun with seed 0, not 1" in run(*arguments, "--resume", "--seed", "1")[2]
    assert "other objects" in run(*arguments[:-1], "pole", "--resume")[2]
    _, [resumed], messages = run(*arguments, "--resume")
    assert "Epoch 1 " not in messages
    assert resumed == whole | {"checkpoint": "boxes-2.safetensors"}
    assert (
        read_checkpoint(Path("boxes.safetensors"))[1]
        == read_checkpoint(Path("boxes-2.safetensors"))[1]
    )
    assert run(*arguments, "--resume")[1] == [resumed]
    _, [biased], _ = run(*arguments, "--resume", "--seen-bias", "1")
    assert (biased["history"], biased["unseen"]) == (whole["history"], 100)
    assert load_trained("boxes-2.safetensors").design.seen_bias == 1


def test_the_alpha_search_sees_only_seen_classes_and_prints_the_best_last(run, quick):
    _, rows, _ = run(*quick, *TINY, "--unseen", "cube", "--search-alpha")
    assert sorted(row["alpha_big"] for row in rows) == [1.5, 2, 3, 5]
    assert len({row["loss"] for row in rows}) == 4
    assert rows[-1]["best_hm"] == max(row["best_hm"] for row in rows)
    assert all(row["best_hm"] >= row["hm"] and "cube" not in row["classes"] for row in rows)
    assert not list(Path().iterdir())


@pytest.mark.usefixtures("no_training")
def test_sample_scenes_are_drawn_without_training(run, quick):
    assert run(*quick, "--show-scenes", "scenes.png")[:2] == (0, [])
    red, _, blue = np.asarray(Image.open("scenes.png").convert("RGB"), int).T
    assert min((red > blue + 60).sum(), (blue > red + 60).sum()) > 5000


def test_a_bad_file_is_left_out(run, quick, boxes):
    shutil.copytree(boxes, "own")
    Path("own/pole/broken.ply").write_text("ply")
    status, [result], messages = run("train", "own", *quick[2:], *TINY)
    assert (status, result["zsl"], result["hm"]) == (1, None, None)
    assert "broken.ply" in messages


@pytest.mark.usefixtures("no_training")
@pytest.mark.parametrize(
    ("added", "arguments", "message"),
    [
        (None, ["--seen", "pole, cube", "--unseen", "Cube"], "'cube' is both seen and unseen"),
        (None, ["--unseen", "sofa"], "no class 'sofa'"),
        (None, ["--seen", "pole"], "at least two"),
        (None, ["--alpha", "2", "0.5"], "--alpha"),
        (None, ["--epochs", "0"], "--epochs must be at least 1"),
        (None, ["-o", "own/pole/0.npy"], "ends in .safetensors"),
        (None, ["-o", "own/pole/0.npy/x.safetensors"], "cannot write"),
        ("post/notes.md", [], "'post' is empty"),
        ("post/broken.ply", [], "'post' is empty"),
        ("post/broken.ply", ["--unseen", "post"], "'post' is empty"),
        ("Night stand/0.ply", [], "repeats"),
        ("loose.ply", [], "loose.ply has no class"),
        ("x.safetensors", ["-o", "own/x.safetensors"], "exists"),
        ("x.safetensors", ["-o", "own/x.safetensors", "--resume"], "damaged"),
    ],
)
def test_bad_input_is_refused_before_training(run, quick, boxes, added, arguments, message):
    shutil.copytree(boxes, "own")
    if added:
        Path("own", added).parent.mkdir(exist_ok=True)
        Path("own", added).write_text("nonsense")
    status, lines, messages = run("train", "own", *quick[2:], *arguments)
    assert status in (1, 2)
    assert not lines
    assert message in messages


def later_version(path):
    with safe_open(path, "numpy") as file:
        metadata = file.metadata()
    header = json.loads(metadata["pointspeak network"]) | {"version": 2}
    save_file(load_file(path), path, metadata | {"pointspeak network": json.dumps(header)})


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda path: path.write_bytes(path.read_bytes()[:-100]), "damaged"),
        (lambda path: path.write_bytes(path.read_bytes()[:-5000] + b"\1" * 5000), "checksum"),
        (lambda path: save_file({"weight": np.zeros(1)}, path), "not a checkpoint"),
        (later_version, "later release"),
        (Path.unlink, "no such checkpoint"),
    ],
)
def test_a_damaged_checkpoint_is_named(run, checkpoint, boxes, damage, message):
    damage(checkpoint.copy("copy.safetensors"))
    status, _, messages = run("classify", boxes, "--labels", "pole", "--model", "copy.safetensors")
    assert status == 1
    assert "copy.safetensors" in messages
    assert message in messages


def test_a_checkpoint_is_refused_by_a_recipe_of_pictures(run, checkpoint, boxes):
    arguments = ("--labels", "pole", "--model", checkpoint, "--recipe", "pointclip-v2")
    status, _, messages = run("classify", boxes, *arguments)
    assert (status, "sees no pictures" in messages) == (2, True)
