"""The file that a classifier is saved in: safetensors, with a JSON header. Nothing is pickled.

Features are only valid for the renderer and model that made them, so the file also has a small
copy of each example's shape, from which any later release can make them again.
"""

import json
import os
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from pointspeak.classes import Label
from pointspeak.errors import UsageError
from pointspeak.recipes import RECIPES, Recipe, find_recipe
from pointspeak.scoring import Examples, Features
from pointspeak.shape import Shape, Up
from pointspeak.storage import write_atomic

FORMAT_VERSION = 1
_SHAPE_ARRAYS = ("points", "faces", "colors", "uv", "texture")


@dataclass(frozen=True, slots=True, eq=False)
class Lesson:
    """What a classifier was shown.

    Attributes:
        classes: Every class, with or without examples.
        examples: The examples' features and their places in `classes`.
        shapes: A thinned copy of each example.
        up: The axis that points up in them.
        embedder_key: Names what made the features.
        names: What each example is called. They are not saved, since paths may be private.
    """

    classes: list[Label]
    examples: Examples
    shapes: list[Shape]
    up: Up
    embedder_key: str
    names: list[str]


@dataclass(frozen=True, slots=True)
class Settings:
    """How a classifier was set up. `custom_recipe`: it is not the built-in one of that name."""

    labels: dict[str, list[str]]
    recipe: str
    custom_recipe: bool
    model: str
    up: Up
    use_names: bool


def is_custom(recipe: Recipe) -> bool:
    """Whether its name and its model are too little to make it again."""
    return recipe.name not in RECIPES or recipe != find_recipe(recipe.name, recipe.model)


def lasting_model_name(recipe: Recipe) -> str:
    """A name for its model that holds in any working folder."""
    path = Path(recipe.model).expanduser()
    return str(path.resolve()) if path.exists() else recipe.model


def check_destination(path: Path) -> None:
    """Refuse to save over anything but another classifier."""
    if path.exists() and not (path.is_file() and path.stat().st_size == 0):
        try:
            with safe_open(path, "numpy") as file:
                file.metadata()["pointspeak"]
        except SafetensorError, OSError, KeyError, TypeError:
            raise UsageError(
                f"{path} exists and is not a classifier: choose another name"
            ) from None


def write_classifier(path: Path, settings: Settings, lesson: Lesson | None) -> None:
    check_destination(path)
    header: dict[str, Any] = {"version": FORMAT_VERSION, "settings": asdict(settings)}
    arrays: dict[str, Any] = {}
    if lesson is not None:
        header["examples"] = {
            "classes": lesson.classes,
            "up": lesson.up,
            "embedder": lesson.embedder_key,
        }
        features = lesson.examples.features
        arrays = {
            "classes": lesson.examples.classes,
            "views": features.views,
            "geometry": features.likeness,
        } | {
            f"{number}.{name}": array
            for number, shape in enumerate(lesson.shapes)
            for name in _SHAPE_ARRAYS
            if (array := getattr(shape, name)) is not None
        }
    contiguous = {name: np.ascontiguousarray(array) for name, array in arrays.items()}
    write_atomic(path, save(contiguous, {"pointspeak": json.dumps(header)}))


def read_classifier(path: Path) -> tuple[Settings, Lesson | None]:
    if not path.is_file():
        raise UsageError(f"{path}: there is no such classifier file")
    try:
        with safe_open(path, "numpy") as file:
            header = json.loads(file.metadata()["pointspeak"])
            if header["version"] > FORMAT_VERSION:
                raise UsageError(f"{path} was saved by a later release: upgrade pointspeak")
            arrays = {name: file.get_tensor(name) for name in file.offset_keys()}
        lesson = _lesson(path, header["examples"], arrays) if "examples" in header else None
        return Settings(**header["settings"]), lesson
    except UsageError:
        raise
    except (SafetensorError, KeyError, TypeError, ValueError) as error:
        raise UsageError(f"{path} is not a saved classifier, or is damaged ({error})") from error


def _lesson(path: Path, header: dict[str, Any], arrays: dict[str, Any]) -> Lesson:
    classes, views, likeness = arrays["classes"], arrays["views"], arrays["geometry"]
    shapes = [
        Shape(
            **{name: arrays.get(f"{number}.{name}") for name in _SHAPE_ARRAYS[1:]},
            points=arrays[f"{number}.points"],
            name=os.fspath(path),
            item=number,
        )
        for number in range(len(classes))
    ]
    if not (
        len(classes) == len(views) == len(likeness)
        and 0 <= classes.min() <= classes.max() < len(header["classes"])
        and np.isfinite(views).all()
        and np.isfinite(likeness).all()
    ):
        raise ValueError("its examples do not match their classes or features")
    examples = Examples(Features(views, likeness), classes)
    names = [f"number {number + 1} of {path}" for number in range(len(classes))]
    return Lesson(header["classes"], examples, shapes, header["up"], header["embedder"], names)
