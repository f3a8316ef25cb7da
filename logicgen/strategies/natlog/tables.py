"""An artificial world of sets, as in section 2 of Bowman et al. (2015).

Each term denotes a random subset of the domain, neither empty nor everything. Every ordered pair
of terms is a row. Half go to train. The rest go to test if train proves them, by converse and the
join table, and to test_unprovable if it does not.
"""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from ...errors import UsageError
from ...logic.natural_logic import RELATIONS, Closure, close
from ...rng import Random, stream_key
from ...rows.relation import relation_table
from ...settings import option
from ..citations import BOWMAN, MACCARTNEY
from ..interface import Tables, TableStrategy
from .checks import NATLOG_COLUMNS, STEP, check_natlog

_NOTES = (
    "Each term names a set of entities, neither empty nor everything, and two terms may name the "
    "same set. For sets x and y in the domain D, the relations are: equivalence (x = y), "
    "entailment (x ⊂ y), reverse_entailment (x ⊃ y), negation (x ∩ y = ∅ and x ∪ y = D), "
    "alternation (x ∩ y = ∅ and x ∪ y ≠ D), cover (x ∩ y ≠ ∅ and x ∪ y = D) and independence "
    "(anything else).",
    "Half of all ordered pairs of terms are in train. Another pair is in test if its relation "
    "follows from train by converse and the join table, and in test_unprovable if it does not. "
    "A model is to learn the terms from train: give it left and right, never their sets. Another "
    "seed is another world, in which the same terms name other sets.",
)


@dataclass(frozen=True)
class NatlogOptions:
    terms: int = option(80, "Terms. Every ordered pair of them is a row.", least=2, most=2_000)
    entities: int = option(7, "Entities in the domain.", most=32)

    def __post_init__(self) -> None:
        if self.entities < 2:
            raise UsageError(
                f"--entities {self.entities} leaves nothing for a term to denote: a set that is "
                "neither empty nor everything needs two entities. Pass --entities 2 or more."
            )


def _tables(options: NatlogOptions, seed: int) -> Tables:
    terms = options.terms
    rng = Random(stream_key(seed, "natlog", terms, options.entities))
    everything = 2**options.entities - 1
    sets = np.array([rng.between(1, everything - 1) for _ in range(terms)], np.int64)
    order = list(range(terms**2))
    rng.shuffle(order)
    left, right = np.divmod(np.array(order), terms)
    label = _relations(sets[left], sets[right], everything)

    train = np.arange(terms**2) < terms**2 // 2
    closure = close(terms, left[train], label[train], right[train])
    provable = closure.depth[left, right] > 0
    trained = np.zeros((terms, terms), bool)
    trained[left[train], right[train]] = True
    names = [f"t{term}" for term in range(terms)]
    entities = range(options.entities)
    members = pa.array(
        [[e for e in entities if bits >> e & 1] for bits in sets.tolist()], pa.list_(pa.int32())
    )

    def table(rows: np.ndarray, *, proved: bool = False) -> pa.Table:
        a, b = left[rows], right[rows]
        if proved:
            derivation = _derivations(closure, trained, pa.array(names), a, b)
        else:
            derivation = pa.array([[]] * len(a), pa.list_(STEP))
        return relation_table(
            names,
            RELATIONS,
            a,
            label[rows],
            b,
            left_set=members.take(a),
            right_set=members.take(b),
            derivation=derivation,
            depth=pa.array(closure.depth[a, b]) if proved else pa.nulls(len(a), pa.int32()),
        )

    splits = {
        "train": table(train),
        "test": table(~train & provable, proved=True),
        "test_unprovable": table(~train & ~provable),
    }
    return Tables(splits=splits, labels=RELATIONS, columns=NATLOG_COLUMNS, notes=_NOTES)


def _relations(x: np.ndarray, y: np.ndarray, everything: int) -> np.ndarray:
    """The relation of each pair of sets, given as bit masks. The first that applies counts."""
    both, exhaustive = x & y, x | y == everything
    definitions = [x == y, both == x, both == y, (both == 0) & exhaustive, both == 0, exhaustive]
    return np.select(definitions, range(6), RELATIONS.index("independence"))


def _derivations(
    closure: Closure, trained: np.ndarray, names: pa.Array, left: np.ndarray, right: np.ndarray
) -> pa.Array:
    offsets, starts, ends = closure.chains(left, right)
    fields = [
        names.take(starts),
        pa.array(RELATIONS).take(closure.relation[starts, ends]),
        names.take(ends),
        pa.array(~trained[starts, ends]),
    ]
    steps = pa.StructArray.from_arrays(fields, fields=list(STEP))
    return pa.ListArray.from_arrays(pa.array(offsets, pa.int32()), steps)


STRATEGY = TableStrategy(
    name="natlog",
    summary="The seven relations of natural logic between random sets (Bowman et al. 2015).",
    options=NatlogOptions,
    tables=_tables,
    check=lambda rows, options: check_natlog(
        rows.splits, rows.labels, options.terms, options.entities
    ),
    citations=(BOWMAN, MACCARTNEY),
    # For the paper's world, of any seed: well below what the models get, and above look-up.
    floors=lambda options: {"ntn": 0.93, "nn": 0.85} if options == NatlogOptions() else {},
)
