"""The random choices for one object, and its parts in one style, from low-poly to smooth."""

import math
import random
from collections.abc import Sequence

import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike

from pointspeak.arrays import Doubles
from pointspeak.generated import parts
from pointspeak.generated.parts import NOTHING, Part, arc, curve, lathe, tube

type Point = Sequence[float] | Doubles


class Maker:
    """Solids stand on `(x, y, z)`, but for balls and bars, which are placed by their middles."""

    def __init__(self, rng: Generator) -> None:
        self.rng = rng
        self._dice = random.Random(int(rng.integers(2**63)))  # far quicker for single numbers
        self.sides = self.pick(8, 12, 16, 24, 24, 32, 32, 40, 40)
        self.rounds = 1 if self.sides <= 12 else 2
        self._thin_sides = 6 if self.sides <= 12 else 10
        self._bevel = self.pick(0, 0, self.span(0.03, 0.3))

    def span(self, low: float, high: float) -> float:
        return self._dice.uniform(low, high)

    def size(self, low: float, high: float) -> float:
        """Even on a logarithmic scale."""
        return low * math.pow(high / low, self._dice.random())

    def count(self, low: int, high: int) -> int:
        return self._dice.randint(low, high)

    def chance(self, probability: float) -> bool:
        return self._dice.random() < probability

    def pick[T](self, *options: T) -> T:
        return self._dice.choice(options)

    def maybe(self, probability: float, part: Part) -> Part:
        return part if self.chance(probability) else NOTHING

    def vary(self, values: ArrayLike, amount: float = 0.12) -> Doubles:
        """Each value scaled by its own random factor."""
        table = np.asarray(values, float)
        return table * self.rng.uniform(1 - amount, 1 + amount, table.shape)

    def box(self, w: float, h: float, d: float, x: float = 0, y: float = 0, z: float = 0) -> Part:
        return parts.box(w, h, d).moved(x, y, z)

    def block(self, w: float, h: float, d: float, x: float = 0, y: float = 0, z: float = 0) -> Part:
        """A box with this object's kind of edge."""
        if not self._bevel:
            return self.box(w, h, d, x, y, z)
        return parts.bevelled(w, h, d, self._bevel * min(w, h, d), 8 * self.rounds).moved(x, y, z)

    def pad(self, w: float, h: float, d: float, x: float = 0, y: float = 0, z: float = 0) -> Part:
        """A soft box."""
        if self.chance(0.5):
            radius = self.span(0.2, 0.48) * min(w, h, d)
            return parts.bevelled(w, h, d, radius, 8 * self.rounds).moved(x, y, z)
        return parts.cushion(w, h, d, self.pick(0.2, 0.3, 0.45), min(self.sides, 16)).moved(x, y, z)

    def ball(self, w: float, h: float, d: float, x: float = 0, y: float = 0, z: float = 0) -> Part:
        return parts.cushion(w, h, d, 1, min(self.sides, 20)).moved(x, y - h / 2, z)

    def bead(self, radius: float, x: float = 0, y: float = 0, z: float = 0) -> Part:
        """A small ball of few faces."""
        return parts.cushion(2, 2, 2, 1, 8).sized(radius).moved(x, y - radius, z)

    def drum(self, radius: float, h: float, x: float = 0, y: float = 0, z: float = 0) -> Part:
        return self.rod((x, y, z), (x, y + h, z), radius, sides=self.sides)

    def disc(self, radius: float, d: float, x: float = 0, y: float = 0, z: float = 0) -> Part:
        """A cylinder that runs forward from a point."""
        return self.rod((x, y, z), (x, y, z + d), radius, sides=self.sides)

    def rod(self, a: Point, b: Point, radius: float, end: float = 0, sides: int = 0) -> Part:
        return tube(np.array([a, b]), [radius, end or radius], sides or self._thin_sides)

    def bar(self, a: Point, b: Point, width: float) -> Part:
        return tube(np.array([a, b]), width * 0.707, 4)

    def pipe(self, corners: ArrayLike, radius: float) -> Part:
        return tube(curve(corners, self.rounds), radius, self._thin_sides)

    def limb(self, joints: ArrayLike, rounds: int = 1) -> Part:
        """A smooth tube through `(x, y, z, radius)` joints."""
        path = curve(joints, rounds)
        return tube(path[:, :3], path[:, 3], self._thin_sides + 2)

    def ring(self, radius: float, thickness: float) -> Part:
        """A torus about Y."""
        return lathe(arc(0, 360, 5 + 2 * self.rounds) * thickness + (radius, 0), self.sides)

    def hoop(self, radius: float, thickness: float) -> Part:
        """A torus about Z."""
        return self.ring(radius, thickness).turned(0, 90)

    def sleeve(self, outer: float, inner: float, h: float) -> Part:
        return lathe([(inner, 0), (outer, 0), (outer, h), (inner, h), (inner, 0)], self.sides)

    def spin(self, profile: ArrayLike, *, smooth: bool = False, square: float = 1) -> Part:
        """A closed body of revolution through `(radius, height)` pairs."""
        wall = curve(profile, self.rounds * smooth)
        ends = wall[[0, -1]] * (0, 1)
        return lathe(np.concatenate([ends[:1], wall, ends[1:]]), self.sides, square)

    def hollow(self, profile: ArrayLike, wall: float, square: float = 1) -> Part:
        """An open vessel; the profile runs from its foot to its rim."""
        outer = curve(profile, self.rounds)
        inner = np.maximum(outer[::-1] - (wall, 0), (0, outer[0, 1] + wall))
        return self.spin(
            np.concatenate([outer, inner[::2] if len(inner) > 16 else inner]), square=square
        )

    def loft(self, stations: ArrayLike, square: float = 1, *, smooth: bool = True) -> Part:
        """See `parts.loft`; a squareness of 0 gives sharp edges."""
        sides = min(self.sides, 20) if square else 4
        return parts.loft(curve(stations, self.rounds * smooth), sides, square)

    def frame(self, w: float, h: float, bar: float, d: float) -> Part:
        """An open rectangle that faces forward."""
        corners = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)])
        outer = corners * (w / 2, h / 2) + (0, h / 2)
        return parts.band(outer - corners * bar, outer, d, closed=True)

    def tray(self, w: float, h: float, d: float, wall: float) -> Part:
        """A box with no top."""
        return self.frame(w, d, wall, h).turned(0, 90).moved(0, h / 2, -d / 2) + self.box(
            w, wall, d
        )

    def lumpy(self, part: Part, amount: float, frequency: float) -> Part:
        """Push a part about with smooth noise; a vertex's shift depends only on where it is."""
        waves = self.rng.normal(0, frequency, (3, 8)) * _OCTAVES
        phases = (part.points @ waves + self.rng.uniform(0, 7, 8)).astype(np.float32)
        shifts = np.sin(phases) @ (self.rng.normal(0, amount / 2, (8, 3)) / _OCTAVES[:, None])
        return Part(part.points + shifts, part.faces)


_OCTAVES = np.array([1, 1, 1, 1.5, 1.5, 2, 2.5, 3])
