"""An estimate of the number of countermodels, from belief propagation and short cycles.

Belief propagation is exact on a tree. Each cycle of atoms and clauses corrects its estimate by
about the product of the correlations along the cycle. No atom is ever decided.
"""

import numpy as np
from scipy.sparse import csr_matrix, diags

from ..graph import DENIAL, PREMISE, columns_of, owners_of
from ..instances import Instances
from .soft_propagation import STRICTNESS, Floats, settle

_SWEEPS, _DOUBT = 5, 1e-6
_LONGEST_CLAUSE, _MOST_ATOMS = 8, 128
"""Cycles through longer clauses, or in larger problems, would take too long to sum."""


def weighted_cycles(ground: Instances) -> Floats:
    """Bethe's estimate as a logarithm, the sums over cycles of 2, 3 and 4 atoms, and the atoms."""
    columns, clauses = columns_of(ground, ground.atom_starts), owners_of(ground.clause_starts)
    of_clause, of_atom = owners_of(ground.problem_starts), owners_of(ground.atom_starts)
    atoms, is_used = np.diff(ground.atom_starts), np.isin(ground.roles, (PREMISE, DENIAL))
    allowed = settle(ground, _SWEEPS)[1][0]
    logs = np.bincount(columns, np.log(allowed), 2 * len(of_atom))
    # For each occurrence of a literal: how likely the other clauses make it that it is false.
    odds = np.exp((logs[columns ^ 1] - logs[columns]).clip(-100, 100)) * allowed
    false = (1 / (1 + odds)).clip(_DOUBT, 1 - _DOUBT)
    all_false = np.exp(np.bincount(clauses, np.log(false), len(is_used)))
    violated = STRICTNESS * is_used * all_false
    bethe = np.bincount(of_clause, np.log1p(-violated), len(atoms)).astype(float)
    bethe += np.bincount(of_atom, np.logaddexp(logs[::2], logs[1::2]), len(atoms))
    bethe -= np.bincount(of_clause[clauses], np.log1p(false * (allowed - 1)), len(atoms))

    is_short = np.diff(ground.clause_starts) <= _LONGEST_CLAUSE
    is_cheap = is_short & (atoms[of_clause] <= _MOST_ATOMS)
    own = (violated * is_cheap)[clauses]
    # Within a clause, the correlation of two atoms is minus the product of their loads.
    loads = np.sign(ground.literals) * np.sqrt(own * (1 - false) / (false - own))
    return np.column_stack([bethe, *cycle_sums(ground, loads), atoms])


def cycle_sums(ground: Instances, loads: Floats) -> list[Floats]:
    """For each problem, the sums over its cycles of two, three and four steps.

    A step goes through a clause, and then to another occurrence of the atom that it has reached.
    With M for the first move and Q − 1 for the second, the sum for k steps is tr (MQ − M)ᵏ / 2k.
    Multiplied out, that needs only the matrices Aⱼ, in which Mʲ is summed by atoms.
    """
    places, count = np.arange(len(loads)), len(ground.problem_starts) - 1
    atoms = columns_of(ground, ground.atom_starts) // 2
    starts = ground.clause_starts
    by_clause = csr_matrix((loads, places, starts), (len(starts) - 1, len(loads)), copy=True)
    by_clause.eliminate_zeros()
    by_atom = csr_matrix(
        (np.ones(len(loads)), (places, atoms)), (len(loads), ground.atom_starts[-1])
    )
    m = diags(loads**2) - by_clause.T @ by_clause
    powers = [m, m @ m, m @ m @ m]
    a1, a2, a3 = (by_atom.T @ power @ by_atom for power in powers)
    of_atom = owners_of(ground.atom_starts)

    def trace(left: csr_matrix, right: csr_matrix) -> Floats:
        """That of their product, in each problem. One of the two is symmetric."""
        owners = of_atom[atoms] if left.shape == m.shape else of_atom
        return np.bincount(owners, np.ravel(left.multiply(right).sum(axis=1)), count).astype(float)

    # No atom is taken to occur twice in a clause, so tr Aⱼ is tr Mʲ.
    twice = a1 @ a1
    two = trace(a1, a1) - trace(m, m)
    three = trace(twice, a1) - 3 * trace(a1, a2) + 2 * trace(powers[1], m)
    four = trace(twice, twice) - 4 * trace(twice, a2) + 4 * trace(a1, a3) + 2 * trace(a2, a2)
    return [two / 4, three / 6, (four - 3 * trace(powers[2], m)) / 8]
