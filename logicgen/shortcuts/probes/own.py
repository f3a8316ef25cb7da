"""The probes that a dataset's strategies bring. They are plain Python, and see single rows."""

import functools
from collections.abc import Callable, Collection, Iterable

import numpy as np
from numpy.typing import NDArray

from ...errors import LogicgenError
from ...rows.row_type import Row
from ...strategies.interface import Strategy
from ..inputs.rows import CLAUSES, CONTRADICTED, ENTAILED, FORMULAS, TRUTHS
from ..scores import PARTIAL_REASONER, SHORTCUT
from .problems import Limit, Problems
from .table import Probe

Guessers = dict[str, Callable[[Row], int | str]]
"""One probe's functions, by the `strategy` of the rows that each is for."""
_ANSWERS: dict[object, int] = {0: 0, 1: ENTAILED, **{name: i for i, name in enumerate(TRUTHS)}}


def own_probes(strategies: Iterable[Strategy], taken: Collection[str]) -> dict[str, Probe]:
    """Probes of one name and family are reported as one. Any other clash gets a longer name."""
    found: dict[str, tuple[str, Guessers]] = {}
    for strategy in strategies:
        brought = {SHORTCUT: strategy.probes, PARTIAL_REASONER: strategy.partial_reasoners}
        for family, guesses in brought.items():
            for name, guess in guesses.items():
                title = f"{name} ({strategy.name})" if name in taken else name
                if title in found and found[title][0] != family:
                    title = f"{title} ({family})"
                _, guessers = found.setdefault(title, (family, {}))
                guessers |= dict.fromkeys(strategy.variants or [strategy.name], guess)
    return {
        title: Probe(functools.partial(_ask, title, guessers), None, family)
        for title, (family, guessers) in found.items()
    }


def _ask(title: str, guessers: Guessers, problems: Problems) -> NDArray[np.bool_]:
    """A row of another strategy is answered "undetermined"."""
    columns = ["strategy", "tier", *(FORMULAS if problems.read.formulas else CLAUSES)]
    answers = np.zeros(problems.count_within(Limit(2_000, 1_000_000)), np.int8)
    for number, row in enumerate(problems.table[: len(answers)].select(columns).to_pylist()):
        try:
            if guess := guessers.get(row["strategy"]):
                answers[number] = _ANSWERS[guess(row)]
        except Exception as error:
            raise LogicgenError(
                f"The probe {title!r} of {row['strategy']} failed ({error!r}). Given a row's "
                f"{', '.join(columns)}, it must return a label or a verdict. Mend it."
            ) from error
    return np.column_stack([answers == ENTAILED, answers == CONTRADICTED])
