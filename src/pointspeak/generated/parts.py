"""Solid parts, and the few operations that put them together."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from pointspeak.arrays import Doubles, Indices
from pointspeak.pose.frames import boxed, standing, turning
from pointspeak.shape import Shape


@dataclass(frozen=True, slots=True, eq=False)
class Part:
    """`(n, 3)` vertices and `(m, 3)` triangles."""

    points: Doubles
    faces: Indices

    def moved(self, x: float = 0, y: float = 0, z: float = 0) -> Self:
        return type(self)(self.points + np.array([x, y, z]), self.faces)

    def scaled(self, x: float = 1, y: float = 1, z: float = 1) -> Self:
        return type(self)(self.points * np.array([x, y, z]), self.faces)

    def turned(self, axis: int, degrees: float) -> Self:
        return type(self)(self.points @ turning(axis, degrees), self.faces)

    def paired(self, axis: int = 0) -> Part:
        """This part and its mirror image."""
        return joined(self, self.scaled(*np.where(np.arange(3) == axis, -1, 1)))

    def ringed(self, count: int, axis: int = 1) -> Part:
        """`count` copies around an axis."""
        return joined(*(self.turned(axis, 360 * i / count) for i in range(count)))

    def repeated(self, count: int, x: float = 0, y: float = 0, z: float = 0) -> Part:
        """`count` copies, each one step on from the last."""
        return joined(*(self.moved(i * x, i * y, i * z) for i in range(count)))

    def shape(self, name: str = "generated") -> Shape:
        return Shape(boxed(self.points.astype(np.float32)), self.faces, name=name)


def joined(*parts: Part) -> Part:
    starts = np.cumsum([0, *(len(part.points) for part in parts)])
    faces = [part.faces + start for part, start in zip(parts, starts, strict=False)]
    return Part(np.vstack([part.points for part in parts]), np.vstack(faces).astype(np.int32))


def sheet(grid: Doubles) -> Part:
    """The surface through a `(rows, columns, 3)` grid."""
    index = np.arange(grid.size // 3, dtype=np.int32).reshape(grid.shape[:2])
    a, b, c, d = index[:-1, :-1], index[:-1, 1:], index[1:, 1:], index[1:, :-1]
    return Part(grid.reshape(-1, 3), np.stack([a, b, c, a, c, d], axis=-1).reshape(-1, 3))


def lathe(profile: ArrayLike, sides: int = 32, squareness: float = 1) -> Part:
    """Spin `(radius, height)` pairs about Y. A squareness under 1 gives a rounded square."""
    radii, heights = np.asarray(profile, float).T[..., None]
    angles = np.linspace(0, 2 * np.pi, sides + 1) + np.pi / sides
    x, z = _powered(np.cos(angles), squareness), _powered(np.sin(angles), squareness)
    return sheet(np.stack(np.broadcast_arrays(radii * x, heights, radii * z), axis=-1))


def cylinder(radius: float, height: float, top: float | None = None, sides: int = 24) -> Part:
    """A closed cylinder or cone that stands on the origin."""
    return lathe(
        [(0, 0), (radius, 0), (radius if top is None else top, height), (0, height)], sides
    )


def box(width: float, height: float, depth: float, taper: float = 1) -> Part:
    """A box that stands on the origin; `taper` scales its top."""
    return cylinder(0.5**0.5, height, taper * 0.5**0.5, sides=4).scaled(width, 1, depth)


def cushion(width: float, height: float, depth: float, roundness: float = 0.3) -> Part:
    """A rounded box that stands on the origin; a roundness of 1 is an ellipsoid."""
    angles = np.linspace(-np.pi / 2, np.pi / 2, 17)
    profile = _powered(np.stack([np.cos(angles), np.sin(angles)], axis=1), roundness) / 2
    return lathe(profile, 32, roundness).moved(y=0.5).scaled(width, height, depth)


def slab(outline: ArrayLike, thickness: float) -> Part:
    """An `(x, y)` outline, star-shaped about its mean, given a thickness along Z."""
    ring = np.asarray(outline, float)
    ring = np.vstack([ring, ring[:1]])
    middle = np.broadcast_to(ring[:-1].mean(axis=0), ring.shape)
    layers = zip([middle, ring, ring, middle], np.array([-1, -1, 1, 1]) / 2, strict=True)
    return sheet(np.stack([np.insert(xy, 2, z * thickness, axis=1) for xy, z in layers]))


def tube(path: ArrayLike, radii: ArrayLike, sides: int = 12) -> Part:
    """A closed tube along `(k, 3)` points, with one radius or one for each point."""
    centres = np.asarray(path, float)
    tangents = np.gradient(centres, axis=0) + 1e-9
    tangents /= np.linalg.norm(tangents, axis=1, keepdims=True)
    angles = np.linspace(0, 2 * np.pi, sides + 1)[:, None] + np.pi / sides
    across = standing(tangents[0].astype(np.float32))[:, 0].astype(float)
    rings = []
    for centre, tangent, radius in zip(
        centres, tangents, np.broadcast_to(np.asarray(radii, float), len(centres)), strict=True
    ):
        across = across - tangent * (across @ tangent)
        across /= np.linalg.norm(across) + 1e-12
        spokes = np.cos(angles) * across + np.sin(angles) * np.cross(tangent, across)
        rings.append(centre + radius * spokes)
    start, end = (np.broadcast_to(centre, rings[0].shape) for centre in centres[[0, -1]])
    return sheet(np.stack([start, *rings, end]))


def curve(corners: ArrayLike, rounds: int = 2) -> Doubles:
    """Round off a polyline by cutting its corners; the ends stay."""
    points = np.asarray(corners, float)
    for _ in range(rounds):
        cuts = np.stack([3 * points[:-1] + points[1:], points[:-1] + 3 * points[1:]], axis=1) / 4
        points = np.vstack([points[:1], cuts.reshape(-1, points.shape[1]), points[-1:]])
    return points


def _powered(values: Doubles, exponent: float) -> Doubles:
    return np.sign(values) * np.abs(values) ** exponent
