"""Reading the rows of a dataset for the models."""

from collections.abc import Iterable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from logicgen.dataset.reader import Dataset
from logicgen.errors import UsageError

CLAUSE_COLUMNS = ("premise_clauses", "hypothesis_clause")
FORMULA_COLUMNS = ("premise_formulas", "hypothesis_formula")
# The largest columns, which no model or summary reads.
_UNREAD = {"proof", "core", "countermodel", "countermodel_atoms", "individuals"}
# In "∀x (tall(x) → p)", the first pattern removes "(x)", and the second splits off "tall" and "p".
_ARGUMENTS = r"([\pL\pN_])\([^()]*\)"
_NO_PREDICATE = r"(?:[∀∃][\pL\pN_]+|[^\pL\pN_])+"


def require_labels(dataset: Dataset) -> Dataset:
    if not dataset.manifest.labels:
        raise UsageError(
            f"The baseline models choose a label, and {dataset.path} holds puzzles, which have "
            "none. Use logicgen export and logicgen score with a language model."
        )
    return dataset


def splits_of(dataset: Dataset, pool: str) -> list[str]:
    """The splits to train, validate or test on.

    They are those whose names start with `pool`. Among these, the ones drawn like the training rows
    are preferred, such as `test_rp` for a model of `rp` rows, and then the one named just `pool`.
    """
    splits = dataset.manifest.splits

    def strategies(*names: str) -> set[str]:
        return {part.strategy for name in names for part in splits[name].parts}

    names = [name for name in splits if name.startswith(pool)]
    if pool != "train":
        trained = strategies(*splits_of(dataset, "train"))
        names = [name for name in names if strategies(name) == trained] or names
    return [pool] if pool in names else names


def read_rows(
    dataset: Dataset, splits: list[str], columns: Iterable[str] = (), limit: int | None = None
) -> pa.Table:
    """The first rows of the splits, with their labels. By default all but the proofs are read."""
    names = dataset.manifest.schema.names
    wanted = {"label", *(columns or set(names) - _UNREAD)}
    names = [name for name in names if name in wanted]
    tables: list[pa.Table] = []
    for shard in (shard for split in splits for shard in dataset.shards(split)):
        if limit is None or sum(map(len, tables)) < limit:
            tables.append(dataset.read_shard(shard, names))
    return pa.concat_tables(tables).slice(0, limit)


def atoms_of(dataset: Dataset, table: pa.Table) -> set[str]:
    """The phrases of the atoms in these rows, or their predicates. Relation rows have none."""
    if dataset.manifest.language == "formulas":
        batches = table.select(FORMULA_COLUMNS).to_batches(10_000)
        return set().union(
            *(_predicates(pa.concat_arrays([b[0].flatten(), b[1]])) for b in batches)
        )
    columns = (table[name] for name in CLAUSE_COLUMNS if name in table.column_names)
    literals = (pc.unique(pc.list_flatten(column, recursive=True)) for column in columns)
    vocabulary = dataset.manifest.vocabulary
    return {vocabulary[atom - 1] for some in literals for atom in np.abs(some.to_numpy())}


def _predicates(formulas: pa.Array) -> set[str]:
    bare = pc.replace_substring_regex(pc.unique(formulas), _ARGUMENTS, r"\1")
    names = pc.split_pattern_regex(pc.unique(bare), _NO_PREDICATE).flatten()
    return set(pc.unique(names).to_pylist()) - {""}
