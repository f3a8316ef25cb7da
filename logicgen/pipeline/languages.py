"""What the pipeline calls for a batch of clauses, formulas or puzzles.

A language's `size` measures a batch in literals, or their like. Shards are sized by it, so a
change to it changes digests.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from ..errors import UsageError
from ..jit import jit
from ..logic import certify as clause_logic
from ..logic.batch import Batch, Ints, hypotheses_last, lists, starts_of, to_columns
from ..logic.formulas import certify as formula_logic
from ..logic.formulas.batch import Formulas, from_trees
from ..logic.formulas.syntax import parse_problem
from ..logic.kernel.evidence import VERDICTS
from ..logic.kernel.search import UNDECIDED
from ..logic.keys import Keys, keys_of, keys_of_formulas
from ..rng import Seeds, mix, next_word
from ..rows.entailment_checks import check_logic
from ..rows.formula_checks import check_formulas
from ..strategies.interface import ANY_CUT, Candidates, Strategy
from ..wording import render as clause_text
from ..wording.formulas import render as formula_text
from ..wording.formulas.naming import domains_of, named
from ..wording.formulas.wording import AnyWording, FormulaWording
from ..wording.frames import Wording
from ..wording.puzzles import PuzzleWording
from .puzzles import PuzzleLanguage
from .theories import TheoryLanguage

_WORDING = np.uint64(0xA4093822299F31D0)
_LITERALS_A_SEARCH = 1_000
"""A problem that needs the search is slow, so that shards and a stream's blocks hold few."""


@jit
def _styles(seeds: Seeds, candidate_starts: Ints) -> NDArray[np.uint32]:
    """Wording has its own stream, so another pack gives the same problems."""
    styles, rng = np.empty(candidate_starts[-1], np.uint32), np.empty(1, np.uint64)
    for i, seed in enumerate(seeds):
        rng[0] = mix(seed ^ _WORDING)
        for clause in range(candidate_starts[i], candidate_starts[i + 1]):
            styles[clause] = next_word(rng) >> np.uint64(32)
    return styles


class _Entailment(ABC):
    certify: Callable[..., pa.Table]
    trial_draws, trial_rows = 32, 10
    """How many draws show what a source costs, and how many rows of each stratum a stream finds on
    opening, to show that none is too rare."""

    @abstractmethod
    def state(
        self, drawn: Candidates, styles: np.ndarray, wording: Any, verdicts: Any, members: int
    ) -> dict[str, pa.Array]:
        """The columns that state the problems, in words and in logic."""

    def columns(
        self, drawn: Candidates, seeds: Seeds, members: int, wording: AnyWording
    ) -> dict[str, Any]:
        """The columns that state the problems, and those that certify their labels."""
        starts, styles = drawn.batch.problem_starts, drawn.styles
        if styles is None:
            styles = _styles(seeds, starts[::members].copy())
            if members == 3:
                # The members of a trio word a premise alike, so the wording gives no verdict away.
                shifts = starts[:-1:members].repeat(members) - starts[:-1]
                styles = styles[np.arange(len(styles)) + shifts.repeat(np.diff(starts))]
        certificates = self.certify(drawn.batch)
        stating = self.state(drawn, styles, wording, certificates["verdict"], members)
        return stating | dict(zip(certificates.column_names, certificates.columns, strict=True))


@dataclass(frozen=True)
class ClauseLanguage(_Entailment):
    vocab_size: int
    decide = staticmethod(clause_logic.decide)
    certify = staticmethod(clause_logic.certify)
    check_row = staticmethod(check_logic)

    def words(self, strategy: Strategy) -> int:
        """What the sampler is told of the wording."""
        return self.vocab_size

    def fault(self, drawn: Candidates, members: int, longest: int) -> str | None:
        """Say what is wrong with a sampler's batch, if anything."""
        if not isinstance(drawn.batch, Batch):
            return 'drew formulas, but its language is "clauses"'
        literals, clause_starts, problem_starts = drawn.batch
        lengths, clauses = np.diff(clause_starts), np.diff(problem_starts)
        if not (
            all(array.dtype == np.int32 and array.ndim == 1 for array in drawn.batch)
            and clause_starts[0] == problem_starts[0] == 0
            and (clause_starts[-1], problem_starts[-1]) == (len(literals), len(lengths))
            and clauses.min() > 0 <= lengths.min()
        ):
            return "returned a malformed batch"
        highest = max(literals.max(initial=0), -int(literals.min(initial=0)))
        if not literals.all() or highest > self.vocab_size:
            return f"drew an atom outside the vocabulary, which is 1 to {self.vocab_size}"
        empty, cuts = lengths == 0, drawn.cuts
        if drawn.kept is not None and empty.any():
            empty &= drawn.kept.repeat(members).repeat(clauses)
        if empty.any() or lengths.max() > longest:
            return f"drew a clause that does not have 1 to {longest} literals"
        if cuts is not None and np.any((cuts < -1) | (cuts >= lengths) & (lengths > 0)):
            return 'put "then" outside a clause'
        return None

    def keys(self, batch: Batch, strategy: Strategy) -> Keys:
        return keys_of(batch)

    def named(self, batch: Batch, seeds: Seeds, strategy: str) -> Batch:
        return batch

    def size(self, batch: Batch) -> int:
        return len(batch.literals)

    def needs_solver(self, batch: Batch) -> bool:
        return clause_logic.count_hard(batch) > 0

    def state(
        self, drawn: Candidates, styles: np.ndarray, wording: Wording, verdicts: Any, members: int
    ) -> dict[str, pa.Array]:
        # Parting premises from hypotheses before they are worded spares a copy of all the text.
        literals, starts, order = hypotheses_last(drawn.batch)
        cuts = np.full(len(order), ANY_CUT, np.int8) if drawn.cuts is None else drawn.cuts[order]
        sentences = clause_text.render(wording, literals, starts, cuts, styles[order])
        clauses = lists(starts, literals)
        rows = starts_of(np.diff(drawn.batch.problem_starts) - 1)
        return {
            "premises": lists(rows, sentences[: rows[-1]]),
            "hypothesis": sentences[rows[-1] :],
            "premise_clauses": lists(rows, clauses[: rows[-1]]),
            "hypothesis_clause": clauses[rows[-1] :],
        }


@dataclass(frozen=True)
class FormulaLanguage(_Entailment):
    wording: FormulaWording
    certify = staticmethod(formula_logic.certify)
    check_row = staticmethod(check_formulas)

    def words(self, strategy: Strategy) -> int:
        return strategy.vocab_size

    def keys(self, batch: Formulas, strategy: Strategy) -> Keys:
        return keys_of_formulas(batch.text, batch.problem_starts, strategy.pooled_by_predicates)

    def fault(self, drawn: Candidates, members: int, longest: int) -> str | None:
        fits = isinstance(drawn.batch, Formulas) or not (drawn.kept is None or drawn.kept.any())
        return None if fits else 'drew clauses, but its language is "formulas"'

    def named(self, batch: Formulas | Batch, seeds: Seeds, strategy: str) -> Formulas:
        """Give the batch's symbols the words of a domain."""
        if isinstance(batch, Batch):  # Every draw failed, so none showed the language.
            batch = from_trees([parse_problem(["p(a)"])] * (len(batch.problem_starts) - 1))
        return named(batch, self.wording, seeds, strategy)

    def decide(self, batch: Formulas, problems: np.ndarray) -> clause_logic.Decisions:
        return formula_logic.decide(batch, problems, formula_logic.DRAW_WORK)

    def size(self, batch: Formulas) -> int:
        searched = int(np.count_nonzero(batch.needs_search))
        return 2 * len(batch.layout.symbols) + _LITERALS_A_SEARCH * searched

    def needs_solver(self, batch: Formulas) -> bool:
        """It refuses a sampler whose draws would mostly be dropped, each after a long search."""
        decided = self.decide(batch, np.arange(len(batch)))
        if (dropped := np.count_nonzero(decided.verdicts == UNDECIDED)) > len(batch) // 2:
            raise UsageError(
                f"{dropped} of the strategy's first {len(batch)} problems were not decided: the "
                "search found neither a proof nor a finite countermodel within its limit. Draw "
                "problems with smaller counts, or with fewer ∃ inside ∀."
            )
        # A hard problem now and then is no reason to give up threads.
        return decided.solver_calls > len(batch) // 10

    def state(
        self, drawn: Candidates, styles: np.ndarray, wording: Any, verdicts: Any, members: int
    ) -> dict[str, pa.Array]:
        batch, domains = drawn.batch, pa.array([domain.name for domain in wording.domains])
        codes = pc.index_in(verdicts, pa.array(VERDICTS)).to_numpy().reshape(-1, members)
        columns = (
            *to_columns(batch.problem_starts, formula_text.render(wording, batch, styles, codes)),
            *to_columns(batch.problem_starts, batch.text),
            domains.take(domains_of(batch, wording)),
        )
        names = ("premises", "hypothesis", "premise_formulas", "hypothesis_formula", "domain")
        return dict(zip(names, columns, strict=True))


def language_for(wording: AnyWording) -> _Entailment | PuzzleLanguage | TheoryLanguage:
    if isinstance(wording, PuzzleWording):
        return PuzzleLanguage(wording)
    if isinstance(wording, FormulaWording):
        return TheoryLanguage(wording.theory) if wording.theory else FormulaLanguage(wording)
    return ClauseLanguage(len(wording.vocabulary))
