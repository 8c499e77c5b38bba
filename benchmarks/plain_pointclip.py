"""PointCLIP V2 as its users run it: dense tensor operations and an fp32 model in PyTorch.

This is also the reference that `pointspeak.render.projection` is tested against.
"""

import time

import numpy as np
import torch
from scipy.spatial.transform import Rotation
from torch.nn import functional

from pointspeak import load
from pointspeak.recipes import find_recipe
from pointspeak.sampling import surface_points

# The authors' Euler angles in degrees, and the tilt that they add to show more surface.
ANGLES = [(turn, 0, 90) for turn in (45, 135, 225, 315, 0, 90, 180, 270)]
ANGLES += [(0, -90, 90), (0, 90, 90)]
TILTS = [(0, 20, 0)] * 8 + [(0, 12, 0)] * 2
ROTATIONS = torch.tensor(
    (
        Rotation.from_euler("XYZ", TILTS, degrees=True)
        * Rotation.from_euler("XYZ", ANGLES, degrees=True)
    ).as_matrix(),
    dtype=torch.float32,
)


def project(points: np.ndarray) -> torch.Tensor:
    """`(n, 3)` Y-up points to `(10, 1, 224, 224)` greys from 0 to 1."""
    seen = torch.from_numpy(points) @ ROTATIONS.mT
    low, high = seen.aminmax(dim=1, keepdim=True)
    seen = (seen - (low + high) / 2) / (high - low).amax(dim=2, keepdim=True) * 2
    cells = ((seen[..., :2] * 0.8 + 1) / 2 * 112).ceil().clip(1, 110).long()
    depth = ((seen[..., 2] + 1) / 2 + 0.2) / 1.2 * 6
    index = (depth.ceil().long() * 112 + cells[..., 0]) * 112 + cells[..., 1]
    grid = torch.zeros(10, 8 * 112 * 112).scatter_reduce(1, index, depth.clip(1, 6), "amax")
    grid = functional.max_pool3d(grid.view(10, 1, 8, 112, 112), (1, 7, 7), 1, (0, 2, 2))
    bell = torch.exp(-(torch.arange(-1.0, 2.0) ** 2) / (2 * 3**2))
    kernel = torch.outer(bell, bell) / bell.sum() ** 2
    nearness = functional.conv3d(grid, kernel.view(1, 1, 1, 3, 3), padding=(0, 1, 1)).amax(dim=2)
    greys = 1 - nearness / nearness.amax(dim=(2, 3), keepdim=True)
    return functional.interpolate(greys, (224, 224), mode="bilinear", align_corners=True)


@torch.inference_mode()
def run(files: list[str], truth: list[str], labels: list[str], device: str) -> dict[str, object]:
    """Name Y-up files as `timed.recipe` does, with the same points, prompts and model."""
    from timed import Stopwatch, throughput
    from transformers import AutoModel

    recipe = find_recipe("pointclip-v2")
    names = torch.from_numpy(recipe.encode_names(recipe.encoder(), labels).pooled).to(device)
    model = AutoModel.from_pretrained(recipe.model, dtype=torch.float32).vision_model.to(device)
    watch = Stopwatch()

    def name(file: str) -> str:
        with watch.stage("read"):
            shape = load(file)
        with watch.stage("draw"):
            greys = project(surface_points(shape, 1024))
        with watch.stage("encode"):
            # SigLIP's scaling of pixels.
            features = model(2 * greys.to(device).expand(-1, 3, -1, -1) - 1).pooler_output
        with watch.stage("score"):
            return labels[(names @ functional.normalize(features).sum(dim=0)).argmax()]

    name(files[0])
    watch.seconds.clear()
    start = time.perf_counter()
    predicted = [name(file) for file in files[1:]]
    return throughput(predicted, truth[1:], time.perf_counter() - start) | watch.figures(
        len(predicted)
    )
