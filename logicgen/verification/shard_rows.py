"""What `verify` asks of one shard's rows, one by one and by pairs or trios.

For clauses, the compiled checker goes first. The plain one reads the rows that it leaves in doubt,
and a sample of the rest. If that finds any fault, it reads the whole shard and words each failure.
"""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..dataset.manifest import Manifest
from ..logic.keys import POOLS, Keys
from ..recipe import pool_of
from ..rows.entailment import GROUPS, TRIO
from ..rows.quick.columns import NULL, Flags, Longs, places_in
from ..rows.row_type import Failure, Row, rows_of
from ..strategies.interface import Strategy
from ..strategies.registry import load_strategy, strategy_names
from ..wording.formulas.wording import AnyWording, FormulaWording
from ..wording.puzzles import PuzzleWording
from .languages import Faults, Language, entailment_language
from .puzzles import PuzzleLanguage
from .theories import TheoryLanguage

Hashes = tuple[int, int]

_ONE_IN = 50
_ROWS_AT_A_TIME = 600
_TRIO_VERDICTS = {"entailed", "contradicted", "undetermined"}


class _Seen(NamedTuple):
    number: int
    row: Row
    hashes: Hashes


_Waiting = dict[object, list[list[_Seen]]]
"""By name, the pairs and trios that still lack a member."""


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
        self._split, self._rows, self._pool = split, rows, pool_of(split)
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
        # With a trio's members side by side, what they share is read once.
        has_trios = TRIO.name in rows.schema.names
        self._order = np.array(pc.sort_indices(rows["trio"])) if has_trios else np.arange(len(rows))

    @property
    def doubts(self) -> Sequence[str]:
        """What `failures` has had to leave open."""
        return self._language.doubts

    def failures(self, plain: bool) -> Iterator[Failure]:
        yield from self._check_optional_columns()
        if not plain and (sound := self._language.surely_sound(self._rows)).any():
            sound[::_ONE_IN] = False
            if not any(self._read(self._order[~self._settled(sound)[self._order]], sound)):
                return
        yield from self._read(self._order, np.zeros(len(self._rows), np.bool_))

    def _check_optional_columns(self) -> Iterator[Failure]:
        """A column that a strategy does not fill, such as another part's, must be null."""
        rows = self._rows
        for name, strategy in self._strategies.items():
            # A strategy that is not installed may have had any column but those of groups.
            columns = [c.name for c in strategy.columns] if strategy else self._optional
            own = {*columns} - {c.name for c in GROUPS.values()} | {self._group_of(name)}
            for column in (column for column in self._optional if column not in own):
                filled = pc.and_(pc.equal(rows["strategy"], name), rows[column].is_valid())
                for number in np.flatnonzero(filled).tolist():
                    place = self._split, number, rows["id"][number].as_py()
                    yield Failure(column, f"it must be null in a row of {name}", *place)

    def _settled(self, sound: Flags) -> Flags:
        """The sound rows that `_read` need not see: those with no promise, pair or trio."""
        rows, keys = self._rows, self.keys
        single = [
            name
            for name, strategy in self._strategies.items()
            if self._members[name] == 1 and not (strategy and strategy.check)
        ]
        settled: Flags = sound & (places_in(rows["strategy"], single) != NULL)
        settled &= _are_ids(rows["id"], keys) & (keys.pool == POOLS.index(self._pool))
        return settled

    def _read(self, order: Longs, sound: Flags) -> Iterator[Failure]:
        """Check these rows one by one. Skip the text and the logic of those that are `sound`."""
        waiting: _Waiting = {}
        for number, row in _in_turn(self._rows, order):
            key, second, pool = (each.item(number) for each in self.keys)
            seen = _Seen(number, row, (key, second))
            for check, message in self._check(seen, POOLS[pool], sound[number], waiting):
                yield Failure(check, message, self._split, number, row["id"])
        for number, row, _ in (seen for groups in waiting.values() for g in groups for seen in g):
            group = str(self._group_of(row["strategy"]))
            missing = "its twin is" if group == "pair" else "the rest of its trio is"
            yield Failure(group, f"{missing} not in its shard", self._split, number, row["id"])

    def _group_of(self, strategy: str) -> str | None:
        """The name of the column that joins a row to others."""
        column = GROUPS.get(self._members.get(strategy, 1))
        return column.name if column else None

    def _check(self, seen: _Seen, pool: str, is_sound: bool, waiting: _Waiting) -> Faults:
        row, true_id = seen.row, _spell("p", seen.hashes)
        if row["id"] != true_id:
            yield "id", f"its problem hashes to {true_id}"
        if pool != self._pool:
            yield "split", f"the problem belongs to the {pool} pool"
        if not is_sound:
            yield from self._language.check(row)
        group = self._group_of(row["strategy"])
        if group is None:
            yield from self._check_promises([row])
        elif members := self._meet(seen, waiting.setdefault(row.get(group) or seen.number, [])):
            rows, others = [each.row for each in members], members[0].row["id"]
            if len({(each["tier"], each["strategy"]) for each in rows}) > 1:
                yield group, f"{others}, which was drawn with it, has another tier or strategy"
            if row.get(group) != _spell("t", *(each.hashes for each in members)):
                yield group, f"it does not follow from the problems of the row and of {others}"
            if group == "trio" and {each["verdict"] for each in rows} != _TRIO_VERDICTS:
                yield group, f"it must have one row of each of {', '.join(sorted(_TRIO_VERDICTS))}"
            yield from self._check_promises(rows)

    def _meet(self, seen: _Seen, namesakes: list[list[_Seen]]) -> list[_Seen] | None:
        """Return a pair or trio once its last member has come. With repeats it may come again."""
        for members in namesakes:
            if all(other.row["id"] != seen.row["id"] for other in members):
                members.append(seen)
                if len(members) < self._members[seen.row["strategy"]]:
                    return None
                namesakes.remove(members)
                return members
        namesakes.append([seen])
        return None

    def _check_promises(self, rows: Sequence[Row]) -> Faults:
        if (strategy := self._strategies.get(rows[0]["strategy"])) and strategy.check:
            try:
                broken = list(strategy.check(rows, self._wording))
            except Exception as error:
                broken = [f"the strategy's own check could not read it: {error!r}"]
            yield from (("promise", message) for message in broken)


def _spell(letter: str, *hashes: Hashes) -> str:
    """The id of a problem or, from the sum of its members' hashes, of a pair or trio."""
    key, check = (sum(words) % 2**64 for words in zip(*hashes, strict=True))
    return f"{letter}{key:016x}{check >> 32:08x}"


def _are_ids(names: pa.Array, keys: Keys) -> Flags:
    """For each row, whether its id is the one that `_spell` gives."""
    words = np.stack([keys.key >> np.uint64(32), keys.key, keys.check >> np.uint64(32)], 1)
    digits = np.frombuffer(words.astype(">u4").tobytes().hex().encode(), "S24")
    ids = pc.binary_join_element_wise("p", pa.array(digits, pa.string()), "")
    return np.array(pc.equal(names, ids))


def _in_turn(rows: pa.RecordBatch, order: Longs) -> Iterator[tuple[int, Row]]:
    """These rows with their numbers. Only a few at a time are held as Python objects."""
    for start in range(0, len(order), _ROWS_AT_A_TIME):
        numbers = order[start : start + _ROWS_AT_A_TIME]
        yield from zip(numbers.tolist(), rows_of([pa.table(rows.take(numbers))]), strict=True)
