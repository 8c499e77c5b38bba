"""Ranks the directions that could be up, without looking at a picture."""

import numpy as np

from pointspeak.arrays import Floats
from pointspeak.pose.candidates import SAME, candidate_frames
from pointspeak.pose.frames import boxed, standing
from pointspeak.pose.groups import MOST_POINTS
from pointspeak.pose.sketch import Sketch
from pointspeak.pose.stance import stances
from pointspeak.sampling import surface_points
from pointspeak.shape import Axis, Shape

_AXES: tuple[Axis, ...] = ("x", "y", "z", "-x", "-y", "-z")
# Log-odds for those axes of a file. Nearly all software has Y or Z up.
_CONVENTION = np.array([0.5, 3, 3, 0.5, 0.5, 0.5], np.float32)
_ASKEW = -0.5
_TRUST = 0.6  # the network is too sure of real objects, which are more varied than generated ones
_ANGLES = np.linspace(0, 2 * np.pi, 12, endpoint=False)
_AROUND = np.stack([np.cos(_ANGLES), np.sin(_ANGLES)]).astype(np.float32)


def ranked_ups(sketch: Sketch) -> tuple[Floats, Floats]:
    """`(k, 3)` distinct directions, likeliest first, and their log-odds."""
    frames, askew = candidate_frames(sketch)
    ups = np.concatenate([frames, -frames], axis=1).reshape(-1, 3)
    # A file whose shape lies askew follows no convention.
    convention = np.pad(_CONVENTION, (0, len(ups) - len(_CONVENTION)))
    convention[np.tile(askew, 2).ravel()] = _ASKEW
    # Frames may share an axis. It is judged by the frame that suits it best, and listed once.
    same = ups @ ups.T > SAME
    judged = np.where(same, stances(sketch.points, frames).ravel(), -np.inf).max(axis=1)
    first = ~np.tril(same, -1).any(axis=1)
    ups = ups[first]
    odds = _log_odds(sketch.points, ups, judged[first]) + convention[first]
    order = np.argsort(-odds)
    return ups[order], odds[order]


def likely_up(shape: Shape) -> Axis:
    """The likeliest of the file's own six axes."""
    points, frame = boxed(surface_points(shape, MOST_POINTS)), np.eye(3, dtype=np.float32)
    odds = _log_odds(points, np.vstack([frame, -frame]), stances(points, frame[None])[0])
    return _AXES[np.argmax(odds + _CONVENTION)]


def _log_odds(points: Floats, ups: Floats, judged: Floats) -> Floats:
    return _TRUST * judged + np.array([_balance(points @ standing(up)) for up in ups], np.float32)


def _balance(upright: Floats) -> float:
    """Log-odds from two habits of things: they do not tip over, and they are top-heavy."""
    heights, level = upright[:, 1] - upright[:, 1].min(), upright[:, ::2]
    footing = ((level[heights < 0.03] - level.mean(axis=0)) @ _AROUND).max(axis=0).min()
    return float(np.tanh(8 * footing) + 0.85 * heights.mean() / (heights.max() + 0.01))
