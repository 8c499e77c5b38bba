"""What turns a shape into features. Everything after an embedder sees only features."""

from dataclasses import dataclass
from typing import Protocol

from pointspeak.arrays import Floats, Pixels
from pointspeak.shape import Shape, Up


@dataclass(frozen=True, slots=True, eq=False)
class Embedding:
    """One object's features. They depend on neither the labels nor any other object.

    Attributes:
        views: `(views, n, dim)` features at most 1 long, to compare with text features.
        likeness: `(g,)` unit vector, to compare with other objects'. If empty, `views` serve.
            Whatever follows its first `dim` values describes the geometry.
    """

    views: Floats
    likeness: Floats


class Embedder(Protocol):
    """Safe to call from several threads: that is how reading, drawing and encoding overlap."""

    @property
    def key(self) -> str:
        """Names the renderer, its version and settings, and the encoder's key."""

    def pictures(self, shape: Shape, up: Up) -> Pixels:
        """What the model sees: `(views, height, width, 3)`."""

    def embed(self, shape: Shape, up: Up) -> Embedding: ...
