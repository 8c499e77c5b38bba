"""Train the stance network on generated shapes and write the weights that the package ships.

    uv run tools/train_stance_network.py WORK_DIR

The examples are kept in WORK_DIR. `--start FILE` goes on from earlier weights.
"""

import math
from pathlib import Path

import cyclopts
import numpy as np
import torch
from learning import DEVICE, rounded, train
from safetensors.torch import load_file
from torch.nn import functional

from pointspeak.generated.assemblies import random_upright_object
from pointspeak.generated.scans import random_scan
from pointspeak.pose.groups import point_groups
from pointspeak.pose.stance import WEIGHTS, stance_network
from pointspeak.sampling import surface_points
from pointspeak.storage import build_once


def clouds_of(seed):
    """The groups of one object's scan, and of its whole surface."""
    rng = np.random.default_rng([1, seed])
    mesh = random_upright_object(rng)
    clouds = rng.permutation(random_scan(mesh, rng)[0]), surface_points(mesh, 1024, seed)
    return np.array([*map(point_groups, clouds)], np.float16)


class Network(torch.nn.Module):
    """Makes each layer when it is first asked for."""

    arrays = torch
    relu = staticmethod(functional.relu)

    def __init__(self):
        super().__init__()
        self.linears = torch.nn.ModuleDict()
        stance_network(self, torch.rand(1, 2, 2, 3))
        self.to(DEVICE)

    def linear(self, name, x, channels):
        if name not in self.linears:
            self.linears[name] = torch.nn.Linear(x.shape[-1], channels)
        return self.linears[name](x)

    def norm(self, x):
        return functional.rms_norm(x, x.shape[-1:], eps=1e-5)

    def largest(self, x, axis):
        return x.max(axis).values

    def attend(self, query, key, value):
        return (query / query.shape[-1] ** 0.5 @ key.mT).softmax(-1) @ value

    @torch.compile
    def forward(self, groups):
        with rounded():
            return stance_network(self, groups).float()


def uniform(*size):
    return torch.rand(size, device=DEVICE)


def turns(axis, angles):
    """`(batch, 3, 3)` rotations about one axis."""
    first, second = (axis + 1) % 3, (axis + 2) % 3
    rotations = torch.eye(3, device=DEVICE).repeat(len(angles), 1, 1)
    rotations[:, first, first] = rotations[:, second, second] = angles.cos()
    rotations[:, first, second], rotations[:, second, first] = angles.sin(), -angles.sin()
    return rotations


def some_turns(axis, batch, share, wobble):
    """Any angle for a share of the batch, and a small one for half of the rest."""
    small = wobble * torch.randn(batch, device=DEVICE) * (uniform(batch) < 0.5)
    return turns(axis, torch.where(uniform(batch) < share, 2 * math.pi * uniform(batch), small))


def posed(clouds):
    """Clouds stretched and put in frames such as files and symmetries give, and their stances."""
    batch = len(clouds)
    stretch = (0.15 * torch.randn(batch, 1, 1, 3, device=DEVICE)).exp()
    rotations = some_turns(1, batch, 0.25, 0.03)
    rotations = rotations @ some_turns(0, batch, 0.15, 0.06) @ some_turns(2, batch, 0.1, 0.04)
    signs = (uniform(batch, 1, 3) - 0.5).sign()
    rotations = rotations @ (functional.one_hot(uniform(batch, 3).argsort(1), 3) * signs)
    up = rotations[:, 1]
    angles = torch.cat([up, -up], 1).clip(-1, 1).acos()
    nearness = torch.exp(-(angles / math.radians(22)).square())
    truth = torch.cat([nearness, (1 - nearness.sum(1, keepdim=True)).relu()], 1)
    return (clouds * stretch) @ rotations[:, None], truth


def main(
    work: Path,
    objects: int = 24000,
    steps: int = 13000,
    batch: int = 64,
    start: Path | None = None,
    out: Path = WEIGHTS,
):
    def make(path):
        np.save(path, np.concatenate([clouds_of(seed) for seed in range(objects)]))

    examples = torch.tensor(np.load(build_once(work / f"groups-{objects}.npy", make))).to(DEVICE)
    torch.manual_seed(0)
    network = Network()
    if start:
        network.linears.load_state_dict(load_file(start))

    def losses():
        clouds, truth = posed(examples[torch.randint(len(examples), (batch,))])
        # Real objects are more varied than generated ones, so the network must not be too sure.
        return {"stance": functional.cross_entropy(network(clouds), truth, label_smoothing=0.05)}

    train(network.linears, losses, steps, 0.006, out)


if __name__ == "__main__":
    cyclopts.run(main)
