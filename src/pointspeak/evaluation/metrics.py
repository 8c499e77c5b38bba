"""From a classifier's answers to figures. Accuracies and other shares are percentages."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

CALIBRATION_BINS = 10
Z_95 = 1.96


@dataclass(frozen=True, slots=True, eq=False)
class Answers:
    """One trial's answers, each `(queries,)`.

    Attributes:
        truth: The objects' labels.
        listed: Whether that label was among the choices.
        right: Whether it was the most probable.
        confidence: The highest probability.
        uncertain: Whether the classifier said that no label fits.
    """

    truth: NDArray[np.str_]
    listed: NDArray[np.bool_]
    right: NDArray[np.bool_]
    confidence: NDArray[np.floating[Any]]
    uncertain: NDArray[np.bool_]


def summarise(trials: Sequence[Answers], objects: int, *, episodic: bool) -> dict[str, Any]:
    """The figures of all trials together, over the objects whose label was among the choices.

    The 95% interval is over episodes, as in the papers; otherwise it is the binomial one for the
    number of distinct `objects` named.
    """
    truth, listed, right, confidence, uncertain = (
        np.concatenate([getattr(answers, name) for answers in trials])
        for name in ("truth", "listed", "right", "confidence", "uncertain")
    )
    accuracy = right[listed].mean()
    if episodic and len(trials) > 1:
        error = np.std([answers.right.mean() for answers in trials], ddof=1) / np.sqrt(len(trials))
    else:
        error = np.sqrt(accuracy * (1 - accuracy) / objects)
    by_class = {
        str(name): right[listed & (truth == name)].mean() for name in np.unique(truth[listed])
    }
    figures = {
        "accuracy": _percent(accuracy),
        "interval": _percent(Z_95 * error),
        "class_mean": _percent(list(by_class.values())),
        "calibration_error": round(calibration_error(confidence[listed], right[listed]), 4),
        "uncertain": _percent(uncertain[listed]),
    }
    if not listed.all():
        figures["uncertain_left_out"] = _percent(uncertain[~listed])
    return figures | {"classes": {name: _percent(share) for name, share in by_class.items()}}


def calibration_error(confidence: NDArray[np.floating[Any]], right: NDArray[np.bool_]) -> float:
    """Expected calibration error: the mean gap between confidence and accuracy, in ten bins."""
    bins = np.minimum((confidence * CALIBRATION_BINS).astype(int), CALIBRATION_BINS - 1)
    return float(np.abs(np.bincount(bins, confidence - right)).sum() / len(right))


def _percent(shares: ArrayLike) -> float:
    return round(100 * float(np.asarray(shares).mean()), 2)
