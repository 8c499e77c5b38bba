"""A real Ray cluster on loopback, with the toy model."""

import os
import socket
import sys
from collections import Counter
from pathlib import Path

import numpy as np
import pytest
from toy_model import MortalRecipe

from pointspeak import RECIPES, Index
from pointspeak.cluster import _without_notice, connected

LABELS = ["--labels", "pole, slab, cube"]


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
def test_a_cluster_gives_each_file_once_as_one_process_does(write, cloud, ask, mortal, monkeypatch):
    monkeypatch.setitem(RECIPES, "default", MortalRecipe(name="default"))
    monkeypatch.setattr(os, "process_cpu_count", lambda: 2)
    for number in range(40):
        write(f"in/{number:02}.npy", ("pole", "slab", "cube")[number % 3])
    np.save("in/07.npy", np.stack([cloud("slab"), cloud("pole")]))
    np.save("in/22.npy", cloud("pole", 14))
    Path("in/30.ply").touch()
    ask("index", "in/03.npy", "in/35.npy", "--index", "few")
    classify = ("classify", "in", *LABELS, "--no-cache")

    with connected("local") as ray:
        assert [node["NodeManagerAddress"] for node in ray.nodes()] == ["127.0.0.1"]
        named = ask(*classify, "--index", "few", "--ray", "local", status=1)
        assert (mortal / "died").exists()
        starts = Counter((mortal / "starts").read_text().split())
        del starts[str(os.getpid())]
        assert set(starts.values()) == {1}
        assert len(starts) in (2, 3)

        np.save("in/23-deadly.npy", cloud("pole", 15))
        [counts] = ask("index", "in", "--no-cache", "--ray", "local", status=1)
        Path("in/23-deadly.npy").unlink()

    assert named == ask(*classify, status=1)
    assert len(named) == 42
    assert (counts["added"], counts["failed"], counts["objects"]) == (40, 2, 41)
    (alone := Index("alone", cache=False)).update("in")
    assert Index().search("cube", top=99) == alone.search("cube", top=99)


def test_only_rays_notice_is_kept_from_standard_error(capfd):
    with _without_notice(b"LOG_LEVEL"):
        os.write(2, b"Set ray log level from LOG_LEVEL\nthe disk is full\n")
    os.write(2, b"LOG_LEVEL again\n")
    assert capfd.readouterr().err == "the disk is full\nLOG_LEVEL again\n"


def test_a_missing_extra_or_a_wrong_address_is_explained(toy, write, run, monkeypatch):
    write("a.npy", "pole")
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{silent.getsockname()[1]}"
        assert "cannot join" in run("classify", "a.npy", *LABELS, "--ray", address)[2]
        assert "Ray Client" in run("classify", "a.npy", *LABELS, "--ray", f"ray://{address}")[2]
    assert "HOST:PORT" in run("classify", "a.npy", *LABELS, "--ray", "a.npy")[2]
    monkeypatch.setitem(sys.modules, "ray", None)
    monkeypatch.setitem(sys.modules, "fastapi", None)
    assert 'pip install ".[ray]"' in run("classify", "a.npy", *LABELS, "--ray", "local")[2]
    assert 'pip install ".[ui]"' in run("ui", ".")[2]
