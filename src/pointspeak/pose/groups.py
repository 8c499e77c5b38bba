"""A small transformer over groups of neighbouring points, for both training and inference."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from pointspeak.arrays import Floats
from pointspeak.kernel import kernel

GROUPS, MEMBERS, MOST_POINTS = 64, 20, 1024
WIDTH, DEPTH, HEADS, SUMMARY = 128, 4, 4, 256

_BLOCK = {
    "project": (WIDTH, 3 * WIDTH),
    "mix": (WIDTH, WIDTH),
    "widen": (WIDTH, 2 * WIDTH),
    "narrow": (2 * WIDTH, WIDTH),
}
LAYERS = {
    "member": (9, 32),
    "local": (32, 64),
    "place": (9, 64),
    "token": (128, WIDTH),
    **{f"{name}{block}": sizes for block in range(DEPTH) for name, sizes in _BLOCK.items()},
    "summary": (2 * WIDTH, SUMMARY),
}


def point_groups(points: Floats) -> Floats:
    """`(GROUPS, MEMBERS, 3)` from `(n, 3)` points in random order; each group's centre is first."""
    points = points[:MOST_POINTS]
    return _grouped(points - points.mean(axis=0))


@kernel
def _grouped(points: Floats) -> Floats:
    """Each centre is the point farthest from the centres before it."""
    groups = np.empty((GROUPS, MEMBERS, 3), np.float32)
    x, y, z = points[:, 0].copy(), points[:, 1].copy(), points[:, 2].copy()
    to_any = np.full(len(points), np.inf, np.float32)
    centre, size = np.argmax(x * x + y * y + z * z), min(MEMBERS, len(points))
    for group in range(GROUPS):
        squared = (x - x[centre]) ** 2 + (y - y[centre]) ** 2 + (z - z[centre]) ** 2
        members, limits = np.zeros(size, np.int64), np.full(size, np.inf, np.float32)
        for point in range(len(points)):
            if squared[point] < limits[-1]:
                rank = size - 1
                while rank and squared[point] < limits[rank - 1]:
                    members[rank], limits[rank] = members[rank - 1], limits[rank - 1]
                    rank -= 1
                members[rank], limits[rank] = point, squared[point]
        for rank in range(MEMBERS):
            for axis in range(3):
                groups[group, rank, axis] = points[members[rank % size], axis]
        to_any = np.minimum(to_any, squared)
        centre = np.argmax(to_any)
    return groups


def layer(weights: Mapping[str, Any], name: str, x: Any) -> Any:
    flat = x.reshape(-1, x.shape[-1]) @ weights[f"{name}.weight"] + weights[f"{name}.bias"]
    return flat.reshape(*x.shape[:-1], -1)


def summarise(groups: Any, weights: Mapping[str, Any], arrays: Any = np) -> Any:
    """`(batch, GROUPS, MEMBERS, 3)` to `(batch, SUMMARY)`, in NumPy or, to train, in PyTorch."""
    x = _tokens(groups, weights, arrays)
    for block in range(DEPTH):
        projected = layer(weights, f"project{block}", _normalised(x))
        heads = projected.reshape(len(x), GROUPS, 3 * HEADS, -1).swapaxes(1, 2)
        query, key, value = (heads[:, part * HEADS : (part + 1) * HEADS] for part in range(3))
        # Bounded scores need no shift before they are exponentiated.
        attention = arrays.exp(_normalised(query) @ _normalised(key).swapaxes(2, 3) * 0.25)
        attended = attention @ value / attention.sum(-1)[..., None]
        x = x + layer(weights, f"mix{block}", attended.swapaxes(1, 2).reshape(x.shape))
        wide = layer(weights, f"widen{block}", _normalised(x)).clip(min=0)
        x = x + layer(weights, f"narrow{block}", wide)
    x = _normalised(x)
    return layer(weights, "summary", arrays.concatenate([x.mean(1), arrays.amax(x, 1) / 2], -1))


def _tokens(groups: Any, weights: Mapping[str, Any], arrays: Any) -> Any:
    """Each group's shape, how near it is to each side of the bounding box, and where it lies."""
    flat = groups.reshape(len(groups), -1, 3).swapaxes(1, 2)
    low, high = arrays.amin(flat, 2)[:, None, None], arrays.amax(flat, 2)[:, None, None]
    size = arrays.amax(high - low, 3)[..., None] + 1e-6
    over, sides = (groups - low) / size, (high - low) / size
    centres = over[:, :, :1]
    members = [10 * (over - centres), arrays.exp(-30 * over), arrays.exp(30 * (over - sides))]
    local = layer(weights, "member", arrays.concatenate(members, -1)).clip(min=0)
    local = arrays.amax(layer(weights, "local", local), 2)
    place = [2 * centres - sides, 2 * centres / (sides + 0.02) - 1, sides + 0 * centres]
    place = arrays.sin(3 * layer(weights, "place", arrays.concatenate(place, -1)[:, :, 0]))
    return layer(weights, "token", arrays.concatenate([local, place], -1))


def _normalised(x: Any) -> Any:
    return x / ((x * x).mean(-1)[..., None] + 1e-5) ** 0.5
