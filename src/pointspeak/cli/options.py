"""Options that several commands share."""

from dataclasses import dataclass
from typing import Annotated, Literal

from cyclopts import Parameter

from pointspeak.io import ReadOptions
from pointspeak.recipes import RecipeName
from pointspeak.shape import Up

UpOption = Annotated[
    Up,
    Parameter(allow_leading_hyphen=True, help="The axis that points up in the files."),
]


@Parameter(name="*", group="Model")
@dataclass(frozen=True, kw_only=True)
class ModelOptions:
    recipe: RecipeName | None = None
    "The method: pictures, prompts and scoring rule. Without it, `default`."

    model: str | None = None
    "A CLIP, SigLIP or BLIP-2 model, by hub name or folder, in place of the recipe's."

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
