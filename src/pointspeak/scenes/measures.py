"""ZSL and generalised ZSL accuracy, in per cent, of a network as `classify` would use it."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from pointspeak.arrays import Floats, Indices
from pointspeak.pointnets.trained import SCORER_SCALE, TrainedModel
from pointspeak.progress import track
from pointspeak.scenes.objects import Objects
from pointspeak.scoring import Names

BIASES = np.linspace(-0.2, 1, 61)
OBJECTS_AT_ONCE = 64


def measure(model: TrainedModel, objects: Objects, *, search_bias: bool) -> dict[str, Any]:
    """A figure is None where there are no objects for it.

    Args:
        model: The network.
        objects: Its `seen` and `unseen` objects are named.
        search_bias: Also report the seen bias with the highest HM. For validation only.
    """
    seen, unseen = objects.seen, objects.unseen
    labels, first_unseen = [*seen.classes, *unseen.classes], len(seen.classes)
    names = Names.encode(model, [model.prompts(label) for label in labels], []).pooled
    clouds = np.concatenate([seen.points, unseen.points])
    truth = np.concatenate([seen.targets, first_unseen + unseen.targets])
    scores = np.empty((len(clouds), len(labels)), np.float32)
    for start in track(range(0, len(clouds), OBJECTS_AT_ONCE), "Testing"):
        batch = slice(start, start + OBJECTS_AT_ONCE)
        scores[batch] = model.encode_clouds(clouds[batch]) @ names.T
    scores *= SCORER_SCALE / model.design.scale

    figures: dict[str, Any] = accuracies(scores, truth, first_unseen)
    if search_bias:
        shifts = np.outer(model.design.seen_bias - BIASES, np.arange(len(labels)) < first_unseen)
        means = [accuracies(scores + shift, truth, first_unseen)["hm"] or 0 for shift in shifts]
        best = int(np.argmax(means))
        figures |= {"best_seen_bias": round(float(BIASES[best]), 2), "best_hm": means[best]}
    right = _right_among_unseen(scores, truth, first_unseen)
    by_class = enumerate(unseen.classes)
    return figures | {
        "classes": {name: _percent(right[unseen.targets == n]) for n, name in by_class}
    }


def accuracies(scores: Floats, truth: Indices, first_unseen: int) -> dict[str, float | None]:
    """From `(objects, classes)` scores, with the seen classes first."""
    right = scores.argmax(axis=1) == truth
    seen, unseen = _percent(right[truth < first_unseen]), _percent(right[truth >= first_unseen])
    mean = None
    if seen is not None and unseen is not None:
        mean = round(2 * seen * unseen / (seen + unseen or 1), 2)
    zsl = _percent(_right_among_unseen(scores, truth, first_unseen))
    return {"zsl": zsl, "seen": seen, "unseen": unseen, "hm": mean}


def _right_among_unseen(scores: Floats, truth: Indices, first_unseen: int) -> NDArray[np.bool_]:
    if not (asked := truth >= first_unseen).any():
        return np.empty(0, bool)
    return scores[asked, first_unseen:].argmax(axis=1) + first_unseen == truth[asked]


def _percent(right: NDArray[np.bool_]) -> float | None:
    return round(100 * float(right.mean()), 2) if len(right) else None
