"""The real default model, in the user's own cache."""

import os
import subprocess
import sys

import numpy as np
import pytest
from tokenizers import Tokenizer

from pointspeak.encoders import DEFAULT_MODEL, load_encoder
from pointspeak.encoders.architecture import read_tower
from pointspeak.encoders.checkpoint import find_checkpoint
from pointspeak.encoders.excerpts import tokenizer_excerpt
from pointspeak.encoders.image_tokens import ImageTokenizer
from pointspeak.encoders.shortcuts import calibration_pictures, find_registers


@pytest.fixture(scope="module")
def pictures():
    """A chair, a table, a lamp and a mug: mirrored and moved, so not what int8 was fitted to."""
    return np.roll(calibration_pictures()[[0, 1, 3, 4], :, ::-1], 7, axis=2)


@pytest.mark.parametrize(("merge_blank", "least"), [(False, 0.98), (True, 0.96)])
def test_pictures_stay_near_transformers(default_reference, pictures, merge_blank, least):
    features = load_encoder(merge_blank=merge_blank).encode_images(pictures)[:, 0]
    assert np.vecdot(features, default_reference.images(pictures)).min() > least


def test_texts_stay_near_transformers(default_reference):
    texts = ["a 3D model of a Chair.", "Bürostuhl", "台灯", "12345678", "very " * 80 + "long"]
    features = load_encoder().encode_texts(texts)
    assert np.vecdot(features, default_reference.texts(texts)).min() > 0.995


def test_int8_with_only_avx2_stays_near_transformers(default_reference, pictures, tmp_path):
    np.save(path := tmp_path / "pictures.npy", pictures)
    script = f"""
import platform
import numpy as np
from pointspeak.encoders import int8, load_encoder
assert int8.int8_sums() == ("paired" if platform.machine() in ("x86_64", "AMD64") else None)
np.save({str(path)!r}, load_encoder(device="cpu").encode_images(np.load({str(path)!r})))
"""
    environment = os.environ | {"ONEDNN_MAX_CPU_ISA": "AVX2"}
    subprocess.run([sys.executable, "-c", script], env=environment, check=True)
    assert np.vecdot(np.load(path)[:, 0], default_reference.images(pictures)).min() > 0.98


def test_a_text_does_not_depend_on_the_others_in_its_call():
    encode = load_encoder(device="cpu")._encode_new_texts
    texts = [f"a model of {'many ' * count}chairs" for count in range(7)]
    assert (encode(texts)[3] == encode(texts[3:4])).all()


def test_an_excerpt_tokenizes_as_the_whole_tokenizer_does():
    checkpoint, rng = find_checkpoint(DEFAULT_MODEL), np.random.default_rng(0)
    whole = Tokenizer.from_file(str(checkpoint.folder / "tokenizer.json"))
    texts = ["", " ", "a  chair\t\n", "nul\0byte", "<eos>x <table>y", "🪑\U0010ffff", "a" * 999]
    texts += [whole.decode(rng.integers(0, 256_000, 12), False) for _ in range(40)]
    texts += ["".join(rng.choice(list("aeinorst -1"), 40)) for _ in range(40)]
    for text in texts:
        excerpt = Tokenizer.from_str(tokenizer_excerpt(checkpoint, [text]))
        assert excerpt.get_vocab_size() < 2000
        assert excerpt.encode(text).ids == whole.encode(text).ids


def test_merged_pictures_are_named_from_fewer_tokens(pictures):
    encoder = load_encoder(merge_blank=True)
    texts = [f"a 3d model of a {name}." for name in ("chair", "table", "lamp", "mug")]
    scores = encoder.encode_images(pictures)[:, 0] @ encoder.encode_texts(texts).T
    assert scores.argmax(axis=1).tolist() == [0, 1, 2, 3]

    tower = read_tower(find_checkpoint("google/siglip2-base-patch16-224"), "vision")
    tokenizer = ImageTokenizer(tower, registers=find_registers(tower))
    assert len(tokenizer(pictures[0])) < 196 / 2


def test_preloading_loads_the_vision_tower_and_changes_nothing(siglip, empty_cache, noise):
    encoder = load_encoder(siglip.folder, device="cpu", precision="fp32", regions=True)
    encoder.preload()
    assert len(list(empty_cache.glob("networks/*.blob"))) == 1
    assert np.vecdot(encoder.encode_images(noise(2))[:, 0], siglip.images(noise(2))).min() > 0.9999


def test_a_warm_run_is_offline_light_and_sends_no_telemetry(pictures):
    encoder = load_encoder(device="cpu", merge_blank=True)
    encoder.encode_images(pictures)
    script = """
import sys, uuid
sockets = []
sys.addaudithook(lambda event, _: event.startswith("socket.") and sockets.append(event))
import numpy as np
from pointspeak.encoders import load_encoder
encoder = load_encoder(device="cpu", merge_blank=True)
assert "openvino" not in sys.modules
encoder.preload()
encoder.encode_images(np.full((1, 224, 224, 3), 255, np.uint8))
encoder.encode_texts([f"a new label {uuid.uuid4()}"])
heavy = {"torch", "transformers", "huggingface_hub", "openvino_telemetry", "openvino.tools.ovc"}
assert not heavy & sys.modules.keys(), heavy & sys.modules.keys()
assert not sockets, sockets
"""
    subprocess.run([sys.executable, "-c", script], check=True)
