"""Train the surface network and write the weights that the package ships.

    uv run tools/train_surface_network.py WORK_DIR    # as filled by make_examples.py

It first learns to match true surfaces pixel by pixel, and then to match them as the model sees
them. `--start FILE --pixel-steps 0` goes on from earlier weights.
"""

from pathlib import Path

import cyclopts
import numpy as np
import torch
from learning import DEVICE, rounded, train
from perception import PATCH, Eye
from safetensors.torch import load_file
from torch.nn import functional

from pointspeak.render.architecture import surface_network
from pointspeak.render.evidence import CHANNELS, EVIDENCE_SIZE
from pointspeak.render.network import WEIGHTS


class Network(torch.nn.Module):
    """Makes each layer when the architecture first asks for it."""

    relu = staticmethod(functional.relu)

    def __init__(self):
        super().__init__()
        self.convs = torch.nn.ModuleDict()
        surface_network(self, torch.zeros(1, CHANNELS, EVIDENCE_SIZE, EVIDENCE_SIZE))
        self.to(DEVICE, memory_format=torch.channels_last)

    def conv(self, name, x, channels, kernel=3, stride=1):
        if name not in self.convs:
            self.convs[name] = torch.nn.Conv2d(
                x.shape[1], channels, kernel, stride, (kernel - 1) // 2
            )
        return self.convs[name](x)

    def doubled(self, x):
        batch, channels, height, width = x.shape
        blocks = (
            x.permute(0, 2, 3, 1).reshape(batch, height, width, 2, channels // 2).transpose(2, 3)
        )
        return blocks.reshape(batch, 2 * height, 2 * width, channels // 4).permute(0, 3, 1, 2)

    def forward(self, seen):
        with rounded():
            seen = seen.contiguous(memory_format=torch.channels_last)
            return surface_network(self, seen).contiguous().float()


def crops(files, rng, count, size):
    """Evidence `size` across, the true surfaces, and the patch at which each crop starts."""
    cell, pairs = PATCH // 2, []
    corners = rng.integers((EVIDENCE_SIZE - size) // cell + 1, size=(count, 2))
    for y, x in corners * cell:
        records = files[rng.integers(len(files))]
        record = records[rng.integers(len(records))]
        view, sign = rng.integers(len(record["evidence"])), rng.choice([-1, 1])
        seen, true = (record[name][view, ..., ::sign] for name in ("evidence", "surface"))
        seen = seen[:, y : y + size, x : x + size].astype(np.float32)
        true = true[:, 2 * y : 2 * (y + size), 2 * x : 2 * (x + size)].astype(np.float32)
        for normal_x in (seen[1], seen[6], true[1]):
            normal_x *= sign
        pairs.append((seen, true))
    seen, true = (torch.tensor(np.stack(each), device=DEVICE) for each in zip(*pairs, strict=True))
    return seen / 127, true / 127, corners


def pixel_loss(made, true):
    """Absolute errors favour a sharp guess over a blend; so does matching the errors' slopes."""
    coverage = true[:, :1]
    outline = functional.binary_cross_entropy_with_logits(4 * made[:, :1], coverage)
    error = (made[:, 1:] - true[:, 1:]) * coverage
    slopes = error.diff(dim=2).abs().mean() + error.diff(dim=3).abs().mean()
    return outline + 4 * error.abs().mean() + 3 * slopes


def as_shown(made):
    """What `recovered_surface` makes of the network's output."""
    return torch.cat([(0.5 + 2.5 * made[:, :1]).clip(0, 1), made[:, 1:]], dim=1)


def main(
    work: Path,
    pixel_steps: int = 12000,
    look_steps: int = 3400,
    batch: int = 6,
    start: Path | None = None,
    out: Path = WEIGHTS,
):
    torch.manual_seed(0)
    files = [np.load(path, mmap_mode="r") for path in sorted(work.glob("[0-9]*.npy"))]
    network, eye, rng = Network(), Eye(), np.random.default_rng(2)
    if start:
        network.convs.load_state_dict(load_file(start))

    def by_pixels():
        seen, true, _ = crops(files, rng, 2 * batch, 80)
        return {"pixels": pixel_loss(network(seen), true)}

    def by_looks():
        seen, true, corners = crops(files, rng, batch, 64)
        made = network(seen)
        looks = eye.unlikeness(as_shown(made), true, corners)
        return {"pixels": 0.3 * pixel_loss(made, true), "looks": looks}

    train(network.convs, by_pixels, pixel_steps, 0.006, out)
    train(network.convs, by_looks, look_steps, 0.0012, out)


if __name__ == "__main__":
    cyclopts.run(main)
