"""Recipes: which pictures, model, prompts and scoring rules make up a method.

A recipe is plain data, so an ablation is `dataclasses.replace(RECIPES["pointblip"], ...)`.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

from pointspeak.embedders.base import Embedder
from pointspeak.embedders.published import PublishedEmbedder, Renderer
from pointspeak.encoders import BLIP2_MODEL, DEFAULT_MODEL, load_encoder
from pointspeak.encoders.base import Encoder
from pointspeak.errors import UsageError
from pointspeak.pointnets.checkpoint import is_checkpoint
from pointspeak.pointnets.trained import TrainedModel, load_trained
from pointspeak.prompts.templates import fill_templates, spoken
from pointspeak.prompts.vocabulary import everyday_prompts
from pointspeak.render.projection import RealisticProjection
from pointspeak.render.raytraced import RayTracer
from pointspeak.scoring import ExampleRule, Examples, NameRule, Names, Scorer

type RecipeName = Literal["default", "fast", "pointblip", "pointclip-v2"]
type PromptSet = Literal["templates", "names", "comparative"]


@dataclass(frozen=True, slots=True)
class Surface:
    """Pictures of the shaded surface, which is recovered first if the shape is a cloud."""

    fast: bool = False


@dataclass(frozen=True, slots=True, kw_only=True)
class Recipe:
    """One method of naming shapes.

    Attributes:
        name: What results and saved classifiers call it.
        renderer: How a shape is drawn.
        model: An image-text model's hub name or folder, or a trained point network's checkpoint,
            which takes the place of the pictures too.
        merge_blank: Merge a picture's blank patches, which makes the model faster.
        regions: Have the model give features for regions of each picture too.
        prompts: Generic sentences around each label, the bare label, or the label with
            PointBLIP's comparative descriptions. The user's descriptions are added to any.
        name_rule: How pictures are compared with prompts.
        example_rule: How pictures are compared with examples.
    """

    name: str
    renderer: Surface | Renderer = Surface()
    model: str = DEFAULT_MODEL
    merge_blank: bool = False
    regions: bool = False
    prompts: PromptSet = "templates"
    name_rule: NameRule = "pooled"
    example_rule: ExampleRule = "discriminant"

    def embedder(self, encoder: Encoder) -> Embedder:
        if isinstance(encoder, TrainedModel):
            return encoder
        if isinstance(self.renderer, Surface):
            from pointspeak.embedders.surface import SurfaceEmbedder

            return SurfaceEmbedder(encoder, fast=self.renderer.fast)
        return PublishedEmbedder(encoder, self.renderer)

    def encoder(self, *, device: str = "auto", precision: str = "auto") -> Encoder:
        if is_checkpoint(self.model):
            if not isinstance(self.renderer, Surface) or self.regions:
                raise UsageError(
                    f"{self.model} is a point network, which sees no pictures: "
                    "use it with the default recipe"
                )
            return load_trained(self.model, device, precision)
        return load_encoder(
            self.model,
            device=device,
            precision=precision,
            merge_blank=self.merge_blank,
            regions=self.regions,
        )

    def encode_names(
        self,
        encoder: Encoder,
        labels: Sequence[str],
        descriptions: Mapping[str, Sequence[str]] | None = None,
    ) -> Names:
        """The text features of `labels`, with any `descriptions` of them."""
        prompts = self.prompt_texts(labels, descriptions or {})
        if isinstance(encoder, TrainedModel):
            return Names.encode(encoder, prompts, [])
        return Names.encode(encoder, prompts, everyday_prompts())

    def scorer(self, names: Names | None = None, examples: Examples | None = None) -> Scorer:
        # A trained network's features carry its own calibration.
        name_rule = "pooled" if is_checkpoint(self.model) else self.name_rule
        return Scorer(names, examples, name_rule=name_rule, example_rule=self.example_rule)

    def prompt_texts(
        self, labels: Sequence[str], descriptions: Mapping[str, Sequence[str]]
    ) -> list[list[str]]:
        """The texts that stand for each label."""
        own = [list(descriptions.get(label, ())) for label in labels]
        match self.prompts:
            case "templates" if is_checkpoint(self.model):
                generic = [*map(load_trained(self.model).prompts, labels)]
            case "templates":
                generic = [fill_templates(label) for label in labels]
            case "names":
                generic = [[spoken(label)] for label in labels]
            case "comparative":
                from pointspeak.prompts.comparative import comparative_prompts

                # The user's descriptions take the place of the shipped ones.
                shipped = zip(comparative_prompts(labels), own, strict=True)
                generic = [prompts[:1] if texts else prompts for prompts, texts in shipped]
        return [prompts + texts for prompts, texts in zip(generic, own, strict=True)]


RECIPES: Mapping[str, Recipe] = {
    recipe.name: recipe
    for recipe in (
        Recipe(name="default", merge_blank=True, name_rule="calibrated"),
        Recipe(name="fast", merge_blank=True, renderer=Surface(fast=True), name_rule="calibrated"),
        Recipe(
            name="pointblip",
            renderer=RayTracer(),
            model=BLIP2_MODEL,
            prompts="comparative",
            name_rule="max-max",
            example_rule="max-min",
        ),
        Recipe(name="pointclip-v2", renderer=RealisticProjection(), example_rule="pooled"),
    )
}


def find_recipe(recipe: str | Recipe | None, model: str | None = None) -> Recipe:
    """The recipe of that name, with its model replaced if one is given."""
    recipe = recipe or "default"
    if isinstance(recipe, str):
        if recipe not in RECIPES:
            raise UsageError(f"there is no recipe {recipe!r}; choose from {', '.join(RECIPES)}")
        recipe = RECIPES[recipe]
    if model is not None and is_checkpoint(model):
        # Saved classifiers and indexes are opened from other folders.
        model = str(Path(model).expanduser().absolute())
    return recipe if model is None else replace(recipe, model=model)
