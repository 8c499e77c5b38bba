"""A descriptor of an upright shape's proportions and surfaces, for matching examples.

It sees what pictures show poorly, such as exact proportions and inner surfaces. It does not
change when the shape is moved, scaled or turned about its up axis.
"""

import math

import numpy as np

from pointspeak.arrays import Floats, unit

# Raise it whenever the descriptor changes: cached and saved features depend on it.
GEOMETRY_VERSION = 2

NORMALS = 256
# In units of the root-mean-square distance from the centroid, like every length here.
NORMAL_RADIUS = 0.25
LONGEST_PAIR = 3.0
PAIRS = 1024
TINY = 1e-6


def describe_geometry(points: Floats) -> Floats:
    """About a thousand `(n, 3)` surface points, with Y up, to a `(g,)` unit vector."""
    points = points - points.mean(axis=0)
    points /= max(np.sqrt(np.square(points).sum(axis=1).mean()), TINY)
    some = slice(None, None, math.ceil(len(points) / NORMALS))
    normals, flatness = _normals(points[some], points)
    turn = _squaring_turn(points, normals, flatness)
    points, normals = points @ turn, normals @ turn

    low, high = points.min(axis=0), points.max(axis=0)
    x, height, z = ((points - low) / np.maximum(high - low, 1e-3)).T
    x, z = _heavy_end_last(x, height), _heavy_end_last(z, height)
    off_x, off_z = np.abs(2 * np.stack([x, z]) - 1)
    off_centre = np.maximum(off_x, off_z)

    outward = (points[some] - (low + high) / 2)[:, ::2]
    radius = np.hypot(*outward.T) + TINY
    facing_out = np.abs((outward * normals[:, ::2]).sum(axis=1)) / radius
    facing_x, facing_up, facing_z = np.abs(normals.T)
    facing_wall = np.where((off_x > off_z)[some], facing_x, facing_z)

    first, second = np.random.default_rng(0).integers(len(normals), size=(2, PAIRS))
    steps = (points[some][first] - points[some][second]) / LONGEST_PAIR

    histograms = (
        _histogram((x, 5), (height, 5), (z, 5)),
        _histogram((off_centre, 5), (height, 6), (np.minimum(off_x, off_z), 4)),
        _histogram((radius / radius.max(), 4), (facing_out, 4), (facing_up, 4), weights=flatness),
        _histogram((height[some], 3), (facing_x, 4), (facing_up, 4), weights=flatness),
        # Finer, and in two dimensions: the profile, the levels of shelves, walls, and curvature.
        _histogram((height, 14), (off_centre**2, 7)),
        _histogram((height[some], 24), (facing_up**4, 2)),
        _histogram((off_centre[some] ** 3, 10), (facing_wall**2, 3)),
        _histogram((facing_up, 10), (flatness, 5)),
        # Twice, because it alone shows the proportions, which the others stretch away.
        math.sqrt(2) * _histogram((np.hypot(*steps.T[::2]), 8), (np.abs(steps[:, 1]), 8)),
    )
    return unit(np.concatenate(histograms, dtype=np.float32))


def _normals(anchors: Floats, points: Floats) -> tuple[Floats, Floats]:
    """At each anchor, the `(k, 3)` normal and how flat the surface is, `(k,)` from 0 to 1."""
    # 1 - |a - p|² / r², as one matrix product.
    a, p = anchors / NORMAL_RADIUS, points / NORMAL_RADIUS
    ones = np.ones((len(p), 1), np.float32)
    left = np.hstack([2 * a, 1 - np.square(a).sum(axis=1, keepdims=True), -ones[: len(a)]])
    weights = left @ np.hstack([p, ones, np.square(p).sum(axis=1, keepdims=True)]).T
    np.maximum(weights, 0, out=weights)

    moments = weights @ np.hstack([ones, p, (p[:, :, None] * p[:, None]).reshape(-1, 9)])
    moments /= moments[:, :1]
    mean = moments[:, 1:4]
    spread, axes = np.linalg.eigh(
        moments[:, 4:].reshape(-1, 3, 3) - mean[:, :, None] * mean[:, None]
    )
    # The constant silences lone points, whose spread is only rounding error.
    return axes[:, :, 0], (spread[:, 1] - spread[:, 0]) / (np.abs(spread[:, 2]) + 1e-2)


def _squaring_turn(points: Floats, normals: Floats, flatness: Floats) -> Floats:
    """The `(3, 3)` turn about Y that puts the walls square to the axes and the length along X."""
    ground = points[:, 0] + 1j * points[:, 2]
    elongation = np.mean(ground**2)
    # A fourth power is the same for directions at right angles, so all of a box's walls agree.
    walls = np.sum(flatness * (normals[:, 0] + 1j * normals[:, 2]) ** 4)
    angle = float(np.angle(walls + 20 * elongation**2)) / 4
    if (elongation * np.exp(-2j * angle)).real < 0:
        angle += math.pi / 2
    cos, sin = math.cos(angle), math.sin(angle)
    return np.array([[cos, 0, -sin], [0, 1, 0], [sin, 0, cos]], np.float32)


def _heavy_end_last(along: Floats, height: Floats) -> Floats:
    """Mirror positions from 0 to 1, if need be, so that tall parts (a chair's back) are near 1."""
    return along if (along - 0.5) @ (height + 0.2) >= 0 else 1 - along


def _histogram(*axes: tuple[Floats, int], weights: Floats | None = None) -> Floats:
    """Roots of the shares in a grid of soft bins. An axis is (values from 0 to 1, bins)."""
    *leading, last = (
        np.maximum(0, 1 - np.abs(np.clip(values, 0, 1) * (bins - 1) - _column(bins)))
        for values, bins in axes
    )
    joint = np.ones_like(last[:1]) if weights is None else weights[None]
    for shares in leading:
        joint = (joint[:, None] * shares).reshape(-1, shares.shape[1])
    counts = (joint @ last.T).ravel()
    return np.sqrt(counts / (counts.sum() + 1e-2))


def _column(length: int) -> Floats:
    return np.arange(length, dtype=np.float32)[:, None]
