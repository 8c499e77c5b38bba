"""The accuracies that the PointBLIP paper reports, under the setups that reproduce them."""

from collections.abc import Mapping
from typing import Any

type Setup = Mapping[str, Any]

POINTCLIP = {"recipe": "pointclip-v2", "renderer": "depth"}
POINTCLIP_V2 = {"recipe": "pointclip-v2"}
POINTBLIP = {"recipe": "pointblip"}

_ZERO_SHOT_SETS = (
    "modelnet10",
    "modelnet40",
    "scanobjectnn-obj-only",
    "scanobjectnn-obj-bg",
    "scanobjectnn-pb-t50-rs",
)
_ZERO_SHOT = (
    (POINTCLIP, (30.23, 23.78, 21.34, 19.28, 15.38)),
    (POINTCLIP_V2, (73.13, 64.22, 50.09, 41.22, 35.36)),
    (POINTBLIP | {"name_rule": "grid-mean"}, (70.15, 63.01, 45.27, 39.41, 35.36)),
    (POINTBLIP, (74.01, 66.25, 51.12, 44.23, 38.90)),
)
_ABLATIONS = (
    ({"renderer": "projection", "prompts": "names"}, 52.84),
    ({"renderer": "projection"}, 52.76),
    ({"prompts": "names"}, 56.97),
)
_EPISODES: tuple[tuple[str, int, dict[str, str], float], ...] = (
    ("modelnet40-fs", 1, {"renderer": "projection"}, 69.69),
    ("modelnet40-fs", 1, {}, 72.20),
    ("modelnet40-fs", 5, {"example_rule": "grid-mean"}, 77.57),
    ("modelnet40-fs", 5, {}, 78.16),
    ("shapenet70-fs", 1, {}, 74.33),
    ("shapenet70-fs", 5, {"example_rule": "grid-mean"}, 78.37),
    ("shapenet70-fs", 5, {}, 80.01),
)

PUBLISHED: tuple[tuple[Setup, float], ...] = (
    *(
        ({"dataset": dataset, "protocol": "zero-shot", **method}, figures[column])
        for column, dataset in enumerate(_ZERO_SHOT_SETS)
        for method, figures in _ZERO_SHOT
    ),
    *(
        ({"dataset": "modelnet40", "protocol": "zero-shot", **POINTBLIP, **change}, figure)
        for change, figure in _ABLATIONS
    ),
    *(
        (
            {"dataset": dataset, "protocol": "episodes", "ways": 5, "shots": shots}
            | POINTBLIP
            | change,
            figure,
        )
        for dataset, shots, change, figure in _EPISODES
    ),
)

# A run that differs from the paper in these ways is still set beside it, with them stated.
_STATED = {
    *("model", "precision", "regions", "descriptions", "samples"),
    *("form", "points", "per_class", "fraction", "seed", "trials"),
}


def essentials(setup: Setup) -> dict[str, Any]:
    """The part of a setup that says which of the paper's experiments it is."""
    return {name: value for name, value in setup.items() if name not in _STATED}


def published_accuracy(setup: Setup) -> float | None:
    return next((figure for known, figure in PUBLISHED if known == essentials(setup)), None)
