"""The default rules, on made-up features whose classes are known."""

import numpy as np
import pytest
from scipy.special import logsumexp

from pointspeak.arrays import log_sum_exp, unit
from pointspeak.errors import UsageError
from pointspeak.scoring import Examples, Features, Names, Scorer

DIM, CLASSES = 512, 6


class World:
    """Classes whose pictures hint at their names, and whose descriptors cluster."""

    def __init__(self, seed):
        self.rng = np.random.default_rng(seed)
        self.texts, self.centres, self.background = (self.random(n) for n in (CLASSES, CLASSES, 50))
        # Objects vary in few ways, among them the ways in which classes differ.
        self.variations = np.vstack([self.centres, self.random(3 * CLASSES)])
        self.names = Names(list(self.texts[:, None]), self.background)
        self.nonsense = Names(list(self.random(CLASSES)[:, None]), self.background)

    def random(self, *shape):
        return unit(self.rng.normal(size=(*shape, DIM)).astype("f"))

    def objects(self, classes, hint=0.03, spread=0.6):
        classes = np.asarray(classes)
        views = hint * self.texts[classes, None] + 0.3 * self.random(len(classes), 1)
        noise = self.rng.normal(size=(len(classes), 4 * CLASSES)) @ self.variations
        descriptors = unit(self.centres[classes] + spread * unit(noise.astype("f")))
        return Features(views[:, None], descriptors)

    def examples(self, classes, **options):
        return Examples(self.objects(classes, **options), np.asarray(classes))


def each(count):
    return np.repeat(np.arange(CLASSES), count)


def accuracy(scorer, objects, truth, **options):
    return (scorer.judge(objects, **options).probabilities.argmax(axis=1) == truth).mean()


@pytest.fixture(params=range(3))
def world(request):
    return World(request.param)


def test_log_sum_exp_agrees_with_scipy():
    values = np.random.default_rng(0).normal(0, 300, (4, 5, 6)).astype("f")
    assert log_sum_exp(values, axis=1) == pytest.approx(logsumexp(values, axis=1), rel=1e-5)


def test_a_scorer_needs_classes():
    with pytest.raises(UsageError, match="labels, examples"):
        Scorer()


def test_an_object_does_not_depend_on_the_others(world):
    scorer, objects = Scorer(world.names, world.examples([0, 0, 3])), world.objects(each(3))
    alone = np.vstack([scorer.judge(objects[[i]]).probabilities for i in range(len(objects))])
    assert scorer.judge(objects).probabilities == pytest.approx(alone, abs=1e-4)
    assert alone.sum(axis=1) == pytest.approx(1, abs=1e-5)


def test_one_telling_view_outweighs_several_vague_ones(world):
    first, second = world.texts[:2]
    views = np.stack([0.2 * first, *[0.07 * second] * 3])[None, :, None]
    objects = Features(views, np.empty((1, 0), "f"))
    assert Scorer(world.names).judge(objects).probabilities.argmax() == 0
    assert Scorer(world.names, name_rule="pooled").judge(objects).probabilities.argmax() == 1


def test_examples_and_names_beat_either_alone(world):
    truth = each(60)
    objects, examples = world.objects(truth, spread=1.8), world.examples(each(3), spread=1.8)
    alone = [accuracy(s, objects, truth) for s in (Scorer(world.names), Scorer(None, examples))]
    assert 0.5 < min(alone) <= max(alone) < accuracy(Scorer(world.names, examples), objects, truth)


def test_meaningless_names_change_next_to_nothing(world):
    objects, examples = world.objects(each(40), spread=1.8), world.examples(each(2), spread=1.8)
    without = accuracy(Scorer(None, examples), objects, each(40))
    assert accuracy(Scorer(world.nonsense, examples), objects, each(40)) > without - 0.015


def test_a_class_with_many_examples_does_not_swallow_one_with_few(world):
    truth = each(20)
    scorer = Scorer(None, world.examples([0] * 300 + [1, 2, 3, 4, 5]))
    assert accuracy(scorer, world.objects(truth), truth) == 1


def test_a_correction_pulls_its_look_alikes_and_leaves_the_rest(world):
    shown = world.objects([0], hint=0.08, spread=0.2)
    scorer = Scorer(world.names, Examples(shown, np.array([5])))
    truth = each(10)
    assert scorer.judge(shown).probabilities.argmax() == 5
    objects = world.objects(truth, hint=0.08, spread=0.2)
    assert accuracy(scorer, objects, np.where(truth, truth, 5)) > 0.95


def test_classes_that_differ_little_are_told_apart(world):
    world.centres = unit(world.centres[0] + 0.1 * world.random(CLASSES))
    truth = each(10)
    scorer = Scorer(None, world.examples([0] * 8 + [1, 2, 3, 4, 5], spread=0.02))
    assert accuracy(scorer, world.objects(truth, spread=0.02), truth) == 1


def test_geometry_tells_apart_classes_whose_pictures_vary_far_more(world):
    models = unit(world.random(1) + 0.03 * world.random(CLASSES))

    def objects(classes):
        seen = world.objects(world.rng.integers(CLASSES, size=len(classes)))
        geometry = unit(models[classes] + 0.01 * world.random(len(classes)))
        return Features(seen.views, unit(np.hstack([seen.likeness, geometry])))

    scorer = Scorer(examples=Examples(objects(each(16)), each(16)))
    assert accuracy(scorer, objects(each(20)), each(20)) > 0.95


def test_more_examples_than_landmarks_still_teach_a_rare_class():
    world = World(0)
    scorer = Scorer(None, world.examples([0] * 2000 + [1] * 1000 + [2]))
    assert scorer.judge(world.objects([2, 1, 0])).probabilities.argmax(axis=1).tolist() == [2, 1, 0]


def test_an_object_of_another_class_is_uncertain(world):
    names = Names(world.names.prompts[:5], np.vstack([world.background, world.texts]))
    objects = world.objects([0, 4, 5], hint=0.1, spread=0.4)
    for scorer in (Scorer(names), Scorer(None, world.examples(range(5)))):
        assert scorer.judge(objects).uncertain.tolist() == [False, False, True]


@pytest.mark.parametrize("truth", [each(30), np.array([2] * 180 + [0, 1, 3, 4, 5] * 4)])
def test_together_corrects_mistakes_whether_or_not_classes_are_even(world, truth):
    scorer, objects = Scorer(world.names), world.objects(truth, spread=0.4)
    assert accuracy(scorer, objects, truth) < 0.92
    assert accuracy(scorer, objects, truth, together=True) > 0.96


@pytest.mark.parametrize("count", [1, 2, 5])
def test_together_leaves_unlike_objects_alone(world, count):
    scorer, objects = Scorer(world.names), world.objects(range(count))
    together = scorer.judge(objects, together=True).probabilities
    assert together == pytest.approx(scorer.judge(objects).probabilities, abs=1e-3)
