"""The default rule for examples: kernel ridge regression on what the names leave unexplained.

The constants were fitted on the tuning splits, with none of ModelNet40-FS's test classes.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from pointspeak.arrays import Floats, sigmoid, softmax
from pointspeak.scoring.features import Classes, Examples, Features, squared_distances

_MOST_LANDMARKS = 1024  # so that time and memory grow in step with the examples
_TWIN_DISTANCE, _TWIN_LOGIT = 0.06, 14  # a near copy of an example takes its class
# Geometry alone is a fine guide only once the examples cover a class's usual models.
_GEOMETRY_SHARE, _FROM_EXAMPLES, _BY_EXAMPLES = 0.4, 8, 16
_ENOUGH_EXAMPLES = 16  # more give a class no further unfair lead over one that has few


@dataclass(frozen=True, slots=True)
class _Regime:
    """The constants that depend on whether every class has an example.

    Attributes:
        margin: The logit that an example's own class should gain, when names are trusted.
        catch_up: The share of a name's lag behind the best name that its examples make up.
        baseline: The kernel value that counts as no evidence either way.
        ridge: How far an example's logits may fall short, for a smoother fit.
        crowding: Offsets the lead that a class gets from having more examples.
    """

    margin: float
    catch_up: float
    baseline: float
    ridge: float
    crowding: float


_ALL_SHOWN = _Regime(margin=7.5, catch_up=0.8, baseline=0.03, ridge=0.07, crowding=0.16)
_SOME_SHOWN = _Regime(margin=6, catch_up=1.27, baseline=0.22, ridge=0.22, crowding=0.2)
_MARGIN_WITHOUT_NAMES = 12.3


@dataclass(frozen=True, slots=True, eq=False)
class _Kernel:
    """How like each landmark objects are: broadly in all respects, or closely in geometry alone."""

    landmarks: Features
    steepness: float
    geometry_share: float = 0
    geometry_steepness: float = 0

    @classmethod
    def between_classes(cls, examples: Examples, chosen: Classes) -> Self:
        """With widths that follow the usual distance from an example to another class."""
        is_other = examples.classes[:, None] != examples.classes[chosen]

        def scale(vectors: Floats) -> float:
            apart = squared_distances(vectors, vectors[chosen])[is_other]
            return max(float(apart.mean()), 1e-3) if apart.size else 1

        features, geometry = examples.features, examples.features.geometry
        usual_count = np.median(np.bincount(examples.classes))
        share = float(np.interp(usual_count, (_FROM_EXAMPLES, _BY_EXAMPLES), (0, _GEOMETRY_SHARE)))
        narrow = (share, 4 / scale(geometry)) if share and geometry.size else ()
        return cls(features[chosen], 0.475 / scale(features.descriptors), *narrow)

    def __call__(self, objects: Features) -> NDArray[np.float64]:
        distances = squared_distances(objects.descriptors, self.landmarks.descriptors)
        kernel = np.exp(-self.steepness * distances, dtype=np.float64)
        if self.geometry_share:
            distances = squared_distances(objects.geometry, self.landmarks.geometry)
            kernel += self.geometry_share * np.exp(-self.geometry_steepness * distances)
        return kernel


@dataclass(frozen=True, slots=True, eq=False)
class Discriminant:
    """Logits are `name_weight` times the names' logits, plus `evidence`."""

    examples: Examples
    trust: float
    name_weight: float
    kernel: _Kernel
    weights: Floats
    offsets: Floats

    @classmethod
    def fit(cls, examples: Examples, classes: int, name_logits: Floats | None) -> Self:
        """`name_logits` is `(examples, classes)`: what the names alone say of the examples."""
        labels = examples.classes
        own = np.eye(classes, dtype=np.float32)[labels]
        counts = own.sum(axis=0)
        chosen = _spread_over_classes(labels, max(_MOST_LANDMARKS, classes))

        # Classes without examples rest on their names, and need a fixed idea of what is near.
        regime, trust, name_weight = _SOME_SHOWN, 1.0, 1.0
        kernel = _Kernel(examples.features[chosen], 0.77)
        if counts.all():
            regime, kernel = _ALL_SHOWN, _Kernel.between_classes(examples, chosen)
            trust = 0 if name_logits is None else _trust(name_logits, labels)
            name_weight = trust * float(counts.mean()) ** -0.3

        logits = np.zeros_like(own) if name_logits is None else name_weight * name_logits
        margin = trust * regime.margin + (1 - trust) * _MARGIN_WITHOUT_NAMES
        lag = logits.max(axis=1, keepdims=True) - logits
        targets = margin * (own - trust / 2 * softmax(logits)) + regime.catch_up * lag * own

        alike = kernel(examples.features)
        system = alike.T @ alike + regime.ridge * alike[chosen] + 1e-5 * np.eye(len(chosen))
        weights = np.linalg.solve(system, alike.T @ targets).astype(np.float32)
        lead = regime.crowding * margin * np.log(counts.clip(1, _ENOUGH_EXAMPLES))
        offsets = -regime.baseline * weights.sum(axis=0) - lead
        return cls(examples, trust, name_weight, kernel, weights, offsets)

    def evidence(self, objects: Features, nearest: Classes, distance: Floats) -> Floats:
        """`(objects, classes)` logits from the examples, given `Examples.nearest`."""
        logits = self.kernel(objects).astype(np.float32) @ self.weights + self.offsets
        twin = _TWIN_LOGIT * np.exp(-distance / _TWIN_DISTANCE)
        logits[np.arange(len(objects)), self.examples.classes[nearest]] += twin
        return logits


def _trust(name_logits: Floats, labels: Classes) -> float:
    """The chance that the names mean something, from whether they beat a guess on the examples."""
    right = softmax(name_logits)[np.arange(len(labels)), labels]
    return float(sigmoid(np.log(0.98 * name_logits.shape[1] * right + 0.02).sum() - 2))


def _spread_over_classes(labels: Classes, limit: int) -> Classes:
    """The places of at most `limit` examples: each class's first, then each one's second..."""
    shuffled = np.random.default_rng(0).permutation(len(labels))
    order = shuffled[np.argsort(labels[shuffled], kind="stable")]
    ranks = np.arange(len(labels)) - np.searchsorted(labels[order], labels[order])
    return order[np.argsort(ranks, kind="stable")[:limit]]
