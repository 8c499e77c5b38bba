"""One scorer for names, examples or both."""

import numpy as np
from numpy.typing import NDArray

from pointspeak.arrays import Floats, softmax
from pointspeak.errors import UsageError
from pointspeak.scoring.discriminant import Discriminant
from pointspeak.scoring.features import Examples, Features, Names
from pointspeak.scoring.grids import ExampleRule, NameRule, match_examples, match_names
from pointspeak.scoring.names import POOR_FIT, SHARPNESS, NameMatch

_PUBLISHED_SHARPNESS = 100  # CLIP's
_UNLIKE = 0.62  # the squared distance beyond which an example says little
_SCATTERED = 0.15  # a best label less probable than this is one of many poor fits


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
            name_logits = None if names is None else self._name_logits(examples.features, names)
            self._discriminant = Discriminant.fit(examples, self._classes, name_logits)

    def probabilities(self, queries: Features, *, together: bool = False) -> Floats:
        """`(queries, classes)`; each row sums to 1."""
        logits = self._logits(queries)
        if not together:
            return softmax(logits)
        from pointspeak.scoring.together import pool_evidence

        return pool_evidence(logits, queries.descriptors)

    def uncertain(self, queries: Features) -> NDArray[np.bool]:
        """`(queries,)`: True where neither a name nor an example fits well."""
        doubts = np.ones(len(queries), bool)
        if self.examples is not None:
            doubts &= self.examples.nearest(queries)[1] > _UNLIKE
        if self.names is None or (self._discriminant and self._discriminant.trust < 0.5):
            return doubts
        if self.name_rule != "calibrated":
            return doubts & (self.probabilities(queries).max(axis=1) < 0.5)
        match = NameMatch.of(queries, self.names)
        return doubts & ((match.fit < POOR_FIT) | (softmax(match.logits).max(axis=1) < _SCATTERED))

    def _logits(self, queries: Features) -> Floats:
        logits = np.zeros((len(queries), self._classes), np.float32)
        if self.names is not None:
            logits += self._name_logits(queries, self.names)
        if self._discriminant:
            return self._discriminant.name_weight * logits + self._discriminant.evidence(queries)
        if self.examples is not None:
            cosines = match_examples(queries, self.examples, self._classes, self.example_rule)
            # A class with no example is taken to be as unlike the object as any that has one.
            least = cosines.min(axis=1, keepdims=True, where=np.isfinite(cosines), initial=1)
            logits += _PUBLISHED_SHARPNESS * np.maximum(cosines, least)
        return logits

    def _name_logits(self, objects: Features, names: Names) -> Floats:
        if self.name_rule != "calibrated":
            return _PUBLISHED_SHARPNESS * match_names(objects, names, self.name_rule)
        match = NameMatch.of(objects, names)
        # An object that fits no name may be just what the examples are there to show.
        return match.logits if self.examples is None else SHARPNESS * match.cosines
