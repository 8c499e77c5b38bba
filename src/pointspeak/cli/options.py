"""Options that several commands share."""

from dataclasses import dataclass
from typing import Annotated, Literal

from cyclopts import Parameter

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

    precision: Literal["auto", "fp32"] = "auto"
    "The model's arithmetic; auto is the fastest that the device does well."

    cache: Annotated[bool, Parameter(negative="--no-cache")] = True
    "Keep each object's features, so that it is not drawn and encoded again."
