"""The papers' rules against their definitions, written as plain loops."""

from itertools import product

import numpy as np
import pytest

from pointspeak.arrays import unit
from pointspeak.scoring import Examples, Features, Names, Scorer
from pointspeak.scoring.grids import match_examples, match_names

RNG = np.random.default_rng(0)


def random(*shape):
    return unit(RNG.normal(size=(*shape, 8)).astype("f"))


QUERIES, KNOWN = (Features(random(n, 4, 3), np.empty((n, 0), "f")) for n in (5, 6))
EXAMPLES = Examples(KNOWN, np.array([0, 2, 2, 0, 1, 0]))
NAMES = Names([random(3), random(1), random(2), random(2)], random(2))


@pytest.mark.parametrize(("rule", "reduce"), [("max-max", np.max), ("grid-mean", np.mean)])
def test_names_score_their_best_grid(rule, reduce):
    expected = [
        [max(reduce(view @ prompts.T) for view in views) for prompts in NAMES.prompts]
        for views in QUERIES.views
    ]
    assert match_names(QUERIES, NAMES, rule) == pytest.approx(np.array(expected), abs=1e-5)


@pytest.mark.parametrize(
    ("rule", "reduce"), [("max-min", lambda grid: grid.max(axis=1).min()), ("grid-mean", np.mean)]
)
def test_examples_score_their_best_grid(rule, reduce):
    by_class = [KNOWN.views[EXAMPLES.classes == c].reshape(-1, 3, 8) for c in range(3)]
    expected = [
        [max(reduce(a @ b.T) for a, b in product(views, shown)) for shown in by_class]
        for views in QUERIES.views
    ]
    assert match_examples(QUERIES, EXAMPLES, 3, rule) == pytest.approx(np.array(expected), abs=1e-5)


def test_a_class_without_examples_can_win_by_its_name():
    like_it = Features(np.broadcast_to(NAMES.prompts[3][0], (1, 4, 3, 8)), np.empty((1, 0), "f"))
    scorer = Scorer(NAMES, EXAMPLES, name_rule="max-max", example_rule="max-min")
    assert scorer.judge(like_it).probabilities.argmax() == 3
