"""The confusion matrix of an experiment, and its picture."""

from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from pointspeak.errors import UsageError
from pointspeak.storage import atomic_path

SUFFIXES = (".png", ".svg", ".pdf")
INCHES_A_CLASS = 0.24


def check_picture_name(path: Path) -> None:
    if path.suffix.lower() not in SUFFIXES:
        raise UsageError(f"{path}: the picture's name must end in {', '.join(SUFFIXES)}")


@dataclass(frozen=True, slots=True, eq=False)
class Confusion:
    """`counts[i, j]` is how often an object of `classes[i]` was named `classes[j]`."""

    classes: list[str]
    counts: NDArray[np.int64]

    @classmethod
    def of(cls, pairs: Counter[tuple[str, str]]) -> Self:
        """From how often each pair of a true and a chosen class came up."""
        classes = sorted({label for pair in pairs for label in pair})
        return cls(classes, np.array([[pairs[a, b] for b in classes] for a in classes]))

    def draw(self, path: Path, title: str) -> None:
        """Each row shows how its class's objects were named, in percent."""
        from matplotlib.figure import Figure

        percent = 100 * self.counts / np.maximum(self.counts.sum(axis=1, keepdims=True), 1)
        side = 3 + INCHES_A_CLASS * len(self.classes)
        figure = Figure((side, side), dpi=120, layout="constrained")
        axes = figure.subplots()
        axes.imshow(percent, cmap="Blues", vmin=0, vmax=100)
        # A class called `$x$` is not a formula.
        style: dict[str, Any] = {"fontsize": 8, "parse_math": False}
        axes.set_xticks(range(len(self.classes)), self.classes, rotation=90, **style)
        axes.set_yticks(range(len(self.classes)), self.classes, **style)
        axes.set(xlabel="Named as (% of the row)", ylabel="True class")
        axes.set_title(title, fontsize=10, parse_math=False)
        for row, column in np.argwhere(percent > 0.5):
            share = percent[row, column]
            color = "white" if share > 55 else "black"
            axes.text(column, row, f"{share:.0f}", ha="center", va="center", size=6.5, color=color)
        with atomic_path(path) as scratch:
            figure.savefig(scratch)
