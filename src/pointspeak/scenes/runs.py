"""A whole run: epochs, a checkpoint after each, and the figures."""

import hashlib
import json
import math
from collections.abc import Callable
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from pointspeak.encoders.options import choose_device
from pointspeak.errors import ModelError, UsageError
from pointspeak.pointnets.checkpoint import NetworkFile, read_checkpoint, write_checkpoint
from pointspeak.pointnets.trained import TrainedModel
from pointspeak.scenes.course import Course, design_of
from pointspeak.scenes.measures import measure
from pointspeak.scenes.objects import Clouds, Objects
from pointspeak.scenes.settings import Settings
from pointspeak.scenes.trainer import Trainer

type Figures = dict[str, Any]

VALIDATIONS_A_RUN = 10


def train(
    objects: Objects,
    settings: Settings,
    *,
    checkpoint: Path | None = None,
    resume: bool = False,
    validating: bool = False,
    device: str = "auto",
    on_epoch: Callable[[list[Figures]], object] = lambda history: None,
) -> Figures:
    """Train, and return the last epoch's figures with the `history` of all epochs.

    Args:
        objects: What to train and test on.
        settings: How to train.
        checkpoint: Is written after each epoch.
        resume: Go on from `checkpoint`, which must be of the same settings and objects.
        validating: The unseen classes are a validation's, so they are also named along the way,
            and the best seen bias is searched for. Real unseen classes are named once, at the end.
        device: `auto`, `cpu`, `cuda`, `cuda:N` or `mps`.
        on_epoch: Is given the history after each epoch.
    """
    device = choose_device(device)
    design = design_of(settings, objects.train.classes)
    # The seen bias plays no part in training, so a resumed run may have another.
    trained = asdict(replace(settings, seen_bias=0))
    run = {"settings": trained, "objects": _digest(objects.train), "history": []}
    content = _earlier(checkpoint, run) if checkpoint and resume else None
    if checkpoint and content and content.design.seen_bias != settings.seen_bias:
        content = replace(content, design=replace(content.design, seen_bias=settings.seen_bias))
        write_checkpoint(checkpoint, content)
    history: list[Figures] = content.run["history"] if content else []

    def figures(content: NetworkFile) -> Figures:
        return measure(TrainedModel(content, device=device), objects, search_bias=validating)

    if len(history) < settings.epochs:
        design = content.design if content else design
        # A label that the text model cannot read is refused now, not after the training.
        design.text.encode([*design.seen, *objects.unseen.classes])
        course = Course.prepare(objects.train, settings, design, device)
        trainer = Trainer(course, settings, design, device)
        if content:
            trainer.restore(content.arrays)
        for epoch in range(len(history) + 1, settings.epochs + 1):
            if not math.isfinite(loss := trainer.epoch(epoch - 1)):
                raise ModelError(f"the loss is not finite in epoch {epoch}: lower --learning-rate")
            history.append({"epoch": epoch, "loss": round(loss, 5)})
            unfinished = epoch < settings.epochs
            arrays = trainer.arrays(resumable=unfinished)
            content = NetworkFile(design, arrays, run | {"history": history})
            if validating and unfinished and not epoch % -(-settings.epochs // VALIDATIONS_A_RUN):
                history[-1] |= {k: v for k, v in figures(content).items() if k != "classes"}
            if checkpoint:
                write_checkpoint(checkpoint, content)
            on_epoch(history)
    assert content is not None
    return history[-1] | figures(content) | {"history": history}


def _earlier(checkpoint: Path, run: Figures) -> NetworkFile:
    content, _ = read_checkpoint(checkpoint)
    for name, now in json.loads(json.dumps(run["settings"])).items():
        if (then := content.run["settings"].get(name)) != now:
            raise UsageError(
                f"{checkpoint} was begun with {name.replace('_', ' ')} {then}, not {now}: "
                "to resume, repeat its command"
            )
    if content.run["objects"] != run["objects"]:
        raise UsageError(f"{checkpoint} was begun on other objects: to resume, repeat its command")
    return content


def _digest(train: Clouds) -> str:
    digest = hashlib.sha256(repr(train.classes).encode())
    digest.update(train.points.data)
    digest.update(train.targets.data)
    return digest.hexdigest()
