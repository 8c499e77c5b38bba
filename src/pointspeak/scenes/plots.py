"""Pictures for people: sample scenes with their sentences, and a run's loss."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from textwrap import fill
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from pointspeak.pointnets.clouds import CLOUD_POINTS
from pointspeak.pointnets.pictures import draw_points
from pointspeak.scenes.generator import SceneGenerator
from pointspeak.storage import atomic_path

FIRST_COLOR, SECOND_COLOR = (230, 120, 40), (70, 120, 200)
SAMPLES_A_TEMPLATE = 2
COLUMNS = 5


def save_samples(
    path: Path, generator: SceneGenerator, sentences: Sequence[str], seed: int
) -> None:
    """Scenes of each template, all at one scale. `sentences` has one for each plan."""
    rng = np.random.default_rng(seed)
    templates = [plan.template for plan in generator.plans]
    plans = np.concatenate(
        [
            rng.choice(np.flatnonzero([t == template for t in templates]), SAMPLES_A_TEMPLATE)
            for template in dict.fromkeys(templates)
        ]
    )
    scenes = generator.build(plans, CLOUD_POINTS, rng)
    span = 1.25 * float(np.ptp(scenes, axis=1).max())
    rows = -(-len(plans) // COLUMNS)
    figure = Figure((2.6 * COLUMNS, 2.9 * rows), layout="constrained")
    for number, (plan, scene) in enumerate(zip(plans, scenes, strict=True), start=1):
        colors = [FIRST_COLOR] if templates[plan].place == "alone" else [FIRST_COLOR, SECOND_COLOR]
        axes = figure.add_subplot(rows, COLUMNS, number)
        axes.imshow(draw_points(scene, np.resize(colors, scene.shape), span, size=448))
        axes.set_title(fill(sentences[plan], 28), fontsize=10, parse_math=False)
        axes.set_axis_off()
    _save(figure, path)


def save_loss_plot(path: Path, history: Sequence[Mapping[str, Any]]) -> None:
    figure = Figure((6, 3.6), layout="constrained")
    axes = figure.add_subplot(xlabel="epoch", ylabel="training loss")
    axes.plot([row["epoch"] for row in history], [row["loss"] for row in history], marker=".")
    axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    _save(figure, path)


def _save(figure: Figure, path: Path) -> None:
    with atomic_path(path) as scratch:
        figure.savefig(scratch)
