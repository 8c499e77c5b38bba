"""What the training scripts share: the optimiser and the loop."""

import torch
from safetensors.torch import save_file

from pointspeak.encoders.options import choose_device
from pointspeak.storage import atomic_path

DEVICE = torch.device(choose_device("auto"))


def rounded():
    return torch.autocast(DEVICE.type, torch.bfloat16)


class Muon(torch.optim.Optimizer):
    """Orthogonalised momentum, which needs fewer examples than Adam. PyTorch's takes no filters."""

    def __init__(self, matrices, lr):
        super().__init__(matrices, {"lr": lr})

    @torch.no_grad()
    def step(self):
        (group,) = self.param_groups
        alike = {}
        for weight in group["params"]:
            alike.setdefault(weight.shape, []).append(weight)
        for weights in alike.values():
            gradient = torch.stack([weight.grad for weight in weights])
            state = self.state[weights[0]]
            state["momentum"] = state.get("momentum", gradient).lerp(gradient, 0.07)
            update = gradient.lerp(state["momentum"], 0.93).flatten(2)
            is_tall = update.shape[1] > update.shape[2]
            x = (update.mT if is_tall else update).bfloat16()
            x = x / (x.norm(dim=(1, 2), keepdim=True) + 1e-7)
            for _ in range(5):
                gram = x @ x.mT
                x = x.baddbmm(gram.baddbmm(gram, gram, beta=-4.775, alpha=2.0315), x, beta=3.4445)
            steps = (x.mT if is_tall else x).reshape(gradient.shape)
            for weight, change in zip(weights, steps, strict=True):
                weight.mul_(1 - 0.02 * group["lr"]).sub_(change, alpha=group["lr"])


def train(layers, losses, steps, rate, out):
    """Lower the sum of `losses()`, named losses on a fresh batch. `out` is written as it goes."""
    parameters = list(layers.parameters())
    optimisers = (
        Muon([p for p in parameters if p.ndim > 1], rate),
        torch.optim.Adam([p for p in parameters if p.ndim == 1], rate / 6),
    )
    recent = []
    for step in range(steps):
        named = losses()
        sum(named.values()).backward()
        torch.nn.utils.clip_grad_norm_(parameters, 2)
        pace = min((step + 1) / 40, 1, 1.2 * (1 - step / steps))
        for optimiser in optimisers:
            optimiser.param_groups[0]["lr"] = optimiser.defaults["lr"] * pace
            optimiser.step()
            optimiser.zero_grad()
        recent.append(torch.stack([loss.detach() for loss in named.values()]))
        if len(recent) == 200 or step + 1 == steps:
            means = zip(named, torch.stack(recent).mean(0).tolist(), strict=True)
            print(f"step {step + 1}:", *(f"{name} {mean:.4f}" for name, mean in means), flush=True)
            recent.clear()
            with atomic_path(out) as scratch:
                save_file(
                    {k: w.half().contiguous() for k, w in layers.state_dict().items()}, scratch
                )
