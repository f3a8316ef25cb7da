"""The checker of a first-order row's logic, which works from the row's formulas alone.

It shares no code with `logicgen.logic`, which produces the rows.
"""

import contextlib
import itertools
import re
from collections.abc import Callable, Collection, Iterator, Sequence
from functools import partial

from .entailment_checks import core_fault, verdict_of
from .formula_judge import FormulaJudge, Solver, as_formulas, padded, witness_count
from .formula_shapes import Formula, formula_of, named_in
from .formula_trees import Tree, deny, evaluate, individuals, put, read, value_given
from .row_type import Row

SolverFor = Callable[[frozenset[str]], Solver]
"""Gives the solver for a domain. With a cache here, rows that share premises are checked faster."""


def check_formulas(row: Row, solver_for: SolverFor = Solver) -> Iterator[tuple[str, str]]:
    """Yield each column that is wrong about the row's formulas, with the reason."""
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
        judge = FormulaJudge([*lines, hypothesis], solver_for(padded(domain, size)))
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
    if not all(
        atom[0] == "atom" and (atom[1], len(atom) - 2) in known and everyone.issuperset(atom[2:])
        for atom in true
    ):
        return "it holds something other than atoms of the problem's predicates and individuals"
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
        if not step["uses"] and not _names_a_witness(clause, lines):
            return f"{name} uses nothing, and does not name a new witness"
        if step["uses"] and not is_step(clause, [lines[used] for used in step["uses"]]):
            return f"{name} does not follow from the lines that it uses"
        lines.append(clause)
    return None


def _names_a_witness(clause: Sequence[Tree], lines: Sequence[Sequence[Tree]]) -> bool:
    """Whether it says "there is none, or w is one", for a w of which nothing has been said."""
    if len(clause) != 2:
        return False
    claim, example = deny(clause[0]), clause[1]
    if claim[0] == "¬" and claim[1][0] == "∀":
        claim = ("∃", claim[1][1], deny(claim[1][2]))
    new = set(individuals([example])) - set(individuals(itertools.chain([claim], *lines)))
    return claim[0] == "∃" and example == put(claim[2], {claim[1]: min(new, default="?")})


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
