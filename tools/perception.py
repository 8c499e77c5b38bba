"""What the default model sees in a surface, in a form that gradients pass through."""

from dataclasses import astuple

import torch
from learning import DEVICE
from torch.nn import functional
from transformers import SiglipModel

from pointspeak.encoders import DEFAULT_MODEL
from pointspeak.encoders.checkpoint import find_checkpoint
from pointspeak.render.camera import PICTURE_SIZE
from pointspeak.render.shots import SHOTS

PATCH, COMPARED_LAYERS = 16, (3, 7)
LOOKS = torch.tensor(
    [(*shot.look.tint, *astuple(shot.look)[1:]) for shot in SHOTS["default"]], device=DEVICE
)


def lit(surface, looks):
    """`render.shading.shade` in PyTorch: `(batch, 3, size, size)` pictures from 0 to 1."""
    tint, ambient, gloss, ink = looks[:, :, None, None].split([3, 1, 1, 1], dim=1)
    coverage, normals, occlusion = surface.split([1, 3, 1], dim=1)
    normals = normals * (normals.square().sum(1, keepdim=True) + 1e-6).rsqrt()
    x, y, z = normals.split(1, dim=1)
    key = (-0.42 * x - 0.66 * y + 0.62 * z).relu()
    light = (ambient + (1 - ambient) * (0.82 * key + 0.18 * z)) * (1 - 0.75 * occlusion)
    bend = around = 0
    for dim in (2, 3):
        before = coverage.roll(1, dim)
        bend = bend + before * (normals - normals.roll(1, dim)).square().sum(1, keepdim=True)
        around = around + before + coverage.roll(-1, dim)
    outline = 1 - 0.36 * coverage - 0.16 * around
    edge = (2.5 * torch.maximum(outline, (bend + 1e-6).sqrt() - 0.12)).clip(0, 1)
    shine = gloss * (-0.233 * x - 0.367 * y + 0.9 * z).relu() ** 30
    return (1 - coverage + coverage * (light * (1 - ink * edge) * tint + shine)).clip(0, 1)


class Eye:
    """The model's first layers. They teach more for the work than its last feature does."""

    def __init__(self):
        folder = find_checkpoint(DEFAULT_MODEL).folder
        model = SiglipModel.from_pretrained(
            folder, dtype=torch.bfloat16, attn_implementation="eager"
        )
        vision = model.vision_model.to(DEVICE).requires_grad_(False)
        self._layers, self._patches = vision.encoder.layers, vision.embeddings.patch_embedding
        side = PICTURE_SIZE // PATCH
        self._positions = vision.embeddings.position_embedding.weight.unflatten(0, (side, side))

    def unlikeness(self, made, true, corners):
        """Of crops of two surfaces, which start at each `(row, column)` of patches."""
        looks = LOOKS[torch.randint(len(LOOKS), (len(made),))]
        shown = functional.max_pool2d(true[:, 0], PATCH).flatten(1) + 0.05
        total = 0
        seen = (self._tokens(surface, looks, corners) for surface in (made, true))
        for tokens, wanted in zip(*seen, strict=True):
            # A few channels are huge, so each is put on one scale.
            spread, mean = torch.std_mean(wanted, dim=(0, 1))
            alike = functional.cosine_similarity(
                (tokens - mean) / spread, (wanted - mean) / spread, dim=2
            )
            total += ((1 - alike) * shown).sum() / shown.sum()
        return total / len(COMPARED_LAYERS)

    def _tokens(self, surface, looks, corners):
        pixels, side = (2 * lit(surface, looks) - 1).bfloat16(), surface.shape[-1] // PATCH
        cut = pixels.reshape(-1, 3, side, PATCH, side, PATCH).permute(0, 2, 4, 1, 3, 5).flatten(3)
        x = functional.linear(cut, self._patches.weight.flatten(1), self._patches.bias)
        x = x + torch.stack([self._positions[r : r + side, c : c + side] for r, c in corners])
        x = x.flatten(1, 2)
        for depth, layer in enumerate(self._layers[: max(COMPARED_LAYERS)], 1):
            x = layer(x, None)
            if depth in COMPARED_LAYERS:
                yield x.float()
