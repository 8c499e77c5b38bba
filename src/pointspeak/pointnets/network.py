"""The two halves that are trained together: one for points, one for text features."""

from collections.abc import Mapping

import torch
from torch import Tensor, nn

from pointspeak.arrays import Floats
from pointspeak.pointnets.backbones import BACKBONES, WIDTH
from pointspeak.pointnets.checkpoint import Design
from pointspeak.pointnets.layers import Dense

SHARED_WIDTH = 128
POINTS_AT_ONCE = 2**12


class Network(nn.Module):
    """`points` maps `(k, n, 3)` clouds, and `encode_texts` `(k, text_width)`, to one space."""

    text_centre: Tensor
    text_spread: Tensor

    def __init__(self, design: Design, text_width: int) -> None:
        super().__init__()
        width = SHARED_WIDTH if design.text_head else text_width
        backbone = BACKBONES[design.backbone]()
        self.points = nn.Sequential(backbone, Dense(WIDTH, 512), nn.Linear(512, width))
        self.texts = nn.Sequential()
        if design.text_head:
            self.texts += nn.Sequential(
                Dense(text_width, 1024), Dense(1024, 512), nn.Linear(512, width)
            )
        self.register_buffer("text_centre", torch.zeros(text_width))
        self.register_buffer("text_spread", torch.ones(1))

    def encode_texts(self, features: Tensor) -> Tensor:
        return self.texts((features - self.text_centre) / self.text_spread)

    @torch.no_grad()
    def infer(self, views: Floats) -> Floats:
        """`(k, views, n, 3)` to `(k, views, dim)`. Call `eval` first."""
        clouds = torch.tensor(views, device=self.text_centre.device).flatten(0, 1)
        batches = clouds.split(max(1, POINTS_AT_ONCE // clouds.shape[1]))
        features = torch.cat([self.points(batch) for batch in batches])
        return features.unflatten(0, views.shape[:2]).cpu().numpy()

    def arrays(self) -> dict[str, Floats]:
        return {name: value.cpu().numpy() for name, value in self.state_dict().items()}

    def load_arrays(self, arrays: Mapping[str, Floats]) -> None:
        self.load_state_dict({name: torch.tensor(arrays[name]) for name in self.state_dict()})
