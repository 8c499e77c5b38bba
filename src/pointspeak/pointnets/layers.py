"""The layers of the point networks, and the shortcuts that make a training step fast."""

from collections.abc import Sequence
from contextlib import AbstractContextManager
from itertools import pairwise
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

# Of each cloud, the points whose statistics stand for all in a folded batch norm.
NORM_POINTS = 32
# The rows of activations made at once, so that they are pooled while in the processor's cache.
ROWS_AT_ONCE = 2048


def fast_arithmetic(device: torch.device, enabled: bool = True) -> AbstractContextManager[Any]:
    """Products in bfloat16, where the device has instructions for it."""
    if device.type == "cpu":
        enabled &= torch.cpu._is_avx512_bf16_supported()
    else:
        enabled &= device.type == "cuda" and torch.cuda.is_bf16_supported(including_emulation=False)
    return torch.autocast(device.type, torch.bfloat16, enabled=enabled)


class Dense(nn.Module):
    """A linear map, a batch norm and a ReLU, over the last axis."""

    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        self.linear = nn.Linear(inputs, outputs, bias=False)
        self.norm = nn.BatchNorm1d(outputs)

    def forward(self, x: Tensor) -> Tensor:
        return self.norm(self.linear(x.flatten(0, -2))).relu().unflatten(0, x.shape[:-1])

    def folded(self, x: Tensor) -> tuple[Tensor, Tensor]:
        """The map and the norm as one weight and bias, for `(k, n, inputs)` shuffled points.

        The outputs' mean and variance follow from the inputs' mean and covariance, so the outputs
        need not be made before they are normalised.
        """
        weight, norm = self.linear.weight, self.norm
        assert norm.running_mean is not None
        assert norm.running_var is not None
        mean, variance = norm.running_mean, norm.running_var
        if self.training:
            sample = x[:, :NORM_POINTS].flatten(0, 1).float()
            centre = sample.mean(dim=0)
            centred = sample - centre
            covariance = centred.T @ centred / len(sample)
            mean = (weight * centre).sum(dim=1)
            variance = (weight @ covariance * weight).sum(dim=1).clamp(min=0)
            norm.running_mean.lerp_(mean.detach(), 0.1)
            norm.running_var.lerp_(variance.detach(), 0.1)
        gain = norm.weight * (variance + norm.eps).rsqrt()
        return weight * gain[:, None], norm.bias - mean * gain

    def each_point(self, x: Tensor) -> Tensor:
        """Like `forward`, with the norm folded."""
        weight, bias = self.folded(x)
        # Cloud by cloud: as one product over all points, the weight's gradient is ten times slower.
        return torch.baddbmm(bias, x, weight.T.expand(len(x), -1, -1)).relu_()

    def greatest(self, x: Tensor) -> Tensor:
        """Like `forward(x).amax(dim=1)`, without ever holding the outputs or their gradient."""
        weight, bias = self.folded(x)
        return (_GreatestProduct.apply(x, weight) + bias).relu()


def dense_layers(widths: Sequence[int]) -> nn.Sequential:
    return nn.Sequential(*(Dense(*pair) for pair in pairwise(widths)))


def greatest_rows(x: Tensor) -> tuple[Tensor, Tensor]:
    """`x.max(dim=1)` of `(k, n, c)`; on a CPU this form is vectorised and ten times as fast."""
    image = x.unsqueeze(2).permute(0, 3, 1, 2)
    values, rows = functional.max_pool2d(image, (x.shape[1], 1), return_indices=True)
    return values.flatten(1), rows.flatten(1)


class _GreatestProduct(torch.autograd.Function):
    """`(x @ weight.T).amax(dim=1)`. Each channel's gradient reaches one point of each cloud."""

    @staticmethod
    def forward(ctx: Any, x: Tensor, weight: Tensor) -> Tensor:
        clouds, points, _ = x.shape
        step = max(1, ROWS_AT_ONCE // points) if x.is_cpu else clouds
        rounded = weight.to(x.dtype)
        pooled = (greatest_rows(functional.linear(part, rounded)) for part in x.split(step))
        values, winners = map(torch.cat, zip(*pooled, strict=True))
        winners += points * torch.arange(clouds, device=x.device)[:, None]
        ctx.save_for_backward(x, weight, winners)
        return values.float()

    @staticmethod
    def backward(ctx: Any, *gradients: Tensor) -> tuple[Tensor, Tensor]:
        x, weight, winners = ctx.saved_tensors
        gradient, rows = gradients[0], x.detach().flatten(0, 1)
        # Both gradients are weighted sums of table rows, which is what an embedding bag is.
        of_weight = functional.embedding_bag(
            winners.T, rows.float(), per_sample_weights=gradient.T, mode="sum"
        )
        by_point, order = winners.flatten().sort(stable=True)
        wins = torch.bincount(by_point, minlength=len(rows))
        of_rows = functional.embedding_bag(
            order % len(weight),
            weight.detach(),
            wins.cumsum(0) - wins,
            per_sample_weights=gradient.flatten()[order],
            mode="sum",
        )
        return of_rows.to(x.dtype).view_as(x), of_weight
