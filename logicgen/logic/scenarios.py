"""Scenarios: facts and a question, which are put to the rules of one theory."""

import hashlib
import itertools
import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from .batch import Ints, starts_of
from .formulas.notation import NAME
from .formulas.tree import Formula
from .keys import POOL_PERCENTS, Keys

_NAME = re.compile(f"({NAME.pattern})")
_DISTINCTNESS = re.compile(rf"{NAME.pattern} ≠ {NAME.pattern}( ∧ |$)")
_POOL_AT = [pool for pool, percent in enumerate(POOL_PERCENTS) for _ in range(percent)]


class Scenario(NamedTuple):
    """One row. Rules are given by their places in the theory."""

    shown: Sequence[int]
    facts: Sequence[Formula]
    hypothesis: Formula
    needed: Sequence[int]
    grounds: Sequence[int]
    """The places of facts that suffice for the verdict."""
    follows: bool | None
    """True if the needed rules prove the hypothesis, False if they disprove it, and else None."""
    cast: Sequence[str]
    """The individuals of the worlds in which the sampler found it possible."""


@dataclass(frozen=True)
class Scenarios:
    """A batch. The members of a draw that failed are None."""

    members: Sequence[Scenario | None]

    @property
    def problem_starts(self) -> Ints:
        return starts_of([1 + len(each.facts) if each else 1 for each in self.members])

    @property
    def text(self) -> pa.StringArray:
        return pa.array([repr(each) for each in self.members])


class Hasher:
    """The ids and pools of one theory's scenarios. They never change.

    The first hash ignores the order of the facts, the rules that are shown and which of the
    `free_names` are used, so a split holds no scenario twice under other names. The second is of
    the row as it stands. The pool depends only on how often each predicate occurs in the facts,
    which the members of a trio share. The `ignored` words, such as names, do not count.
    """

    def __init__(self, rules: Sequence[str], free_names: Iterable[str], ignored: Iterable[str]):
        self.rules, self._theory = set(rules), _hash(*rules)
        self._free, self._ignored = set(free_names), set(ignored)

    def predicates(self, facts: Iterable[str]) -> list[str]:
        """Their words. A count is left out, since its negation has another number."""
        words = _NAME.findall(" ".join(facts))
        return [word for word in words if word not in self._ignored and not word.isdecimal()]

    def keys(self, problems: Iterable[tuple[Sequence[str], str]]) -> Keys:
        """For each problem's premises and hypothesis, as rows store them."""
        found = []
        for premises, hypothesis in problems:
            facts = list(itertools.filterfalse(self.rules.__contains__, premises))
            own = [fact for fact in facts if not _DISTINCTNESS.match(fact)]
            key = _hash(self._theory, _nameless([*own, f"? {hypothesis}"], self._free))
            found.append((key, _hash(*premises, hypothesis), pool_of(self.predicates(facts))))
        keys, checks, pools = np.array(found, np.uint64).reshape(-1, 3).T.copy()
        return Keys(keys, checks, pools.astype(np.int8))


def pool_of(predicates: Iterable[str]) -> int:
    """The place in POOLS of a scenario whose facts have these predicates, each so often."""
    return _POOL_AT[_hash(*sorted(predicates)) % 100]


def _nameless(formulas: Sequence[str], names: Collection[str]) -> str:
    """The set of formulas with a colour for each name, from two rounds of colour refinement."""
    pieces = list(map(_NAME.split, formulas))
    colours = {piece: "" for own in pieces for piece in own if piece in names}

    def coloured(marked: str = "") -> str:
        shown = colours | {marked: "*"}
        return "\n".join(sorted("".join(map(shown.get, own, own)) for own in pieces))

    for _ in range(2):
        colours = {name: str(_hash(coloured(name))) for name in colours}
    return coloured()


def _hash(*parts: object) -> int:
    return int.from_bytes(hashlib.sha256("\n".join(map(str, parts)).encode()).digest()[:8])
