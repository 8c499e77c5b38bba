"""The recipe, model and precision that an index records and keeps to."""

from dataclasses import dataclass
from typing import Any

from pointspeak.catalog import Catalog
from pointspeak.classifier_file import is_custom, lasting_model_name
from pointspeak.errors import UsageError
from pointspeak.recipes import Recipe, find_recipe


@dataclass(frozen=True, slots=True)
class Method:
    recipe: Recipe
    precision: str

    def record(self) -> dict[str, Any]:
        return {
            "recipe": self.recipe.name,
            "model": lasting_model_name(self.recipe),
            "precision": self.precision,
            "custom": is_custom(self.recipe),
        }


def choose_method(
    catalog: Catalog, recipe: str | Recipe | None, model: str | None, precision: str
) -> Method:
    """The recorded method, or the one asked for if the index has no file yet.

    Asking for another is refused: a slip of the hand should not discard hours of work.
    """
    if catalog.is_empty():
        return Method(find_recipe(recipe, model), precision)
    recorded = catalog.setting("method")
    if not isinstance(recipe, Recipe):
        if recorded["custom"]:
            raise UsageError(f"{catalog.folder} was made with a custom recipe: pass it to Index")
        recipe, model = recipe or recorded["recipe"], model or recorded["model"]
    precision = recorded["precision"] if precision == "auto" else precision
    method = Method(find_recipe(recipe, model), precision)
    for name, value in method.record().items():
        if name != "custom" and value != recorded[name]:
            raise UsageError(
                f"the index {catalog.folder} was made with the {name} {recorded[name]}, not "
                f"{value}: leave that option out, or name a new folder with --index"
            )
    return method
