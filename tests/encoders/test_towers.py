"""Our forward pass, in both runtimes, against transformers' on tiny checkpoints."""

import copy
import json
import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest
import torch
from numpy.testing import assert_allclose, assert_array_equal

from pointspeak.encoders import load_encoder, shortcuts
from pointspeak.encoders.architecture import read_tower
from pointspeak.encoders.checkpoint import find_checkpoint
from pointspeak.encoders.cpu import CpuTower
from pointspeak.encoders.gpu import GpuTower
from pointspeak.encoders.options import Options
from pointspeak.encoders.two_tower import TwoTowerEncoder

pytestmark = pytest.mark.usefixtures("empty_cache")

TEXTS = ["a tall red Chair", "table", "a table " * 9, "sofa", "table"]
families = pytest.mark.parametrize("family", ["siglip", "clip"])


def on_cuda(tower, options):
    return GpuTower(tower, replace(options, device="cuda"))


needs_cuda = pytest.mark.skipif(not torch.cuda.is_available(), reason="there is no CUDA device")
runtimes = pytest.mark.parametrize(
    "runtime", [CpuTower, GpuTower, pytest.param(on_cuda, marks=needs_cuda)]
)


def encoder_in(runtime, folder, precision="fp32", **options):
    return TwoTowerEncoder(find_checkpoint(folder), Options("cpu", precision, **options), runtime)


def allow_shortcuts(monkeypatch, folder, registers=(0, 3, 9, 15)):
    digest = shortcuts.weights_digest(read_tower(find_checkpoint(folder), "vision"))
    monkeypatch.setitem(shortcuts.REGISTERS, digest, registers)
    return digest


def blank_some_patches(images):
    blank = np.random.default_rng(1).random((len(images), 4, 4)) < np.linspace(
        0, 1, len(images)
    ).reshape(-1, 1, 1)
    return np.where(blank.repeat(8, axis=1).repeat(8, axis=2)[..., None], np.uint8(255), images)


@runtimes
@families
@pytest.mark.parametrize(("precision", "tolerance"), [("fp32", 1e-4), ("auto", 0.03)])
def test_features_match_transformers(request, runtime, family, precision, tolerance, noise):
    reference = request.getfixturevalue(family)
    encoder = encoder_in(runtime, reference.folder, precision)
    for images in (noise(45), noise(2, 50, 71), noise(1, 40, 17)):
        expected = reference.images(images)[:, None]
        assert_allclose(encoder.encode_images(images), expected, atol=tolerance)
    assert_allclose(encoder.encode_texts(TEXTS), reference.texts(TEXTS), atol=tolerance)


def test_sharded_bfloat16_weights_are_read(siglip, tmp_path, noise):
    folder = shutil.copytree(siglip.folder, tmp_path / "model")
    (folder / "model.safetensors").unlink()
    model = copy.deepcopy(siglip.model).bfloat16()
    model.save_pretrained(folder, max_shard_size="40KB")
    reference = replace(siglip, model=model.float())
    encoder = load_encoder(folder, device="cpu", precision="fp32")
    assert_allclose(encoder.encode_images(noise(2))[:, 0], reference.images(noise(2)), atol=1e-4)
    assert_allclose(encoder.encode_texts(TEXTS), reference.texts(TEXTS), atol=1e-4)


@pytest.mark.parametrize("family", ["clip", "siglip"])
def test_omitted_settings_take_transformers_defaults(tmp_path, family):
    from transformers import AutoConfig

    (tmp_path / "config.json").write_text(json.dumps({"model_type": family}))
    (tmp_path / "model.safetensors").touch()
    for side in ("vision", "text"):
        tower = read_tower(find_checkpoint(tmp_path), side)
        config = getattr(AutoConfig.for_model(family), f"{side}_config")
        assert (tower.width, tower.layers) == (config.hidden_size, config.num_hidden_layers)
        assert (tower.heads, tower.activation) == (config.num_attention_heads, config.hidden_act)
        assert tower.epsilon == config.layer_norm_eps
        assert tower.patch_size == getattr(config, "patch_size", 0)
        assert tower.image_size == getattr(config, "image_size", 0)


@runtimes
def test_siglip_regions_pool_each_quarter(siglip, runtime, noise):
    images, vision = noise(3), siglip.model.vision_model
    grid = vision(siglip.pixels(images)).last_hidden_state.unflatten(1, (4, 4))
    quarters = [part for half in grid.chunk(2, dim=1) for part in half.chunk(2, dim=2)]
    pooled = torch.stack([vision.head(part.flatten(1, 2)) for part in [grid, *quarters]], dim=1)
    features = encoder_in(runtime, siglip.folder, regions=True).encode_images(images)
    assert_allclose(features, torch.nn.functional.normalize(pooled, dim=2), atol=1e-4)


def test_clip_regions_start_with_the_whole_picture(clip, noise):
    features = encoder_in(CpuTower, clip.folder, regions=True).encode_images(noise(3))
    assert_allclose(features[:, 0], clip.images(noise(3)), atol=1e-4)
    assert len(np.unique(features[0].round(3), axis=0)) == 5


@runtimes
def test_merging_is_exact_for_white_and_for_full_pictures(siglip, runtime, monkeypatch, noise):
    """The tiny grid has a group for each blank patch, so only the backdrop is at stake."""
    allow_shortcuts(monkeypatch, siglip.folder)
    images = np.concatenate([noise(1), np.full((1, 32, 32, 3), 255, np.uint8), noise(2)])
    features = encoder_in(runtime, siglip.folder, merge_blank=True).encode_images(images)
    assert_allclose(features[:, 0], siglip.images(images), atol=1e-4)


@runtimes
def test_groups_keep_the_weight_of_their_patches(siglip, runtime, monkeypatch, tmp_path, noise):
    """With no positions and no attention in the early layer, all blank patches are alike."""
    folder, model = shutil.copytree(siglip.folder, tmp_path / "model"), copy.deepcopy(siglip.model)
    model.vision_model.embeddings.position_embedding.weight.zero_()
    model.vision_model.encoder.layers[0].self_attn.out_proj.weight.zero_()
    model.save_pretrained(folder)
    allow_shortcuts(monkeypatch, folder, registers=(0,))
    monkeypatch.setattr("pointspeak.encoders.image_tokens.BLANK_GROUPS", 2)
    images = blank_some_patches(noise(30))
    merged = encoder_in(runtime, folder, merge_blank=True, regions=True).encode_images(images)
    assert_allclose(merged[:, 0], replace(siglip, model=model).images(images), atol=1e-4)
    whole = encoder_in(runtime, folder, regions=True).encode_images(images)
    assert_allclose(merged, whole, atol=1e-4)


def test_an_unmeasured_model_takes_no_shortcuts(siglip, noise):
    images = blank_some_patches(noise(6))
    asked = encoder_in(CpuTower, siglip.folder, "auto", merge_blank=True).encode_images(images)
    assert_array_equal(asked, encoder_in(CpuTower, siglip.folder, "half").encode_images(images))


@runtimes
def test_other_callers_do_not_change_a_result(siglip, runtime, monkeypatch, noise):
    allow_shortcuts(monkeypatch, siglip.folder)
    precision = "auto" if runtime is CpuTower else "fp32"
    encoder = encoder_in(runtime, siglip.folder, precision, merge_blank=True)
    calls = np.split(blank_some_patches(noise(55)), np.cumsum(range(1, 10))) * 3
    with ThreadPoolExecutor(6) as pool:
        together = list(pool.map(encoder.encode_images, calls))
    for images, features in zip(calls, together, strict=True):
        assert_allclose(features, encoder.encode_images(images), atol=1e-5)


@pytest.mark.parametrize("instructions", ["AVX2", "AVX2_VNNI", "AVX512_CORE", "AVX512_CORE_VNNI"])
def test_older_processors_get_right_results(siglip, instructions, monkeypatch, tmp_path):
    digest = allow_shortcuts(monkeypatch, siglip.folder)
    script = f"""
import numpy as np
from pointspeak.encoders import int8, load_encoder, shortcuts
shortcuts.REGISTERS[{digest!r}] = (0,)
encoder = load_encoder({str(siglip.folder)!r}, device="cpu")
np.save({str(tmp_path / "features")!r}, encoder.encode_images(shortcuts.calibration_pictures()))
"""
    environment = os.environ | {"ONEDNN_MAX_CPU_ISA": instructions}
    subprocess.run([sys.executable, "-c", script], env=environment, check=True)
    expected = siglip.images(shortcuts.calibration_pictures())
    assert_allclose(np.load(tmp_path / "features.npy")[:, 0], expected, atol=0.03)
