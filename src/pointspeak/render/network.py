"""Runs the surface network, which turns a cloud's evidence into a clean surface."""

import hashlib
from pathlib import Path
from typing import Any

import numpy as np
from safetensors.numpy import load_file

from pointspeak.arrays import Floats
from pointspeak.encoders.lazy import lazy
from pointspeak.encoders.runtime import Network, compile_cached, ov
from pointspeak.kernel import kernel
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
    last = architecture.surface_network(_GraphLayers(), evidence)
    # OpenVINO works with the channels last, and is slow to rearrange them: `_unfolded` does.
    assert last.get_type_name() == "DepthToSpace"
    return ov.Model([op.transpose(last.input_value(0), [0, 2, 3, 1])], [evidence])


def _load() -> Network:
    sources = (WEIGHTS, Path(architecture.__file__), Path(__file__))
    digests = [hashlib.sha256(path.read_bytes()).hexdigest() for path in sources]
    return compile_cached((digests, CHANNELS, EVIDENCE_SIZE), _build)


_network = lazy(_load)


def recovered_surface(evidence: Floats) -> Floats:
    """`(CHANNELS, size, size)` evidence to a `(5, 2 * size, 2 * size)` surface."""
    blocks = _network()(evidence[None])
    return _unfolded(blocks.reshape(EVIDENCE_SIZE, EVIDENCE_SIZE, 2, 2, -1))


@kernel
def _unfolded(blocks: Floats) -> Floats:
    """`(size, size, 2, 2, channels)` to a surface, which is all zero where nothing is covered."""
    size, channels = 2 * len(blocks), blocks.shape[4]
    surface = np.zeros((channels, size, size), np.float32)
    for row in range(size):
        for column in range(size):
            y, x, down, across = row >> 1, column >> 1, row & 1, column & 1
            # A steep ramp: the outline is smooth but sharp, and the background exactly blank.
            coverage = 0.5 + 2.5 * blocks[y, x, down, across, 0]
            if coverage > 0:
                surface[0, row, column] = min(coverage, 1)
                for channel in range(1, channels):
                    surface[channel, row, column] = blocks[y, x, down, across, channel]
    return surface
