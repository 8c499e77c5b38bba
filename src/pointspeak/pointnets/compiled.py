"""A trained PointNet as one OpenVINO graph, which needs no PyTorch and holds no lock as it runs."""

from collections.abc import Mapping

import numpy as np

from pointspeak.arrays import Floats
from pointspeak.encoders.runtime import compile_model, ov
from pointspeak.pointnets.folding import folded_layer

op = ov.opset13


class CompiledPointNet:
    """Takes one object's views at a time, so that its features never depend on another's."""

    def __init__(
        self, arrays: Mapping[str, Floats], views: int, points: int, *, exact: bool
    ) -> None:
        def affine(x: ov.Node, name: str) -> ov.Node:
            weight, bias = folded_layer(arrays, f"points.{name}")
            return op.add(op.matmul(x, np.ascontiguousarray(weight), False, False), bias[None])

        clouds = op.parameter([views, points, 3], np.float32)
        x = op.reshape(clouds, [-1, 3], False)
        x = affine(op.relu(affine(op.relu(affine(x, "0.first")), "0.second")), "0.last")
        greatest = op.relu(op.reduce_max(op.reshape(x, [views, points, -1], False), [1]))
        features = affine(op.relu(affine(greatest, "1")), "2")
        self._network = compile_model(ov.Model([features], [clouds]), exact=exact)

    def __call__(self, views: Floats) -> Floats:
        """`(k, views, points, 3)` to `(k, views, dim)`."""
        return np.stack(list(self._network.map(np.ascontiguousarray(views))))
