"""Solid parts, and the few operations that put them together."""

import math
from dataclasses import dataclass
from functools import cache
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from pointspeak.arrays import Doubles, Indices
from pointspeak.pose.frames import boxed, turning
from pointspeak.shape import Shape


@dataclass(frozen=True, slots=True, eq=False)
class Part:
    """`(n, 3)` vertices and `(m, 3)` triangles. Parts share arrays, so never change one."""

    points: Doubles
    faces: Indices

    def __add__(self, other: Part) -> Part:
        faces = np.concatenate([self.faces, other.faces + len(self.points)])
        return Part(np.concatenate([self.points, other.points]), faces)

    def moved(self, x: float = 0, y: float = 0, z: float = 0) -> Self:
        return type(self)(self.points + np.array([x, y, z]), self.faces)

    def scaled(self, x: float = 1, y: float = 1, z: float = 1) -> Self:
        return type(self)(self.points * np.array([x, y, z]), self.faces)

    def sized(self, factor: float) -> Self:
        return type(self)(self.points * factor, self.faces)

    def turned(self, axis: int, degrees: float) -> Self:
        return type(self)(self.points @ turning(axis, degrees), self.faces)

    def paired(self, axis: int = 0) -> Part:
        """This part and its mirror image."""
        return self + self.scaled(*(-1 if i == axis else 1 for i in range(3)))

    def cornered(self) -> Part:
        """This part in all four corners of the floor."""
        return self.paired(0).paired(2)

    def ringed(self, count: int, axis: int = 1) -> Part:
        """`count` copies around an axis."""
        return self.copied(self.points @ _turns(count, axis))

    def repeated(self, count: int, x: float = 0, y: float = 0, z: float = 0) -> Part:
        """`count` copies, each one step on from the last."""
        return self.copied(self.points + np.arange(count)[:, None, None] * np.array([x, y, z]))

    def spread(self, count: int, x: float = 0, y: float = 0, z: float = 0) -> Part:
        """A copy in the middle of each of `count` equal cells of a span centred on this part."""
        places = (np.arange(count)[:, None, None] + 0.5) / count - 0.5
        return self.copied(self.points + places * np.array([x, y, z]))

    def copied(self, points: Doubles) -> Part:
        """One copy for each set of `(copies, n, 3)` vertices."""
        starts = np.arange(len(points), dtype=np.int32)[:, None, None] * len(self.points)
        return Part(points.reshape(-1, 3), (self.faces + starts).reshape(-1, 3))

    def shape(self, name: str = "generated") -> Shape:
        return Shape(boxed(self.points.astype(np.float32)), self.faces, name=name)


NOTHING = Part(np.empty((0, 3)), np.empty((0, 3), np.int32))


def joined(*parts: Part) -> Part:
    faces, start = [], 0
    for part in parts:
        faces.append(part.faces + start)
        start += len(part.points)
    points = np.concatenate([part.points for part in parts])
    return Part(points, np.concatenate(faces, dtype=np.int32))


def sheet(grid: Doubles) -> Part:
    """The surface through a `(rows, columns, 3)` grid."""
    return Part(grid.reshape(-1, 3), _grid_faces(*grid.shape[:2]))


def lathe(profile: ArrayLike, sides: int = 32, squareness: float = 1) -> Part:
    """Spin `(radius, height)` pairs about Y. A squareness under 1 gives a rounded square."""
    pairs = np.asarray(profile, float)
    grid = pairs[:, :1, None] * _circle(sides, squareness)
    grid[..., 1] = pairs[:, 1:]
    return sheet(grid)


def cylinder(radius: float, height: float, top: float | None = None, sides: int = 24) -> Part:
    """A closed cylinder or cone that stands on the origin."""
    return lathe(
        [(0, 0), (radius, 0), (radius if top is None else top, height), (0, height)], sides
    )


def box(width: float, height: float, depth: float, taper: float = 1) -> Part:
    """A box that stands on the origin; `taper` scales its top."""
    points = _CUBE.points * np.array([width, height, depth])
    if taper != 1:
        points[4:, ::2] *= taper
    return Part(points, _CUBE.faces)


def cushion(
    width: float, height: float, depth: float, roundness: float = 0.3, sides: int = 32
) -> Part:
    """A rounded box that stands on the origin; a roundness of 1 is an ellipsoid."""
    return _unit_cushion(round(roundness, 2), sides).scaled(width, height, depth)


def bevelled(width: float, height: float, depth: float, radius: float, sides: int = 8) -> Part:
    """A box that stands on the origin, with edges cut (8 sides) or rounded (16) to a radius."""
    ball, half = _corner_ball(sides), np.array([width, height, depth]) / 2
    points = ball.points * radius + np.sign(ball.points.round(6)) * (half - radius)
    return Part(points + half * (0, 1, 0), ball.faces)


def slab(outline: ArrayLike, thickness: float) -> Part:
    """An `(x, y)` outline, star-shaped about its mean, given a thickness along Z."""
    ring = np.asarray(outline, float)
    return band(np.broadcast_to(ring.mean(axis=0), ring.shape), ring, thickness, closed=True)


def band(inner: ArrayLike, outer: ArrayLike, thickness: float, *, closed: bool = False) -> Part:
    """The area between two `(k, 2)` lines, given a thickness along Z."""
    lines = np.array([inner, outer, outer, inner, inner], float)
    grid = np.empty((*lines.shape[:2], 3))
    grid[..., :2] = lines
    grid[..., 2] = np.array([[-0.5], [-0.5], [0.5], [0.5], [-0.5]]) * thickness
    if closed:
        return sheet(np.concatenate([grid, grid[:, :1]], axis=1))
    return _capped(grid.swapaxes(0, 1))


def loft(stations: ArrayLike, sides: int = 16, squareness: float = 1) -> Part:
    """A closed body through `(z, half-width, bottom, top)` cross-sections."""
    z, half, bottom, top = np.asarray(stations, float).T[..., None]
    ring = _circle(sides, squareness) / _circle(sides, squareness).max()
    grid = np.empty((len(z), sides + 1, 3))
    grid[..., 0], grid[..., 2] = half * ring[:, 0], z
    grid[..., 1] = (top + bottom + (top - bottom) * ring[:, 2]) / 2
    return _capped(grid)


def tube(path: ArrayLike, radii: ArrayLike, sides: int = 12) -> Part:
    """A closed tube along `(k, 3)` points, with one radius or one for each point."""
    centres = np.asarray(path, float)
    rows, frames = centres.tolist(), []
    # Plain floats: paths are short, and a NumPy call for each point costs ten times as much.
    for i in range(len(rows)):
        before, after = rows[max(i - 1, 0)], rows[min(i + 1, len(rows) - 1)]
        x, y, z = _unit(after[0] - before[0], after[1] - before[1], after[2] - before[2])
        if i == 0:
            least = min((abs(x), 0), (abs(y), 1), (abs(z), 2))[1]
            u, v, w = float(least == 0), float(least == 1), float(least == 2)
        along = u * x + v * y + w * z
        u, v, w = _unit(u - along * x, v - along * y, w - along * z)
        frames.append((u, v, w, y * w - z * v, z * u - x * w, x * v - y * u))
    spokes = _circle(sides, 1)[:, ::2] @ np.array(frames).reshape(-1, 2, 3)
    return _capped(centres[:, None] + np.asarray(radii, float).reshape(-1, 1, 1) * spokes)


def curve(corners: ArrayLike, rounds: int = 2) -> Doubles:
    """Round off a polyline by cutting its corners; the ends stay."""
    points = np.asarray(corners, float)
    return _corner_cuts(len(points), rounds) @ points


def arc(start: float, end: float, count: int) -> Doubles:
    """`(count, 2)` points on the unit circle, between two angles in degrees."""
    angles = np.radians(start + (end - start) / (count - 1) * np.arange(count))
    return np.array([np.cos(angles), np.sin(angles)]).T


def _capped(rings: Doubles) -> Part:
    """The surface through `(k, sides + 1, 3)` closed rings, with both ends filled."""
    return Part(rings.reshape(-1, 3), _capped_faces(*rings.shape[:2]))


def _unit(x: float, y: float, z: float) -> tuple[float, float, float]:
    length = math.hypot(x, y, z)
    return (x / length, y / length, z / length) if length > 1e-12 else (0.6, 0.48, 0.64)


def _powered(values: Doubles, exponent: float) -> Doubles:
    return np.sign(values) * np.abs(values) ** exponent


@cache
def _grid_faces(rows: int, columns: int) -> Indices:
    index = np.arange(rows * columns, dtype=np.int32).reshape(rows, columns)
    a, b, c, d = index[:-1, :-1], index[:-1, 1:], index[1:, 1:], index[1:, :-1]
    return np.stack([a, b, c, a, c, d], axis=-1).reshape(-1, 3)


@cache
def _capped_faces(rows: int, columns: int) -> Indices:
    fan = np.array([(0, i, i + 1) for i in range(1, columns - 2)], np.int32)
    return np.concatenate([_grid_faces(rows, columns), fan[:, ::-1], fan + (rows - 1) * columns])


@cache
def _circle(sides: int, squareness: float) -> Doubles:
    angles = np.linspace(0, 2 * np.pi, sides + 1) + np.pi / sides
    return _powered(np.stack([np.cos(angles), 0 * angles, np.sin(angles)], axis=1), squareness)


@cache
def _turns(count: int, axis: int) -> Doubles:
    return np.array([turning(axis, 360 * i / count) for i in range(count)], float)


@cache
def _corner_cuts(count: int, rounds: int) -> Doubles:
    weights = np.eye(count)
    for _ in range(rounds):
        cuts = np.stack([3 * weights[:-1] + weights[1:], weights[:-1] + 3 * weights[1:]], axis=1)
        weights = np.vstack([weights[:1], cuts.reshape(-1, count) / 4, weights[-1:]])
    return weights


@cache
def _unit_cushion(roundness: float, sides: int) -> Part:
    profile = _powered(arc(-90, 90, sides // 2 + 1), roundness) / 2
    return lathe(profile, sides, roundness).moved(y=0.5)


@cache
def _corner_ball(sides: int) -> Part:
    """A ball with no edge along an axis plane, so that its octants can be pulled apart."""
    rim = arc(-90 + 180 / sides, 90 - 180 / sides, sides // 2)
    ball = lathe([(0, rim[0, 1]), *rim, (0, rim[-1, 1])], sides)
    return ball.scaled(*(1 / ball.points.max(axis=0)))


_CUBE = Part(
    np.array([(x, y, z) for y in (0, 1) for x in (-0.5, 0.5) for z in (-0.5, 0.5)]),
    np.array(
        [(0, 2, 3), (0, 3, 1), (4, 5, 7), (4, 7, 6), (0, 1, 5), (0, 5, 4),
         (2, 6, 7), (2, 7, 3), (0, 4, 6), (0, 6, 2), (1, 3, 7), (1, 7, 5)],
        np.int32,
    ),
)  # fmt: skip
