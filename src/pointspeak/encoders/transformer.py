"""The forward pass of CLIP's and SigLIP's towers, written once for every runtime.

It differs from transformers' in taking any set of tokens, each with a weight in attention.
That lets one token stand for many blank patches, and spares a text its padding.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Protocol

import numpy as np

from pointspeak.arrays import Floats
from pointspeak.encoders.architecture import Tower

type Affine = Callable[[], tuple[Floats, Floats]]
"""Reads a layer's weight and bias. A runtime that already holds them does not call it."""


class Operations[T](Protocol):
    """What a runtime offers on its own kind of tensor, `(tokens, channels)` unless stated."""

    def constant(self, name: str, read: Callable[[], Floats]) -> T: ...
    def add(self, left: T, right: T) -> T: ...
    def join(self, first: T, second: T) -> T: ...
    def split(self, x: T, parts: int) -> list[T]: ...
    def linear(self, x: T, name: str, read: Affine) -> T: ...
    def norm(self, x: T, name: str, read: Affine, epsilon: float) -> T: ...
    def activate(self, x: T, activation: str) -> T: ...

    def take(self, x: T, tokens: T) -> T:
        """`x[tokens]`, for indices of any shape."""

    def flatten(self, x: T) -> T:
        """`(items, tokens, channels)` to `(items * tokens, channels)`."""

    def attend(self, query: T, key: T, value: T, bias: T | None, heads: int) -> T:
        """Attention within each item of `(items, tokens, channels)`."""


@dataclass(frozen=True, slots=True, eq=False)
class Backdrop:
    """What blank patches hold in the early layers, where they hardly depend on the picture.

    Attributes:
        keys, values: `(early layers, positions, width)` of an all-white picture.
        states: `(positions, width)`, that picture's tokens after those layers.
    """

    keys: Floats
    values: Floats
    states: Floats


@dataclass(frozen=True, slots=True)
class Attention[T]:
    """Who attends to whom: `(items, tokens)` places in the pack, and the way back to it."""

    queries: T
    keys: T
    bias: T | None
    places: T | None


class Transformer[T]:
    def __init__(self, tower: Tower, ops: Operations[T], backdrop: Backdrop | None = None) -> None:
        self._tower = tower
        self._ops = ops
        self._backdrop = backdrop
        self._weight = tower.checkpoint.weight

    def forward(self, pack: Mapping[str, T]) -> T:
        """A `Pack` to `(items * n, dim)` features, not yet of unit length."""
        tower, prefix = self._tower, self._tower.prefix
        x, done = self.embed(pack), 0
        if self._backdrop is not None:
            x, done = self._early_layers(x, pack, self._backdrop), len(self._backdrop.keys)
        everyone = Attention(pack["slots"], pack["slots"], pack["bias"], pack["places"])
        pooling = Attention(pack["pooled"], pack["slots"], pack["pool_bias"], None)
        last = tower.layers - 1
        for index in range(done, last):
            x = self.layer(x, index, everyone)
        if (tower.family, tower.side) == ("siglip", "vision"):
            x = self._norm(self.layer(x, last, everyone), f"{prefix}.post_layernorm")
            return self._probe(x, f"{prefix}.head", replace(pooling, queries=pack["probes"]))

        x = self.layer(x, last, pooling)
        if tower.side == "vision":
            return self._linear(self._norm(x, f"{prefix}.post_layernorm"), "visual_projection")
        projection = "text_projection" if tower.family == "clip" else f"{prefix}.head"
        return self._linear(self._norm(x, f"{prefix}.final_layer_norm"), projection)

    def embed(self, pack: Mapping[str, T]) -> T:
        if self._tower.side == "text":
            return pack["embedded"]
        patches = self._linear(pack["patches"], "vision_model.embeddings.patch_embedding")
        x = self._ops.add(patches, pack["embedded"])
        return self._norm(x, "vision_model.pre_layrnorm") if self._tower.family == "clip" else x

    def project(self, x: T, index: int) -> list[T]:
        """A layer's queries, keys and values."""
        name = f"{self._tower.prefix}.encoder.layers.{index}"
        projections = [f"{name}.self_attn.{part}_proj" for part in "qkv"]
        return self._ops.split(self._linear(self._norm(x, f"{name}.layer_norm1"), *projections), 3)

    def layer(
        self, x: T, index: int, attention: Attention[T], fixed: tuple[T, T] | None = None
    ) -> T:
        """One layer, given more keys and values if `fixed`. Only the queries' tokens go on."""
        ops, name = self._ops, f"{self._tower.prefix}.encoder.layers.{index}"
        query, key, value = self.project(x, index)
        if fixed is not None:
            key, value = ops.join(key, fixed[0]), ops.join(value, fixed[1])
        attended = self._attend(query, key, value, attention)
        if attention.places is None:
            x = ops.flatten(ops.take(x, attention.queries))
        x = ops.add(self._linear(attended, f"{name}.self_attn.out_proj"), x)
        return self._feed_forward(x, f"{name}.layer_norm2", f"{name}.mlp")

    def _early_layers(self, x: T, pack: Mapping[str, T], backdrop: Backdrop) -> T:
        """Blank patches are attended to but not computed; afterwards their groups join in."""
        ops = self._ops
        attention = Attention(pack["early_slots"], pack["early_keys"], None, pack["early_places"])
        for index in range(len(backdrop.keys)):
            keys = ops.constant(f"backdrop.keys.{index}", backdrop.keys[index].copy)
            values = ops.constant(f"backdrop.values.{index}", backdrop.values[index].copy)
            x = self.layer(x, index, attention, (keys, values))
        mixing = backdrop.states.T, np.zeros(self._tower.width, np.float32)
        return ops.join(x, ops.linear(pack["groups"], "backdrop.states", lambda: mixing))

    def _probe(self, x: T, name: str, pooling: Attention[T]) -> T:
        """SigLIP's pooling head: one learned query attends to every token."""
        ops, width = self._ops, self._tower.width

        def projection(rows: slice) -> tuple[Floats, Floats]:
            weight = self._weight(f"{name}.attention.in_proj_weight")
            return weight[rows], self._weight(f"{name}.attention.in_proj_bias")[rows]

        def read_query() -> Floats:
            weight, bias = projection(slice(width))
            return self._weight(f"{name}.probe")[0] @ weight.T + bias

        projected = ops.linear(x, f"{name}.attention", lambda: projection(slice(width, None)))
        key, value = ops.split(projected, 2)
        attended = self._attend(ops.constant(name, read_query), key, value, pooling)
        x = self._linear(attended, f"{name}.attention.out_proj")
        return self._feed_forward(x, f"{name}.layernorm", f"{name}.mlp")

    def _attend(self, query: T, key: T, value: T, attention: Attention[T]) -> T:
        ops = self._ops
        query = ops.take(query, attention.queries)
        key, value = ops.take(key, attention.keys), ops.take(value, attention.keys)
        attended = ops.flatten(ops.attend(query, key, value, attention.bias, self._tower.heads))
        return attended if attention.places is None else ops.take(attended, attention.places)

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
