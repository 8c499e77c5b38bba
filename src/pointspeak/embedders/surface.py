"""The default embedder: shaded pictures of an object's surface, as the image model sees them."""

from contextlib import suppress
from functools import cached_property
from threading import Thread
from typing import TYPE_CHECKING

from pointspeak.arrays import Pixels
from pointspeak.embedders.base import Embedding
from pointspeak.embedders.geometry import GEOMETRY_VERSION
from pointspeak.encoders.base import Encoder
from pointspeak.encoders.lazy import lazy
from pointspeak.shape import Shape, Up

if TYPE_CHECKING:
    from pointspeak.embedders.studio import Studio

# Raise it whenever the pictures, the pose or the drift change: stored features depend on it.
SURFACE_VERSION = 4


class SurfaceEmbedder:
    """Loads the renderer on first use, so that a run from cached features starts at once."""

    def __init__(self, encoder: Encoder, *, fast: bool = False) -> None:
        self.encoder = encoder
        self.fast = fast
        # The model loads outside the GIL, so it can do so while the renderer is imported.
        self._start_loading = lazy(lambda: Thread(target=self._load_encoder).start())

    @property
    def key(self) -> str:
        name = "fast surface" if self.fast else "surface"
        return f"{name} {SURFACE_VERSION} | geometry {GEOMETRY_VERSION} | {self.encoder.key}"

    def pictures(self, shape: Shape, up: Up) -> Pixels:
        return self._studio.pictures(shape, up)

    def embed(self, shape: Shape, up: Up) -> Embedding:
        self._start_loading()
        return self._studio.embed(shape, up)

    def _load_encoder(self) -> None:
        with suppress(Exception):  # The real pictures will meet the same fault, and report it.
            self.encoder.preload()

    @cached_property
    def _studio(self) -> Studio:
        from pointspeak.embedders.studio import Studio

        return Studio(self.encoder, "fast" if self.fast else "default", self.key)
