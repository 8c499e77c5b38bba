"""One scorer for names, examples or both."""

import numpy as np

from pointspeak.arrays import Floats
from pointspeak.errors import UsageError
from pointspeak.scoring.features import Examples, Features, Names
from pointspeak.scoring.grids import ExampleRule, NameRule, match_examples, match_names


class Scorer:
    """Scores objects against classes that are given by names, by examples or by both."""

    def __init__(
        self,
        names: Names | None = None,
        examples: Examples | None = None,
        *,
        name_rule: NameRule = "pooled",
        example_rule: ExampleRule = "discriminant",
    ) -> None:
        if names is None and examples is None:
            raise UsageError("give labels, examples or both")
        self.names, self.examples = names, examples
        self.name_rule, self.example_rule = name_rule, example_rule

    def probabilities(self, queries: Features, *, together: bool = False) -> Floats:
        """`(queries, classes)`; each row sums to 1."""
        scores = 0
        if self.names is not None:
            scores = match_names(queries, self.names, self.name_rule)
        if self.examples is not None:
            count = len(self.names) if self.names else int(self.examples.classes.max()) + 1
            rule = "pooled" if self.example_rule == "discriminant" else self.example_rule
            scores = scores + match_examples(queries, self.examples, count, rule)
        odds = np.exp(100 * (scores - scores.max(axis=1, keepdims=True)))
        return odds / odds.sum(axis=1, keepdims=True)

    def uncertain(self, queries: Features):
        return self.probabilities(queries).max(axis=1) < 0.5
