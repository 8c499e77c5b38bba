import shutil

import numpy as np
import pytest
import torch
from numpy.testing import assert_allclose
from safetensors.numpy import load_file, save_file

from pointspeak.encoders import load_encoder
from pointspeak.errors import ModelError

pytestmark = pytest.mark.usefixtures("empty_cache")


def test_best_query_gives_transformers_similarity(blip2, noise):
    images, texts = noise(18, 40, 50), ["a tall red chair", "table", "a chair"]
    encoded = blip2.tokenizer(texts, padding=True, return_tensors="pt")
    # The retrieval model strips the 32 image placeholders that its processor puts first.
    ids, mask = (
        torch.nn.functional.pad(encoded[name], (32, 0), value=1)
        for name in ("input_ids", "attention_mask")
    )
    expected = blip2.model(blip2.pixels(images), ids, mask).logits_per_image

    encoder = load_encoder(blip2.folder, device="cpu")
    features = encoder.encode_images(images)
    assert features.shape == (18, 32, 16)
    assert_allclose(np.max(features @ encoder.encode_texts(texts).T, axis=1), expected, atol=1e-5)


def test_a_checkpoint_without_the_projections_is_refused(blip2, tmp_path, noise):
    folder = shutil.copytree(blip2.folder, tmp_path / "captioner")
    weights = load_file(blip2.folder / "model.safetensors")
    kept = {name: weight for name, weight in weights.items() if "vision_projection" not in name}
    save_file(kept, folder / "model.safetensors", {"format": "pt"})
    with pytest.raises(ModelError, match=r"no weight vision_projection.*image-text matching"):
        load_encoder(folder, device="cpu").encode_images(noise(1))
