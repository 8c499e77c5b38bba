"""Cuts a picture into the vision tower's tokens, merging its blank patches if asked."""

import numpy as np

from pointspeak.arrays import Floats, Pixels
from pointspeak.encoders.architecture import Tower
from pointspeak.encoders.preprocessing import Preprocessing
from pointspeak.encoders.tokens import HIDDEN, Tokens

BLANK_GROUPS = 12
"""Blank patches are merged into this many sectors around the middle of the picture."""


class ImageTokenizer:
    """Turns one `(height, width, 3)` picture into `Tokens`.

    Args:
        registers: To merge blank patches, the positions that keep their token even when blank.
        regions: Pool the picture's four quarters as well as the whole.
    """

    def __init__(
        self, tower: Tower, *, registers: tuple[int, ...] | None = None, regions: bool = False
    ) -> None:
        self._preprocessing = Preprocessing.read(tower.checkpoint, tower.image_size)
        self._patch, self._side = tower.patch_size, tower.image_size // tower.patch_size
        self._registers = registers
        self._has_class_token = tower.family == "clip"
        weight = tower.checkpoint.weight
        self._positions = weight("vision_model.embeddings.position_embedding.weight").copy()

        down, across = np.indices((self._side, self._side)).reshape(2, -1) - (self._side - 1) / 2
        self._around_centre = np.argsort(np.arctan2(down, across), kind="stable")
        quarters = [(y * down >= 0) & (x * across >= 0) for y in (-1, 1) for x in (-1, 1)]
        pooled = [np.ones(len(down), bool), *(quarters if regions else [])]
        self._regions = np.array(pooled, np.float32)
        if self._has_class_token:
            self._positions[0] += weight("vision_model.embeddings.class_embedding")
            self._regions = np.pad(self._regions, ((0, 0), (1, 0)), constant_values=1)

    def __call__(self, image: Pixels) -> Tokens:
        pixels = self._cut(self._preprocessing.resize(image))
        if self._registers is None:
            patches = self._normalise(pixels)
            if self._has_class_token:
                patches = np.pad(patches, ((1, 0), (0, 0)))
            return Tokens(self._positions, _log(self._regions[:1]), _log(self._regions), patches)

        blank = pixels.min(axis=(1, 2)) == 255
        blank[list(self._registers)] = False
        members = np.zeros((BLANK_GROUPS, len(blank)), np.float32)
        in_order = self._around_centre[blank[self._around_centre]]
        members[np.arange(len(in_order)) * BLANK_GROUPS // max(len(in_order), 1), in_order] = 1
        counts = np.einsum("rp,gp->rg", self._regions, members)
        weights = _log(np.concatenate([self._regions[:, ~blank], counts], axis=1))
        return Tokens(
            self._positions[~blank],
            bias=weights[:1],
            pool_bias=weights,
            patches=self._normalise(pixels[~blank]),
            groups=members / np.maximum(counts[0], 1)[:, None],
        )

    def least(self) -> Tokens:
        """The cheapest input that takes the same path through the tower as a picture."""
        groups = None if self._registers is None else np.eye(1, self._side**2, dtype=np.float32)
        bias = np.zeros((1, 1 if groups is None else 2), np.float32)
        patches = np.zeros((1, 3 * self._patch**2), np.float32)
        return Tokens(self._positions[:1], bias, bias, patches, groups)

    def _cut(self, image: Pixels) -> Pixels:
        """`(size, size, 3)` to `(patches, 3, patch * patch)`."""
        side, patch = self._side, self._patch
        grid = image[: side * patch, : side * patch].reshape(side, patch, side, patch, 3)
        return grid.transpose(0, 2, 4, 1, 3).reshape(side * side, 3, -1)

    def _normalise(self, pixels: Pixels) -> Floats:
        gain, offset = self._preprocessing.gain[:, None], self._preprocessing.offset[:, None]
        return (pixels * gain + offset).reshape(len(pixels), -1).astype(np.float32, copy=False)


def _log(weights: Floats) -> Floats:
    return np.log(weights, out=np.full_like(weights, HIDDEN), where=weights > 0)
