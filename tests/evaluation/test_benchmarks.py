"""The scripts in benchmarks/, and the pages that are made from their results."""

import importlib
import re
from pathlib import Path

import pytest

from pointspeak.cli import app

ROOT = Path(__file__).parents[2]


@pytest.fixture
def script(monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "benchmarks")
    return importlib.import_module


@pytest.mark.parametrize("name", ["results.md", "speed.md"])
def test_the_docs_tables_are_those_of_the_results_files(script, name):
    page = ROOT / "docs" / name
    text = page.read_text(encoding="utf-8")
    assert "<!-- table:" in text
    assert text == script("tables").filled(page), "run `python benchmarks/tables.py`"


def test_every_scripted_and_documented_experiment_is_a_valid_command(script):
    accuracy = script("accuracy")
    manual = (ROOT / "docs/research.md").read_text(encoding="utf-8")
    documented = [row.split() for row in re.findall(r"\| `(modelnet\S+ --recipe .*?)`", manual)]
    assert len(documented) > 10
    for row in [*accuracy.commands(list(accuracy.GROUPS), 0.5), *documented]:
        _, bound, _ = app.parse_args(["eval", *row], exit_on_error=False)
        assert bound.args == (row[0],)


def test_a_papers_figure_without_a_run_is_marked(script):
    setup = {
        "dataset": "modelnet10",
        "protocol": "zero-shot",
        "recipe": "pointblip",
        "per_class": 5,
    }
    figures = {"objects": 50, "failed": 0, "paper": 74.01, "accuracy": 40.0, "interval": 13.58}
    tables = script("accuracy_tables").accuracy_tables([{"setup": setup, **figures}])
    here = {(row["Set"], row["Paper"]): row["Here"] for row in tables["paper-zero-shot"]}
    assert here.pop(("ModelNet10", "74.01")) == "40.0 ± 13.6"
    assert set(here.values()) == {"not run"}


def test_time_in_a_nested_stage_is_counted_once(script, monkeypatch):
    timed = script("timed")
    clock = iter([10, 11, 14, 14])
    watch = timed.Stopwatch()
    with monkeypatch.context() as patch:
        patch.setattr(timed.time, "process_time", lambda: next(clock))
        with watch.stage("draw"), watch.stage("encode"):
            pass
    assert watch.figures(2) == {"core_ms": {"encode": 1500, "draw": 500}, "outside_encoder": 25}
