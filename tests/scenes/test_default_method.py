"""The default method, with a toy image-text model that sees only how tall a shape is."""

import numpy as np
import pytest

from pointspeak.arrays import unit
from pointspeak.embedders.base import Embedding
from pointspeak.pointnets import texts
from pointspeak.recipes import Recipe

MEANINGS = {"pole": [1, 0, 0], "beam": [-1, 0, 0], "cube": [0, 1, 0], "night": [0, -1, 0]}


class ToyModel:
    key, device = "toy", "cpu"

    def __init__(self, sign):
        self.sign = sign

    def encode_texts(self, sentences):
        meanings = [[v for word, v in MEANINGS.items() if word in text] for text in sentences]
        return unit(
            np.array([np.sum(found, axis=0) + np.array([0, 0, 1]) for found in meanings], "f")
        )

    def embed(self, shape, up):
        extent = np.ptp(shape.points, axis=0)
        tallness = extent[1] / extent.max() - 0.6
        return Embedding(unit(np.array([[[self.sign * tallness, 0, 1]]], "f")), np.empty(0, "f"))


@pytest.mark.parametrize(("sign", "zsl"), [(1, 100), (-1, 0)])
def test_unseen_classes_are_named_as_the_teacher_would(run, boxes, monkeypatch, sign, zsl):
    toy = ToyModel(sign)
    toy.key = f"toy {sign}"
    monkeypatch.setattr(texts, "load_encoder", lambda *_, **__: toy)
    monkeypatch.setattr(Recipe, "encoder", lambda *_, **__: toy)
    monkeypatch.setattr(Recipe, "embedder", lambda *_: toy)
    split = ("--seen", "cube, night stand", "--unseen", "pole, beam", "--up", "y")
    small = ("--epochs", 1, "--steps", 50, "--points", 32, "--batch-size", 16, "--generated", 60)
    status, [result], _ = run("train", boxes, *split, *small)
    assert (status, result["zsl"]) == (0, zsl)


def test_it_refuses_a_text_model_that_has_seen_no_pictures(run, boxes, vectors):
    status, _, messages = run("train", boxes, "--text", vectors, "--up", "y")
    assert (status, "--method paper" in messages) == (2, True)
