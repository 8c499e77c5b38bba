"""What every image-text model offers."""

from collections.abc import Sequence
from typing import Protocol

from pointspeak.arrays import Floats, Pixels

VERSION = 4
"""Part of every cache's key. Raise it with any change to this package that moves the features."""


class Encoder(Protocol):
    """Turns pictures and texts into unit features. Safe to call from several threads."""

    @property
    def key(self) -> str:
        """Names the model, its revision and every option that changes its features."""

    @property
    def device(self) -> str:
        """Where the model runs: `cpu`, `cuda`, `cuda:N` or `mps`."""

    def preload(self) -> None:
        """Get ready for pictures, so that the first call need not. Mostly outside the GIL."""

    def encode_images(self, images: Pixels) -> Floats:
        """`(k, height, width, 3) uint8` to `(k, n, dim)`; n is 1, 5 with regions, 32 for BLIP-2."""

    def encode_texts(self, texts: Sequence[str]) -> Floats:
        """Texts to `(len(texts), dim)`."""
