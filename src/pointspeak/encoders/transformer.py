"""The forward pass of CLIP's and SigLIP's towers, written once for every runtime.

It differs from transformers' in taking any set of tokens, each with a weight in attention.
That lets one token stand for many blank patches, or for a text's padding.
"""

from collections.abc import Callable, Mapping
from typing import Protocol

import numpy as np

from pointspeak.arrays import Floats
from pointspeak.encoders.architecture import Tower

type Tokens = dict[str, Floats]
"""A batch for `forward`. Where a tower pools one of its own tokens, that one comes first.

- `embedded`: `(batch, t, width)` position embeddings, plus the words' for text.
- `patches`: `(batch, t, 3 * patch * patch)` normalised pixels; pictures only.
- `bias`: `(batch, 1, 1 or t, t)`, added to attention scores: the log of each token's weight.
- `pool_bias`: `(batch, 1, n, t)`, the same for each of the n features that are pooled.
"""

HIDDEN = np.float32(-1e4)
"""The bias of a token that gets no attention. It is finite in half precision."""

type Affine = Callable[[], tuple[Floats, Floats]]
"""Reads a layer's weight and bias. A runtime that already holds them does not call it."""


class Operations[T](Protocol):
    """What a runtime must offer on its own kind of tensor, `(batch, t, channels)`."""

    def constant(self, name: str, read: Callable[[], Floats]) -> T: ...
    def add(self, left: T, right: T) -> T: ...
    def first(self, x: T) -> T: ...
    def linear(self, x: T, name: str, read: Affine) -> T: ...
    def norm(self, x: T, name: str, read: Affine, epsilon: float) -> T: ...
    def activate(self, x: T, activation: str) -> T: ...
    def split(self, x: T, parts: int) -> list[T]: ...
    def attend(self, query: T, key: T, value: T, bias: T, heads: int) -> T:
        """Attention, in which a single query is repeated for each row of the bias."""


class Transformer[T]:
    def __init__(self, tower: Tower, operations: Operations[T]) -> None:
        self._tower = tower
        self._ops = operations
        self._weight = tower.checkpoint.weight

    def forward(self, tokens: Mapping[str, T]) -> T:
        """`Tokens` to `(batch, n, dim)` features, not yet of unit length."""
        tower, prefix = self._tower, self._tower.prefix
        x = tokens["embedded"]
        if tower.side == "vision":
            patches = self._linear(tokens["patches"], f"{prefix}.embeddings.patch_embedding")
            x = self._ops.add(patches, x)
            if tower.family == "clip":
                x = self._norm(x, f"{prefix}.pre_layrnorm")

        *layers, last = (f"{prefix}.encoder.layers.{index}" for index in range(tower.layers))
        for layer in layers:
            x = self._layer(x, layer, tokens["bias"])
        if (tower.family, tower.side) == ("siglip", "vision"):
            x = self._norm(self._layer(x, last, tokens["bias"]), f"{prefix}.post_layernorm")
            return self._probe(x, f"{prefix}.head", tokens["pool_bias"])

        x = self._layer(x, last, tokens["pool_bias"], first_only=True)
        if tower.side == "vision":
            return self._linear(self._norm(x, f"{prefix}.post_layernorm"), "visual_projection")
        projection = "text_projection" if tower.family == "clip" else f"{prefix}.head"
        return self._linear(self._norm(x, f"{prefix}.final_layer_norm"), projection)

    def _layer(self, x: T, name: str, bias: T, *, first_only: bool = False) -> T:
        ops = self._ops
        normed = self._norm(x, f"{name}.layer_norm1")
        projections = [f"{name}.self_attn.{part}_proj" for part in "qkv"]
        query, key, value = ops.split(self._linear(normed, *projections), 3)
        if first_only:
            x, query = ops.first(x), ops.first(query)
        attended = ops.attend(query, key, value, bias, self._tower.heads)
        x = ops.add(self._linear(attended, f"{name}.self_attn.out_proj"), x)
        return self._feed_forward(x, f"{name}.layer_norm2", f"{name}.mlp")

    def _probe(self, x: T, name: str, bias: T) -> T:
        """SigLIP's pooling head: one learned query attends to every token."""
        ops, width = self._ops, self._tower.width

        def projection(rows: slice) -> tuple[Floats, Floats]:
            weight = self._weight(f"{name}.attention.in_proj_weight")
            return weight[rows], self._weight(f"{name}.attention.in_proj_bias")[rows]

        def read_query() -> Floats:
            weight, offset = projection(slice(width))
            return self._weight(f"{name}.probe") @ weight.T + offset

        projected = ops.linear(x, f"{name}.attention", lambda: projection(slice(width, None)))
        key, value = ops.split(projected, 2)
        attended = ops.attend(ops.constant(name, read_query), key, value, bias, self._tower.heads)
        x = self._linear(attended, f"{name}.attention.out_proj")
        return self._feed_forward(x, f"{name}.layernorm", f"{name}.mlp")

    def _feed_forward(self, x: T, norm: str, name: str) -> T:
        hidden = self._linear(self._norm(x, norm), f"{name}.fc1")
        hidden = self._ops.activate(hidden, self._tower.activation)
        return self._ops.add(self._linear(hidden, f"{name}.fc2"), x)

    def _linear(self, x: T, *names: str) -> T:
        """Several layers that share their input run as one."""

        def read() -> tuple[Floats, Floats]:
            weights, biases = zip(*map(self._affine, names), strict=True)
            weight = np.concatenate(weights)
            return weight.reshape(len(weight), -1), np.concatenate(biases)

        return self._ops.linear(x, names[0], read)

    def _norm(self, x: T, name: str) -> T:
        return self._ops.norm(x, name, lambda: self._affine(name), self._tower.epsilon)

    def _affine(self, name: str) -> tuple[Floats, Floats]:
        weight = self._weight(f"{name}.weight")
        if f"{name}.bias" in self._tower.checkpoint:
            return weight, self._weight(f"{name}.bias")
        return weight, np.zeros(len(weight), np.float32)
