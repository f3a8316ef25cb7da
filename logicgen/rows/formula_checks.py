"""The checker of a first-order row's logic, which works from the row's formulas alone.

It shares no code with `logicgen.logic`, which produces the rows.
"""

import itertools
import logging
import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from functools import partial

from .entailment_checks import ENTAILING, column_faults, core_fault, verdict_of
from .formula_judge import FormulaJudge, Solvers
from .formula_laws import is_law, names_witnesses
from .formula_readings import Marks, reading_faults
from .formula_shapes import Formula, formula_of
from .formula_trees import Tree, deny, evaluate, read, unsigned, value_given
from .formula_worlds import MOST_WORK, CannotTellError
from .row_type import Faults, Row

Unchecked = Callable[[str], object]
"""It gets a sentence for each claim that was beyond the checker's limits."""
warn = logging.getLogger("logicgen").warning


class _Doubter:
    """The judge of a row whose formulas are not plain, where no search is sure to end.

    The row's certificate, which is replayed, settles the label. On any other question that it
    cannot answer, this judge reports as much and takes the row's word.
    """

    def __init__(self, judge: FormulaJudge, row: Row, unchecked: Unchecked) -> None:
        self._judge, self._row, self._unchecked = judge, row, unchecked

    def satisfiable(self, selection: Iterable[int]) -> bool:
        row, chosen, denial = self._row, list(selection), len(self._row["premise_formulas"])
        if denial in chosen and {*chosen} >= {*row["core"]}:
            return bool(row["label"] != 1)
        try:
            return self._judge.satisfiable(chosen)
        except CannotTellError:
            claim = "core is minimal" if denial in chosen else f"verdict is {row['verdict']}"
            self._unchecked(f"The checker could neither confirm nor refute that the {claim}.")
            return denial in chosen or row["verdict"] in ("entailed", "undetermined")


def check_formulas(
    row: Row,
    solvers: Solvers | None = None,
    unchecked: Unchecked = warn,
    marks: Sequence[Marks] = (),
) -> Faults:
    """Yield each column that is wrong about the row's formulas, with the reason.

    Rows that share premises are checked faster if they come in turn, with the same `solvers`.
    Given the `marks` of its sentences, the row must keep its verdict in their other readings.
    """
    try:
        yield from _check(row, solvers, unchecked, marks)
    except (ValueError, CannotTellError, RecursionError) as error:
        yield "formulas", str(error)


def _check(
    row: Row, solvers: Solvers | None, unchecked: Unchecked, marks: Sequence[Marks]
) -> Faults:
    domain, core = row["individuals"], row["core"]
    *premises, hypothesis = map(formula_of, [*row["premise_formulas"], row["hypothesis_formula"]])
    exact = FormulaJudge([*premises, hypothesis.denied(), hypothesis], solvers, len(domain))
    judge, named = exact if exact.is_plain else _Doubter(exact, row, unchecked), exact.named
    if not (
        0 < len(domain) == len(set(domain))
        and list(domain[: len(named)]) == named
        and all(re.fullmatch(r"w\d+", name) for name in domain[len(named) :])
    ):
        yield "individuals", f"they must be distinct: first {named}, and then w1, w2, …"
        return
    given, denied = range(len(premises)), range(len(premises), len(premises) + 1)
    verdict, model = verdict_of(judge, given, denied), row["countermodel_atoms"]
    if entailed := verdict in ENTAILING:
        # A proof may use no premise outside the core, so those need only bring their individuals.
        anyone = ("atom", "", *named)
        trees = [premises[n].tree() if n in core else anyone for n in given]
        trees.append(deny(hypothesis.tree()))
        faults = {
            "core": core_fault(judge, given, denied, core),
            "proof": _proof_fault(trees, core, row["proof"], domain),
        }
    else:
        fault = countermodel_fault(exact, exact.formulas[:-1], model, domain)
        faults = {"countermodel_atoms": fault}
    expected = {"label": int(entailed), "verdict": verdict}
    yield from column_faults(row, expected, faults, "countermodel_atoms")
    if any(marks):
        for found in reading_faults([*premises, hypothesis], marks, verdict, exact, unchecked):
            yield "readings", found


def countermodel_fault(
    judge: FormulaJudge, lines: list[Formula], true_atoms: Collection[str], domain: Sequence[str]
) -> str | None:
    """What keeps just these atoms from making the lines true, if anything."""
    try:
        true = set(map(read, true_atoms))
    except ValueError as error:
        return str(error)
    everyone = set(domain)
    known = {(names[slot], arity) for shape, names in lines for slot, arity in shape.predicates}
    if not (is_plain := judge.is_plain or all(shape.is_plain for shape, _ in lines)):
        known.add(("=", 2))
    for atom in true:
        if atom[0] != "atom" or (atom[1], len(atom) - 2) not in known or {*atom[2:]} - everyone:
            return "it holds something other than atoms of the problem's predicates and individuals"
    true.update([("atom", "=", name, name) for name in domain])
    if not is_plain and _tells_equals_apart(true):
        return "it tells equal names apart"
    if judge.is_model(lines, true, domain):
        return None
    return "it makes a premise false or the hypothesis true"


def _tells_equals_apart(true: set[Tree]) -> bool:
    same = defaultdict(list)
    for _, _, one, other in (atom for atom in true if atom[1] == "="):
        same[one].append(other)
    return any(
        (*atom[:2], *terms) not in true
        for atom in true
        for terms in itertools.product(*map(same.__getitem__, atom[2:]))
    )


def _proof_fault(
    given: Sequence[Tree], core: Collection[int], proof: Sequence[Row], domain: Sequence[str]
) -> str | None:
    """What keeps the proof from refuting the core's premises and the last given line."""
    if not proof or proof[-1]["clause"]:
        return "it does not end with the empty clause"
    lines = [[tree] for tree in given]
    for step in proof:
        name = f"line {len(lines)}"
        try:
            clause = list(map(read, step["clause"]))
        except ValueError as error:
            return f"in {name}, {error}"
        for used in step["uses"]:
            if not 0 <= used < len(lines):
                return f"{name} uses {used}, which is not an earlier line"
            if used < len(given) - 1 and used not in core:
                return f"{name} uses premise {used}, which is not in the core"
        if not step["uses"] and not (names_witnesses(clause, lines) or is_law(clause)):
            return f"{name} uses nothing, and does not name a new witness or state a law"
        if step["uses"] and not _follows(clause, [lines[used] for used in step["uses"]], domain):
            return f"{name} does not follow from the lines that it uses"
        lines.append(clause)
    return None


class _People(list[str]):
    """Those over whom a step's quantifiers range. Nested ones could otherwise take for ever."""

    visits = 0

    def __iter__(self) -> Iterator[str]:
        self.visits += len(self)
        if self.visits > MOST_WORK:
            raise CannotTellError("a step of the proof is too large to check")
        return super().__iter__()


def _follows(clause: Sequence[Tree], used: Sequence[Sequence[Tree]], domain: Sequence[str]) -> bool:
    """Whether a step of a proof follows from the lines that it uses.

    With the clause assumed false, each line in turn must leave one member, which is then true.
    In the end some formula must be both true and false, by assumption or through its parts.
    """
    true = set(map(deny, clause))
    for line in used:
        rest = {member for member in line if deny(member) not in true}
        if len(rest) != 1:
            return not rest
        true |= rest
    if not true.isdisjoint(map(deny, true)):
        return True
    # Most steps need only the individuals that their literals name. The "?" stands for anyone
    # else, since those in the domain need not be all that there are.
    named = {name for each in map(unsigned, clause) if each[0] == "atom" for name in each[2:]}
    for some in (named.intersection(domain), domain):
        value_of = partial(value_given, true, people := _People([*some, "?"]))
        for tree in true:
            if evaluate(unsigned(tree), value_of, people) is (tree[0] == "¬"):
                return True
    return False
