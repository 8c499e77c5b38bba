"""Options that several commands share."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Literal

from cyclopts import Parameter

from pointspeak.classes import describe_labels, split_labels
from pointspeak.io import ReadOptions
from pointspeak.io.labels import read_labels
from pointspeak.recipes import RecipeName
from pointspeak.shape import Up

UpOption = Annotated[
    Up,
    Parameter(allow_leading_hyphen=True, help="The axis that points up in the files."),
]
IndexOption = Annotated[
    Path | None, Parameter(help="The index's folder. Without it, your own index.")
]
RayOption = Annotated[
    str | None,
    Parameter(help="Embed on a Ray cluster: auto, its HOST:PORT, or local to start one here."),
]


def given_labels(typed: list[str] | None, file: Path | None) -> dict[str, list[str]] | None:
    """Those of --labels, then those of --labels-file, each with its descriptions."""
    if not (typed or file):
        return None
    described = read_labels(file) if file else {}
    listed = [label for text in typed or () for label in split_labels(text)]
    return describe_labels([*listed, *described], described)


@Parameter(name="*", group="Model")
@dataclass(frozen=True, kw_only=True)
class ModelOptions:
    recipe: RecipeName | None = None
    "The method: pictures, prompts and scoring rule. Without it, `default`."

    model: str | None = None
    "A CLIP, SigLIP or BLIP-2 model by hub name or folder, or a checkpoint that train wrote."

    device: str = "auto"
    "Where the model runs: auto, cpu, cuda, cuda:N or mps."

    precision: Literal["auto", "half", "fp32"] = "auto"
    "The model's arithmetic; auto is the fastest that the device does well, half rules out int8."

    cache: Annotated[bool, Parameter(negative="--no-cache")] = True
    "Keep each object's features, so that it is not drawn and encoded again."


@Parameter(name="*", group="Reading")
@dataclass(frozen=True, kw_only=True)
class ReadingOptions:
    columns: str | None = None
    "Where x, y and z are in a table: names, or positions counted from 1, as in 4,5,6."

    split_by: str | None = None
    "A field or column; each of its values becomes an object."

    def read_options(self) -> ReadOptions:
        return ReadOptions(self.columns, self.split_by)
