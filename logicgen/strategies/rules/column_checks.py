"""Checks of the columns `hypothesis_form`, `steps` and `near_miss` against a row's formulas."""

import functools
from collections.abc import Iterable, Iterator, Sequence

from ...rows.formula_shapes import Formula, Shape
from ...rows.formula_trees import Tree, atoms, parts_of, unsigned
from .chaining import NEVER, Chain
from .steps import KINDS

Proof = dict[Formula, str | None]
"""The lines that a proof uses, from the last one back, and the kind of step of each rule."""


def check_form(claimed: str | None, hypothesis: Tree) -> Iterator[str]:
    is_literal = len(list(atoms(hypothesis))) == 1
    quantified = {"∀": "universal", "∃": "existential"}
    form = quantified.get(hypothesis[0], "literal" if is_literal else "compound")
    if claimed != form:
        yield f"its hypothesis_form is {claimed!r}, but the hypothesis is {form}"


def check_steps(claimed: Sequence[str] | None, chain: Chain) -> Iterator[str]:
    """The steps must be those of a proof by which forward reasoning settles the hypothesis.

    By accident a row can have a second proof, which ends in another of the three upper trees.
    """
    proofs = []
    while proof := _proof(chain):
        proofs.append([kind for kind in KINDS if kind in proof.values()])
        if claimed and _are_steps_of(claimed, proof, chain.lines):
            return
        chain = Chain(chain.trio, chain.lines - {next(iter(proof))})
    yield f"its steps are {claimed}, but its proof has {proofs[0] if proofs else 'none'}"


def _proof(chain: Chain) -> Proof:
    trio, since = chain.trio, chain.since
    scope = trio.hypothesis[2][1][1] if trio.hypothesis[0] in "∀∃" else None
    literals = [literal for literal in trio.goal_literals if 0 < since[literal] < NEVER]
    proof: Proof = {}
    for literal in literals:  # The list grows as it is read.
        reasons = [clause for clause in chain.reasons[literal].tolist() if clause >= 0]
        needs = {-each for clause in reasons for each in trio.clause(clause)}
        literals += [n for n in needs if since[n] < since[literal] and n not in literals]
        line = trio.lines[trio.owners[reasons[0]]]
        if not since[literal] or scope in line.names:  # A fact, or one about every K.
            proof[line] = None
        elif len(reasons) > 1:
            proof[line] = "cases"
        else:
            proof[line] = _kind_of(line.shape, line.names.index(trio.atoms[abs(literal)][0]))
    return proof


def _are_steps_of(claimed: Sequence[str], proof: Proof, lines: Iterable[Formula]) -> bool:
    """The kinds must be exactly those of the proof, but for three steps that blur them."""
    needed, allowed = set(proof.values()), set(proof.values())
    # "Ann knows some M", "every M is N" and a rule about knowing some N are one step.
    if "some" in claimed and any(line.names[-1].startswith("?") for line in proof):
        needed -= {"modus_ponens", "relation"}
        allowed.add("some")
    used = {name for line in proof for name in line.names}
    for shape, names in lines:
        repeats = len(shape.predicates) < len(shape.atoms)
        if repeats and shape.named and (shape, names) in proof:
            # "M(s) ∧ M(t) → G(s)" comes with a rule for M, and may not need all that lies below.
            needed, allowed = needed - {"modus_ponens"}, set(KINDS)
        elif repeats and names[int(shape.atoms[-1][1])] in used:
            # "Whoever knows a G is a G" is not needed if any G will do.
            allowed |= {"relation", "inverse_relation"}
    return claimed == [kind for kind in KINDS if kind in needed | (allowed & {*claimed})]


@functools.lru_cache(maxsize=1 << 14)
def _kind_of(shape: Shape, concluded: int) -> str:
    """The kind of step in which a rule gives the predicate in the slot `concluded`."""
    rule = shape.tree[2] if shape.tree[0] == "∀" else shape.tree
    marks, condition = _connectives(rule), rule[1] if rule[0] == "→" else ("atom", "")
    conclusion = [atom for atom in shape.atoms if atom[1] == str(concluded)][-1]
    for link in (atom for atom in shape.atoms if len(atom) == 4):
        if "∃" in marks and not any(atom[2:] == link[3:] for atom in shape.atoms):
            return "some"
        return "relation" if link[2] == conclusion[2] else "inverse_relation"
    by_mark = {"∃": "some", "⊕": "exclusive_or", "↔": "exactly_if", "¬": "de_morgan"}
    for mark in (mark for mark in by_mark if mark in marks):
        return by_mark[mark]
    if "∨" in marks:
        return "addition" if "∨" in _connectives(condition) else "disjunctive_syllogism"
    if any(atom == conclusion for atom, _ in atoms(condition)):
        return "modus_tollens"
    if "∧" in marks:
        return "conjunction" if "∧" in _connectives(condition) else "simplification"
    return "modus_ponens"


@functools.lru_cache(maxsize=1 << 14)
def _connectives(tree: Tree) -> set[str]:
    """The tree's connectives and quantifiers. A ¬ counts only before a compound part."""
    if unsigned(tree)[0] == "atom":
        return set()
    return {tree[0]}.union(*map(_connectives, parts_of(tree)))


def check_near_miss(claimed: str | None, chain: Chain) -> Iterator[str]:
    """Each of the three would-be proofs must show the flaw, at a predicate of its own.

    That does not prove it to be the flaw that was drawn, since a row may seem to have several.
    """
    places = set()
    for flaw, predicate in _flaws(chain):
        if flaw == claimed:
            places.add(predicate)
            if len(places) == 3:
                return
    yield f"its near_miss is {claimed!r}, but its would-be proofs do not all have that flaw"


def _flaws(chain: Chain) -> Iterator[tuple[str, str]]:
    """Go back from the hypothesis through the rules that would give it, and say what is amiss."""
    trio, since = chain.trio, chain.since
    wanted, people = list(trio.goal_literals), list(trio.world.places)
    for goal in wanted:  # The list grows as it is read.
        predicate, (who, *whom) = trio.atoms[abs(goal)]
        for other, *others in chain.known(predicate, 1 + len(whom), 1 if goal > 0 else -1):
            if other != who and others == whom:
                yield "wrong_individual", predicate
                if people[other].startswith("?"):
                    yield "some_for_every", predicate
            if whom == [other] and others == [who]:
                yield "reversed_relation", predicate
        if since[-goal] < NEVER:
            yield "wrong_sign", predicate
        if whom:
            continue
        for clause, line in chain.clauses_about(goal):
            unmet = [-each for each in clause if each != goal and since[-each] == NEVER]
            if goal not in clause:
                true = [trio.atoms[abs(each)][0] for each in clause if since[each] < NEVER]
                yield from ((flaw, predicate) for flaw in _fallacies(line, true))
            elif len(unmet) == 1 or all(len(trio.atoms[abs(need)][1]) == 1 for need in unmet):
                wanted += [need for need in unmet if need not in wanted]
                if len(unmet) == 1 < len(clause) - 1:
                    yield "missing_guard", trio.atoms[abs(unmet[0])][0]
                    if "∨" in _connectives(line.shape.tree):
                        yield "open_case", predicate


def _fallacies(line: Formula, true: Sequence[str]) -> Iterator[str]:
    """The fallacy of taking from this rule a literal that it does not give.

    `true` has the predicates through which the rule holds in any case.
    """
    rule = line.shape.tree[2] if line.shape.tree[0] == "∀" else line.shape.tree
    if true and "∨" in _connectives(rule):
        yield "affirmed_disjunct"
    elif true and rule[0] == "→":
        condition = {line.names[int(atom[1])] for atom, _ in atoms(rule[1])}
        yield "affirmed_consequent" if condition.isdisjoint(true) else "denied_antecedent"
