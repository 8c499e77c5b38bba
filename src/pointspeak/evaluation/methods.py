"""Ablations: a recipe with some of its parts swapped."""

from dataclasses import asdict, dataclass, replace
from typing import Any, Literal

from pointspeak.errors import UsageError
from pointspeak.recipes import PromptSet, Recipe, Surface
from pointspeak.render.depth import DepthMaps
from pointspeak.render.projection import RealisticProjection
from pointspeak.render.raytraced import RayTracer
from pointspeak.scoring import ExampleRule, NameRule

RENDERERS = {
    "surface": Surface,
    "raytraced": RayTracer,
    "projection": RealisticProjection,
    "depth": DepthMaps,
}
# The paper draws real scans with larger spheres.
SCANOBJECTNN_RADIUS_FACTOR = 2.5


@dataclass(frozen=True, kw_only=True)
class Changes:
    """Parts to use in place of a recipe's own.

    Attributes:
        renderer: Shaded surfaces, PointBLIP's spheres, PointCLIP V2's realistic projection or
            PointCLIP's raw depth maps.
        prompts: Generic sentences, bare names, or names with comparative descriptions.
        name_rule: How pictures are compared with prompts.
        example_rule: How pictures are compared with examples.
        regions: Have a one-feature model give features for regions of each picture too.
        samples: Paths traced for each pixel, in place of the paper's 256.
        radius_factor: Sphere radius over point spacing, in place of 1, or 2.5 for ScanObjectNN.
    """

    renderer: Literal["surface", "raytraced", "projection", "depth"] | None = None
    prompts: PromptSet | None = None
    name_rule: NameRule | None = None
    example_rule: ExampleRule | None = None
    regions: bool = False
    samples: int | None = None
    radius_factor: float | None = None

    def apply(self, recipe: Recipe, dataset: str) -> Recipe:
        parts = self.differences(recipe)
        tracing = {key: parts.pop(key) for key in ("samples", "radius_factor") if key in parts}
        renderer = RENDERERS[parts.pop("renderer")]() if "renderer" in parts else recipe.renderer
        if isinstance(renderer, RayTracer):
            if dataset.startswith("scanobjectnn"):
                tracing.setdefault("radius_factor", SCANOBJECTNN_RADIUS_FACTOR)
            renderer = replace(renderer, **tracing)
        elif tracing:
            raise UsageError("--samples and --radius-factor are for ray-traced pictures only")
        return replace(recipe, renderer=renderer, **parts)

    def differences(self, recipe: Recipe) -> dict[str, Any]:
        """The changes that do change `recipe`."""
        names = {kind: name for name, kind in RENDERERS.items()}
        own = asdict(recipe) | {"renderer": names.get(type(recipe.renderer))}
        return {
            part: value
            for part, value in asdict(self).items()
            if value is not None and value is not False and value != own.get(part)
        }
