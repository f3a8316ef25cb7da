"""What `verify` asks of one shard's entailment rows: one by one, and by pairs or trios.

The quick checker goes first. The plain one reads what that leaves in doubt, and a sample of the
rest. If it finds any fault, it reads the whole shard, so every failure is in its words.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from ..dataset.manifest import Manifest
from ..logic.keys import POOLS
from ..recipe import pool_of
from ..rows.entailment import GROUPS, TRIO
from ..rows.quick.columns import Flags, Longs, in_turn, numbers_in, places_in
from ..rows.quick.promises import Promises
from ..rows.row_type import Failure, Row
from ..strategies.interface import Strategy
from ..strategies.registry import load_strategy, strategy_names
from .languages import Faults, judge_for

Hashes = tuple[int, int]

_ONE_IN = 50
_TRIO_VERDICTS = {"entailed", "contradicted", "undetermined"}


class _Seen(NamedTuple):
    number: int
    row: Row
    hashes: Hashes


_Waiting = dict[object, list[list[_Seen]]]
"""By name, the pairs and trios that still lack a member."""


class ShardRows:
    """Its rows are numbered from 0, and have no nulls where none may be."""

    def __init__(self, manifest: Manifest, split: str, rows: pa.RecordBatch) -> None:
        self._split, self._rows, self._pool = split, rows, pool_of(split)
        self._wording, self._judge = manifest.wording, judge_for(manifest.wording)
        shares = [(part, share) for part in manifest.splits[split].parts for share in part.shares]
        self._members = {share.strategy: len(share.labels) for _, share in shares}
        installed = {
            share.strategy: load_strategy(part.strategy)
            for part, share in shares
            if part.strategy in strategy_names()
        }
        self._promises = {
            name: each.check for name, each in installed.items() if isinstance(each, Strategy)
        }
        self.keys = self._judge.keys(rows)
        # With a trio's members side by side, what they share is read once.
        has_trios = TRIO.name in rows.schema.names
        self._order = np.array(pc.sort_indices(rows["trio"])) if has_trios else np.arange(len(rows))

    def failures(self, plain: bool) -> Iterator[Failure]:
        if not plain:
            sound = self._judge.sound(self._rows, self._order)
            sound[::_ONE_IN] = False
            if not any(self._read(self._order[~self._settled(sound)[self._order]], sound)):
                return
        yield from self._read(self._order, np.zeros(len(self._rows), np.bool_))

    def _settled(self, sound: Flags) -> Flags:
        """The rows that `_read` need not see at all. A pair or trio is settled as a whole."""
        rows, keys, settled = self._rows, self.keys, np.zeros_like(sound)
        sound = sound & _are_spelt(rows["id"], "p", keys.key, keys.check)
        sound &= keys.pool == POOLS.index(self._pool)
        strategies = places_in(rows["strategy"], list(self._members))
        for place, name in enumerate(self._members):
            check, group = self._promises.get(name), self._group_of(name)
            if check and not isinstance(check, Promises):
                continue
            own = sound & (strategies == place)
            for other, *_ in GROUPS.values():
                if other != group and other in rows.schema.names:
                    own &= np.array(rows[other].is_null())
            candidates = self._candidates(own, self._members[name])
            if isinstance(check, Promises) and len(candidates):
                candidates = candidates[check.quick(rows, candidates, self._wording)]
            settled[candidates] = True
        return settled

    def _candidates(self, sound: Flags, size: int) -> Longs:
        """The row numbers of each. A pair or trio must occur once, with one tier and its name."""
        if size not in GROUPS:
            return np.flatnonzero(sound)[:, None]
        rows, (key, check, _) = self._rows, self.keys
        if GROUPS[size].name not in rows.schema.names:
            return np.empty((0, size), np.int64)
        names = rows[GROUPS[size].name]
        codes = numbers_in(names.dictionary_encode(null_encoding="encode").indices)
        whole = np.flatnonzero(np.bincount(codes)[codes] == size)
        groups = whole[np.argsort(codes[whole], kind="stable")].reshape(-1, size)
        holds = sound[groups].all(1) & (np.ptp(numbers_in(rows["tier"])[groups], 1) == 0)
        holds &= _are_spelt(names.take(groups[:, 0]), "t", key[groups].sum(1), check[groups].sum(1))
        if GROUPS[size] == TRIO:
            verdicts = places_in(rows["verdict"], sorted(_TRIO_VERDICTS))[groups]
            holds &= (np.sort(verdicts) == range(size)).all(1)
        holds &= np.diff(np.sort(key[groups])).all(1)
        return groups[holds]  # type: ignore[no-any-return]

    def _read(self, order: Longs, sound: Flags) -> Iterator[Failure]:
        """The plain checks, less those of the text and the logic of `sound` rows."""
        waiting: _Waiting = {}
        for number, row in in_turn(self._rows, order):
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
            yield from self._judge.check(row)
        group = self._group_of(row["strategy"])
        for name, *_ in GROUPS.values():
            if name != group and row.get(name) is not None:
                yield name, f"its strategy draws no {name}s"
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
        """All the members, once the last has come. With repeats they may come several times."""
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
        if check := self._promises.get(rows[0]["strategy"]):
            try:
                broken = list(check(rows, self._wording))
            except Exception as error:
                broken = [f"the strategy's own check could not read it: {error!r}"]
            yield from (("promise", message) for message in broken)


def _spell(letter: str, *hashes: Hashes) -> str:
    """The id of a problem or, from the sum of its members' hashes, of a pair or trio."""
    key, check = (sum(words) % 2**64 for words in zip(*hashes, strict=True))
    return f"{letter}{key:016x}{check >> 32:08x}"


def _are_spelt(
    names: pa.Array, letter: str, key: NDArray[np.uint64], check: NDArray[np.uint64]
) -> Flags:
    words = np.stack([key >> np.uint64(32), key, check >> np.uint64(32)], 1).astype(">u4")
    digits = pa.array(np.frombuffer(words.tobytes().hex().encode(), "S24"), pa.string())
    return np.array(
        pc.equal(names, pc.binary_join_element_wise(letter, digits, "")).fill_null(False)
    )
