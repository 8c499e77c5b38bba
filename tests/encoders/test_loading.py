"""Finding models, naming them in keys, and saying what is wrong with them."""

import json
import shutil

import numpy as np
import pytest
from huggingface_hub import constants

from pointspeak.encoders import load_encoder
from pointspeak.errors import ModelError, UsageError

pytestmark = pytest.mark.usefixtures("empty_cache")


@pytest.fixture
def folder(siglip, tmp_path):
    return shutil.copytree(siglip.folder, tmp_path / "model")


@pytest.fixture
def hub(siglip, tmp_path, monkeypatch):
    """Stands in for the hub's client, and lists the revisions asked of it."""
    asked = []

    def download(name, *, revision, allow_patterns):
        asked.append(revision)
        return shutil.copytree(siglip.folder, tmp_path / "hub" / "abc123", dirs_exist_ok=True)

    monkeypatch.setattr("huggingface_hub.snapshot_download", download)
    return asked


def test_equal_calls_share_an_encoder(folder):
    assert load_encoder(folder) is load_encoder(str(folder), precision="auto")


def test_key_follows_content_and_options_but_not_place(siglip, folder):
    key = load_encoder(folder).key
    assert load_encoder(siglip.folder).key == key
    options = [{"precision": "fp32"}, {"precision": "half"}, {"merge_blank": True}]
    keys = {load_encoder(folder, **each).key for each in [*options, {"regions": True}]}
    weights = folder / "model.safetensors"
    weights.write_bytes(weights.read_bytes()[:-4] + bytes(4))
    assert len({key, *keys, load_encoder(folder).key}) == 6


def test_a_hub_model_is_fetched_once_and_its_revision_kept(hub, tmp_path):
    assert load_encoder("someone/model").key.startswith("someone/model@abc123")
    hub.clear()
    load_encoder("someone/model")
    assert hub == []
    (tmp_path / "hub" / "abc123" / "tokenizer.json").unlink()
    load_encoder("someone/model")
    assert set(hub) == {"abc123"}


def test_no_network_on_a_first_run(monkeypatch, tmp_path):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path / "hub"))
    with pytest.raises(ModelError, match=r"(?s)someone/model.*first run needs the network"):
        load_encoder("someone/model")


def test_a_huge_timeout_in_the_environment_is_one_that_a_socket_can_wait_for(hub, monkeypatch):
    monkeypatch.setattr(constants, "HF_HUB_ETAG_TIMEOUT", 10**12)
    monkeypatch.setattr(constants, "HF_HUB_DOWNLOAD_TIMEOUT", 300)
    load_encoder("someone/model")
    assert 3600 < constants.HF_HUB_ETAG_TIMEOUT < 2**31 / 1000
    assert constants.HF_HUB_DOWNLOAD_TIMEOUT == 300


@pytest.mark.parametrize(
    ("model", "message"),
    [("./nowhere", "is not a folder"), ("no such model", "neither a folder"), ("", "not a folder")],
)
def test_a_missing_model(model, message):
    with pytest.raises(ModelError, match=message):
        load_encoder(model)


@pytest.mark.parametrize(
    ("file", "content", "message"),
    [
        ("config.json", None, "no config.json"),
        ("config.json", "{", "config.json is not valid JSON"),
        ("config.json", json.dumps({"model_type": "bert"}), "of type bert"),
        ("model.safetensors", None, "Pickled weights"),
        ("model.safetensors", "cut short", "model.safetensors is damaged"),
        ("preprocessor_config.json", None, "how to prepare pictures"),
        ("tokenizer.json", None, "no usable tokenizer.json"),
        ("tokenizer_config.json", None, "no pad_token"),
    ],
)
def test_a_broken_folder(folder, noise, file, content, message):
    (folder / file).unlink()
    if content is not None:
        (folder / file).write_text(content)

    def use():
        load_encoder(folder).encode_images(noise(1))
        load_encoder(folder).encode_texts(["chair"])

    with pytest.raises(ModelError, match=message):
        use()


def test_wrong_options(folder):
    with pytest.raises(ModelError, match="no device cuda:99"):
        load_encoder(folder, device="cuda:99")
    with pytest.raises(UsageError, match="Unknown device 'tpu'"):
        load_encoder(folder, device="tpu")
    with pytest.raises(UsageError, match="Unknown precision 'int4'"):
        load_encoder(folder, precision="int4")


@pytest.mark.parametrize(
    "images",
    [np.zeros((1, 32, 32, 3)), np.zeros((32, 32, 3), "u1"), np.zeros((0, 32, 32, 3), "u1")],
)
def test_wrong_pictures(folder, images):
    with pytest.raises(UsageError, match="uint8 array"):
        load_encoder(folder).encode_images(images)
