from collections import Counter

import numpy as np
import pytest

from pointspeak.datasets import Dataset, Item
from pointspeak.errors import UsageError
from pointspeak.evaluation import trials
from pointspeak.evaluation.metrics import Answers, calibration_error, summarise


def objects(prefix, **sizes):
    items = [
        Item(f"{prefix}{label}{n}", label, None)
        for label, size in sizes.items()
        for n in range(size)
    ]
    return Dataset(tuple(sizes), items, "y", "points")


def counts(items):
    return Counter(item.label for item in items)


@pytest.mark.parametrize("seed", range(3))
def test_episodes_never_ask_about_an_example(seed):
    dataset = objects("", a=9, b=9, c=30, d=7, small=6)
    options = {"ways": 3, "shots": 2, "queries": 5, "count": 40}
    drawn = trials.episodes(dataset, **options, seed=seed)
    assert drawn == trials.episodes(dataset, **options, seed=seed)
    assert drawn != trials.episodes(dataset, **options, seed=seed + 1)
    assert {name for trial in drawn for name in trial.classes} == set("abcd")
    for trial in drawn:
        assert counts(trial.examples) == dict.fromkeys(trial.classes, 2)
        assert counts(trial.queries) == dict.fromkeys(trial.classes, 5)
        assert len({*trial.examples, *trial.queries}) == 21
    with pytest.raises(UsageError, match="5 classes of 7 objects, and there are 4"):
        trials.episodes(dataset, **options | {"ways": 5}, seed=seed)


def test_k_shot_trials_use_new_examples_and_share_them_between_sizes():
    test, train = objects("test", a=3, b=3), objects("train", a=20, b=2)
    singles = trials.k_shot(test, train, shots=1, count=4, seed=0)
    [four] = trials.k_shot(test, train, shots=4, count=1, seed=0)
    assert counts(four.examples) == {"a": 4, "b": 2}
    assert {item for trial in singles for item in trial.examples} == set(four.examples)


def test_k_shot_on_the_tuning_split_keeps_examples_and_queries_apart():
    train = objects("train", a=6, b=6)
    [trial] = trials.k_shot(train.subset(per_class=4), train, shots=2, count=1, seed=0)
    assert len({*trial.examples, *trial.queries}) == 12
    with pytest.raises(UsageError, match="left to be an example"):
        trials.k_shot(train, train, shots=1, count=1, seed=0)


def test_majority_folders_are_nine_tenths_one_class():
    folders = trials.majority(objects("", a=18, b=90, c=3, d=3), share=0.9, count=None, seed=0)
    tops = {counts(f.queries).most_common(1)[0]: len(f.queries) for f in folders}
    assert tops == {("a", 18): 20, ("b", 90): 100}


def test_calibration_error_weighs_each_bins_gap_by_its_size():
    confidence = np.array([0.95, 0.95, 1.0, 0.25])
    right = np.array([True, False, True, True])
    assert calibration_error(confidence, right) == pytest.approx((0.9 + 0.75) / 4)


def answers(truth, right, listed="1111", uncertain="0000"):
    flags = [np.array([c == "1" for c in text]) for text in (listed, right, uncertain)]
    return Answers(np.array(list(truth)), flags[0], flags[1], np.ones(4), flags[2])


def test_the_interval_is_over_episodes():
    figures = summarise([answers("aabb", "1111"), answers("aabb", "1100")], 8, episodic=True)
    assert (figures["accuracy"], figures["interval"]) == (75, 49)
    assert figures["classes"] == {"a": 100, "b": 50}


def test_objects_of_left_out_classes_count_only_towards_uncertain():
    figures = summarise([answers("aabz", "1010", "1110", "0101")], 4, episodic=False)
    assert (figures["accuracy"], figures["class_mean"]) == (66.67, 75)
    assert (figures["uncertain"], figures["uncertain_left_out"]) == (33.33, 100)
