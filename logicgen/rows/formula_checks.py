"""The checker of a first-order row's logic, which works from the row's formulas alone.

It shares no code with `logicgen.logic`, which produces the rows.
"""

import contextlib
import logging
import re
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from functools import partial

from .entailment_checks import core_fault, verdict_of
from .formula_judge import FormulaJudge, Solver, as_formulas, is_plain, padded, witness_count
from .formula_laws import is_law, names_witnesses
from .formula_shapes import Formula, formula_of, named_in
from .formula_trees import Tree, deny, evaluate, read, value_given
from .formula_worlds import CannotTellError, is_model
from .row_type import Row

_LOG = logging.getLogger("logicgen")
SolverFor = Callable[[frozenset[str]], Solver]
"""Gives the solver for a domain. With a cache here, rows that share premises are checked faster."""


class _Doubter:
    """The judge of a row whose formulas are not plain, where no search is sure to end.

    The row's certificate, which is replayed, settles the label. On any other question that it
    cannot answer, this judge reports as much and takes the row's word.
    """

    def __init__(self, judge: FormulaJudge, row: Row, unchecked: Callable[[str], object]) -> None:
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
    solver_for: SolverFor = Solver,
    unchecked: Callable[[str], object] = _LOG.warning,
) -> Iterator[tuple[str, str]]:
    """Yield each column that is wrong about the row's formulas, with the reason.

    `unchecked` gets a sentence for each claim that was beyond the checker's limits.
    """
    texts, domain = row["premise_formulas"], row["individuals"]
    try:
        *premises, hypothesis = map(formula_of, [*texts, row["hypothesis_formula"]])
        lines, named = [*premises, hypothesis.denied()], named_in([*premises, hypothesis])
        rest = "".join(f"{name} " for name in domain[len(named) :])
        if not (
            0 < len(domain) == len(set(domain))
            and list(domain[: len(named)]) == named
            and re.fullmatch(r"(w\d+ )*", rest)
        ):
            yield "individuals", f"they must be distinct: first {named}, and then w1, w2, …"
            return
        # The hypothesis and its denial are never asked about together, so they share witnesses.
        counts = [witness_count(shape) for shape, _ in (*lines, hypothesis)]
        size = len(named) + sum(counts) - min(counts[-2:])
        exact = FormulaJudge([*lines, hypothesis], solver_for(padded(domain, size)))
        judge = exact if exact.is_plain else _Doubter(exact, row, unchecked)
    except (ValueError, RecursionError) as error:
        yield "formulas", str(error)
        return
    given, denied = range(len(premises)), range(len(premises), len(lines))
    verdict, core = verdict_of(judge, given, denied), row["core"]
    entailed = verdict in ("entailed", "inconsistent")
    for column, value in (("label", int(entailed)), ("verdict", verdict)):
        if row[column] != value:
            yield column, f"it is {row[column]!r}, but the formulas give {value!r}"
    if entailed:
        # A proof may use no premise outside the core, so those need only bring their individuals.
        trees = [read(texts[n]) if n in core else ("atom", "", *named) for n in given]
        trees.append(deny(read(row["hypothesis_formula"])))
        faults = {
            "core": core_fault(judge, given, denied, core),
            "proof": proof_fault(trees, core, row["proof"], partial(follows, domain=domain)),
            "countermodel_atoms": row["countermodel_atoms"] and "an entailed row has none",
        }
    else:
        model = row["countermodel_atoms"]
        faults = {
            "core": core and "a row that is not entailed has none",
            "proof": row["proof"] and "a row that is not entailed has none",
            "countermodel_atoms": countermodel_fault(lines, model, domain, solver_for),
        }
    yield from ((column, fault) for column, fault in faults.items() if fault)


def countermodel_fault(
    lines: Sequence[Tree | Formula],
    true_atoms: Collection[str],
    domain: Collection[str],
    solver_for: SolverFor = Solver,
) -> str | None:
    """What keeps these atoms, with all others false, from making every line true, if anything."""
    formulas, everyone = as_formulas(lines), frozenset(domain)
    try:
        true = list(map(read, true_atoms))
    except ValueError as error:
        return str(error)
    known = {(names[slot], arity) for shape, names in formulas for slot, arity in shape.predicates}
    if not (are_plain := all(map(is_plain, [shape for shape, _ in formulas]))):
        known.add(("=", 2))
    if not all(
        atom[0] == "atom" and (atom[1], len(atom) - 2) in known and everyone.issuperset(atom[2:])
        for atom in true
    ):
        return "it holds something other than atoms of the problem's predicates and individuals"
    if not are_plain:
        if everyone and is_model([each.tree() for each in formulas], true, everyone):
            return None
        return "it makes a premise false or the hypothesis true, or tells equal names apart"
    with contextlib.suppress(KeyError):  # A line names someone who is not in the domain.
        if everyone and solver_for(everyone).is_model(true, formulas):
            return None
    return "it makes a premise false or the hypothesis true"


def proof_fault(
    given: Sequence[Tree],
    core: Collection[int],
    proof: Sequence[Row],
    is_step: Callable[[Sequence[Tree], Sequence[Sequence[Tree]]], bool],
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
        if step["uses"] and not is_step(clause, [lines[used] for used in step["uses"]]):
            return f"{name} does not follow from the lines that it uses"
        lines.append(clause)
    return None


def follows(clause: Sequence[Tree], used: Sequence[Sequence[Tree]], domain: Sequence[str]) -> bool:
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

    def is_refuted(people: Sequence[str], tree: Tree) -> bool:
        denied, value = tree[0] == "¬", partial(value_given, true, people)
        return deny(tree) in true or evaluate(tree[1] if denied else tree, value, people) is denied

    # Most steps need only the individuals that their literals name. The "?" stands for anyone
    # else, since those in the domain need not be all that there are.
    signless = [each[1] if each[0] == "¬" else each for each in clause]
    named = {name for each in signless if each[0] == "atom" for name in each[2:]} & {*domain}
    return any(any(map(partial(is_refuted, [*some, "?"]), true)) for some in (named, domain))
