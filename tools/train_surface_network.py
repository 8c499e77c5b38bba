"""Train the surface network on generated shapes and write the weights that the package ships.

    uv run tools/train_surface_network.py WORK_DIR

The examples and a checkpoint are kept in WORK_DIR, so a stopped run goes on where it was.
"""

from pathlib import Path

import cyclopts
import numpy as np
import torch
from safetensors.torch import save_file
from torch.nn import functional

from pointspeak.arrays import unit
from pointspeak.generated.assemblies import random_object
from pointspeak.generated.scans import random_scan
from pointspeak.pose.frames import AXES, bounds
from pointspeak.pose.heading import posed
from pointspeak.pose.sketch import SKETCH_POINTS, Sketch
from pointspeak.render.architecture import SURFACE_CHANNELS, surface_network
from pointspeak.render.camera import Camera, View
from pointspeak.render.evidence import CHANNELS, EVIDENCE_SIZE, evidence
from pointspeak.render.mesh import mesh_surface
from pointspeak.render.patches import Patches
from pointspeak.storage import atomic_path

WEIGHTS = Path(__file__).parents[1] / "src/pointspeak/render/surface_network.safetensors"
CROP = 80
VIEWS_AN_OBJECT = 3
EXAMPLE = np.dtype(
    [
        ("evidence", np.int8, (CROP, CROP, CHANNELS)),
        ("surface", np.int8, (2 * CROP, 2 * CROP, SURFACE_CHANNELS)),
    ]
)


def examples_of(seed):
    """Crops of a few views of one object: what a scan of it shows, and its true surface."""
    rng = np.random.default_rng([1, seed])
    mesh = random_object(rng)
    cloud, side = random_scan(mesh, rng)
    cloud = rng.permutation(cloud)
    low, high = bounds(cloud)
    cloud, vertices = ((p - (low + high) / 2) / (high - low).max() for p in (cloud, mesh.points))
    up = AXES["y"] if rng.random() < 0.85 else rng.choice([AXES["x"], AXES["z"], unit(cloud[0])])
    pose = posed(Sketch.of(cloud[:SKETCH_POINTS]), up)
    patches = Patches.of(cloud @ pose.rotation, pose.mirrors)
    for _ in range(VIEWS_AN_OBJECT):
        view = View(rng.uniform(0, 360), rng.triangular(-10, 20, 55))
        if side:
            # Asked for the unseen side, the network would learn to paint fog around thin sheets.
            scanner = View.along(side.rotation[:, 2] @ pose.rotation)
            view = View(
                scanner.azimuth + rng.uniform(-45, 45), scanner.elevation + rng.uniform(-20, 20)
            )
        camera, _ = Camera.framing(patches.points, view, rng.uniform(0.72, 0.92))
        seen = evidence(patches, camera)[0]
        true = mesh_surface(camera.project(vertices @ pose.rotation), mesh.faces)[0]
        y, x = rng.integers(EVIDENCE_SIZE - CROP + 1, size=2)
        seen = seen[:, y : y + CROP, x : x + CROP]
        true = true[:, 2 * y : 2 * (y + CROP), 2 * x : 2 * (x + CROP)]
        yield tuple(np.rint(127 * part.transpose(1, 2, 0)) for part in (seen, true))


def example_pool(path, objects):
    if not path.exists():
        with atomic_path(path) as scratch:
            pool = np.lib.format.open_memmap(scratch, "w+", EXAMPLE, (objects * VIEWS_AN_OBJECT,))
            for index, example in enumerate(
                e for seed in range(objects) for e in examples_of(seed)
            ):
                pool[index] = example
    return np.load(path, mmap_mode="r")


def batch_of(pool, step, size):
    rng = np.random.default_rng([2, step])
    chosen = pool[rng.integers(len(pool), size=size)]
    seen, true = (
        torch.from_numpy(chosen[name].copy()).permute(0, 3, 1, 2) for name in EXAMPLE.names
    )
    if step % 2:
        seen, true = seen.flip(3), true.flip(3)
        for normal_x in (seen[:, 1], seen[:, 6], true[:, 1]):
            normal_x.neg_()
    return seen.bfloat16() / 127, true.float().contiguous() / 127


class Network(torch.nn.Module):
    """Makes each layer when the architecture first asks for it."""

    relu = staticmethod(functional.relu)

    def __init__(self):
        super().__init__()
        self.convs = torch.nn.ModuleDict()
        self(torch.zeros(1, CHANNELS, CROP, CROP))
        self.to(memory_format=torch.channels_last)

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
        with torch.autocast("cpu", torch.bfloat16):
            return surface_network(self, seen).contiguous().float()


def surface_loss(made, true):
    """Absolute errors favour a sharp guess over a blend; so does matching the errors' slopes."""
    coverage = true[:, :1]
    outline = functional.binary_cross_entropy_with_logits(4 * made[:, :1], coverage)
    error = (made[:, 1:] - true[:, 1:]) * coverage
    slopes = error.diff(dim=2).abs().mean() + error.diff(dim=3).abs().mean()
    return outline + 4 * error.abs().mean() + 3 * slopes


class Muon(torch.optim.Optimizer):
    """Orthogonalised momentum, which needs fewer examples than Adam. PyTorch's takes no filters."""

    def __init__(self, filters, lr):
        super().__init__(filters, {"lr": lr})

    @torch.no_grad()
    def step(self):
        (group,) = self.param_groups
        for weight in group["params"]:
            momentum = self.state[weight].setdefault("momentum", torch.zeros_like(weight))
            momentum.lerp_(weight.grad, 0.07)
            update = weight.grad.lerp(momentum, 0.93).flatten(1)
            is_tall = update.shape[0] > update.shape[1]
            x = (update.T if is_tall else update).bfloat16()
            x = x / (x.norm() + 1e-7)
            for _ in range(5):
                gram = x @ x.T
                x = 3.4445 * x + (-4.775 * gram + 2.0315 * gram @ gram) @ x
            weight.mul_(1 - 0.02 * group["lr"])
            weight.sub_((x.T if is_tall else x).reshape(weight.shape), alpha=group["lr"])


def main(work: Path, objects: int = 7000, steps: int = 12000, batch: int = 12, out: Path = WEIGHTS):
    work.mkdir(parents=True, exist_ok=True)
    pool = example_pool(work / "examples.npy", objects)
    torch.manual_seed(0)
    network = Network()
    filters = [p for p in network.parameters() if p.ndim == 4]
    biases = [p for p in network.parameters() if p.ndim == 1]
    optimisers = Muon(filters, 0.006), torch.optim.Adam(biases, 1e-3)
    parts, checkpoint, first = (network, *optimisers), work / "checkpoint.pt", 0
    if checkpoint.exists():
        first, states = torch.load(checkpoint)
        for part, state in zip(parts, states, strict=True):
            part.load_state_dict(state)
    losses = []
    for step in range(first, steps):
        pace = min((step + 1) / 50, 1, 1.2 * (1 - step / steps))
        seen, true = batch_of(pool, step, batch)
        loss = surface_loss(network(seen), true)
        network.zero_grad()
        loss.backward()
        for optimiser in optimisers:
            optimiser.param_groups[0]["lr"] = optimiser.defaults["lr"] * pace
            optimiser.step()
        losses.append(loss.item())
        if (step + 1) % 200 == 0 or step + 1 == steps:
            print(f"step {step + 1}: loss {np.mean(losses):.4f}", flush=True)
            losses.clear()
            with atomic_path(checkpoint) as scratch:
                torch.save((step + 1, [part.state_dict() for part in parts]), scratch)
            with atomic_path(out) as scratch:
                save_file(
                    {k: v.half().contiguous() for k, v in network.convs.state_dict().items()},
                    scratch,
                )


if __name__ == "__main__":
    cyclopts.run(main)
