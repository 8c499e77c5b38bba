"""Runs a tower in PyTorch, for CUDA and MPS."""

from collections.abc import Callable, Iterable
from typing import Any

import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn import functional

from pointspeak.arrays import Floats
from pointspeak.encoders import shortcuts
from pointspeak.encoders.architecture import Tower
from pointspeak.encoders.gathering import Gatherer
from pointspeak.encoders.options import Options
from pointspeak.encoders.tokens import Tokens, pack
from pointspeak.encoders.transformer import Affine, Transformer

BATCH_ITEMS = 64


class TorchOperations:
    """`Operations` that move each weight to the device when it is first used."""

    def __init__(self, device: str, dtype: torch.dtype) -> None:
        self._device, self._dtype = device, dtype
        self._weights: dict[str, tuple[Tensor, ...]] = {}

    def tensor(self, array: NDArray[Any]) -> Tensor:
        tensor = torch.from_numpy(array).to(self._device)
        return tensor.to(self._dtype) if tensor.is_floating_point() else tensor

    def constant(self, name: str, read: Callable[[], Floats]) -> Tensor:
        return self._held(name, lambda: (read(),))[0]

    def add(self, left: Tensor, right: Tensor) -> Tensor:
        return left + right

    def join(self, first: Tensor, second: Tensor) -> Tensor:
        return torch.cat([first, second])

    def split(self, x: Tensor, parts: int) -> list[Tensor]:
        return list(x.chunk(parts, dim=1))

    def linear(self, x: Tensor, name: str, read: Affine) -> Tensor:
        return functional.linear(x, *self._held(name, read))

    def norm(self, x: Tensor, name: str, read: Affine, epsilon: float) -> Tensor:
        gain, bias = self._held(name, read)
        return functional.layer_norm(x, gain.shape, gain, bias, epsilon)

    def activate(self, x: Tensor, activation: str) -> Tensor:
        if activation == "quick_gelu":
            return x * torch.sigmoid(1.702 * x)
        return functional.gelu(x, approximate="none" if activation == "gelu" else "tanh")

    def take(self, x: Tensor, tokens: Tensor) -> Tensor:
        return x[tokens]

    def flatten(self, x: Tensor) -> Tensor:
        return x.flatten(0, 1)

    def attend(
        self, query: Tensor, key: Tensor, value: Tensor, bias: Tensor | None, heads: int
    ) -> Tensor:
        q, k, v = (x.unflatten(2, (heads, -1)).transpose(1, 2) for x in (query, key, value))
        return functional.scaled_dot_product_attention(q, k, v, bias).transpose(1, 2).flatten(2)

    def _held(self, name: str, read: Callable[[], tuple[Floats, ...]]) -> tuple[Tensor, ...]:
        if name not in self._weights:
            self._weights[name] = tuple(map(self.tensor, read()))
        return self._weights[name]


class GpuTower:
    def __init__(self, tower: Tower, options: Options) -> None:
        merged = options.merge_blank and shortcuts.find_registers(tower) is not None
        dtype = torch.float32 if options.precision == "fp32" else torch.float16
        self._ops = TorchOperations(options.device, dtype)
        backdrop = shortcuts.white_backdrop(tower) if merged else None
        self._transformer = Transformer(tower, self._ops, backdrop)
        self._gatherer = Gatherer(self._run, BATCH_ITEMS)

    def __call__(self, items: Iterable[Tokens]) -> Floats:
        """`(items * n, dim)`."""
        features = self._gatherer(items)
        return features.reshape(-1, features.shape[2])

    @torch.inference_mode()
    def _run(self, items: list[Tokens]) -> Floats:
        packed = {name: self._ops.tensor(array) for name, array in pack(items).items()}
        features = self._transformer.forward(packed)
        return features.unflatten(0, (len(items), -1)).float().cpu().numpy()
