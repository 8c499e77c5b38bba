import itertools
from pathlib import Path

import numpy as np
import pytest
import trimesh

from pointspeak import Classifier, Prediction, ShapeError, UsageError, load

LABELS = ["slab", "pole", "cube"]
pytestmark = pytest.mark.usefixtures("toy")


def test_paths_shapes_arrays_and_meshes_are_named(write, cloud):
    sources = [write("a.npy", "pole"), load(cloud("slab")), cloud("pole"), trimesh.creation.box()]
    classifier = Classifier(LABELS)
    probabilities = classifier.predict_proba(sources)
    assert list(classifier.classes_) == LABELS
    assert list(classifier.predict(sources)) == ["pole", "slab", "pole", "cube"]
    assert list(probabilities.argmax(axis=1)) == [1, 0, 1, 2]
    np.testing.assert_allclose(probabilities.sum(axis=1), 1)
    assert classifier.score(sources, ["pole", "slab", "cube", "cube"]) == 0.75


def test_one_source_a_folder_a_batch_or_nothing(write, cloud):
    write("in/b.npy", "slab"), write("in/a/deep.npy", "pole")
    classifier = Classifier(LABELS)
    for alone in ("in/b.npy", Path("in/b.npy"), cloud("slab"), load("in/b.npy")):
        assert list(classifier.predict(alone)) == ["slab"]
    assert list(classifier.predict("in")) == ["pole", "slab"]
    assert list(classifier.predict(np.stack([cloud("cube"), cloud("pole")]))) == ["cube", "pole"]
    assert classifier.predict_proba([]).shape == (0, 3)
    assert classifier.predict([], together=True).shape == (0,)


def test_a_result_does_not_depend_on_the_other_objects(cloud):
    clouds = [cloud(kind) for kind in ["fence", "pole", "pole", "slab"]]
    classifier = Classifier(LABELS, cache=False)
    alone = classifier.predict_proba(clouds[:1])
    np.testing.assert_array_equal(classifier.predict_proba(clouds)[:1], alone)


@pytest.mark.parametrize("together", [False, True])
def test_the_stream_goes_on_after_a_bad_file_or_a_bug(write, cloud, together):
    sources = ["missing.ply", cloud("pole"), cloud("pole", 13), cloud("slab")]
    missing, pole, bug, slab = Classifier(LABELS).stream(sources, together=together)
    assert (missing.name, pole.label, slab.label) == ("missing.ply", "pole", "slab")
    assert isinstance(bug, ShapeError)
    assert "a bug" in bug.cause


def test_the_stream_takes_endless_input(cloud):
    results = Classifier(LABELS).stream(itertools.repeat(cloud("cube")))
    assert all(isinstance(result, Prediction) for result in itertools.islice(results, 30))


def test_predict_raises_an_error_that_names_the_input(cloud):
    with pytest.raises(ShapeError, match=r"missing\.ply"):
        Classifier(LABELS).predict([cloud("pole"), "missing.ply"])


def test_descriptions_count(cloud):
    described = {"thing one": "a thin pole", "thing two": ["a flat slab"]}
    for classifier in (Classifier(described), Classifier(list(described), descriptions=described)):
        assert list(classifier.predict([cloud("slab"), cloud("pole")])) == [
            "thing two",
            "thing one",
        ]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"labels": []}, "empty"),
        ({"labels": ["pole", " "]}, "label 2 is empty"),
        ({"labels": "pole,,slab"}, "label 2 is empty"),
        ({"labels": ["night_stand", "Night  stand"]}, "repeats 'night_stand'"),
        ({"labels": ["pole", 3]}, "must be text"),
        ({"labels": LABELS, "descriptions": {"poll": "thin"}}, "'poll' has a description"),
        ({"labels": LABELS, "recipe": "best"}, "choose from default, fast"),
        ({"labels": LABELS, "up": "w"}, "up must be one of"),
        ({"use_names": False}, "give labels, or call fit"),
    ],
)
def test_wrong_usage_says_what_to_do(cloud, arguments, message):
    with pytest.raises(UsageError, match=message):
        Classifier(**arguments).predict([cloud("pole")])


@pytest.mark.parametrize("names", [["B2", "A7", "C9"], [7, 3, 11], np.array([2, 0, 1])])
def test_examples_teach_classes_with_meaningless_names(cloud, names):
    classifier = Classifier().fit([cloud(kind) for kind in LABELS], names)
    assert list(classifier.classes_) == sorted(names)
    assert list(classifier.predict([cloud(kind) for kind in LABELS])) == list(names)


def test_classes_may_have_a_name_examples_or_both(cloud):
    examples = [cloud("fence"), cloud("slab"), cloud("slab"), cloud("slab")]
    classifier = Classifier(["pole", "Flat slab"]).fit(examples, ["A7", *["flat_slab"] * 3])
    assert list(classifier.classes_) == ["pole", "Flat slab", "A7"]
    predicted = classifier.predict([cloud("pole"), cloud("slab"), cloud("fence")])
    assert list(predicted) == ["pole", "Flat slab", "A7"]


def test_names_can_be_ignored(cloud):
    examples, queries = [cloud("pole"), cloud("slab")], [cloud("cube"), cloud("fence")]
    named = Classifier(use_names=False).fit(examples, ["cube", "fence"])
    numbered = Classifier().fit(examples, [0, 1])
    np.testing.assert_array_equal(named.predict_proba(queries), numbered.predict_proba(queries))


def test_fitting_again_forgets_the_first_examples(cloud):
    classifier = Classifier().fit([cloud("pole"), cloud("slab")], ["a", "b"])
    assert list(classifier.predict(cloud("pole"))) == ["a"]
    classifier.fit([cloud("pole"), cloud("slab")], ["d", "c"])
    assert list(classifier.predict(cloud("pole"))) == ["d"]


def test_a_class_is_given_for_each_source_or_each_object(write, cloud):
    write("thin/1.npy", "pole"), write("thin/2.npy", "pole"), write("flat/1.npy", "slab")
    for y in (["x", "y"], ["x", "x", "y"]):
        classifier = Classifier().fit(["thin", "flat"], y)
        assert list(classifier.predict([cloud("slab"), cloud("pole")])) == ["y", "x"]
    with pytest.raises(UsageError, match="3 examples but 4 classes"):
        Classifier().fit(["thin", "flat"], ["x", "x", "y", "y"])


def test_a_bad_example_raises_unless_it_is_handled(cloud):
    sources, y, errors = [cloud("pole"), "missing.ply", cloud("slab")], ["a", "b", "b"], []
    with pytest.raises(ShapeError, match=r"missing\.ply"):
        Classifier().fit(sources, y)
    classifier = Classifier().fit(sources, y, on_error=errors.append)
    assert [error.name for error in errors] == ["missing.ply"]
    assert list(classifier.predict(cloud("slab"))) == ["b"]
    with pytest.raises(UsageError, match="no example of 'c'"):
        Classifier().fit(sources, ["a", "c", "b"], on_error=errors.append)
