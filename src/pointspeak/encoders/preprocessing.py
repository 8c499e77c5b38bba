"""Brings pictures to the size and range that a checkpoint was trained on."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from pointspeak.arrays import Floats, Pixels
from pointspeak.encoders.checkpoint import Checkpoint
from pointspeak.errors import ModelError, UsageError


@dataclass(frozen=True, slots=True, eq=False)
class Preprocessing:
    """A checkpoint's image processor, without transformers.

    Attributes:
        size: Side of the square that the model takes.
        shortest_edge: If set, scale to this and crop the middle; otherwise stretch to the square.
        resample: One of Pillow's filters.
        gain, offset: `(3,)`, from a pixel's bytes to the model's range.
    """

    size: int
    shortest_edge: int | None
    resample: int
    gain: Floats
    offset: Floats

    @classmethod
    def read(cls, checkpoint: Checkpoint, size: int) -> Self:
        stated = checkpoint.settings("processor_config.json").get("image_processor")
        stated = stated or checkpoint.settings("preprocessor_config.json")
        if "image_mean" not in stated or "image_std" not in stated:
            raise ModelError(
                f"Model {checkpoint.name} does not say how to prepare pictures: it needs a "
                "preprocessor_config.json with image_mean and image_std."
            )
        normalise = stated.get("do_normalize", True)
        mean = np.full(3, stated["image_mean"] if normalise else 0, np.float32)
        deviation = np.full(3, stated["image_std"] if normalise else 1, np.float32)
        rescale = stated.get("rescale_factor", 1 / 255) if stated.get("do_rescale", True) else 1
        edge = stated.get("size", {})
        return cls(
            size,
            shortest_edge=edge if isinstance(edge, int) else edge.get("shortest_edge"),
            resample=stated.get("resample", 3),
            gain=rescale / deviation,
            offset=-mean / deviation,
        )

    def resize(self, image: Pixels) -> Pixels:
        """`(height, width, 3)` to `(size, size, 3)`."""
        size, edge = self.size, self.shortest_edge
        height, width = image.shape[:2]
        if height == width == size == (edge or size):
            return image
        from PIL import Image

        shortest = min(height, width)
        target = (edge * width // shortest, edge * height // shortest) if edge else (size, size)
        resized = Image.fromarray(image).resize(target, self.resample)
        left, top = (resized.width - size) // 2, (resized.height - size) // 2
        return np.asarray(resized.crop((left, top, left + size, top + size)))


def check_images(images: Pixels) -> None:
    if images.dtype != np.uint8 or images.ndim != 4 or images.shape[3] != 3 or not images.size:
        raise UsageError(
            f"Pictures must be a non-empty (k, height, width, 3) uint8 array, "
            f"not {images.shape} {images.dtype}."
        )
