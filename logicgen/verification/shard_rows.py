"""What `verify` asks of one shard's rows, one by one and by pairs or trios.

For clauses, the compiled checker goes first. The plain one reads the rows that it leaves in doubt,
and a sample of the rest. If that finds any fault, it reads the whole shard and words each failure.
"""

import itertools
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..dataset.manifest import Manifest
from ..logic.keys import POOLS
from ..recipe import pool_of
from ..rows.entailment import GROUPS
from ..rows.quick.columns import NULL, Flags, Longs, places_in
from ..rows.row_type import Failure, Faults, Row, rows_of
from ..strategies.interface import Strategy
from ..strategies.registry import load_strategy, strategy_names
from ..wording.formulas.wording import AnyWording, FormulaWording
from ..wording.puzzles import PuzzleWording
from .languages import Language, entailment_language
from .puzzles import PuzzleLanguage
from .theories import TheoryLanguage

_ONE_IN = 50
_ROWS_AT_A_TIME = 600
_TRIO_VERDICTS = {"entailed", "contradicted", "undetermined"}

_Numbered = tuple[int, Row]


def installed_strategies(manifest: Manifest) -> dict[str, Strategy]:
    """Those of the manifest's strategies that are installed, by name."""
    names = {part.strategy for split in manifest.splits.values() for part in split.parts}
    loaded = map(load_strategy, sorted(names & set(strategy_names())))
    return {each.name: each for each in loaded if isinstance(each, Strategy)}


def language_of(wording: AnyWording, strategies: Mapping[str, Strategy | None]) -> Language:
    """`strategies` are by their names in the rows, with None for those that are not installed."""
    if isinstance(wording, PuzzleWording):
        return PuzzleLanguage(wording, strategies)
    if isinstance(wording, FormulaWording) and wording.theory:
        return TheoryLanguage(wording, wording.theory)
    return entailment_language(wording)


class ShardRows:
    """The rows of a shard, numbered from 0. They must have no nulls where none may be."""

    def __init__(self, manifest: Manifest, split: str, rows: pa.RecordBatch) -> None:
        self._split, self._rows = split, rows
        shares = [(part, share) for part in manifest.splits[split].parts for share in part.shares]
        self._members = {share.strategy: share.members for _, share in shares}
        installed = installed_strategies(manifest)
        self._strategies = {s.strategy: installed.get(part.strategy) for part, s in shares}
        self._wording = manifest.wording
        self._language = language_of(manifest.wording, self._strategies)
        common = {column.name for column in manifest.kind.columns}
        self._optional = [name for name in rows.schema.names if name not in common]
        loose = [name for name, own in self._strategies.items() if own and own.pooled_by_predicates]
        self.keys = self._language.keys(rows, places_in(rows["strategy"], loose) != NULL)
        self._groups = {name: GROUPS[n].name for name, n in self._members.items() if n in GROUPS}
        """By strategy, the column that joins a row to others."""
        self.doubts = self._language.doubts

    def failures(self, plain: bool) -> Iterator[Failure]:
        yield from self._check_optional_columns()
        yield from self._check_keys()
        # With the members of a pair or trio side by side, what they share is read once.
        groups = [self._rows[each.name] for each in GROUPS.values() if each.name in self._optional]
        order = np.arange(len(self._rows))
        order = np.array(pc.sort_indices(pc.coalesce(*groups))) if groups else order
        if not plain and (sound := self._language.surely_sound(self._rows)).any():
            sound[::_ONE_IN] = False
            # A sound row that makes no promise and stands alone need not be read at all.
            alone = [n for n, own in self._strategies.items() if not (own and own.check)]
            alone = [name for name in alone if name not in self._groups]
            settled = sound & (places_in(self._rows["strategy"], alone) != NULL)
            if not any(self._read(order[~settled[order]], sound)):
                return
        yield from self._read(order, np.zeros(len(self._rows), np.bool_))

    def _failure(self, number: int, check: str, message: str) -> Failure:
        return Failure(check, message, self._split, number, self._rows["id"][number].as_py())

    def _check_optional_columns(self) -> Iterator[Failure]:
        """A column that a strategy does not fill, such as another part's, must be null."""
        rows = self._rows
        for name, strategy in self._strategies.items():
            # A strategy that is not installed may have had any column but those of groups.
            columns = [c.name for c in strategy.columns] if strategy else self._optional
            own = {*columns} - {c.name for c in GROUPS.values()} | {self._groups.get(name)}
            for column in (column for column in self._optional if column not in own):
                filled = pc.and_(pc.equal(rows["strategy"], name), rows[column].is_valid())
                for number in np.flatnonzero(filled).tolist():
                    yield self._failure(number, column, f"it must be null in a row of {name}")

    def _check_keys(self) -> Iterator[Failure]:
        key, check, pools = self.keys
        words = np.stack([key >> np.uint64(32), key, check >> np.uint64(32)], 1)
        digits = np.frombuffer(words.astype(">u4").tobytes().hex().encode(), "S24")
        ids = pc.binary_join_element_wise("p", pa.array(digits, pa.string()), "")
        for number in np.flatnonzero(pc.not_equal(self._rows["id"], ids)).tolist():
            yield self._failure(number, "id", f"its problem hashes to {ids[number]}")
        for number in np.flatnonzero(pools != POOLS.index(pool_of(self._split))).tolist():
            pool = POOLS[pools[number]]
            yield self._failure(number, "split", f"the problem belongs to the {pool} pool")

    def _read(self, order: Longs, sound: Flags) -> Iterator[Failure]:
        """Check these rows one by one. Skip the text and the logic of those that are `sound`."""
        for _, namesakes in itertools.groupby(_in_turn(self._rows, order), self._group_name):
            for members in _candidates(namesakes):
                for number, row in members:
                    for fault in () if sound[number] else self._language.check(row):
                        yield self._failure(number, *fault)
                for fault in self._check_candidate(members):
                    yield self._failure(members[-1][0], *fault)

    def _group_name(self, numbered: _Numbered) -> object:
        number, row = numbered
        return row.get(self._groups.get(row["strategy"], "")) or number

    def _check_candidate(self, members: Sequence[_Numbered]) -> Faults:
        """Check a row that stands alone, or a pair or trio, for what it promises as a whole."""
        numbers, rows = zip(*members, strict=True)
        name, first = rows[0]["strategy"], rows[0]["id"]
        if group := self._groups.get(name):
            if len(rows) != self._members[name]:
                missing = "its twin is" if group == "pair" else "the rest of its trio is"
                is_short = len(rows) < self._members[name]
                yield group, f"{missing} not in its shard" if is_short else "it has too many rows"
                return
            if len({(row["tier"], row["strategy"]) for row in rows}) > 1:
                yield group, f"{first}, which was drawn with it, has another tier or strategy"
            key, check = (sum(map(each.item, numbers)) % 2**64 for each in self.keys[:2])
            if rows[0][group] != f"t{key:016x}{check >> 32:08x}":
                yield group, f"it does not follow from the problems of the row and of {first}"
            if group == "trio" and {row["verdict"] for row in rows} != _TRIO_VERDICTS:
                yield group, f"it must have one row of each of {', '.join(sorted(_TRIO_VERDICTS))}"
        if (strategy := self._strategies.get(name)) and strategy.check:
            try:
                broken = list(strategy.check(list(rows), self._wording))
            except Exception as error:
                broken = [f"the strategy's own check could not read it: {error!r}"]
            yield from (("promise", message) for message in broken)


def _candidates(namesakes: Iterable[_Numbered]) -> Iterable[list[_Numbered]]:
    """Where repeats are allowed, a pair may come again. A row's second copy joins the second."""
    seen: dict[str, int] = defaultdict(int)
    candidates = defaultdict(list)
    for number, row in namesakes:
        seen[row["id"]] += 1
        candidates[seen[row["id"]]].append((number, row))
    return candidates.values()


def _in_turn(rows: pa.RecordBatch, order: Longs) -> Iterator[_Numbered]:
    """These rows with their numbers. Only a few at a time are held as Python objects."""
    for start in range(0, len(order), _ROWS_AT_A_TIME):
        numbers = order[start : start + _ROWS_AT_A_TIME]
        yield from zip(numbers.tolist(), rows_of([pa.table(rows.take(numbers))]), strict=True)
