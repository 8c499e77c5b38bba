from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest

from pointspeak import Classifier, Shape, UsageError, feature_cache
from pointspeak.embedders.base import Embedding
from pointspeak.feature_cache import FeatureCache, feature_key


def embedding(seed, likeness=5):
    rng = np.random.default_rng(seed)
    return Embedding(rng.random((4, 1, 768), np.float32), rng.random(likeness, np.float32))


@pytest.mark.parametrize("likeness", [0, 5])
def test_another_run_gets_the_very_same_numbers(tmp_path, likeness):
    stored = embedding(0, likeness)
    FeatureCache(tmp_path).put(b"key", stored)
    found = FeatureCache(tmp_path).get(b"key")
    np.testing.assert_array_equal(found.views, stored.views, strict=True)
    np.testing.assert_array_equal(found.likeness, stored.likeness, strict=True)
    assert FeatureCache(tmp_path).get(b"other") is None


def test_the_key_covers_all_that_is_drawn_and_nothing_else():
    points, faces = np.eye(3, dtype="f"), np.array([[0, 1, 2]], np.int32)
    grey = np.zeros((3, 3), np.uint8)
    mesh = Shape(points, faces, grey, points[:, :2], grey[None])
    changed = [
        replace(mesh, **{name: value})
        for name in ("points", "faces", "colors", "uv", "texture")
        for value in (getattr(mesh, name) + 1, None)
    ]
    keys = [feature_key(shape, "y", "model") for shape in [mesh, *changed]]
    keys += [feature_key(mesh, "z", "model"), feature_key(mesh, "y", "model 2")]
    assert len(set(keys)) == len(keys)
    assert feature_key(replace(mesh, name="copy.ply", item=3), "y", "model") == keys[0]


def test_the_least_recently_used_go_first_and_the_file_stays_small(tmp_path, monkeypatch):
    monkeypatch.setattr(feature_cache, "RECORD_USE_SECONDS", -1)
    cache = FeatureCache(tmp_path, limit=300_000)
    for number in range(200):
        cache.put(bytes([number]), embedding(number))
        assert cache.get(bytes([0])) is not None
    assert cache.get(bytes([1])) is None
    assert cache.get(bytes([199])) is not None
    assert cache.usage()[0] > 15
    assert cache.path.stat().st_size < 350_000


def test_runs_can_start_write_and_clear_at_once(tmp_path, capsys):
    def run(number):
        cache = FeatureCache(tmp_path)
        for key in range(20):
            cache.put(bytes([key]), embedding(key))
            if (found := cache.get(bytes([key]))) is not None:
                np.testing.assert_array_equal(found.views, embedding(key).views)
            if key == number:
                cache.clear()

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(run, range(4)))
    assert FeatureCache(tmp_path).get(bytes([19])) is not None
    assert not capsys.readouterr().err


def test_a_damaged_cache_is_reported_once_and_can_be_replaced(tmp_path, capsys):
    cache = FeatureCache(tmp_path)
    cache.path.parent.mkdir()
    cache.path.write_bytes(b"not a database" * 100)
    cache.put(b"key", embedding(0))
    assert cache.get(b"key") is None
    assert capsys.readouterr().err.count("--clear") == 1
    cache.clear()
    cache.put(b"key", embedding(0))
    assert cache.get(b"key") is not None


def test_a_wrong_size_limit_is_named(monkeypatch):
    monkeypatch.setenv("POINTSPEAK_FEATURE_CACHE_MB", "2 GB")
    with pytest.raises(UsageError, match="POINTSPEAK_FEATURE_CACHE_MB"):
        FeatureCache()


def test_only_what_changed_is_embedded_again(toy, write):
    files = [write("a.npy", "pole"), write("b.npy", "slab")]
    first = Classifier(["pole", "slab"]).predict_proba(files)
    np.testing.assert_array_equal(Classifier(["pole", "slab"]).predict_proba(files), first)
    assert list(Classifier(["cube", "slab", "pole"]).predict(files)) == ["pole", "slab"]
    assert toy.embedded == 2

    write("a.npy", "cube")
    assert list(Classifier(["cube", "slab", "pole"]).predict(files)) == ["cube", "slab"]
    assert toy.embedded == 3

    toy.version += 1
    Classifier(["pole", "slab"]).predict(files)
    assert toy.embedded == 5


def test_it_can_be_turned_off(toy, cloud):
    points = cloud("pole")
    for _ in range(2):
        Classifier(["pole", "slab"], cache=False).predict(points)
    assert toy.embedded == 2
    assert not FeatureCache().path.exists()
