"""Finding and reading the TOML of a recipe."""

import re
from pathlib import Path
from typing import Any

from ..decoding import parse_toml
from ..errors import UsageError, unknown
from ..files import TEMPLATES, StrPath
from ..settings import parse_value
from ..text_files import read_text
from ..wording.formulas.domain import is_bare_name
from .from_settings import parse_recipe
from .model import Recipe


def recipe_names() -> list[str]:
    return sorted(file.stem for file in TEMPLATES.glob("recipes/*.toml"))


def make_recipe(recipe: StrPath | None = None, **flags: Any) -> Recipe:
    """Make a recipe from flags, named as keywords, and from the built-in recipe or file, if any.

    An option overrides every part whose strategy has it. A size overrides every split of that
    pool, whose parts keep their proportions. None means that a flag was not given.
    """
    flags = {name: value for name, value in flags.items() if value is not None}
    if recipe is None:
        return parse_recipe({}, flags)
    if "strategy" in flags:
        raise UsageError(
            "A recipe names its own strategies. Pass --recipe or --strategy, not both."
        )
    path = parse_value(Path, recipe, "--recipe")
    if recipe in recipe_names():
        path = TEMPLATES / "recipes" / f"{recipe}.toml"
    elif is_bare_name(path):
        raise unknown("recipe", str(recipe), [*recipe_names(), "FILE.toml"])
    text = read_text(path)
    if text.lstrip().startswith("{"):
        raise UsageError(f"{path} is not TOML. If it is a manifest, pass it to --from-manifest.")
    if not (data := parse_toml(text, path)):
        raise UsageError(f"{path} sets nothing. Save the recipe in it, or leave out --recipe.")
    name = re.sub(r"[^\w.-]+", "-", path.stem).strip(".-")[:100] or "recipe"
    return parse_recipe({"name": name, **data}, flags, folder=path.parent)
