"""One scorer for names, examples or both."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pointspeak.arrays import Floats, softmax
from pointspeak.errors import UsageError
from pointspeak.scoring.discriminant import Discriminant
from pointspeak.scoring.features import Examples, Features, Names
from pointspeak.scoring.grids import ExampleRule, NameRule, match_examples, match_names
from pointspeak.scoring.names import SHARPNESS, NameMatch

_PUBLISHED_SHARPNESS = 100  # CLIP's
_UNLIKE = 0.62  # the squared distance beyond which an example says little


class Judgement(NamedTuple):
    """What a scorer makes of some objects.

    Attributes:
        probabilities: `(objects, classes)`; each row sums to 1.
        uncertain: `(objects,)`: True where neither a name nor an example fits well.
    """

    probabilities: Floats
    uncertain: NDArray[np.bool]


class Scorer:
    """Scores objects against classes that are given by names, by examples or by both."""

    def __init__(
        self,
        names: Names | None = None,
        examples: Examples | None = None,
        *,
        name_rule: NameRule = "calibrated",
        example_rule: ExampleRule = "discriminant",
    ) -> None:
        if names is not None:
            self._classes = len(names)
        elif examples is not None:
            self._classes = int(examples.classes.max()) + 1
        else:
            raise UsageError("give labels, examples or both")
        self.names, self.examples = names, examples
        self.name_rule, self.example_rule = name_rule, example_rule
        self._discriminant = None
        if examples is not None and example_rule == "discriminant":
            name_logits = None if names is None else self._name_logits(examples.features, names)[0]
            self._discriminant = Discriminant.fit(examples, self._classes, name_logits)

    def judge(self, queries: Features, *, together: bool = False) -> Judgement:
        logits: Floats = np.zeros((len(queries), self._classes), np.float32)
        doubts = np.ones(len(queries), bool)
        match = None
        if self.names is not None:
            logits, match = self._name_logits(queries, self.names)
        if self.examples is not None:
            nearest, distances = self.examples.nearest(queries)
            doubts = distances > _UNLIKE
            if fitted := self._discriminant:
                logits = fitted.name_weight * logits + fitted.evidence(queries, nearest, distances)
            else:
                logits = logits + self._published_logits(queries, self.examples)
        probabilities = softmax(logits)
        if self.names is not None and not (self._discriminant and self._discriminant.trust < 0.5):
            doubts &= match.is_poor if match else probabilities.max(axis=1) < 0.5
        if together:
            from pointspeak.scoring.together import pool_evidence

            probabilities = pool_evidence(logits, queries.descriptors)
        return Judgement(probabilities, doubts)

    def _published_logits(self, queries: Features, examples: Examples) -> Floats:
        cosines = match_examples(queries, examples, self._classes, self.example_rule)
        # A class with no example is taken to be as unlike the object as any that has one.
        least = cosines.min(axis=1, keepdims=True, where=np.isfinite(cosines), initial=1)
        return _PUBLISHED_SHARPNESS * np.maximum(cosines, least)

    def _name_logits(self, objects: Features, names: Names) -> tuple[Floats, NameMatch | None]:
        if self.name_rule != "calibrated":
            return _PUBLISHED_SHARPNESS * match_names(objects, names, self.name_rule), None
        match = NameMatch.of(objects, names)
        # An object that fits no name may be just what the examples are there to show.
        return match.logits if self.examples is None else SHARPNESS * match.cosines, match
