"""Train the stance network on generated shapes and write the weights that the package ships.

uv run tools/train_stance_network.py
"""

from pathlib import Path

import cyclopts
import numpy as np
import torch
from safetensors.torch import save_file

from pointspeak.arrays import unit
from pointspeak.generated.assemblies import random_object
from pointspeak.generated.scans import random_scan
from pointspeak.pose.frames import AXES, boxed, turning
from pointspeak.pose.sketch import SKETCH_POINTS, Sketch
from pointspeak.pose.stance import LAYERS, WEIGHTS, stance_features, stance_network


def example(seed):
    """One scan seen along its true up, its five other axes and two tilted directions."""
    rng = np.random.default_rng([3, seed])
    cloud = rng.permutation(random_scan(random_object(rng), rng)[0])[:SKETCH_POINTS]
    sketch = Sketch.of(boxed(cloud))
    tilted = AXES["y"] @ turning(0, rng.uniform(12, 60)) @ turning(1, rng.uniform(0, 360))
    ups = np.stack([*AXES.values(), tilted, rng.normal(size=3)])
    # Axes that are found in a shape are never exact.
    ups = unit((ups + rng.normal(0, rng.choice([0, 0.03]), ups.shape)).astype(np.float32))
    return np.stack([stance_features(sketch, up) for up in ups]).astype(np.float16)


def main(objects: int = 6000, steps: int = 3000, batch: int = 16, out: Path = WEIGHTS):
    examples = torch.from_numpy(np.stack([example(seed) for seed in range(objects)]))
    torch.manual_seed(0)
    weights = {}
    for name, (inputs, outputs) in LAYERS.items():
        weights[f"{name}.weight"] = (torch.randn(inputs, outputs) / inputs**0.5).requires_grad_()
        weights[f"{name}.bias"] = torch.zeros(outputs, requires_grad=True)
    optimiser = torch.optim.AdamW(weights.values(), weight_decay=0.03)
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimiser, 8e-3, total_steps=steps, pct_start=0.1
    )
    truth, right = torch.zeros(batch, dtype=torch.long), []
    for step in range(steps):
        scores = stance_network(examples[torch.randint(objects, (batch,))].float(), weights, torch)
        optimiser.zero_grad()
        # Real objects are more varied than generated ones, so the network must not be too sure.
        torch.nn.functional.cross_entropy(scores, truth, label_smoothing=0.05).backward()
        optimiser.step()
        schedule.step()
        right.append((scores.argmax(1) == truth).float().mean().item())
        if (step + 1) % 500 == 0:
            print(f"step {step + 1}: {np.mean(right[-500:]):.1%} upright", flush=True)
    save_file({name: weight.detach() for name, weight in weights.items()}, out)


if __name__ == "__main__":
    cyclopts.run(main)
