"""Ranks the directions that could be up, without looking at a picture."""

import numpy as np

from pointspeak.arrays import Floats
from pointspeak.pose.candidates import up_candidates
from pointspeak.pose.frames import AXES, boxed, standing
from pointspeak.pose.sketch import SKETCH_POINTS, Sketch
from pointspeak.pose.stance import stance_scores
from pointspeak.pose.symmetry import HOPELESS, fitted_mirror
from pointspeak.sampling import surface_points
from pointspeak.shape import Axis, Shape

# Log-odds for the file's axes, in the order of AXES. Nearly all software has Y or Z up.
_CONVENTION = np.array([3, 3, 0.5, 0.5, 0.5, 0.5], np.float32)
_ASKEW = np.float32(-0.5)
_ANGLES = np.linspace(0, 2 * np.pi, 12, endpoint=False)
_AROUND = np.stack([np.cos(_ANGLES), np.sin(_ANGLES)]).astype(np.float32)


def ranked_ups(sketch: Sketch) -> tuple[Floats, Floats]:
    """`(k, 3)` directions, likeliest first, and their log-odds."""
    ups, askew = up_candidates(sketch)
    # A file whose shape lies askew follows no convention.
    convention = np.where(askew, _ASKEW, np.pad(_CONVENTION, (0, len(ups) - len(AXES))))
    odds = _log_odds(sketch, ups) + convention
    order = np.argsort(-odds)
    return ups[order], odds[order]


def likely_up(shape: Shape) -> Axis:
    """The likeliest of the file's own six axes."""
    sketch = Sketch.of(boxed(surface_points(shape, SKETCH_POINTS)))
    return list(AXES)[np.argmax(_log_odds(sketch, np.stack(list(AXES.values()))) + _CONVENTION)]


def _log_odds(sketch: Sketch, ups: Floats) -> Floats:
    balance = np.array([_balance(sketch, up) for up in ups], np.float32)
    return 0.47 * stance_scores(sketch, ups) + balance


def _balance(sketch: Sketch, up: Floats) -> float:
    """Log-odds from three habits of things: they do not tip, are top-heavy, and have a top."""
    points = sketch.points @ standing(up)
    heights, level = points[:, 1] - points[:, 1].min(), points[:, ::2]
    footing = ((level[heights < 0.03] - level.mean(axis=0)) @ _AROUND).max(axis=0).min()
    centre_height = heights.mean() / (heights.max() + 0.01)
    unlike_ends = np.log(np.clip(fitted_mirror(sketch, up).mismatch, 1, HOPELESS))
    return float(0.9 * np.tanh(8 * footing) + 1.2 * centre_height + 0.9 * unlike_ends)
