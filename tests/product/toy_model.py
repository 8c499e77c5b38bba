"""A toy model that knows three shapes, for the tests that are not about the real model."""

import os
import zlib
from pathlib import Path

import numpy as np

from pointspeak.arrays import unit
from pointspeak.embedders.base import Embedding
from pointspeak.embedders.geometry import describe_geometry
from pointspeak.recipes import Recipe

SIDES = {"pole": (0.1, 1, 0.1), "slab": (1, 0.1, 1), "cube": (1, 1, 1), "fence": (1, 0.5, 0.02)}
DIM = 256


def direction(text):
    return unit(np.random.default_rng(zlib.crc32(text.encode())).normal(size=DIM).astype("f"))


class ToyModel:
    """An encoder and an embedder in one. It tells shapes apart by their bounding boxes."""

    device = "cpu"

    def __init__(self, recipe=None):
        self.version = 1
        self.recipe = recipe
        self.embedded = 0

    @property
    def key(self):
        return f"{self.recipe.name} {self.recipe.model} {self.version}"

    def encode_texts(self, texts):
        words = [next((w for w in SIDES if w in text.lower()), text) for text in texts]
        return np.stack([direction(word) for word in words])

    def encode_images(self, images):
        """A picture is a pole if what is dark in it is taller than wide, and otherwise a slab."""
        extents = (np.ptp(np.argwhere(image.min(axis=2) < 128), axis=0) for image in images)
        return self.encode_texts(["pole" if h > w else "slab" for h, w in extents])[:, None]

    def pictures(self, shape, up):
        pictures = np.full((4, 32, 32, 3), 255, np.uint8)
        x, y, _ = (16 + 30 * shape.points / np.ptp(shape.points, axis=0).max()).astype(int).T
        pictures[:, y, x] = 0
        return pictures

    def embed(self, shape, up):
        self.embedded += 1
        if len(shape.points) == 13:
            raise ZeroDivisionError("a bug")
        extent = np.ptp(shape.points, axis=0)
        misfit = np.abs(np.array(list(SIDES.values())) - extent / extent.max()).sum(axis=1)
        seen = np.exp(-3 * misfit) @ self.encode_texts(SIDES) + direction("picture")
        views = np.stack([seen + 0.2 * direction(f"{self.version} {view}") for view in range(4)])
        looks = unit(views.mean(axis=0))
        descriptor = np.concatenate([looks, 0.84 * describe_geometry(shape.points)], dtype="f")
        return Embedding(unit(views[:, None].astype("f")), unit(descriptor))


class MortalModel(ToyModel):
    """Notes each start in $TOY_LOGS. Dies once on a cloud of 14 points, and always on one of 15."""

    def __init__(self, recipe):
        super().__init__(recipe)
        self.logs = Path(os.environ["TOY_LOGS"])
        with (self.logs / "starts").open("a") as starts:
            print(os.getpid(), file=starts)

    def embed(self, shape, up):
        if len(shape.points) == 15 or (
            len(shape.points) == 14 and not (self.logs / "died").exists()
        ):
            (self.logs / "died").touch()
            os.kill(os.getpid(), 9)
        return super().embed(shape, up)


class MortalRecipe(Recipe):
    def encoder(self, **_):
        return MortalModel(self)

    def embedder(self, encoder):
        return encoder
