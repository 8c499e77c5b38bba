"""A small network that judges, from geometry alone, which axis of a frame points up."""

from functools import cache
from pathlib import Path
from typing import Any

from pointspeak.arrays import Floats, log_sum_exp
from pointspeak.pose.groups import point_groups
from pointspeak.pose.transformer import Layers, StoredLayers, summarise

WEIGHTS = Path(__file__).with_name("stance_network.safetensors")


def stance_network(layers: Layers, groups: Any) -> Any:
    """`(batch, 7)` logits: that up is +X, +Y, +Z, -X, -Y, -Z, or near none of them."""
    return layers.linear("stance", summarise(layers, groups), 7)


@cache
def _layers() -> StoredLayers:
    return StoredLayers(WEIGHTS)


def stances(points: Floats, frames: Floats) -> Floats:
    """`(k, 6)` log-probabilities that up is each axis of `(k, 3, 3)` frames, then each opposite."""
    logits = stance_network(_layers(), point_groups(points) @ frames.mT[:, None])
    return logits[:, :6] - log_sum_exp(logits, axis=1)[:, None]
