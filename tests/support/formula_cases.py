"""Random first-order problems, and Z3's verdict on them."""

import itertools
import random

import pytest

from logicgen.errors import UsageError
from logicgen.logic.formulas.instances import needs_search
from logicgen.logic.formulas.syntax import check_problem, parse_formula, parse_problem, places_of
from logicgen.strategies import Problem, from_function

ARITIES = {"u": 0, "v": 0, "p": 1, "q": 1, "r": 1, "m": 2, "n": 2}
VERDICTS = {
    (True, True): "undetermined",
    (True, False): "contradicted",
    (False, True): "entailed",
    (False, False): "inconsistent",
}


def random_tree(rng, depth, terms, is_rich=False):
    """(operator, *parts), (quantifier, variable, body) or (predicate, *terms).

    Only a tree that `is_rich` has equality, counting, ⊤ and ⊥.
    """
    kind = rng.choice("a¬∧∨→⊕↔∀∃∀∧∨→" + "∀∃##" * is_rich) if depth else "a"
    if kind == "a" and is_rich and rng.random() < 0.3:
        return (
            ("=", *rng.choices(terms, k=2)) if terms and rng.random() < 0.9 else (rng.choice("⊤⊥"),)
        )
    if kind == "a":
        predicate = rng.choice([name for name, arity in ARITIES.items() if terms or not arity])
        return (predicate, *rng.choices(terms, k=ARITIES[predicate])) if terms else (predicate,)
    if kind in "∀∃#":
        kind = f"∃{rng.choice('≥≤=')}{rng.choice('0112223')} " if kind == "#" else kind
        variable = rng.choice("xyz")
        return kind, variable, random_tree(rng, depth - 1, [*terms, variable, variable], is_rich)
    parts = 1 if kind == "¬" else rng.choice((2, 2, 3)) if kind in "∧∨" else 2
    return (kind, *(random_tree(rng, rng.randrange(depth), terms, is_rich) for _ in range(parts)))


def text_of(tree):
    kind, *parts = tree
    if kind in ARITIES:
        return f"{kind}({','.join(parts)})" if parts else kind
    if kind in "=⊤⊥":
        return " = ".join(parts) or kind
    if kind[0] in "∀∃":
        return f"{kind}{parts[0]} {text_of(parts[1])}"
    return f"¬{text_of(parts[0])}" if kind == "¬" else f"({kind.join(map(text_of, parts))})"


def stored_problem(texts):
    """The formulas, without the refusals that are meant for people who type them."""
    return check_problem(list(map(parse_formula, texts)), places_of(len(texts) - 1))


def random_problem(rng, depth=4, is_rich=False):
    """Trees that need the search if `is_rich`, and else not. The last is the hypothesis."""
    names = rng.sample(["a", "b", "c", "w1"], rng.randrange(4))
    while True:
        trees = [
            random_tree(rng, rng.randint(1, depth), names, is_rich)
            for _ in range(rng.randint(1, 6))
        ]
        formulas = [parse_formula(text_of(tree)) for tree in trees]
        if (any(map(needs_search, formulas)) or needs_search(formulas[-1], False)) == is_rich:
            return trees


def at_least(number, variable, body):
    """Z3's formula that so many different values of the variable make the body true."""
    z3 = pytest.importorskip("z3")
    some = [z3.FreshConst(variable.sort()) for _ in range(number)]
    apart = [a != b for a, b in itertools.combinations(some, 2)]
    said = z3.And(*apart, *(z3.substitute(body, (variable, each)) for each in some))
    return z3.Exists(some, said) if some else z3.BoolVal(True)


def z3_verdict(trees):
    """The verdict, or None if Z3 gives up."""
    z3 = pytest.importorskip("z3")
    thing = z3.DeclareSort("thing")
    connectives = {"¬": z3.Not, "∧": z3.And, "∨": z3.Or, "→": z3.Implies, "⊕": z3.Xor}

    def convert(tree):
        kind, *parts = tree
        if kind in ARITIES:
            predicate = z3.Function(kind, *[thing] * len(parts), z3.BoolSort())
            return predicate(*(z3.Const(term, thing) for term in parts))
        if kind in "=⊤⊥":
            return (
                z3.Const(parts[0], thing) == z3.Const(parts[1], thing)
                if parts
                else z3.BoolVal(kind == "⊤")
            )
        if kind[0] == "∃" and kind[1:]:
            number, said = int(kind[2:]), (z3.Const(parts[0], thing), convert(parts[1]))
            least, most = at_least(number, *said), z3.Not(at_least(number + 1, *said))
            return {"≥": least, "≤": most, "=": z3.And(least, most)}[kind[1]]
        if kind in "∀∃":
            quantifier = z3.ForAll if kind == "∀" else z3.Exists
            return quantifier([z3.Const(parts[0], thing)], convert(parts[1]))
        return connectives.get(kind, lambda a, b: a == b)(*map(convert, parts))

    *premises, hypothesis = map(convert, trees)
    solver, answers = z3.SimpleSolver(), []
    solver.set(rlimit=1_000_000)
    solver.add(premises)
    for goal in (z3.Not(hypothesis), hypothesis):
        solver.push()
        solver.add(goal)
        answers.append(solver.check())
        solver.pop()
    return (
        None if z3.unknown in answers else VERDICTS[tuple(answer == z3.sat for answer in answers)]
    )


def _draw(rng, options, vocab_size):
    *premises, hypothesis = map(text_of, random_problem(random.Random(rng.below(2**32))))
    try:
        parse_problem([*premises, hypothesis])
    except UsageError:  # A quantifier binds nothing, which a plugin may not write.
        return None
    return Problem(premises, hypothesis)


NESTED = from_function(_draw, name="nested", summary="Random nested formulas.")
