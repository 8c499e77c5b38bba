"""Name 3D point clouds and meshes from typed labels or a few examples."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from pointspeak.errors import ModelError, PointspeakError, ShapeError, UsageError

if TYPE_CHECKING:
    from pointspeak.classifier import Classifier, Prediction
    from pointspeak.index import Hit, Index
    from pointspeak.io import load
    from pointspeak.recipes import RECIPES, Recipe
    from pointspeak.shape import Shape

__all__ = [
    "RECIPES",
    "Classifier",
    "Hit",
    "Index",
    "ModelError",
    "PointspeakError",
    "Prediction",
    "Recipe",
    "Shape",
    "ShapeError",
    "UsageError",
    "load",
]

# Imported on first use, so that a command loads only what it needs.
_MODULES = {
    "Classifier": "classifier",
    "Hit": "index",
    "Index": "index",
    "Prediction": "classifier",
    "RECIPES": "recipes",
    "Recipe": "recipes",
    "Shape": "shape",
    "load": "io",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module 'pointspeak' has no attribute {name!r}")
    return getattr(import_module(f"pointspeak.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
