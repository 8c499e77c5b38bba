import json
import sys
from pathlib import Path

import numpy as np
import pytest

from pointspeak.cli import main
from pointspeak.recipes import Recipe

# A module of its own, since other processes import it too.
sys.path.append(str(Path(__file__).parent))
from toy_model import SIDES, ToyModel


@pytest.fixture
def toy(monkeypatch, tmp_path_factory):
    model = ToyModel()

    def choose(recipe, **_):
        model.recipe = recipe
        return model

    monkeypatch.setenv("POINTSPEAK_CACHE", str(tmp_path_factory.mktemp("cache")))
    monkeypatch.setenv("POINTSPEAK_INDEX", str(tmp_path_factory.mktemp("data") / "index"))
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


@pytest.fixture
def run(capsys):
    def run(*arguments):
        try:
            status = main(list(arguments))
        except SystemExit as stop:
            status = stop.code
        return status, *capsys.readouterr()

    return run


@pytest.fixture
def ask(run):
    """Runs a command that must end with `status`, and gives its JSON records."""

    def ask(*arguments, status=0):
        ended, output, messages = run(*map(str, arguments), "--format", "json")
        assert ended == status, messages
        return [json.loads(line) for line in output.splitlines()]

    return ask


@pytest.fixture
def mortal(toy, monkeypatch, tmp_path_factory):
    """Lets other processes use `MortalRecipe`, and gives the folder of its logs."""
    logs = tmp_path_factory.mktemp("logs")
    monkeypatch.setenv("TOY_LOGS", str(logs))
    monkeypatch.setenv("PYTHONPATH", str(Path(__file__).parent))
    return logs
