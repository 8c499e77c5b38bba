"""docs/training.md and the benchmark behind it."""

import importlib
from pathlib import Path

import pytest


@pytest.fixture
def script(monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parents[2] / "benchmarks")
    return importlib.import_module


def test_the_tables_are_those_of_the_results_files(script):
    tables = script("training_tables")
    text = tables.PAGE.read_text(encoding="utf-8")
    assert "<!-- table:" in text
    assert text == tables.filled(), "run `python benchmarks/training_tables.py`"


def test_every_experiment_is_a_valid_command(script):
    training = script("training")
    for rows in training.GROUPS.values():
        for command in rows.values():
            assert training.parsed(command)["dataset"] == command.split()[0]
