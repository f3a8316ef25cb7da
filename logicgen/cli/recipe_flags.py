"""The flags that make a recipe: the common ones, and those of the strategies' options."""

import contextlib
import dataclasses
import itertools
from typing import Any

import click

from ..errors import LogicgenError
from ..settings import Range, flag, is_repeatable, option_types, options_to_json
from ..strategies.registry import DEFAULT_STRATEGY, load_strategy, strategy_names

_COMMON = (
    ("strategy", "NAME", "See `logicgen strategies`.  [default: sat]"),
    ("recipe", "NAME|FILE", "Build several parts and splits. Other flags override it."),
    ("train", "ROWS", "As in 100000, 100k or 2M; 0 leaves the split out.  [default: 100k]"),
    ("validation", "ROWS", "[default: 20k]"),
    ("test", "ROWS", "[default: 10k]"),
    ("seed", "N", "[default: 0]"),
    ("vocab_size", "N", "Atoms in the vocabulary.  [default: by strategy]"),
    ("vocabulary", "FILE", "Your own properties or phrases.  [default: the built-in neutral]"),
    (
        "vocabulary_columns",
        "NAMES",
        "What the file's columns hold: in order, as in person,property, or by their headers, as in "
        "person=Name,property=Trait.",
    ),
    (
        "domain",
        "NAME|FILE",
        "The words for formulas: a built-in domain, such as people, machines, workplace or "
        "invented, or a TOML file. A strategy of puzzles may have domains of its own kind. Repeat "
        "the flag for more.  [default: the strategy's own]",
    ),
    ("theory", "FILE", "Your own rules, as TOML, or handbook for the example.  [scenarios]"),
    (
        "templates",
        "NAME|DIR",
        "paper, varied-2, symbolic or your own. For formulas, english, everyday or symbolic.  "
        "[default: by strategy]",
    ),
    ("license", "NAME", "For the card.  [default: CC-BY-4.0]"),
)


def _option(name: str, kind: Any, metavar: str, help: str) -> click.Option:
    if kind is bool:
        return click.Option([f"{flag(name)}/{flag('no_' + name)}", name], default=None, help=help)
    repeats = is_repeatable(kind)
    return click.Option([flag(name), name], multiple=repeats, metavar=metavar, help=help)


def _strategy_flags(chosen: str) -> list[click.Option]:
    """Make one flag for each option name, whose help lists the strategies that have it."""
    declared: dict[str, list[tuple[str, Any, str, Any]]] = {}
    for strategy in strategy_names():
        # A broken plugin fails when it is chosen or listed. It need not stop the others.
        with contextlib.suppress(*[LogicgenError] * (strategy != chosen)):
            options = load_strategy(strategy).options
            defaults, kinds = options_to_json(options()), option_types(options)
            for field in dataclasses.fields(options):
                own = kinds[field.name], field.metadata.get("help", ""), defaults.get(field.name)
                declared.setdefault(field.name, []).append((strategy, *own))
    flags = []
    for name, users in declared.items():
        # Where types disagree, the chosen strategy's wins, or else the one that takes the most.
        ranks = [(s == chosen, is_repeatable(kind), kind is not bool) for s, kind, *_ in users]
        _, kind, help, _ = users[ranks.index(max(ranks))]
        shown = "; ".join(s if value in (None, []) else f"{s}: {value}" for s, *_, value in users)
        metavar = "RANGE" if kind is Range else "VALUE"
        flags.append(_option(name, kind, metavar, f"{help}  [{shown}]"))
    return flags


class RecipeCommand(click.Command):
    """A command that also takes those flags. The ones not given reach it as None."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self._fixed = [
            *(_option(n, tuple[str, ...] if n == "domain" else str, *rest) for n, *rest in _COMMON),
            _option("repeats", bool, "", "Let a problem recur in a split.  [default: by strategy]"),
            *self.params,
        ]

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        words = itertools.chain.from_iterable(word.split("=", 1) for word in args)
        chosen = dict(itertools.pairwise(words)).get("--strategy", DEFAULT_STRATEGY)
        taken = {option.name for option in self._fixed}
        self.params = self._fixed + [f for f in _strategy_flags(chosen) if f.name not in taken]
        return super().parse_args(ctx, args)

    def invoke(self, ctx: click.Context) -> Any:
        # A flag that one strategy repeats may be a plain one to another, in a recipe.
        for name, value in ctx.params.items():
            if isinstance(value, tuple) and len(value) < 2:
                ctx.params[name] = value[0] if value else None
        return super().invoke(ctx)
