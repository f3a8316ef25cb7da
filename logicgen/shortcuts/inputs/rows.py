"""The problems in a table of rows, whether it holds clauses or formulas."""

import re
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from ...logic.batch import from_columns, joined, lists, starts_of
from ...logic.formulas.batch import Formulas, Layout, Shapes
from ...logic.formulas.notation import NAME
from ...logic.formulas.syntax import parse_formula
from ...logic.formulas.tree import INDIVIDUAL, Formula, shape_of
from ...logic.keys import keys_of, keys_of_formulas
from ..graph import Graph, Words, graph_of_clauses, graph_of_formulas, normalised

TRUTHS = ("undetermined", "contradicted", "entailed")
"""The three verdicts. Inconsistent premises count as entailing the hypothesis."""
UNDETERMINED, CONTRADICTED, ENTAILED = range(3)
Truths = NDArray[np.integer]

CLAUSES = ("premise_clauses", "hypothesis_clause")
FORMULAS = ("premise_formulas", "hypothesis_formula")
# It splits "¬r(a, a)" into "¬", "r", "(", "a", ", ", "a" and ")". The pattern is ¬0(1, 1).
# The number in ∃≥2 is no name, and so stays in the pattern.
_NAME = re.compile(rf"(?<![≥≤=\w])({NAME.pattern})")


class Read(NamedTuple):
    graph: Graph
    written: Graph
    """The graph before it was normalised, with its repeats."""
    keys: Words
    """A hash of each problem, which its repeats share."""
    formulas: Formulas | None


def has_formulas(rows: pa.Table) -> bool:
    return FORMULAS[0] in rows.column_names


def read_problems(rows: pa.Table) -> Read:
    if not has_formulas(rows):
        written = graph_of_clauses(batch := from_columns(rows))
        return Read(normalised(written), written, keys_of(batch).key, None)
    starts, texts = joined(*(rows[name].combine_chunks() for name in FORMULAS))
    written = graph_of_formulas(formulas := read_formulas(rows))
    return Read(normalised(written), written, keys_of_formulas(texts, starts).key, formulas)


def read_formulas(rows: pa.Table) -> Formulas:
    """The formulas as the solver takes them. A predicate is named with its arity, as in "likes/2".

    Millions of formulas differ only in their names, so just one of each pattern is parsed.
    """
    starts, texts = joined(*(rows[name].combine_chunks() for name in FORMULAS))
    distinct, chosen, arities, lengths = texts.dictionary_encode(), [], [], []
    shapes: list[Formula] = []
    names: list[str] = []
    patterns: dict[tuple[object, ...], tuple[int, list[int], list[str]]] = {}
    for text in distinct.dictionary.to_pylist():
        parts = _NAME.split(text)
        own = parts[1::2]
        parts[1::2] = map(own.index, own)
        if (pattern := patterns.get(key := tuple(parts))) is None:
            shape, symbols = shape_of(parse_formula(text))
            marks = [f"/{arity}" * (arity != INDIVIDUAL) for _, arity in symbols]
            pattern = patterns[key] = len(shapes), [own.index(name) for name, _ in symbols], marks
            shapes.append(shape)
        chosen.append(pattern[0])
        names += map(own.__getitem__, pattern[1])
        arities += pattern[2]
        lengths.append(len(pattern[1]))
    spelled = pc.binary_join_element_wise(pa.array(names), pa.array(arities), "")
    numbered = spelled.dictionary_encode()
    slots = lists(starts_of(lengths), numbered.indices).take(distinct.indices)
    columns = pa.array(chosen, pa.int32()).take(distinct.indices), slots.values, slots.offsets
    layout = Layout(*map(np.array, (*columns, starts)))
    hypotheses = set(layout.shapes[starts[1:] - 1].tolist())
    return Formulas(Shapes(shapes, hypotheses), layout, numbered.dictionary.to_pylist())
