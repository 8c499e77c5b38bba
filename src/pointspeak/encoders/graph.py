"""Builds a tower as an OpenVINO graph, straight from the checkpoint's weights."""

from collections.abc import Callable

import numpy as np

from pointspeak.arrays import Floats
from pointspeak.encoders.architecture import Tower
from pointspeak.encoders.runtime import ov
from pointspeak.encoders.transformer import Affine, Backdrop, Transformer

op = ov.opset13

type Node = ov.Node | ov.Output


class GraphOperations:
    """`Operations` that add nodes to a graph.

    Args:
        bf16: Store the matrices in bfloat16, which halves the file when the graph runs in it.
    """

    def __init__(self, *, bf16: bool) -> None:
        self._bf16 = bf16

    def constant(self, name: str, read: Callable[[], Floats]) -> Node:
        return op.constant(read())

    def add(self, left: Node, right: Node) -> Node:
        return op.add(left, right)

    def join(self, first: Node, second: Node) -> Node:
        return op.concat([first, second], 0)

    def split(self, x: Node, parts: int) -> list[Node]:
        return op.split(x, 1, parts).outputs()

    def linear(self, x: Node, name: str, read: Affine) -> Node:
        weight, bias = read()
        return op.add(op.matmul(x, self._matrix(weight), False, True), bias[None])

    def norm(self, x: Node, name: str, read: Affine, epsilon: float) -> Node:
        gain, bias = read()
        normed = op.mvn(x, [1], True, epsilon, "inside_sqrt")
        return op.add(op.multiply(normed, gain[None]), bias[None])

    def activate(self, x: Node, activation: str) -> Node:
        if activation == "quick_gelu":
            return op.swish(x, np.float32(1.702))
        return op.gelu(x, "erf" if activation == "gelu" else "tanh")

    def take(self, x: Node, tokens: Node) -> Node:
        return op.gather(x, tokens, 0)

    def flatten(self, x: Node) -> Node:
        return op.reshape(x, [-1, _channels(x)], False)

    def attend(self, query: Node, key: Node, value: Node, bias: Node | None, heads: int) -> Node:
        width = _channels(key)

        def by_head(x: Node) -> Node:
            return op.transpose(op.reshape(x, [0, 0, heads, width // heads], True), [0, 2, 1, 3])

        scores = op.matmul(by_head(query), by_head(key), False, True)
        scores = op.multiply(scores, np.float32((width // heads) ** -0.5))
        weights = op.softmax(scores if bias is None else op.add(scores, bias), 3)
        attended = op.matmul(weights, by_head(value), False, False)
        return op.reshape(op.transpose(attended, [0, 2, 1, 3]), [0, 0, width], True)

    def _matrix(self, weight: Floats) -> Node:
        if not self._bf16:
            return op.constant(np.ascontiguousarray(weight))
        import ml_dtypes

        stored = ov.Tensor(ov.Type.bf16, weight.shape)
        stored.data.view(ml_dtypes.bfloat16)[:] = weight
        widened = op.convert(op.constant(stored), np.float32)
        # Without this mark the conversion is folded, and the file holds fp32 again.
        widened.get_rt_info()["decompression_0"] = ""
        return widened


def _channels(x: ov.Node) -> int:
    return x.get_output_partial_shape(0)[-1].get_length()


def build_graph(tower: Tower, ops: GraphOperations, backdrop: Backdrop | None = None) -> ov.Model:
    """A model whose inputs are named as a `Pack`'s arrays. It has only those that it uses."""
    causal = (tower.family, tower.side) == ("clip", "text")
    floats = {
        "embedded": [-1, tower.width],
        "patches": [-1, 3 * tower.patch_size**2],
        "groups": [-1, len(backdrop.states) if backdrop else 0],
        "bias": [-1, 1, -1 if causal else 1, -1],
        "pool_bias": [-1, 1, -1, -1],
    }

    class Parameters(dict[str, ov.Node]):
        def __missing__(self, name: str) -> ov.Node:
            shape = floats.get(name, [-1] if name.endswith("places") else [-1, -1])
            self[name] = op.parameter(shape, np.float32 if name in floats else np.int32, name=name)
            return self[name]

    parameters = Parameters()
    features = Transformer(tower, ops, backdrop).forward(parameters)
    return ov.Model([features], list(parameters.values()))
