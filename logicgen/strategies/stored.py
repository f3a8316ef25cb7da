"""The migration of recipes that earlier releases stored in their manifests."""

from collections.abc import Mapping
from typing import Any


def upgraded(recipe: Mapping[str, Any]) -> dict[str, Any]:
    """A stored recipe, with the options that give the same rows in this release."""
    recipe = dict(recipe)
    # Before 0.3.0, `wordnet` kept every word unless `exclude_offensive` was set, and then it left
    # out only those that WordNet marks. Every later manifest stores `include_offensive`.
    if recipe.get("strategy") == "wordnet" and "include_offensive" not in recipe:
        excluded = bool(recipe.pop("exclude_offensive", False))
        recipe["include_offensive"] = not excluded
        if excluded:
            recipe["offensive_list"] = 0
    return recipe
