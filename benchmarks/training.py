"""Run the experiments of docs/training.md that results/training.jsonl does not have yet.

python benchmarks/training.py --data DIR [GROUP ...]

Each experiment is a `pointspeak train` command. They run in one process, to read the data once.
"""

import argparse
import tempfile
import time
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

from measuring import RESULTS

from pointspeak.cli import app
from pointspeak.datasets.zero_shot import open_zero_shot
from pointspeak.evaluation.results_file import read_results, save_result
from pointspeak.scenes.objects import Objects
from pointspeak.scenes.settings import ALPHAS, Changes
from pointspeak.storage import fingerprint

RESULTS_FILE = RESULTS / "training.jsonl"

PAPER = "modelnet10 --method paper --points 256"
SHORT = f"{PAPER} --epochs 5"
CHOSEN = f"{PAPER} --epochs 32"
BASELINE = f"{SHORT} --no-scenes --no-prompts"

# Each group's rows, by their titles.
GROUPS: dict[str, dict[str, str]] = {
    "default": {
        "Default": "modelnet10",
        "Default, 10 epochs": "modelnet10 --epochs 10",
        "10 epochs, no teacher": "modelnet10 --epochs 10 --generated 0",
    },
    "default-validation": {
        "Fold 0, 10 epochs": "modelnet10 --seen-bias 0.1 --validate --epochs 10",
        "Fold 1, 10 epochs": "modelnet10 --seen-bias 0.1 --validate --epochs 10 --fold 1",
        "Fold 1": "modelnet10 --seen-bias 0.1 --validate --fold 1",
    },
    "paper": {
        "100 epochs": PAPER,
        "Epochs chosen on validation": CHOSEN,
        "And the seen bias": f"{CHOSEN} --seen-bias 0.2",
    },
    "paper-validation": {"Paper's method": f"{PAPER} --epochs 40 --validate"},
    "ablations": {
        "Scenes, prompts, between classes": SHORT,
        "Scenes, prompts": f"{SHORT} --partners 0",
        "Scenes, between classes": f"{SHORT} --no-prompts",
        "Scenes": f"{SHORT} --no-prompts --partners 0",
        "Prompts": f"{SHORT} --no-scenes",
        "None (baseline)": BASELINE,
    },
    "batch": {
        str(size): SHORT + f" --batch-size {size}" * (size != 64) for size in (16, 32, 64, 100)
    },
    "alpha": {f"{a:g}, {b:g}": f"{SHORT} --validate --alpha {a:g} {b:g}" for a, b in ALPHAS},
    "backbones": {
        name: f"modelnet10 --method paper --points 128 --epochs 3 --backbone {name.lower()}"
        for name in ("PointNet", "EdgeConv", "PointConv")
    },
    "texts": {
        "BERT": SHORT,
        "word2vec": f"{SHORT} --text word2vec.bin",
        "GloVe": f"{SHORT} --text glove.txt",
    },
    "other-sets": {
        f"{title}, {method}": f"{title.lower()} --method {method}"
        for title in ("ScanObjectNN", "McGill")
        for method in ("default", "paper")
    },
}


@cache
def objects_of(dataset: str, data: Path, fold: int | None) -> Objects:
    split = open_zero_shot(dataset, data)
    return Objects.read(split if fold is None else split.validation(fold))


def parsed(command: str) -> dict[str, Any]:
    return app.parse_args(["train", *command.split()], exit_on_error=False)[1].arguments


def run(command: str, data: Path, scratch: Path) -> dict[str, Any]:
    from pointspeak.scenes.runs import train

    given = parsed(command)
    settings = given.get("changes", Changes()).apply(given.get("method", "default"))
    validating = given.get("validate", False)
    objects = objects_of(given["dataset"], data, given.get("fold", 0) if validating else None)
    # Runs that differ only in their seen bias share one training.
    checkpoint = scratch / fingerprint(id(objects), replace(settings, seen_bias=0))
    # One run looks at the test split along the way, to show what choosing there would have gained.
    looking = validating or command == CHOSEN
    figures = train(
        objects, settings, checkpoint=checkpoint, resume=checkpoint.exists(), validating=looking
    )
    return {"setup": {"command": command}} | figures


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("groups", nargs="*", choices=GROUPS, default=["default"])
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--again", action="store_true", help="also run what has a result")
    parser.add_argument("--results", type=Path, default=RESULTS_FILE)
    options = parser.parse_args()

    done = (
        set() if options.again else {r["setup"]["command"] for r in read_results(options.results)}
    )
    commands = dict.fromkeys(c for group in options.groups for c in GROUPS[group].values())
    with tempfile.TemporaryDirectory() as scratch:
        for command in (command for command in commands if command not in done):
            start = time.process_time()
            record = run(command, options.data, Path(scratch))
            save_result(options.results, record)
            figures = {name: record[name] for name in ("zsl", "seen", "unseen", "hm")}
            print(
                f"{command}: {figures}, {time.process_time() - start:.0f} core-seconds", flush=True
            )


if __name__ == "__main__":
    main()
