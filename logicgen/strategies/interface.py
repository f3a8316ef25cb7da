"""What a strategy is. Ours and other packages' are declared alike.

A sampler proposes problems; only the solver labels them.
"""

import contextlib
import functools
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import InitVar, dataclass, field
from pathlib import Path
from typing import Any, Literal

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from ..errors import UsageError
from ..logic.formulas.batch import Formulas
from ..rng import Random, Seeds, seeds_at
from ..rows.row_type import Column, Failure, Row
from ..settings import MOST_LITERALS, Range
from ..wording.formulas.domain import Needs
from ..wording.formulas.theory import Theory
from ..wording.formulas.wording import DEFAULT_DOMAINS, PACKS
from ..wording.puzzles import Domains

ANY_CUT = -1
NO_TIER = -1
_LOOKS = (8, 4096)


class RefusedFormulaError(UsageError):
    """A strategy drew a formula that cannot be taken, which at least shows its language."""


@dataclass(frozen=True)
class Candidates:
    """One candidate for each seed: a problem, or the members of a pair or trio in a row."""

    batch: Any
    """A `Batch` of clauses, `Formulas`, `Scenarios` or `Puzzles`."""
    tiers: NDArray[np.integer] | None = None
    """For each candidate, its tier, or NO_TIER."""
    variants: NDArray[np.integer] | None = None
    """For each candidate, an index into the strategy's `variants`."""
    kept: NDArray[np.bool_] | None = None
    """False for a draw that failed. Its problems may be anything with a hypothesis, even empty."""
    cuts: NDArray[np.int8] | None = None
    """For each clause, how many of its literals come before "then", or ANY_CUT."""
    styles: NDArray[np.uint32] | None = None
    """For each clause, a random number. Clauses of one length, cut and style get the same form."""
    columns: Mapping[str, pa.Array] = field(default_factory=dict)
    """For each problem, the values of the strategy's own columns."""
    vet: Callable[[NDArray[np.integer], NDArray[np.int8]], NDArray[np.bool_]] | None = None
    """For formulas, a costly test that only the candidates about to be taken must pass. It gets
    their places in this batch, and for each a row of the codes of its members' verdicts."""


@dataclass(frozen=True)
class Stratum:
    """A sort of candidate that gets a fixed share of the rows. Others are dropped."""

    labels: tuple[int, ...] = ()
    """The labels of the candidate's problems, in any order: (0,), (1,), (0, 1) or (0, 0, 1).
    A puzzle has none."""
    tier: int | None = None
    variant: str | None = None
    share: int = 1


def half_and_half(options: object, pool: str) -> Sequence[Stratum]:
    return Stratum((0,)), Stratum((1,))


def each_tier(tiers: Range, labels: Sequence[tuple[int, ...]] = ((0,), (1,))) -> list[Stratum]:
    """Equal shares for each tier and label. Pairs take `labels=[(0, 1)]`, and puzzles `[()]`."""
    return [Stratum(group, tier) for tier in range(tiers.low, tiers.high + 1) for group in labels]


def screen_by_tier(option: str) -> Callable[..., tuple[NDArray[np.bool_], int]]:
    """The `screen` of a sampler whose first random number is the tier, from this option's range."""

    def screen(options: Any, seeds: Seeds, strata: Sequence[Stratum]) -> tuple[Any, int]:
        drawn = [Random(seed).between(*getattr(options, option)) for seed in seeds.tolist()]
        return np.isin(drawn, [stratum.tier or 0 for stratum in strata]), 0

    return screen


@dataclass(frozen=True, kw_only=True)
class Strategy:
    """A distribution of entailment problems, or of puzzles."""

    name: str
    summary: str
    """One sentence, for `logicgen strategies` and the card."""
    options: type
    """A frozen dataclass whose fields, made with `option`, become flags."""
    sample: Callable[[Any, Any, Seeds], Candidates]
    """Takes the options, the vocabulary's size and seeds. A candidate may use only its own seed.
    For puzzles, the domains stand in place of the vocabulary's size, here and in `validate`."""
    longest: Callable[[Any], int] = field(default=lambda options: MOST_LITERALS)
    """The most literals in a clause, given the options. Only clauses have a use for it."""
    language: Literal["clauses", "formulas", "puzzles"] | None = "clauses"
    """What the sampler draws. With None, logicgen finds out from its first draws."""
    needs: Callable[[Any], Needs] | None = None
    """For formulas: the most words that a candidate takes from a domain, given the options."""
    validate: Callable[[Any, Any], None] | None = None
    """Takes the options and the vocabulary's size. Raises UsageError if they cannot be met."""
    strata: Callable[[Any, str], Sequence[Stratum]] = half_and_half
    """Takes the options and a pool's name, and lists the strata that get rows."""
    screen: Callable[[Any, Seeds, Sequence[Stratum]], tuple[NDArray[np.bool_], int]] | None = None
    """Skips candidates where a stratum is rare. It takes the options, seeds and the strata not yet
    full. It returns false for seeds that surely give none of those, and the literals it drew."""
    patience: int = 0
    """The draws that each stratum gets, however costly, before a build may give up on it."""
    members: int = 1
    """The problems in a candidate, which get one split and one shard. Two get a `pair` column.
    Three must be in formulas, have one of each verdict, and get a `trio` column."""
    pairs: InitVar[bool] = False
    """Another way to say `members=2`."""
    trios: InitVar[bool] = False
    """Another way to say `members=3`."""
    pooled_by_predicates: bool = False
    """For trios whose members share only their premises' predicates, which then decide the pool."""
    variants: tuple[str, ...] = ()
    """Names that stand in the `strategy` column in place of the strategy's own."""
    columns: tuple[Column, ...] = ()
    check: Callable[[Sequence[Row], Any], Iterable[str]] | None = None
    """For `verify`: takes one candidate's rows and the wording, and yields each broken promise."""
    read: Callable[[Row, Domains], Sequence[str]] | None = None
    """For `verify`, of puzzles: takes a row's premises, question and own columns, and the domains.
    It returns the formula that each premise says, or raises ValueError."""
    load_domain: Callable[[str | Path], dict[str, Any]] | None = None
    """For puzzles: the JSON data, with a "name", of a built-in domain or of a user's file."""
    review: Callable[[Theory], Theory] | None = None
    """For a strategy that draws `Scenarios` from --theory: it checks the theory and adds remarks.
    The theory then stands in place of the vocabulary's size."""
    fitted: Callable[[Any, Theory], Any] = field(default=lambda options, theory: options)
    """Takes the options and the theory, and fills in the defaults that depend on the theory."""
    in_turn: bool = False
    """The seeds are consecutive numbers, so that the sampler can take its subjects in turn."""
    truth_words: tuple[tuple[str, str], ...] = (("false", "false"), ("true", "true"))
    """For worked replies to puzzles: what a bare name is if false and if true, with the plurals."""
    vocab_size: int = 25
    vocabulary: Literal["neutral"] | None = "neutral"
    """The default --vocabulary, of which there is one built in. None means the same."""
    templates: str = PACKS[0]
    """For formulas, the default --templates."""
    domains: tuple[str, ...] = DEFAULT_DOMAINS
    """The default --domain, for formulas and for puzzles with a `load_domain`."""
    sizes: tuple[int, int, int] = (100_000, 20_000, 10_000)
    """The default rows of train, validation and test."""
    repeats: bool = False
    compiled: bool = True
    """The sampler releases the GIL, so that threads can run it."""
    citations: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()
    """Paragraphs for the card: the construction, what `tier` means, and limitations."""
    known_shortcuts: str = ""
    """A warning for the card, of tricks that are known to work and that `audit` may miss."""
    probes: Mapping[str, Callable[[Row], int | str]] = field(default_factory=dict, hash=False)
    """For `audit`: shortcuts by name. Each guesses the label, or the verdict, of a row of which it
    sees the clauses or formulas and the tier."""
    partial_reasoners: Mapping[str, Callable[[Row], int | str]] = field(
        default_factory=dict, hash=False
    )
    """As `probes`, for guesses that follow the proof but skip a check. They are reported apart."""

    def __post_init__(self, pairs: bool, trios: bool) -> None:
        if pairs or trios:
            object.__setattr__(self, "members", 3 if trios else 2)

    @functools.cached_property
    def drawn_language(self) -> str:
        if self.language:
            return self.language
        # A sampler that fails here is reported by the build, with the user's own settings.
        with contextlib.suppress(Exception):
            if self.validate:
                self.validate(self.options(), self.vocab_size)
            for count in _LOOKS:
                seeds = seeds_at(0, np.arange(count))
                try:
                    drawn = self.sample(self.options(), self.vocab_size, seeds)
                except RefusedFormulaError:
                    return "formulas"
                if drawn.kept is None or drawn.kept.any():
                    return "formulas" if isinstance(drawn.batch, Formulas) else "clauses"
        return "clauses"


@dataclass(frozen=True, kw_only=True)
class Tables:
    """Finished relation rows."""

    splits: Mapping[str, pa.Table]
    labels: tuple[str, ...]
    columns: tuple[Column, ...]
    """Those of each table, in order: `id`, `left`, `right`, `label`, `text` and any others."""
    notes: tuple[str, ...] = ()
    """Paragraphs for the card."""
    notice: str = ""
    """A licence notice that the data must carry."""


@dataclass(frozen=True, kw_only=True)
class TableStrategy:
    """A source of relation rows, which fixes its own splits."""

    name: str
    summary: str
    options: type
    tables: Callable[[Any, int], Tables]
    """Takes the options and the seed, and makes the rows."""
    check: Callable[[Tables, Any], Iterable[Failure | str]] | None = None
    """For `verify`: takes the stored rows and the options, and yields a `Failure` for each fault.
    A plain sentence is no fault: it says what cannot be checked on this machine."""
    citations: tuple[str, ...] = ()
    floors: Callable[[Any], Mapping[str, float]] | None = None
    """For `validate`: each model's least accuracy under these options, where that is known."""


def require_atoms(needed: int, vocab_size: int, setting: str) -> None:
    """Refuse a `setting`, written as the user would, that needs more atoms than there are."""
    if needed > vocab_size:
        raise UsageError(
            f"{setting} needs at least {needed} atoms, but the vocabulary has {vocab_size}. "
            f"Pass --vocab-size {needed} or more."
        )


def in_listed_order(given: Collection[str], choices: Sequence[Any], flag: str) -> tuple[Any, ...]:
    """A repeated flag's values. The options name the random stream, so order must not count."""
    if not given:
        raise UsageError(f"{flag} names nothing. Choose from: {', '.join(choices)}.")
    return tuple(choice for choice in choices if choice in given)
