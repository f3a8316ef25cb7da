"""The columns of entailment rows, whose language is clauses or formulas."""

import pyarrow as pa

from .row_type import Column, Row

LABELS = ("not_entailed", "entailed")

_INTS = pa.list_(pa.int32())

COLUMNS = (
    Column("id", pa.string(), "A hash of the set of premises and the hypothesis."),
    Column("premises", pa.list_(pa.string()), "The premises, one sentence each."),
    Column("hypothesis", pa.string(), "The sentence to be judged."),
    Column("label", pa.int64(), "1 (entailed) if the hypothesis must be true, else 0."),
    Column(
        "verdict",
        pa.string(),
        "inconsistent if the premises cannot all be true (label 1); else entailed, contradicted "
        "(the hypothesis must be false) or undetermined.",
    ),
    Column(
        "premise_clauses",
        pa.list_(_INTS),
        "The premises as clauses of DIMACS literals, in the order of the text, repeats kept. "
        "k is the k-th phrase of the manifest's vocabulary, and -k its negation.",
    ),
    Column("hypothesis_clause", _INTS, "The hypothesis, in the same way."),
    Column("strategy", pa.string(), "The strategy, or the pattern, that drew the row."),
    Column(
        "tier",
        pa.int32(),
        "The difficulty within which the strategy balances labels. Null if it has none.",
    ),
    Column(
        "kind",
        pa.string(),
        "For label 1, the first that applies: tautology (the hypothesis is one), restated (one "
        "premise is a subset of it), inconsistent, inferred. Null for label 0.",
    ),
    Column(
        "depth",
        pa.int32(),
        "Rounds of unit propagation that refute the denial of the hypothesis. Round 0 assumes it "
        "false, and in each later round every premise that has become a unit fires at once. Null "
        "if propagation finds no conflict.",
    ),
    Column(
        "core",
        _INTS,
        "For label 1, the indices of premises that entail the hypothesis, none of which can be "
        "dropped. Else empty.",
    ),
    Column(
        "proof",
        pa.list_(pa.struct([("clause", _INTS), ("uses", _INTS)])),
        "For label 1, a refutation. Its lines are numbered from 0: the premises, one negated unit "
        "for each literal of the hypothesis, then the steps. With a step's clause assumed false, "
        "each line that it uses becomes a unit in turn and the last is false. The last clause is "
        "empty.",
    ),
    Column(
        "countermodel",
        _INTS,
        "For label 0, one literal for each atom of the problem, which make every premise true and "
        "the hypothesis false. Else empty.",
    ),
)

PAIR = Column("pair", pa.string(), "Shared by the two rows that were drawn together as a pair.")
TRIO = Column("trio", pa.string(), "Shared by the three rows that were drawn together as a trio.")
GROUPS = {2: PAIR, 3: TRIO}
"""The column that joins rows which were drawn together, by their number."""

_SHARED = {column.name: column for column in COLUMNS}
_STRINGS = pa.list_(pa.string())

NEEDED_RULES = Column(
    "needed_rules",
    _STRINGS,
    "The names of the rules that settle the case, each of which is needed. An undetermined row "
    "lists those of the other members of its trio, since it nearly falls under them.",
)

FORMULA_COLUMNS = (
    *(_SHARED[name] for name in ("id", "premises", "hypothesis", "label", "verdict")),
    Column("premise_formulas", _STRINGS, "The premises as formulas, in the order of the text."),
    Column("hypothesis_formula", pa.string(), "The hypothesis as a formula."),
    *(_SHARED[name] for name in ("strategy", "tier")),
    Column("domain", pa.string(), "The domain that gave the words."),
    Column(
        "individuals",
        _STRINGS,
        "Those that are named, then a witness (w1, w2, …) for each claim that something exists.",
    ),
    _SHARED["core"],
    Column(
        "proof",
        pa.list_(pa.struct([("clause", _STRINGS), ("uses", _INTS)])),
        "For label 1, a refutation. Its lines are numbered from 0: the premises, the denial of "
        "the hypothesis, then the steps. A step's clause says that one of its formulas is true. "
        "It follows from the lines that it uses or, if it uses none, names a new witness. The "
        "last clause is empty.",
    ),
    Column(
        "countermodel_atoms",
        _STRINGS,
        "For label 0, the atoms that are true in a world of just the individuals, where every "
        "premise is true and the hypothesis false. All other atoms are false. Else empty.",
    ),
)


def group_of(row: Row) -> str | None:
    """The name of the row's pair or trio, if it has one."""
    return row.get(PAIR.name) or row.get(TRIO.name)
