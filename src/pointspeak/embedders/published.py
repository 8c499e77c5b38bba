"""The embedder of the published methods: fixed views of a sampled cloud, each encoded as it is."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np

from pointspeak.arrays import Floats, Pixels
from pointspeak.embedders.base import Embedding
from pointspeak.encoders.base import Encoder
from pointspeak.shape import Shape, Up


class Renderer(Protocol):
    """One paper's way of drawing a point cloud."""

    @property
    def key(self) -> str:
        """Names the renderer, its version and its settings."""

    @property
    def point_count(self) -> int:
        """The points that the method samples from a mesh, or thins a cloud to."""

    def draw(self, points: Floats) -> Pixels:
        """`(n, 3)` points, Y up, box centred, longest side 1, to `(views, 224, 224, 3)`."""


@dataclass(frozen=True, slots=True)
class PublishedEmbedder:
    encoder: Encoder
    renderer: Renderer

    @property
    def key(self) -> str:
        return f"{self.renderer.key} | {self.encoder.key}"

    def pictures(self, shape: Shape, up: Up) -> Pixels:
        """What the model sees: `(views, 224, 224, 3)`."""
        # Imported here so that a run from cached features loads no compiled code.
        from pointspeak.pose.frames import upright_points
        from pointspeak.sampling import surface_points

        if up == "auto":
            from pointspeak.pose.geometric import likely_up

            up = likely_up(shape)
        points = surface_points(shape, self.renderer.point_count)
        return self.renderer.draw(upright_points(points, up))

    def embed(self, shape: Shape, up: Up) -> Embedding:
        views = self.encoder.encode_images(self.pictures(shape, up))
        return Embedding(views, likeness=np.empty(0, np.float32))
