"""A recipe: the builder's only input. Flags, a TOML file and a manifest all become one."""

from .from_settings import parse_recipe
from .from_toml import make_recipe, recipe_names
from .model import SHARD_ROWS, Part, Recipe, pool_of, resized, step_of

__all__ = [
    "SHARD_ROWS",
    "Part",
    "Recipe",
    "make_recipe",
    "parse_recipe",
    "pool_of",
    "recipe_names",
    "resized",
    "step_of",
]
