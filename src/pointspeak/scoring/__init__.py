"""From features to scores and probabilities. Nothing here sees a shape, a picture or a text."""

from pointspeak.scoring.features import Examples, Features, Names
from pointspeak.scoring.grids import ExampleRule, NameRule
from pointspeak.scoring.scorer import Scorer

__all__ = ["ExampleRule", "Examples", "Features", "NameRule", "Names", "Scorer"]
