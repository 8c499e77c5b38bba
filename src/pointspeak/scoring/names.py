"""The default rule for names: how probable each label is, and whether any fits at all.

The constants were fitted to the default model on the tuning splits.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from pointspeak.arrays import Floats, log_sum_exp, sigmoid, softmax
from pointspeak.scoring.features import Features, Names

SHARPNESS = 165  # from cosines to logits, for an object whose fit is not taken into account
_POOR_FIT = -0.006
_SCATTERED = 0.15  # a best label less probable than this is one of many poor fits
_VIEW_SHARPNESS = 40  # between the mean of the views (0) and the best view (infinity)
_SYNONYM = 0.9  # the cosine above which an everyday name is no rival to a label


@dataclass(frozen=True, slots=True, eq=False)
class NameMatch:
    """Objects against labels.

    Attributes:
        cosines: `(objects, classes)`.
        fit: `(objects,)`: how far the best label is ahead of everyday names for other things.
    """

    cosines: Floats
    fit: Floats

    @classmethod
    def of(cls, objects: Features, names: Names) -> Self:
        cosines, others = (_cosines(objects, texts) for texts in names.levelled)
        is_rival = names.pooled[cosines.argmax(axis=1)] @ names.background.T < _SYNONYM
        rival = others.max(axis=1, where=is_rival, initial=-1)
        return cls(cosines, cosines.max(axis=1) - 0.7 * rival - 0.3 * others.mean(axis=1))

    @property
    def logits(self) -> Floats:
        """The worse that the best label fits, the less its lead over the others means."""
        trust = 0.5 + 0.5 * sigmoid(120 * (self.fit - _POOR_FIT))
        return 185 * trust[:, None] * self.cosines

    @property
    def is_poor(self) -> NDArray[np.bool]:
        return (self.fit < _POOR_FIT) | (softmax(self.logits).max(axis=1) < _SCATTERED)


def _cosines(objects: Features, texts: Floats) -> Floats:
    """A soft maximum over views, since one side of an object often tells more than the rest."""
    count, views, _, dim = objects.views.shape
    by_view = (objects.views.mean(axis=2).reshape(-1, dim) @ texts.T).reshape(count, views, -1)
    pooled = log_sum_exp(_VIEW_SHARPNESS * by_view, axis=1) - np.float32(np.log(views))
    return pooled / _VIEW_SHARPNESS
