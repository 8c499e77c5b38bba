"""The published rules, which compare one view with one class's prompts or one example's view.

A grid holds the cosines between the two sides' features. A rule reduces each grid to a number,
and a class scores what its best grid does.
"""

from itertools import batched
from typing import Literal

import numpy as np

from pointspeak.arrays import Floats, unit
from pointspeak.scoring.features import MAX_CELLS, Examples, Features, Names

type NameRule = Literal["calibrated", "pooled", "max-max", "grid-mean"]
type ExampleRule = Literal["discriminant", "pooled", "class-mean", "max-min", "grid-mean"]


def match_names(queries: Features, names: Names, rule: NameRule) -> Floats:
    """`(queries, classes)` cosines."""
    match rule:
        case "pooled" | "calibrated":
            return queries.pooled @ names.pooled.T
        case "grid-mean":
            return (queries.views.mean(axis=2) @ names.means.T).max(axis=1)
        case "max-max":
            cells = queries.views.reshape(len(queries), -1, queries.views.shape[-1])
            return np.stack([(cells @ texts.T).max(axis=(1, 2)) for texts in names.prompts], 1)


def match_examples(
    queries: Features, examples: Examples, classes: int, rule: ExampleRule
) -> Floats:
    """`(queries, classes)` cosines; minus infinity for a class with no example."""
    known = examples.features
    if rule == "class-mean":
        sums = np.zeros((classes, known.pooled.shape[1]), np.float32)
        np.add.at(sums, examples.classes, known.pooled)
        return np.where(sums.any(axis=1), queries.pooled @ unit(sums).T, np.float32(-np.inf))
    matches: Floats
    if rule == "pooled":
        matches = queries.pooled @ known.pooled.T
    elif rule == "grid-mean":
        # The mean of a grid is the product of its two sides' means: a grid of one cell.
        matches = _max_min(*(side.views.mean(axis=2, keepdims=True) for side in (queries, known)))
    else:
        matches = _max_min(queries.views, known.views)
    scores = np.full((classes, len(queries)), -np.inf, np.float32)
    np.maximum.at(scores, examples.classes, matches.T)
    return scores.T


def _max_min(queries: Floats, examples: Floats) -> Floats:
    """`(m, v, n, dim)` and `(k, v, n, dim)` to `(m, k)`: the best grid of each pair."""
    _, views, n, dim = queries.shape
    columns = examples.reshape(-1, dim).T
    best = np.empty((len(queries), len(examples)), np.float32)
    step = max(1, MAX_CELLS // (views * n * columns.shape[1]))
    for rows in map(list, batched(range(len(queries)), step, strict=False)):
        cells = queries[rows].reshape(-1, dim) @ columns
        grids = cells.reshape(len(rows), views, n, *examples.shape[:3])
        best[rows] = grids.max(axis=5).min(axis=2).max(axis=(1, 3))
    return best
