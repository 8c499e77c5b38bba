"""`pointspeak eval` on rods and plates, with an encoder that sees only how much is drawn."""

import csv
import json
import zlib

import numpy as np
import pytest

from pointspeak import Classifier
from pointspeak.arrays import unit
from pointspeak.cli import main
from pointspeak.evaluation import Changes
from pointspeak.evaluation.papers import published_accuracy
from pointspeak.evaluation.results_file import read_results
from pointspeak.recipes import RECIPES, Recipe
from pointspeak.render.raytraced import RayTracer

SIDES = {"rod": (0.02, 1, 0.02), "plate": (1, 1, 0.02), "block": (1, 1, 1)}
# The test split's last plate is labelled as a rod.
TEST = ["rod"] * 3 + ["plate"] * 3 + ["block"] * 3 + ["plate"]
TEST_LABELS = [*TEST[:-1], "rod"]


class InkEncoder:
    key = "ink"
    device = "cpu"

    def __init__(self):
        self.objects = 0

    def encode_images(self, images):
        self.objects += 1
        wide = (images[4:6] < 250).mean(axis=(1, 2, 3)) > 0.25  # the front and the side
        return np.tile(np.eye(8, dtype=np.float32)[wide.sum()], (len(images), 1, 1))

    def encode_texts(self, texts):
        def feature(text):
            named = [np.eye(8)[n] for n, name in enumerate(SIDES) if f" {name}." in text]
            return named[0] if named else np.random.default_rng(zlib.crc32(text.encode())).random(8)

        return unit(np.array([feature(text) for text in texts], np.float32))


def write_set(path, kinds, labels, seed):
    rng = np.random.default_rng(seed)
    points = np.stack([(rng.random((600, 3)) - 0.5) * SIDES[kind] for kind in kinds])
    np.savez(
        path,
        points=points.astype(np.float16),
        counts=np.full(len(kinds), 600),
        labels=[list(SIDES).index(label) for label in labels],
        classes=list(SIDES),
        ids=[f"{path.stem}{number}" for number in range(len(kinds))],
    )


@pytest.fixture
def encoder(tmp_path, monkeypatch):
    monkeypatch.setenv("POINTSPEAK_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(Recipe, "encoder", lambda recipe, **options: ink)
    write_set(tmp_path / "modelnet10_test.npz", TEST, TEST_LABELS, 0)
    write_set(tmp_path / "modelnet10_train.npz", [*SIDES] * 6, [*SIDES] * 6, 1)
    ink = InkEncoder()
    return ink


@pytest.fixture
def evaluate(encoder, tmp_path, capsys):
    def run(*options, status=0, format="json"):
        command = ["eval", "modelnet10", "--data", tmp_path, "--recipe", "pointclip-v2", *options]
        assert main([*map(str, command), "--format", format]) == status
        output = capsys.readouterr()
        if status == 2:
            return output.err
        return json.loads(output.out) if format == "json" else output.out

    return run


def test_zero_shot_figures_are_those_of_the_classifier(evaluate, tmp_path):
    record = evaluate()
    assert (record["objects"], record["accuracy"], record["class_mean"]) == (10, 90, 91.67)
    assert record["classes"] == {"rod": 75, "plate": 100, "block": 100}
    assert record["paper"] == 73.13
    assert record["objects_per_second"] > 0
    classifier = Classifier(list(SIDES), recipe="pointclip-v2", up="y", cache=False)
    clouds = np.load(tmp_path / "modelnet10_test.npz")["points"]
    assert classifier.score(list(clouds), TEST_LABELS) == 0.9


def test_a_run_resumes_from_the_cache_and_then_claims_no_speed(evaluate, encoder):
    evaluate("--per-class", 2)
    assert encoder.objects == 6
    assert evaluate()["objects_per_second"] is None
    assert encoder.objects == 10


@pytest.mark.parametrize("names", ["none", "real"])
def test_k_shot_embeds_only_the_examples_that_it_uses(evaluate, encoder, names):
    record = evaluate("--shots", 1, "--trials", 2, "--names", names)
    assert (record["setup"]["protocol"], record["accuracy"]) == ("k-shot", 90)
    assert encoder.objects == 10 + 2 * 3


def test_episodes(evaluate):
    record = evaluate("--split", "tune", "--ways", 2, "--shots", 1, "--queries", 2, "--trials", 9)
    assert (record["trials"], record["accuracy"], record["interval"]) == (9, 100, 0)


def test_objects_of_left_out_classes_are_not_counted_as_mistakes(evaluate):
    record = evaluate("--split", "tune", "--leave-out", 0.3)
    assert record["accuracy"] == 100
    assert 0 <= record["uncertain_left_out"] <= 100


def test_the_method_is_told_the_axis_that_a_set_was_laid_on(evaluate):
    assert evaluate("--pose", "-z")["accuracy"] == 90
    assert evaluate("--pose", "-z", "--up", "y")["accuracy"] < 90


def test_a_bad_object_is_counted_and_the_rest_are_done(evaluate, tmp_path):
    arrays = dict(np.load(tmp_path / "modelnet10_test.npz"))
    arrays["points"][0] = 0
    np.savez(tmp_path / "modelnet10_test.npz", **arrays)
    record = evaluate(status=1)
    assert (record["objects"], record["failed"], record["classes"]["rod"]) == (9, 1, 66.67)


def test_tables_and_csv(evaluate):
    assert ["accuracy", "90"] in map(str.split, evaluate(format="table").splitlines())
    [row] = csv.DictReader(evaluate(format="csv").splitlines())
    assert (row["setup.dataset"], row["classes.rod"]) == ("modelnet10", "75")


def test_the_results_file_has_one_row_for_each_setup(evaluate, tmp_path):
    results = tmp_path / "new" / "results.jsonl"
    for options in [(), ("--per-class", 1), ("--name-rule", "pooled")]:
        evaluate("--results", results, *options)
    assert [record["objects"] for record in read_results(results)] == [10, 3]


def test_another_file_is_not_overwritten(evaluate, encoder, tmp_path):
    (notes := tmp_path / "notes.txt").write_text("mine")
    assert "not a results file" in evaluate("--results", notes, status=2)
    assert (notes.read_text(), encoder.objects) == ("mine", 0)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--ways 2", "need --shots"),
        ("--shots 0", "at least 1"),
        ("--fraction 2", "at most 1"),
        ("--leave-out 30", "between 0 and 1"),
        ("--shots 1 --majority 0.9", "only one of"),
        ("--samples 8", "ray-traced"),
        ("--scan --points 100", "meshes"),
    ],
)
def test_wrong_usage(evaluate, options, message):
    assert message in evaluate(*options.split(), status=2)


def test_scanobjectnn_gets_the_papers_larger_spheres():
    changes, recipe = Changes(samples=8), RECIPES["pointblip"]
    assert changes.apply(recipe, "scanobjectnn-obj-bg").renderer == RayTracer(8, 2.5)
    assert changes.apply(recipe, "modelnet40").renderer == RayTracer(8, 1)


def test_a_papers_figure_stands_only_beside_its_own_experiment():
    setup = {"dataset": "modelnet40", "protocol": "zero-shot", "recipe": "pointblip"}
    assert published_accuracy(setup | {"samples": 8, "per_class": 5}) == 66.25
    assert published_accuracy(setup | {"prompts": "names"}) == 56.97
    for other in [{"split": "tune"}, {"together": True}, {"pose": "random"}]:
        assert published_accuracy(setup | other) is None
