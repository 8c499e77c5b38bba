"""Points as shaded dots, for people to look at."""

import numpy as np
from numpy.typing import ArrayLike

from pointspeak.arrays import Floats, Pixels
from pointspeak.pose.frames import turning

_CAMERA = turning(1, -35) @ turning(0, 20)
_DOT = np.argwhere(np.ones((3, 3))) - 1


def draw_points(
    points: Floats, colors: ArrayLike = (110, 130, 160), span: float = 1.6, size: int = 224
) -> Pixels:
    """A picture, `span` wide, of `(n, 3)` centred Y-up points in one colour or one for each."""
    x, y, depth = (points @ _CAMERA / span).T
    shaded = np.asarray(colors) * np.clip(0.8 + depth, 0.3, 1.2)[:, None]
    far_first = np.argsort(depth)
    centres = (np.stack([0.5 - y, 0.5 + x], axis=1) * size).astype(int)[far_first]
    rows, columns = np.clip(centres[:, None] + _DOT, 0, size - 1).reshape(-1, 2).T
    picture = np.full((size, size, 3), 255, np.uint8)
    picture[rows, columns] = shaded[far_first].clip(0, 255).repeat(len(_DOT), axis=0)
    return picture
