"""Builds a tower as an OpenVINO graph, straight from the checkpoint's weights."""

from collections.abc import Callable

import numpy as np

from pointspeak.arrays import Floats
from pointspeak.encoders.architecture import Tower
from pointspeak.encoders.runtime import ov
from pointspeak.encoders.transformer import Affine, Transformer

op = ov.opset13

type Node = ov.Node | ov.Output


class GraphOperations:
    """`Operations` that add nodes to a graph."""

    def constant(self, name: str, read: Callable[[], Floats]) -> Node:
        return op.constant(read())

    def add(self, left: Node, right: Node) -> Node:
        return op.add(left, right)

    def first(self, x: Node) -> Node:
        return op.gather(x, [0], 1)

    def linear(self, x: Node, name: str, read: Affine) -> Node:
        weight, bias = read()
        return op.add(op.matmul(x, weight, False, True), bias[None, None])

    def norm(self, x: Node, name: str, read: Affine, epsilon: float) -> Node:
        gain, bias = read()
        normed = op.mvn(x, [2], True, epsilon, "inside_sqrt")
        return op.add(op.multiply(normed, gain[None, None]), bias[None, None])

    def activate(self, x: Node, activation: str) -> Node:
        if activation == "quick_gelu":
            return op.swish(x, np.float32(1.702))
        return op.gelu(x, "erf" if activation == "gelu" else "tanh")

    def split(self, x: Node, parts: int) -> list[Node]:
        return op.split(x, 2, parts).outputs()

    def attend(self, query: Node, key: Node, value: Node, bias: Node, heads: int) -> Node:
        width = key.get_partial_shape()[2].get_length()

        def by_head(x: Node) -> Node:
            return op.transpose(op.reshape(x, [0, 0, heads, width // heads], True), [0, 2, 1, 3])

        scores = op.matmul(by_head(query), by_head(key), False, True)
        scores = op.add(op.multiply(scores, np.float32((width // heads) ** -0.5)), bias)
        attended = op.matmul(op.softmax(scores, 3), by_head(value), False, False)
        return op.reshape(op.transpose(attended, [0, 2, 1, 3]), [0, 0, width], True)


def token_parameters(tower: Tower) -> dict[str, ov.Node]:
    """The graph's inputs, as `Tokens` describes them."""
    causal = (tower.family, tower.side) == ("clip", "text")
    shapes = {
        "embedded": [-1, -1, tower.width],
        "bias": [-1, 1, -1 if causal else 1, -1],
        "pool_bias": [-1, 1, -1, -1],
    }
    if tower.side == "vision":
        shapes["patches"] = [-1, -1, 3 * tower.patch_size**2]
    return {name: op.parameter(shape, np.float32, name=name) for name, shape in shapes.items()}


def build_graph(tower: Tower, operations: GraphOperations) -> ov.Model:
    parameters = token_parameters(tower)
    features = Transformer(tower, operations).forward(parameters)
    return ov.Model([features], list(parameters.values()))
