"""Folders of boxes of different proportions, and word vectors that describe those proportions."""

import json

import numpy as np
import pytest

from pointspeak.cli import main

# Height and depth, of a box one unit wide.
SIDES = {
    "pole": (8, 1),
    "slab": (0.08, 1),
    "cube": (1, 1),
    "fence": (0.5, 0.02),
    "beam": (0.1, 0.1),
    "night_stand": (2, 1),
}
FILLERS = ["this", "is", "big", "small", "two", "close", "on", "under", "night"]
QUICK = ["--method", "paper", "--points", "32", "--batch-size", "16", "--up", "y"]


def box_cloud(kind, rng, count=200):
    sides = np.array([1, *SIDES[kind]]) * rng.uniform(0.95, 1.05, 3)
    return (rng.random((count, 3)) * sides).astype("f")


@pytest.fixture(scope="package", autouse=True)
def own_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("POINTSPEAK_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture(scope="package")
def boxes(tmp_path_factory):
    root, rng = tmp_path_factory.mktemp("data") / "boxes", np.random.default_rng(0)
    for kind in SIDES:
        (root / kind).mkdir(parents=True)
        for number in range(5):
            np.save(root / kind / f"{number}.npy", box_cloud(kind, rng))
    return root


@pytest.fixture(scope="package")
def vectors(tmp_path_factory):
    rng = np.random.default_rng(0)
    words = {word: rng.normal(size=12) for word in (*FILLERS, *SIDES, "stand")}
    words["post"] = words["pole"] + 0.05 * rng.normal(size=12)
    path = tmp_path_factory.mktemp("vectors") / "glove.txt"
    path.write_text("".join(f"{w} {' '.join(map(str, v))}\n" for w, v in words.items()))
    return path


@pytest.fixture(scope="package")
def quick(boxes, vectors):
    """The arguments of a very small run."""
    return ["train", str(boxes), *QUICK, "--text", str(vectors)]


@pytest.fixture(scope="package")
def checkpoint(quick, own_cache, tmp_path_factory):
    path = tmp_path_factory.mktemp("trained") / "boxes.safetensors"
    assert main([*quick, "--no-scenes", "--epochs", "1", "--steps", "60", "-o", str(path)]) == 0
    return path


@pytest.fixture
def run(capsys, tmp_path, monkeypatch):
    """Runs a command in a new folder: its exit code, its lines of JSON, and its messages."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        capsys.readouterr()
        status = main([*map(str, arguments), "--format", "json"])
        output, messages = capsys.readouterr()
        return status, [json.loads(line) for line in output.splitlines()], messages

    return run
