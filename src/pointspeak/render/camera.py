"""Where the camera stands and how it frames an object."""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np

from pointspeak.arrays import Floats
from pointspeak.kernel import kernel
from pointspeak.pose.frames import bounds, turning

PICTURE_SIZE = 224
_DISTANCE = 3.0  # in longest sides of the object: a mild perspective


@dataclass(frozen=True, slots=True)
class View:
    """Degrees around the up axis, and above the horizon."""

    azimuth: float
    elevation: float

    @classmethod
    def along(cls, direction: Floats) -> Self:
        """The view from where a unit vector points."""
        x, y, z = direction.tolist()
        return cls(math.degrees(math.atan2(x, z)), math.degrees(math.atan2(y, math.hypot(x, z))))

    @property
    def rotation(self) -> Floats:
        """`(3, 3)`: its columns point right, up and toward the viewer."""
        return turning(1, -self.azimuth) @ turning(0, self.elevation)


@dataclass(frozen=True, slots=True, eq=False)
class Camera:
    """Maps points to screen space: x right and y down from 0 to 1, z toward the viewer.

    The perspective is a projective map of all three coordinates, so flat faces stay flat and
    everything after it can treat the view as orthographic.
    """

    rotation: Floats
    scale: float
    offset: Floats

    @classmethod
    def framing(cls, points: Floats, view: View, fill: float) -> tuple[Self, Floats]:
        """The camera that frames `(n, 3)` boxed, upright points, and those points on its screen."""
        rotation = view.rotation
        screen = _perspective(points, rotation, 1.0, np.zeros(3, np.float32))
        low, high = bounds(screen)
        # The floor keeps a rod that is seen end-on from being blown up to fill the frame.
        scale = fill / max(float((high - low)[:2].max()), 0.5)
        offset = np.array([0.5, 0.5, 0], np.float32) - scale * (low + high) / 2
        screen *= scale
        screen += offset
        return cls(rotation, scale, offset), screen

    def project(self, points: Floats) -> Floats:
        return _perspective(points, self.rotation, self.scale, self.offset)


@kernel
def _perspective(points: Floats, rotation: Floats, scale: float, offset: Floats) -> Floats:
    screen = np.empty((len(points), 3), np.float32)
    for i in range(len(points)):
        a, b, c = points[i, 0], points[i, 1], points[i, 2]
        x = a * rotation[0, 0] + b * rotation[1, 0] + c * rotation[2, 0]
        y = a * rotation[0, 1] + b * rotation[1, 1] + c * rotation[2, 1]
        z = a * rotation[0, 2] + b * rotation[1, 2] + c * rotation[2, 2]
        size = scale * _DISTANCE / max(_DISTANCE - z, 0.1)
        screen[i, 0], screen[i, 1] = offset[0] + x * size, offset[1] - y * size
        screen[i, 2] = offset[2] + z * size
    return screen
