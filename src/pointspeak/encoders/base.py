"""What every image-text model offers."""

from collections.abc import Sequence
from typing import Protocol

from pointspeak.arrays import Floats, Pixels


class Encoder(Protocol):
    """Turns pictures and texts into unit features. Safe to call from several threads."""

    @property
    def key(self) -> str:
        """Names the model, its revision and every option that changes its features."""

    def encode_images(self, images: Pixels) -> Floats:
        """`(k, height, width, 3) uint8` to `(k, n, dim)`; n is 1 for CLIP and SigLIP."""

    def encode_texts(self, texts: Sequence[str]) -> Floats:
        """Texts to `(len(texts), dim)`."""
