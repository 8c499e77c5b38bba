"""Ranks the directions that could be up, without looking at a picture."""

import numpy as np

from pointspeak.arrays import Floats
from pointspeak.pose.candidates import up_candidates
from pointspeak.pose.frames import AXES, boxed
from pointspeak.pose.sketch import SKETCH_POINTS, Sketch
from pointspeak.pose.stance import stance_scores
from pointspeak.sampling import surface_points
from pointspeak.shape import Axis, Shape

# Log-odds for the file's axes, in the order of AXES. Nearly all software has Y or Z up.
_CONVENTION = np.array([2.5, 2.5, 0.5, 0.5, 0.5, 0.5], np.float32)


def ranked_ups(sketch: Sketch) -> tuple[Floats, Floats]:
    """`(k, 3)` directions, likeliest first, and their log-odds."""
    ups = up_candidates(sketch)
    odds = _log_odds(sketch, ups)
    order = np.argsort(-odds)
    return ups[order], odds[order]


def likely_up(shape: Shape) -> Axis:
    """The likeliest of the file's own six axes."""
    sketch = Sketch.of(boxed(surface_points(shape, SKETCH_POINTS)))
    return list(AXES)[np.argmax(_log_odds(sketch, np.stack(list(AXES.values()))))]


def _log_odds(sketch: Sketch, ups: Floats) -> Floats:
    return stance_scores(sketch, ups) + np.pad(_CONVENTION, (0, len(ups) - len(AXES)))
