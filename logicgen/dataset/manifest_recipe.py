"""What a manifest records of its recipe, and the rows that follow from that."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from ..errors import UsageError
from ..recipe import Recipe, parse_recipe, pool_of
from ..recipe.from_settings import asks_for_tables
from ..rows.kinds import RELATIONS
from ..settings import flag
from ..strategies.interface import Strategy, Stratum, TableStrategy
from ..strategies.quotas import quotas
from ..strategies.stored import upgraded
from .manifest import Manifest, PartInfo, Share

_AGAIN = "Download or build the dataset again."

Cell = tuple[str, int | None, int | None]
"""A row's strategy, tier and label. A puzzle has no label."""


def stored_recipe(manifest: Manifest, /, **settings: Any) -> Recipe:
    """The recipe in a manifest, which may be a stranger's and so may name no file.

    The user's `settings` may add where a file lies and a strategy object, and nothing else.
    """
    stored = upgraded(manifest.recipe)
    is_object = isinstance(settings.get("strategy"), Strategy | TableStrategy)
    own = {"strategy": settings.pop("strategy")} if is_object else {}
    if asks_for_tables(stored | own) != (manifest.kind is RELATIONS):
        raise UsageError(f"The manifest's recipe is not one for {manifest.row_type} rows. {_AGAIN}")
    wording = None if manifest.kind is RELATIONS else manifest.wording
    recipe = parse_recipe(stored, own, wording)
    if any(
        getattr(part.options, name, None) != getattr(type(part.options), name, None)
        for part in recipe.parts
        for name in recipe.path_options
    ):
        raise UsageError(f"The manifest's recipe names a file, which none may. {_AGAIN}")
    flags = {name: value for name, value in settings.items() if value is not None}
    if fixed := flags.keys() - recipe.path_options:
        raise UsageError(f"--from-manifest fixes every setting. Leave out {flag(min(fixed))}.")
    return parse_recipe(stored, own | flags, wording) if flags else recipe


def declare_parts(recipe: Recipe, split: str) -> list[PartInfo]:
    """Describe each of the split's parts that has rows, with its strata, as a manifest does."""
    declared = []
    for part in recipe.splits.get(split, ()):
        if part.size:
            shares = [
                Share(each.variant or part.strategy, each.tier, sorted(each.labels), each.share)
                for each in part.strata(pool_of(split))
            ]
            declared.append(PartInfo(part.strategy, part.size, part.repeats, shares))
    return declared


def expected_rows(parts: Sequence[PartInfo]) -> Counter[Cell]:
    """How many rows a split with these parts has in each cell."""
    expected: Counter[Cell] = Counter()
    for position, part in enumerate(parts):
        strata = [Stratum(tuple(share.labels), share=share.share) for share in part.shares]
        counts = quotas(strata, part.rows // part.shares[0].members, position)
        for share, count in zip(part.shares, counts, strict=True):
            for label in share.labels or (None,):
                expected[share.strategy, share.tier, label] += count
    return expected
