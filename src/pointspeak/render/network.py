"""Runs the surface network, which turns a cloud's evidence into a clean surface."""

import hashlib
from pathlib import Path
from typing import Any

import numpy as np
from safetensors.numpy import load_file

from pointspeak.arrays import Floats
from pointspeak.encoders.lazy import lazy
from pointspeak.encoders.runtime import Network, compile_cached, ov
from pointspeak.render import architecture
from pointspeak.render.evidence import CHANNELS, EVIDENCE_SIZE

WEIGHTS = Path(__file__).with_name("surface_network.safetensors")
op = ov.opset13


class _GraphLayers:
    def __init__(self) -> None:
        self.weights = {name: w.astype(np.float32) for name, w in load_file(WEIGHTS).items()}

    def conv(self, name: str, x: Any, channels: int, kernel: int = 3, stride: int = 1) -> Any:
        padding = [(kernel - 1) // 2] * 2
        x = op.convolution(
            x, self.weights[f"{name}.weight"], [stride] * 2, padding, padding, [1, 1]
        )
        return op.add(x, self.weights[f"{name}.bias"][None, :, None, None])

    def relu(self, x: Any) -> Any:
        return op.relu(x)

    def doubled(self, x: Any) -> Any:
        return op.depth_to_space(x, "blocks_first", 2)


def _build() -> ov.Model:
    evidence = op.parameter([1, CHANNELS, EVIDENCE_SIZE, EVIDENCE_SIZE], np.float32)
    return ov.Model([architecture.surface_network(_GraphLayers(), evidence)], [evidence])


@lazy
def _network() -> Network:
    sources = (WEIGHTS, Path(architecture.__file__), Path(__file__))
    digests = [hashlib.sha256(path.read_bytes()).hexdigest() for path in sources]
    return compile_cached((digests, CHANNELS, EVIDENCE_SIZE), _build)


def recovered_surface(evidence: Floats) -> Floats:
    """`(CHANNELS, size, size)` evidence to a `(5, 2 * size, 2 * size)` surface."""
    surface = _network()(evidence[None])[0]
    # A steep ramp: the outline is smooth but sharp, and the background exactly blank.
    surface[0] = np.clip(0.5 + 2.5 * surface[0], 0, 1)
    return surface
