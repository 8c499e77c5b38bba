import json
import pickle
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import trimesh
from safetensors.numpy import save_file

from pointspeak import RECIPES, Classifier, Shape, UsageError, load
from pointspeak.thinning import thin

KINDS = ["pole", "slab", "cube"]
pytestmark = pytest.mark.usefixtures("toy")


@pytest.fixture
def fitted(toy, cloud):
    classifier = Classifier({"fence": "tall and flat"}, up="y", cache=False)
    return classifier.fit([cloud("pole"), cloud("slab"), trimesh.creation.box()], ["A", "B", "C"])


@pytest.fixture
def saved(fitted, tmp_path):
    fitted.save(tmp_path / "parts.classifier")
    return tmp_path / "parts.classifier"


def test_a_loaded_classifier_gives_the_same_numbers_and_embeds_nothing(toy, fitted, saved, cloud):
    loaded = Classifier.load(saved)
    assert toy.embedded == 3
    queries = [cloud(kind) for kind in KINDS]
    assert list(loaded.classes_) == ["fence", "A", "B", "C"]
    np.testing.assert_array_equal(loaded.predict_proba(queries), fitted.predict_proba(queries))


def test_labels_alone_can_be_saved(tmp_path, cloud):
    Classifier({"x": "a pole", "y": "a slab"}).save(tmp_path / "labels")
    assert list(Classifier.load(tmp_path / "labels").predict(cloud("slab"))) == ["y"]


def test_another_renderer_embeds_the_saved_shapes_again(toy, saved, cloud):
    toy.version += 1
    loaded = Classifier.load(saved)
    assert toy.embedded == 6
    queries = [cloud("pole"), cloud("slab"), trimesh.creation.box([1, 0.9, 1])]
    assert list(loaded.predict(queries)) == ["A", "B", "C"]
    loaded.save(saved)
    Classifier.load(saved, cache=False)
    assert toy.embedded == 9


@pytest.mark.parametrize("other", [{"recipe": "fast"}, {"model": "some/other"}])
def test_another_recipe_or_model_is_refused(saved, other):
    with pytest.raises(UsageError, match="holds features of recipe default"):
        Classifier.load(saved, **other)


def test_a_custom_recipe_is_not_taken_for_the_built_in_one(tmp_path, cloud):
    recipe = replace(RECIPES["default"], prompts="names")
    Classifier(KINDS, recipe=recipe).save(tmp_path / "custom")
    with pytest.raises(UsageError, match="custom recipe"):
        Classifier.load(tmp_path / "custom")
    assert Classifier.load(tmp_path / "custom", recipe=recipe).predict(cloud("cube"))[0] == "cube"


def write_version(path, version, cloud):
    """Format 1, spelled out here so that no change to the writer can change it."""
    settings = {
        "labels": {"cube": []},
        "recipe": "default",
        "custom_recipe": False,
        "model": "google/siglip2-base-patch16-224",
        "up": "auto",
        "use_names": True,
    }
    examples = {"classes": ["cube", "A", "B"], "up": "y", "embedder": "an old renderer"}
    arrays = {
        "classes": np.array([2, 1], np.int32),
        "views": np.ones((2, 6, 1, 5), np.float32),
        "geometry": np.ones((2, 3), np.float32),
        "0.points": cloud("pole"),
        "1.points": cloud("slab"),
    }
    header = {"version": version, "settings": settings, "examples": examples}
    save_file(arrays, path, {"pointspeak": json.dumps(header)})


def test_format_1_opens_and_a_later_format_asks_for_an_upgrade(tmp_path, cloud):
    write_version(tmp_path / "old", 1, cloud)
    predicted = Classifier.load(tmp_path / "old").predict([cloud(kind) for kind in KINDS])
    assert list(predicted) == ["B", "A", "cube"]
    write_version(tmp_path / "new", 99, cloud)
    with pytest.raises(UsageError, match="upgrade"):
        Classifier.load(tmp_path / "new")


def test_other_files_are_refused_by_name(saved):
    whole = saved.read_bytes()
    for content in (b"", whole[:50], whole[:-10], pickle.dumps({"a": 1})):
        saved.write_bytes(content)
        with pytest.raises(UsageError, match=r"parts\.classifier is not a saved classifier"):
            Classifier.load(saved)


def test_saving_never_replaces_another_kind_of_file(fitted, write):
    before = Path(write("scan.npy", "pole")).read_bytes()
    with pytest.raises(UsageError, match="not a classifier"):
        fitted.save("scan.npy")
    assert Path("scan.npy").read_bytes() == before


def test_the_examples_paths_are_not_saved(write):
    Classifier().fit([write("secret.npy", "pole"), write("b.npy", "slab")], [0, 1]).save("out")
    assert b"secret" not in Path("out").read_bytes()


def test_a_thinned_mesh_keeps_its_surface_and_its_texture_s_colours():
    ball = load(trimesh.creation.icosphere(5))
    red_above_blue = np.array([[[255, 0, 0]], [[0, 0, 255]]], np.uint8)
    textured = replace(ball, uv=ball.points[:, :2] * 0.49 + 0.5, texture=red_above_blue)
    small = thin(textured, 2000)
    assert 500 < len(small.faces) <= 2000
    assert trimesh.Trimesh(small.points, small.faces).area == pytest.approx(4 * np.pi, rel=0.05)
    assert (small.colors[small.points[:, 1] > 0.01] == (255, 0, 0)).all()
    assert (small.colors[small.points[:, 1] < -0.01] == (0, 0, 255)).all()


def test_a_thinned_cloud_keeps_each_point_s_colour():
    colors = np.random.default_rng(0).integers(256, size=(5000, 3), dtype=np.uint8)
    small = thin(Shape(colors.astype("f"), colors=colors), 100)
    assert len(small.points) == 100
    np.testing.assert_array_equal(small.points, small.colors)
