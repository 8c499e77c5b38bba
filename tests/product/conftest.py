"""A toy model that knows three shapes, for the tests that are not about the real model."""

import zlib

import numpy as np
import pytest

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

    def __init__(self):
        self.version = 1
        self.recipe = None
        self.embedded = 0

    @property
    def key(self):
        return f"{self.recipe.name} {self.recipe.model} {self.version}"

    def encode_texts(self, texts):
        words = [next((w for w in SIDES if w in text.lower()), text) for text in texts]
        return np.stack([direction(word) for word in words])

    def embed(self, shape, up):
        self.embedded += 1
        if len(shape.points) == 13:
            raise ZeroDivisionError("a bug")
        extent = np.ptp(shape.points, axis=0)
        misfit = np.abs(np.array(list(SIDES.values())) - extent / extent.max()).sum(axis=1)
        seen = np.exp(-3 * misfit) @ self.encode_texts(SIDES) + direction("picture")
        views = np.stack([seen + 0.2 * direction(f"{self.version} {view}") for view in range(4)])
        return Embedding(unit(views[:, None].astype("f")), describe_geometry(shape.points))


@pytest.fixture
def toy(monkeypatch, tmp_path_factory):
    model = ToyModel()

    def choose(recipe, **_):
        model.recipe = recipe
        return model

    monkeypatch.setenv("POINTSPEAK_CACHE", str(tmp_path_factory.mktemp("cache")))
    monkeypatch.setattr(Recipe, "encoder", choose)
    monkeypatch.setattr(Recipe, "embedder", lambda recipe, encoder: encoder)
    return model


@pytest.fixture
def cloud():
    rng = np.random.default_rng(0)
    return lambda kind, count=300: (rng.random((count, 3)) * SIDES[kind]).astype("f")


@pytest.fixture
def write(tmp_path, cloud, monkeypatch):
    """Writes a cloud of some kind to a path in the working folder, which is a new one."""
    monkeypatch.chdir(tmp_path)

    def write(name, kind):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        np.save(name, cloud(kind))
        return name

    return write
