"""Relations between WordNet's single-word nouns, as in section 3 of Bowman et al. (2015).

Each term is a hyponym of all its ancestors, and they are its hypernyms. Two terms with a direct
hypernym in common are coordinate. Terms are always handled in alphabetical order, so that the
rows do not depend on the offsets in one copy of WordNet.
"""

from collections import deque
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import combinations
from pathlib import Path
from typing import Literal, NamedTuple

import numpy as np
import pyarrow as pa

from ...errors import UsageError
from ...rng import Random, stream_key
from ...rows.relation import relation_table
from ...settings import option
from ..citations import BOWMAN, MILLER
from ..interface import Tables, TableStrategy
from .checks import WORDNET_COLUMNS, check_wordnet
from .database import Nouns, read_nouns, version_in
from .offensive import EDITIONS, offensive_words

LABELS = ("hypernym", "hyponym", "coordinate")
HYPERNYM, HYPONYM, COORDINATE = range(3)
# The paper keeps 9,522 coordinate rows beside 13,625 hyponym rows. Other roots keep that ratio.
_COORDINATE_RATIO = Fraction(9_522, 13_625)
_PARTS = 10

Taxonomy = Mapping[str, Sequence[str]]
"""The direct hyponyms of each term."""


class Fact(NamedTuple):
    label: int
    path: tuple[str, ...]

    @property
    def mirror(self) -> "Fact":
        return Fact((HYPONYM, HYPERNYM, COORDINATE)[self.label], self.path[::-1])


@dataclass(frozen=True)
class WordNetOptions:
    root: str = option("organism.n.01", "The noun synset below which terms are taken.")
    fold: int = option(0, "Which of five disjoint tenths of the rows is test.", least=0, most=4)
    train_fraction: float = option(1.0, "The share of the other rows to keep.", least=0, most=1)
    split_by: Literal["row", "pair"] = option(
        "pair", "pair keeps a row and its mirror image in one split; row is the paper's split."
    )
    wordnet: Path | None = option(None, "The folder that holds data.noun and index.noun.")
    include_offensive: bool = option(False, "Keep slurs and obscenities, as the paper does.")
    offensive_list: int = option(
        len(EDITIONS),
        "The edition of our list of slurs that WordNet does not mark, to rebuild older rows.",
        least=0,
        most=len(EDITIONS),
    )

    def excluded(self, nouns: Nouns) -> set[str]:
        return set() if self.include_offensive else offensive_words(nouns, self.offensive_list)


def _tables(options: WordNetOptions, seed: int) -> Tables:
    nouns = read_nouns(options.wordnet)
    root, excluded = nouns.find(options.root), options.excluded(nouns)
    if (word := nouns.synsets[root].lemmas[0]) in excluded:
        raise UsageError(
            f"A sense of {word!r} is offensive, so --root {options.root} itself would be left "
            "out. Choose another root, or pass --include-offensive."
        )
    taxonomy = _taxonomy(nouns, root, excluded)
    facts = [fact for term in taxonomy for fact in _descendants(taxonomy, term)]
    wanted = round(len(facts) * _COORDINATE_RATIO / 2)
    facts += _siblings(taxonomy, facts, wanted, Random(stream_key(seed, "wordnet", "siblings")))
    if len(facts) < _PARTS:
        raise UsageError(
            f"--root {options.root} has {len(facts)} related pairs of single-word nouns, and the "
            f"folds need {_PARTS}. Choose a more general root, such as animal.n.01."
        )
    splits = _split(facts, options, seed)
    notes = (
        f"The terms are {len(taxonomy):,} nouns from WordNet {version_in(nouns.notice)}, each a "
        "single word in its first sense. "
        "In a hypernym row, left is the more general term, at any distance; "
        "in a hyponym row, right is. In a coordinate row the two have a direct hypernym in "
        "common; large groups of such siblings are thinned.",
        "A row and its mirror image, with left and right exchanged, are in the same split."
        if options.split_by == "pair"
        else "The split is the paper's, by rows, so a test row may have its mirror image, with "
        "left and right exchanged, in train. With all training data, about nine in ten do.",
        "WordNet lists offensive words for people, and they are not filtered out."
        if options.include_offensive
        else _exclusions(_taxonomy(nouns, root, ()), taxonomy, excluded, options.offensive_list),
    )
    tables = {name: _table(list(taxonomy), rows) for name, rows in splits.items()}
    return Tables(
        splits=tables, labels=LABELS, columns=WORDNET_COLUMNS, notes=notes, notice=nouns.notice
    )


def _exclusions(whole: Taxonomy, kept: Taxonomy, excluded: Collection[str], edition: int) -> str:
    count = sum(term in excluded for term in whole)
    listed = ", or that are on logicgen's own, model-written list of such words" if edition else ""
    return (
        "Left out are the terms that WordNet marks as a slur, disparaging or obscene in any sense "
        f"as a noun{listed} ({count:,}), and those that lie only below them "
        f"({len(whole) - len(kept) - count:,}). Other words that give offence may remain."
    )


def _taxonomy(nouns: Nouns, root: str, excluded: Collection[str]) -> Taxonomy:
    """Descend from the root, entering only synsets that are the first sense of a single word."""

    def word(offset: str) -> str | None:
        lemma = nouns.synsets[offset].lemmas[0]
        usable = "_" not in lemma and lemma not in excluded
        return lemma if usable and nouns.senses[lemma][0] == offset else None

    # A root that no single word names, such as plant.n.02, keeps the name of its synset.
    lemma = nouns.synsets[root].lemmas[0]
    waiting = [(word(root) or f"{lemma}.n.{nouns.senses[lemma].index(root) + 1:02}", root)]
    taxonomy = {}
    while waiting:
        term, offset = waiting.pop()
        below = {name: each for each in nouns.synsets[offset].hyponyms if (name := word(each))}
        taxonomy[term] = sorted(below)
        waiting += [child for child in below.items() if child[0] not in taxonomy]
    return dict(sorted(taxonomy.items()))


def _descendants(taxonomy: Taxonomy, top: str) -> list[Fact]:
    """That `top` is a hypernym of each term below it, found breadth first."""
    paths: dict[str, tuple[str, ...]] = {}
    waiting: deque[tuple[str, ...]] = deque([(top,)])
    while waiting:
        path = waiting.popleft()
        for child in taxonomy[path[-1]]:
            if child not in paths:
                paths[child] = (*path, child)
                waiting.append(paths[child])
    if top in paths:
        raise UsageError(
            f"This copy of WordNet is damaged: {top!r} is its own hyponym. Install it again."
        )
    return [Fact(HYPERNYM, path) for path in paths.values()]


def _siblings(taxonomy: Taxonomy, others: Sequence[Fact], count: int, rng: Random) -> list[Fact]:
    """`count` pairs of siblings. Among n siblings, a pair's chance is min(1, c/n²).

    Each pair draws a priority n² × u, and the lowest are kept: c is whatever gives the count.
    """
    taken = {frozenset((fact.path[0], fact.path[-1])) for fact in others}
    drawn = []
    for parent, children in sorted(taxonomy.items(), key=lambda family: len(family[1])):
        for a, b in combinations(children, 2):
            if (pair := frozenset((a, b))) not in taken:
                taken.add(pair)
                drawn.append((len(children) ** 2 * rng.below(2**32), (a, parent, b)))
    return [Fact(COORDINATE, path) for _, path in sorted(drawn)[:count]]


def _split(facts: Sequence[Fact], options: WordNetOptions, seed: int) -> dict[str, list[Fact]]:
    """Every fold and fraction cuts one same order: folds are disjoint, and fractions nested."""
    groups = [[fact, fact.mirror] for fact in facts]
    if options.split_by == "row":
        groups = [[fact] for group in groups for fact in group]
    rng = Random(stream_key(seed, "wordnet", "folds"))
    rng.shuffle(groups)
    size = len(groups) // _PARTS
    start = options.fold * size
    # Starting after the fold gives the small fractions of different folds different rows.
    rest = groups[start + size :] + groups[:start]
    kept = round(len(rest) * options.train_fraction)
    if not kept:
        raise UsageError(
            f"--train-fraction {options.train_fraction:g} leaves no training row. "
            f"Pass {1 / len(rest):.2g} or more."
        )
    splits = {}
    for name, chosen in (("train", rest[:kept]), ("test", groups[start : start + size])):
        splits[name] = [fact for group in chosen for fact in group]
        Random(stream_key(seed, "wordnet", name)).shuffle(splits[name])
    return splits


def _table(terms: Sequence[str], facts: Sequence[Fact]) -> pa.Table:
    number = {term: i for i, term in enumerate(terms)}
    rows = np.array([(number[path[0]], label, number[path[-1]]) for label, path in facts])
    paths = pa.array([fact.path for fact in facts], pa.list_(pa.string()))
    return relation_table(terms, LABELS, *rows.T, path=paths)


def _floors(options: WordNetOptions) -> dict[str, float]:
    """Below what the models get on all of the default root, and above the best probe."""
    if (options.root, options.train_fraction) != (WordNetOptions.root, 1):
        return {}
    return dict.fromkeys(("ntn", "nn"), 0.99 if options.split_by == "row" else 0.95)


STRATEGY = TableStrategy(
    name="wordnet",
    summary="Hypernyms, hyponyms and coordinate terms among WordNet's nouns (Bowman et al. 2015).",
    options=WordNetOptions,
    tables=_tables,
    check=lambda rows, options: check_wordnet(
        rows.splits,
        rows.labels,
        rows.notice,
        by_pair=options.split_by == "pair",
        whole=options.train_fraction == 1,
        excluded=options.excluded,
    ),
    citations=(BOWMAN, MILLER),
    floors=_floors,
)
