"""The audit of puzzles. A probe guesses every part, and is scored on the parts and on the whole."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from threadpoolctl import threadpool_limits

from ..errors import LogicgenError
from ..logic.puzzle_keys import hashes_of_puzzles
from ..metrics import units_of
from .graph import Words
from .inputs.sample import Sample
from .inputs.splits import AuditInput
from .probes.learners import Model, fit_trees
from .probes.puzzle import Floats, Options, options_of
from .scores import MAJORITY, Findings, Json, describe, score_probes, share_of

_MOST_CHARACTERS = 2_000_000
"""Of the formulas in a split's sample, which the probes read in plain Python."""
_LEAKS = ("leaks", "renamed")
"""The kinds of leak, in the order of a puzzle's hashes."""


class _Split(NamedTuple):
    table: pa.Table
    """A sample, with a column of hashes for each of _LEAKS."""
    options: list[Options]
    hashes: Words
    """Those of all the rows, for each of _LEAKS."""


def examine(source: AuditInput, workers: int, progress: bool, most_rows: int) -> Findings:
    assert source.dataset is not None
    read = {name: _read(source, name, most_rows) for name in source.splits}
    training = [read[name] for name in source.training]
    learnt = [options for split in training for options in split.options]
    with threadpool_limits(limits=1):
        models = {name: _learn(learnt, name) for name in learnt[0].views} if learnt else {}
        splits = {}
        for name, split in read.items():
            sizes = source.dataset.manifest.splits[name]
            is_held_out = name not in source.training
            splits[name] = describe(split.table, [], sizes.rows, (sizes.distinct, sizes.rows))
            splits[name] |= _score(split, models if is_held_out else {})
            for place, leak in enumerate(_LEAKS if training and is_held_out else ()):
                known = np.concatenate([each.hashes[place] for each in training])
                is_known = np.isin(split.table[leak].to_numpy(), known)
                splits[name]["overlap"][leak] = share_of(is_known, units_of(split.table))
    examples = {name: [_shortest(split.table)] for name, split in read.items()}
    learning = {"splits": source.training, "rows": len(learnt), "folds": None}
    return Findings(splits, learning, examples)


def _read(source: AuditInput, name: str, most_rows: int) -> _Split:
    sample, hashes = Sample(most_rows, _MOST_CHARACTERS), []
    for chunk in source.splits[name]():
        formulas = chunk["premise_formulas"].combine_chunks()
        sizes = pc.utf8_length(pc.binary_join(formulas, "")).to_numpy()
        key, _, shape = hashes_of_puzzles(formulas)
        hashes.append(np.stack([key, shape]))
        for leak, own in zip(_LEAKS, hashes[-1], strict=True):
            chunk = chunk.append_column(leak, [own])
        sample.add(sample.ranked(chunk, sizes))
    table = sample.table()
    try:
        columns = table["premise_formulas"].to_pylist(), table["solution"].to_pylist()
        options = list(map(options_of, *columns))
    except ValueError as error:
        raise LogicgenError(
            f"A puzzle in {name} is damaged: {error}. Run logicgen verify to find it."
        ) from error
    is_alike = [len(set(each.values[each.is_true])) == 1 for each in options]
    table = table.append_column("solution_is", [np.where(is_alike, "all alike", "mixed")])
    needs = pc.if_else(pc.equal(table["decisions"], 0), "deduction alone", "search")
    return _Split(table.append_column("needs", needs), options, np.hstack(hashes))


def _learn(puzzles: list[Options], view: str) -> Model:
    truths = np.concatenate([each.is_true for each in puzzles]).astype(np.int64)
    # The trees set a tenth of the units aside, by their high bits.
    units = np.arange(len(puzzles), dtype=np.uint64) << np.uint64(40)
    inputs = np.concatenate([each.views[view] for each in puzzles])
    return fit_trees(inputs, truths, units.repeat([len(each.owners) for each in puzzles]))


def _score(split: _Split, models: dict[str, Model]) -> Json:
    """The majority gives every name the commonest value, so its answers are "all alike"."""
    puzzles = split.options
    values = np.concatenate([each.values for each in puzzles])
    counts = np.bincount(values, np.concatenate([each.is_true for each in puzzles]))
    odds = {MAJORITY: counts[values]}
    for name, model in models.items():
        odds[name] = model(np.concatenate([each.views[name] for each in puzzles]))
    edges = np.cumsum([len(each.values) for each in puzzles])[:-1]
    parts = {
        name: np.array(list(map(_right_share, puzzles, np.split(own, edges))))
        for name, own in odds.items()
    }
    wholes = score_probes(split.table, {name: own == 1 for name, own in parts.items()}, {})
    return wholes | {"tasks": {"parts": score_probes(split.table, parts, {})}}


def _right_share(options: Options, odds: Floats) -> float:
    """Each name gets its likeliest value."""
    order = np.lexsort((-odds, options.owners))
    return float(options.is_true[order[np.unique(options.owners, return_index=True)[1]]].mean())


def _shortest(table: pa.Table) -> Json:
    (row,) = table.sort_by("size").select(["premises", "question", "answer"])[:1].to_pylist()
    return {"text": " ".join([*row["premises"], row["question"]]), "answer": row["answer"]}
