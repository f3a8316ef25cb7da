"""The steps of a proof that use no other line: laws of logic, and the naming of witnesses."""

import itertools
from collections.abc import Collection, Iterator, Sequence

from .formula_trees import Tree, atoms, counted, deny, evaluate, individuals, put, unsigned

_MOST_CHOICES = 10_000


def names_witnesses(clause: Sequence[Tree], lines: Sequence[Sequence[Tree]]) -> bool:
    """Whether it says "there are not n, or these are n", of individuals that no line names."""
    for is_stated, number, variable, body in _claims(clause[:1] if len(clause) == 2 else ()):
        if is_stated:
            old = {*individuals(itertools.chain(clause[:1], *lines)), *_variables(body)}
            new = [name for name in individuals(clause[1:]) if name not in old] or ["?"]
            example = _example(variable, body, new)
            return len(new) == number and _conjuncts(clause[1:]) == _conjuncts(example)
    return False


def is_law(clause: Sequence[Tree]) -> bool:
    """Whether the clause is true by the meaning of =, or of the outermost operator of a member."""
    true = set(map(deny, clause))
    false_atoms = [member for member in clause if member[0] == "atom"]
    # Each individual is itself, and what is true of a is true of b if a = b.
    reflexive = [("atom", "=", atom[3], atom[3]) for atom in false_atoms if atom[1] == "="]
    for one, other in itertools.product([*true, *reflexive], false_atoms):
        if one[:2] == other[:2] and len(one) == len(other):
            pairs = zip(one[2:], other[2:], strict=True)
            if all(a == b or ("atom", "=", a, b) in true for a, b in pairs):
                return True
    for member in clause:
        tree = unsigned(member)
        if tree[0].startswith("∃="):
            tree = ("∧", *((kind + tree[0][2:], *tree[1:]) for kind in ("∃≥", "∃≤")))
        value = evaluate(tree, lambda p: p in true or (False if p in clause else None), ["?"])
        if member in true or value is (member[0] != "¬"):
            return True
    # If there are not n who satisfy a formula, then these n do not, or two of them are one.
    known = true | {deny(("atom", "=", a[3], a[2])) for a in false_atoms if a[1] == "="}
    for is_stated, number, variable, body in _claims(clause):
        if is_stated and any(_is_another(each, number, variable, body) for each in clause):
            return True
        names = sorted({*individuals(clause), "?"} - _variables(body))
        fit = [name for name in names if put(body, {variable: name}) in true]
        for some in itertools.islice(itertools.combinations(fit, number), _MOST_CHOICES):
            if not is_stated and known.issuperset(_example(variable, body, some)):
                return True
    return False


def _is_another(tree: Tree, number: int, variable: str, body: Tree) -> bool:
    """Whether it says that someone besides fewer than `number` individuals satisfies the body."""
    if tree[:2] != ("∃", variable):
        return False
    more = _conjuncts(tree[2:]) - _conjuncts([body])
    apart = {deny(("atom", "=", variable, name)) for name in individuals([tree])}
    return len(more) < number and more <= apart


def _claims(clause: Sequence[Tree]) -> Iterator[tuple[bool, int, str, Tree]]:
    """What is stated or denied to be true of at least n individuals, if these members are false."""
    for member in clause:
        tree = unsigned(member)
        if tree[0][0] in "∀∃" and not tree[0].startswith("∃="):
            ((sign, number, body),) = counted(tree)
            yield sign == (member[0] == "¬"), number, tree[1], body


def _example(variable: str, body: Tree, names: Sequence[str]) -> list[Tree]:
    apart = [("¬", ("atom", "=", a, b)) for a, b in itertools.combinations(names, 2)]
    return [*(put(body, {variable: name}) for name in names), *apart]


def _conjuncts(trees: Collection[Tree]) -> set[Tree]:
    return {part for tree in trees for part in (tree[1:] if tree[0] == "∧" else [tree])}


def _variables(tree: Tree) -> set[str]:
    """An individual with one of these names would be captured by a quantifier in the formula."""
    return {variable for _, bound in atoms(tree) for variable in bound}
