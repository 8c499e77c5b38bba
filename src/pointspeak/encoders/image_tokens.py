"""Cuts a picture into the vision tower's tokens."""

import numpy as np

from pointspeak.arrays import Pixels
from pointspeak.encoders.architecture import Tower
from pointspeak.encoders.preprocessing import Preprocessing
from pointspeak.encoders.transformer import Tokens


class ImageTokenizer:
    def __init__(self, tower: Tower, *, merge_blank: bool, regions: bool) -> None:
        self._tower = tower
        self._pre = Preprocessing.read(tower.checkpoint, tower.image_size)
        self._positions = tower.checkpoint.weight(
            "vision_model.embeddings.position_embedding.weight"
        )

    def __call__(self, image: Pixels) -> Tokens:
        side, patch = self._tower.image_size // self._tower.patch_size, self._tower.patch_size
        image = self._pre.resize(image)
        cut = (
            image.reshape(side, patch, side, patch, 3)
            .transpose(0, 2, 4, 1, 3)
            .reshape(side * side, 3, -1)
        )
        patches = cut * self._pre.gain[:, None] + self._pre.offset[:, None]
        bias = np.zeros((1, 1, 1, side * side), np.float32)
        return {
            "embedded": self._positions[None],
            "patches": patches.reshape(1, side * side, -1),
            "bias": bias,
            "pool_bias": bias,
        }
