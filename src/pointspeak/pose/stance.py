"""A tiny point network that judges, from geometry alone, whether a direction is up."""

from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from safetensors.numpy import load_file

from pointspeak.arrays import Floats
from pointspeak.pose.frames import standing
from pointspeak.pose.sketch import Sketch

WEIGHTS = Path(__file__).with_name("stance_network.safetensors")
STANCE_POINTS = 384
LAYERS = {"point": (11, 32), "local": (32, 64), "whole": (128, 64), "score": (64, 1)}


def stance_features(sketch: Sketch, up: Floats) -> Floats:
    """`(STANCE_POINTS, 11)` facts about each point that do not change with the heading."""
    chosen = np.arange(STANCE_POINTS) % len(sketch.points)
    rotation = standing(up)
    points, normals = sketch.points[chosen] @ rotation, sketch.normals[chosen] @ rotation
    flatness = sketch.flatness[chosen]
    points -= points.mean(axis=0)
    points /= 2 * np.sqrt((points**2).sum(axis=1).mean()) + 1e-9
    level, height, tilt = points[:, ::2], points[:, 1], normals[:, 1]
    narrow, wide = np.abs(level @ np.linalg.eigh(level.T @ level)[1]).T
    radius = np.hypot(narrow, wide)
    outward = (level * normals[:, ::2]).sum(axis=1) / (radius + 0.01)
    over_floor, under_top = height - height.min(), height.max() - height
    columns = (
        *(2 * height, 2 * radius, 2 * narrow, 2 * wide),
        *(np.exp(-25 * over_floor), np.exp(-25 * under_top), over_floor - under_top),
        *(flatness * tilt**16, flatness * (1 - tilt**2) ** 24, np.abs(tilt), 2 * outward * tilt),
    )
    return np.stack(columns, axis=1, dtype=np.float32)


def stance_network(features: Any, weights: Mapping[str, Any], arrays: Any = np) -> Any:
    """`(..., points, 11)` to `(...)` logits, in NumPy or, for training, in PyTorch."""

    def layer(name: str, x: Any) -> Any:
        return x @ weights[f"{name}.weight"] + weights[f"{name}.bias"]

    local = layer("local", layer("point", features).clip(min=0)).clip(min=0)
    pooled = arrays.concatenate([arrays.amax(local, -2), 3 * local.mean(-2)], -1)
    return layer("score", layer("whole", pooled).clip(min=0))[..., 0]


@cache
def _weights() -> dict[str, Floats]:
    return load_file(WEIGHTS)


def stance_scores(sketch: Sketch, ups: Floats) -> Floats:
    """A logit for each of `(k, 3)` directions."""
    return stance_network(np.stack([stance_features(sketch, up) for up in ups]), _weights())
