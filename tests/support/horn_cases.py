"""The plain statement of SimpleLogic, and the ways between it and the compiled code."""

import importlib.util
from pathlib import Path

import numba
import numpy as np

from logicgen.logic.batch import problem_at
from logicgen.rng import seeds_at
from logicgen.settings import parse_options
from logicgen.strategies.horn.depth import NEVER, chain_forward, fail_depth, scratch_for
from logicgen.strategies.registry import load_strategy

_spec = importlib.util.spec_from_file_location(
    "plain_horn", Path(__file__).parents[2] / "benchmarks" / "plain_horn.py"
)
plain = importlib.util.module_from_spec(_spec)
_spec.loader.exec_module(plain)


@numba.njit
def _label_and_depth(premises, atoms, hypothesis, cap, scratch):
    chain_forward(premises, atoms, scratch.rounds)
    if scratch.rounds[hypothesis] != NEVER:
        return 1, scratch.rounds[hypothesis]
    return 0, fail_depth(premises, atoms, hypothesis, cap, scratch)[0]


def compiled_label_and_depth(problem, cap):
    rules, facts, hypothesis = problem
    rows = [[*body, 0, 0, 0][:3] + [head] for body, head in with_facts(rules, facts)]  # noqa: RUF005
    premises = np.array(rows, np.int32).reshape(-1, 4)
    atoms = max(hypothesis, int(premises.max(initial=0)))
    return _label_and_depth(premises, atoms, hypothesis, cap, scratch_for(atoms, len(rows)))


def with_facts(rules, facts):
    return [(frozenset(body), head) for body, head in rules + [([], fact) for fact in facts]]


def as_problem(premises, hypothesis):
    rules = [([-literal for literal in body], head) for *body, head in premises if body]
    return rules, [clause[0] for clause in premises if len(clause) == 1], hypothesis[0]


def draw(name, count, vocab_size=150, **flags):
    """The first candidates, before any balancing."""
    strategy = load_strategy(name)
    options = parse_options(strategy.options, flags)
    return strategy.sample(options, vocab_size, seeds_at(1, np.arange(count)))


def problems_of(drawn):
    return [as_problem(*problem_at(drawn.batch, i)) for i in np.flatnonzero(drawn.kept)]
