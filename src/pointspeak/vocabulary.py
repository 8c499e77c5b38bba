"""The labels that are used when the user gives none."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from importlib.resources import files

from pointspeak.encoders.base import Encoder
from pointspeak.prompts.templates import fill_templates
from pointspeak.recipes import Recipe
from pointspeak.scoring import Names


@cache
def vocabulary() -> tuple[str, ...]:
    """Over a thousand names of everyday objects."""
    lines = files("pointspeak").joinpath("vocabulary.txt").read_text("utf-8").splitlines()
    words = (word for line in lines if line[:1] not in ("", "#") for word in line.split(", "))
    return tuple(sorted(word.removesuffix(",") for word in words))


def brief_prompts(labels: Sequence[str]) -> list[list[str]]:
    """One prompt a label, since every new text has to go through the model once."""
    return [fill_templates(label)[:1] for label in labels]


def encode_briefly(recipe: Recipe, encoder: Encoder, labels: Sequence[str]) -> Names:
    """As `Recipe.encode_names`, but with `brief_prompts`."""
    encoded = encoder.encode_texts([text for [text] in brief_prompts(labels)])
    return replace(recipe.encode_names(encoder, labels[:1]), prompts=list(encoded[:, None]))
