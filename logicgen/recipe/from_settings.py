"""Checking settings as users write them, and turning them into a recipe that can be built."""

import contextlib
import difflib
import itertools
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

from msgspec import Meta

from .. import settings
from ..decoding import decode
from ..errors import UsageError, unknown
from ..logic.keys import POOLS
from ..rows.entailment import GROUPS
from ..settings import MOST_ROWS, flag, option_types, parse_value
from ..strategies.interface import Strategy, TableStrategy
from ..strategies.registry import DEFAULT_STRATEGY, find_strategy, strategy_names
from ..wording.formulas.wording import AnyWording, FormulaWording
from ..wording.frames import Wording
from ..wording.puzzles import PuzzleWording
from .given import Given
from .model import Part, Recipe, pool_of, resized
from .wording import WORDING_KEYS, wording_for

_ALWAYS = ("name", "strategy", "seed", "license")
_SAMPLING = (*POOLS, "splits", "repeats")
_Parts = Annotated[list[dict[str, Any]], Meta(min_length=1, max_length=1000)]
_LAYOUT = "Write each part of a split as a table headed, for example, [[splits.train]]."


def asks_for_tables(values: Mapping[str, Any]) -> bool:
    """Whether these settings' recipe will be of relation rows. It reads no file that they name."""
    strategy = find_strategy(values.get("strategy", DEFAULT_STRATEGY))
    return "splits" not in values and isinstance(strategy, TableStrategy)


def parse_recipe(
    data: Mapping[str, Any],
    flags: Mapping[str, Any],
    wording: AnyWording | None = None,
    *,
    folder: Path = Path(),
) -> Recipe:
    """Read the recipe in `data`, which `flags` override. Given a `wording`, no file is read."""
    given = Given(_snake(data), flags, folder)
    values = given.values
    default = find_strategy(values.get("strategy", DEFAULT_STRATEGY))
    recipe = _heading(values, default.name)
    if asks_for_tables(values):
        _check_keys(given, [*_ALWAYS, *option_types(default.options)], [default.name])
        return replace(recipe, tables=_part(default, given))
    recipe = replace(recipe, splits=_parse_splits(given))
    plugins = {part.strategy: part.plugin for part in recipe.parts}
    options = [name for plugin in plugins.values() for name in option_types(plugin.options)]
    language = _language_of(plugins)
    _check_keys(given, [*_ALWAYS, *_SAMPLING, *WORDING_KEYS[language], *options], list(plugins))
    if not 0 < (total := sum(part.size for part in recipe.parts)) <= MOST_ROWS:
        raise UsageError(
            f"The splits have {total:,} rows in all. Set --train, --validation and --test so that "
            f"they have 1 to {MOST_ROWS:,}."
        )
    is_stored, wording = bool(wording), wording or wording_for(language, given, recipe.parts)
    for split, parts in recipe.splits.items():
        for position, part in enumerate(parts):
            with _located(given, split, position, len(parts)):
                _check_part(split, part, wording)
                if not is_stored and (theory := getattr(wording, "theory", None)):
                    parts[position] = replace(
                        part, options=part.plugin.fitted(part.options, theory)
                    )
    return replace(recipe, wording=wording)


def _heading(values: Mapping[str, Any], default_name: str) -> Recipe:
    name = parse_value(str, values.get("name", default_name), "name")
    if not re.fullmatch(r"\w[\w.-]{0,99}", name):
        raise UsageError(f"A recipe cannot be named {name!r}. Use letters, digits, _ and -.")
    license = parse_value(str, values.get("license", "CC-BY-4.0"), "--license").strip()
    if not (license and license.isprintable()):
        raise UsageError(f"--license {license!r} is no name. Pass one such as MIT.")
    seed = settings.whole_number(values.get("seed", 0), "--seed", 0, 2**63 - 1)
    return Recipe(name=name, seed=seed, license=license, splits={})


def _snake(data: Mapping[str, Any]) -> dict[str, Any]:
    snake: dict[str, Any] = {}
    for key, value in data.items():
        if (name := key.replace("-", "_")) in snake:
            raise UsageError(f"The recipe sets {name} twice, with _ and with -. Keep one.")
        snake[name] = value
    return snake


@contextlib.contextmanager
def _located(given: Given, split: str, position: int, parts: int) -> Iterator[None]:
    """Say which part an error is about, if the user can have meant a particular one."""
    try:
        yield
    except UsageError as error:
        if "splits" not in given.values:
            raise
        part = f"part {position + 1} of " if parts > 1 else ""
        raise UsageError(f"In {part}the recipe's split {split}: {error}") from None


def _check_keys(given: Given, known: Sequence[str], strategies: Sequence[str]) -> None:
    for key in (key for key in given.values if key not in known):
        if key not in given.flags:
            raise unknown("key at the top of the recipe:", key, dict.fromkeys(known))
        flags = dict.fromkeys(name for name in known if name not in ("name", "splits"))
        error = unknown("setting", key, flags)
        raise UsageError(f"{' and '.join(strategies)} cannot take {flag(key)}. {error}")


def _part(strategy: Strategy | TableStrategy, given: Given) -> Part:
    values = given.values
    own = {
        name: given.path(name) if kind is Path else values[name]
        for name, kind in option_types(strategy.options).items()
        if values.get(name) is not None
    }
    options: Any = settings.parse_options(strategy.options, own)
    uninstalled = None if strategy.name in strategy_names() else strategy
    return Part(strategy.name, options, uninstalled=uninstalled)


def _parse_splits(given: Given) -> dict[str, list[Part]]:
    values = given.values
    if any(isinstance(values.get(pool), dict | list) for pool in POOLS):
        raise UsageError(f"At the top of a recipe, a split is a number of rows. {_LAYOUT}")
    sizes = {pool: settings.size(values[pool], flag(pool)) for pool in POOLS if pool in values}
    listed = values.get("splits", {pool: {} for pool in POOLS})
    if not isinstance(listed, dict) or not listed:
        raise UsageError(f"The recipe lists no splits. {_LAYOUT}")
    splits: dict[str, list[Part]] = {}
    for name, entries in listed.items():
        if name not in POOLS:
            _refuse_misplaced(name.replace("-", "_"))
        try:
            entries = decode(_Parts, entries if isinstance(entries, list) else [entries], name)
        except UsageError as error:
            raise UsageError(f"{error} {_LAYOUT}") from None
        pool, parts = pool_of(name), []
        for position, entry in enumerate(entries):
            with _located(given, name, position, len(entries)):
                parts.append(_parse_part(pool, _snake(entry), given))
        splits[name] = resized(parts, sizes[pool]) if pool in sizes else parts
    for pool in sizes.keys() - map(pool_of, splits):
        if sizes[pool]:
            raise UsageError(
                f"The recipe has no {pool} split for {flag(pool)} to resize. Add one, headed "
                f"[[splits.{pool}]], or leave out {flag(pool)}."
            )
    return splits


def _refuse_misplaced(key: str) -> None:
    if key in (*_ALWAYS, *_SAMPLING, *itertools.chain(*WORDING_KEYS.values())):
        raise UsageError(
            f"{key} is a setting of the whole recipe. Move it to the top of the file, above the "
            "first heading in square brackets."
        )


def _parse_part(pool: str, entry: Mapping[str, Any], given: Given) -> Part:
    given = replace(given, written={**given.written, **entry})
    values = given.values
    strategy = find_strategy(values.get("strategy", DEFAULT_STRATEGY), "strategy")
    if not isinstance(strategy, Strategy):
        raise UsageError(
            f"{strategy.name} fixes its own splits, so it cannot be a part of one. "
            f"Build it alone, with --strategy {strategy.name}."
        )
    known = ["strategy", "size", "repeats", *option_types(strategy.options)]
    for key in (key for key in entry if key not in known):
        _refuse_misplaced(key)
        # A misspelt strategy key makes the options of the strategy that was meant look wrong.
        strangers = given.written.keys() - set(known)
        for misspelt in difflib.get_close_matches("strategy", strangers, cutoff=0.75):
            raise unknown("key", misspelt, known)
        raise unknown(f"key for {strategy.name}:", key, known)
    return replace(
        _part(strategy, given),
        size=settings.size(entry.get("size", strategy.sizes[POOLS.index(pool)]), "size"),
        repeats=parse_value(bool, values.get("repeats", strategy.repeats), "repeats"),
    )


def _language_of(plugins: Mapping[str, Strategy]) -> str:
    by_language = {
        "a theory's cases" if plugin.review else plugin.drawn_language: name
        for name, plugin in plugins.items()
    }
    if len(by_language) > 1:
        draws = " and ".join(f"{name} draws {kind}" for kind, name in sorted(by_language.items()))
        raise UsageError(f"{draws}, which have other columns. Build them as separate datasets.")
    return min(by_language)


def _check_part(split: str, part: Part, wording: AnyWording) -> None:
    plugin, options = part.plugin, part.options
    if spare := -part.size % plugin.members:
        raise UsageError(
            f"{part.strategy} draws {GROUPS[plugin.members].name}s, so its rows in {split} must be "
            f"a multiple of {plugin.members}, and not {part.size:,}. Pass one, as in "
            f"--{pool_of(split)} {part.size + spare}."
        )
    # Only a wording from an edited manifest can fail to suit the strategy.
    drawn = plugin.drawn_language, bool(plugin.review)
    if drawn != (wording.language, bool(getattr(wording, "theory", None))) or (
        isinstance(wording, Wording) and plugin.longest(options) > wording.longest
    ):
        raise UsageError(
            f"{part.strategy} draws longer clauses, or another language, than the manifest's "
            "wording can say. Use a manifest that has not been edited."
        )
    words: object = len(wording.vocabulary) or plugin.vocab_size
    if isinstance(wording, PuzzleWording):
        words = wording.of(plugin.name)
    try:
        if part.size and plugin.validate:
            plugin.validate(options, words)
    except UsageError as error:
        # A strategy cannot know that the atoms come from a file, which no flag makes longer.
        if getattr(wording, "source", "built-in") == "built-in" or "--vocab-size" not in str(error):
            raise
        raise UsageError(
            f"{error} The --vocabulary file must have that many: add lines to it, or lower the "
            "setting that needs them."
        ) from None
    if part.size and plugin.needs and isinstance(wording, FormulaWording):
        flags = settings.as_flags(settings.options_to_json(options, changed_only=True))
        for domain in wording.domains:
            domain.require(plugin.needs(options), " ".join([part.strategy, *flags]))
