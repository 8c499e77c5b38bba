"""Time a training step beside plain PyTorch, and a trained PointNet beside the default recipe.

python benchmarks/training_speed.py --data DIR [step] [accuracy] [naming]
"""

import argparse
import tempfile
import time
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from measuring import RESULTS, save_rows
from training import objects_of

from pointspeak import Classifier
from pointspeak.datasets import open_dataset
from pointspeak.pointnets.backbones import PlainPointNet
from pointspeak.pointnets.checkpoint import NetworkFile
from pointspeak.pointnets.trained import TrainedModel
from pointspeak.scenes.course import Course, design_of
from pointspeak.scenes.measures import measure
from pointspeak.scenes.objects import Objects
from pointspeak.scenes.runs import train
from pointspeak.scenes.settings import METHODS, Settings
from pointspeak.scenes.trainer import Trainer

RESULTS_FILE = RESULTS / "training_speed.json"
PARTS = ("step", "accuracy", "naming")
# Fewer sentences cost a step nothing, and keep a cold start short.
PAPER = replace(METHODS["paper"], partners=2)


def trainer_of(objects: Objects, settings: Settings, *, plain: bool) -> Trainer:
    """`plain`: the same first weights, in fp32, with ordinary batch norms and pooling."""
    design = design_of(settings, objects.train.classes)
    trainer = Trainer(
        Course.prepare(objects.train, settings, design, "cpu"), settings, design, "cpu"
    )
    if plain:
        trainer.network.points[0].__class__ = PlainPointNet
        trainer.rounded = False
    return trainer


def step(data: Path) -> list[dict[str, Any]]:
    """The median time of a whole step, with the drawing of its scenes."""
    objects, rows = objects_of("modelnet10", data, 0), []
    for points in (1024, 256):
        row = {"points": points}
        for name, repeats in (("plain", 3), ("ours", 15)):
            trainer = trainer_of(objects, replace(PAPER, points=points), plain=name == "plain")
            rng, times = np.random.default_rng(0), []
            for _ in range(repeats + 1):
                start = time.perf_counter()
                trainer.step(rng)
                times.append(time.perf_counter() - start)
            row[f"{name}_ms"] = round(1000 * float(np.median(times[1:])), 1)
        rows.append(row)
    return rows


def accuracy(data: Path) -> list[dict[str, Any]]:
    """Both versions after the same short run, on the validation split."""
    objects, rows = objects_of("modelnet10", data, 0), []
    settings = replace(PAPER, points=128, epochs=4, schedule="cosine")
    design = design_of(settings, objects.train.classes)
    for name in ("plain", "ours"):
        trainer = trainer_of(objects, settings, plain=name == "plain")
        losses = [trainer.epoch(number) for number in range(settings.epochs)]
        model = TrainedModel(NetworkFile(design, trainer.arrays(resumable=False), {}))
        figures = measure(model, objects, search_bias=False)
        rows.append({"version": name, "loss": round(losses[-1], 3)} | figures)
    return rows


def naming(data: Path) -> list[dict[str, Any]]:
    """Files of 1,024 points through `Classifier`, with loaded models and no feature cache."""
    dataset = open_dataset("modelnet10", "report", data).subset(per_class=40)
    rows = []
    with tempfile.TemporaryDirectory() as name:
        files = [Path(name, f"{number}.npy") for number in range(len(dataset))]
        for file, item in zip(files, dataset.items, strict=True):
            np.save(file, item.source().points)
        # Naming takes as long whatever the weights are.
        untrained = replace(METHODS["default"], epochs=1, steps=1, scenes=False, generated=0)
        checkpoint = Path(name, "network.safetensors")
        train(objects_of("modelnet10", data, 0), untrained, checkpoint=checkpoint)
        for up in (dataset.up, "auto"):
            row = {"up": up}
            for key, model, timed in (
                ("default", None, files[::20]),
                ("network", checkpoint, files),
            ):
                classifier = Classifier(dataset.classes, model=model, up=up, cache=False)
                classifier.predict(files[1:3])
                start = time.perf_counter()
                classifier.predict(timed)
                row[key] = round(len(timed) / (time.perf_counter() - start), 2)
            rows.append(row)
    return rows


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("parts", nargs="*", choices=PARTS, default=PARTS)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--results", type=Path, default=RESULTS_FILE)
    options = parser.parse_args()
    for part in options.parts:
        rows = globals()[part](options.data)
        save_rows(options.results, part, rows)
        print(part, *rows, sep="\n  ", flush=True)


if __name__ == "__main__":
    main()
