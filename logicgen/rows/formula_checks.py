"""The judge of a first-order row's logic, from its formulas alone.

It shares no code with `logicgen.logic`, which produces the rows. Keep it slow and obvious.
"""

from collections.abc import Callable, Collection, Iterator, Sequence
from functools import partial

from .entailment_checks import core_fault, verdict_of
from .formula_judge import FormulaJudge
from .formula_trees import Tree, atoms, deny, evaluate, individuals, put, read, value_given
from .row_type import Row


def check_formulas(row: Row) -> Iterator[tuple[str, str]]:
    """Each column that is wrong about the row's formulas, with the reason."""
    try:
        *premises, hypothesis = map(read, [*row["premise_formulas"], row["hypothesis_formula"]])
        judge = FormulaJudge([*premises, deny(hypothesis), hypothesis])
    except (ValueError, RecursionError) as error:
        yield "formulas", str(error)
        return
    given, denied = range(len(premises)), range(len(premises), len(premises) + 1)
    verdict = verdict_of(judge, given, denied)
    entailed = verdict in ("entailed", "inconsistent")
    for column, value in (("label", int(entailed)), ("verdict", verdict)):
        if row[column] != value:
            yield column, f"it is {row[column]!r}, but the formulas give {value!r}"
    lines, domain = [*premises, deny(hypothesis)], row["individuals"]
    named = individuals(lines)
    if not 0 < len(domain) == len(set(domain)) or list(domain[: len(named)]) != named:
        yield "individuals", f"they must be distinct, and start with those named: {named}"
    elif entailed:
        faults = {
            "core": core_fault(judge, given, denied, row["core"]),
            "proof": proof_fault(lines, row["core"], row["proof"], partial(follows, domain=domain)),
            "countermodel_atoms": row["countermodel_atoms"] and "an entailed row has none",
        }
        yield from ((column, fault) for column, fault in faults.items() if fault)
    else:
        for column in (name for name in ("core", "proof") if row[name]):
            yield column, "a row that is not entailed has none"
        if fault := countermodel_fault(lines, row["countermodel_atoms"], domain):
            yield "countermodel_atoms", fault


def countermodel_fault(
    lines: Sequence[Tree], true_atoms: Collection[str], domain: Sequence[str]
) -> str | None:
    """What keeps these atoms, with all others false, from making every line true."""
    try:
        true = set(map(read, true_atoms))
    except ValueError as error:
        return str(error)
    predicates = {(atom[1], len(atom)) for line in lines for atom, _ in atoms(line)}
    if any(
        a[0] != "atom" or (a[1], len(a)) not in predicates or {*a[2:]} - {*domain} for a in true
    ):
        return "it holds something other than atoms of the problem's predicates and individuals"

    def value(tree: Tree) -> bool | None:
        return tree in true if tree[0] == "atom" else evaluate(tree, value, domain)

    return None if all(map(value, lines)) else "it makes a premise false or the hypothesis true"


def proof_fault(
    given: Sequence[Tree],
    core: Collection[int],
    proof: Sequence[Row],
    is_step: Callable[[Sequence[Tree], Sequence[Sequence[Tree]]], bool],
) -> str | None:
    """What keeps the proof from refuting the core's premises and the last given line."""
    if not proof or proof[-1]["clause"]:
        return "it does not end with the empty clause"
    lines, old = [[tree] for tree in given], set(individuals(given))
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
        if not step["uses"] and not _names_a_witness(clause, old):
            return f"{name} uses nothing, and does not name a new witness"
        if step["uses"] and not is_step(clause, [lines[used] for used in step["uses"]]):
            return f"{name} does not follow from the lines that it uses"
        lines.append(clause)
        old.update(individuals(clause))
    return None


def _names_a_witness(clause: Sequence[Tree], old: set[str]) -> bool:
    """Whether it says "there is none, or w is one", for a w of which nothing has been said."""
    if len(clause) != 2:
        return False
    claim, example = deny(clause[0]), clause[1]
    if claim[0] == "¬" and claim[1][0] == "∀":
        claim = ("∃", claim[1][1], deny(claim[1][2]))
    new = set(individuals([example])) - old - set(individuals([claim]))
    return claim[0] == "∃" and example == put(claim[2], {claim[1]: min(new, default="?")})


def follows(clause: Sequence[Tree], used: Sequence[Sequence[Tree]], domain: Sequence[str]) -> bool:
    """Assume the clause false. Then all of each line is false but one member, which is true.

    It follows if some formula is both true and false, by assumption or by its parts.
    """
    domain = [*domain, "?"]  # Those named need not be all there are.
    true = set(map(deny, clause))
    for line in used:
        rest = {member for member in line if deny(member) not in true}
        if len(rest) != 1:
            return not rest
        true |= rest

    value = partial(value_given, true, domain)

    def is_refuted(tree: Tree) -> bool:
        denied = tree[0] == "¬"
        return deny(tree) in true or evaluate(tree[1] if denied else tree, value, domain) is denied

    return any(map(is_refuted, true))
