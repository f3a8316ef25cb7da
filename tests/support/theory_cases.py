"""Small theories, and Z3's judgement of the rows that are drawn from them."""

import json

import pytest
from formula_cases import at_least

from logicgen.rows.formula_trees import individuals, read

WORDS = """
kind = "person"
adjectives = ["amber", "bold", "calm", "deft", "eager", "fair"]
relations = [["helps", "does not help", "helped by"], ["trusts", "does not trust", "trusted by"]]
statements = [["rain falls", "rain does not fall"], ["wind blows", "wind does not blow"],
              ["snow lies", "snow does not lie"]]
[names]
she = ["Ann", "Cleo", "Dana", "Eve"]
he = ["Bo", "Finn"]
"""


def write_theory(folder, formulas, words=WORDS):
    """A file whose rules are named r1, r2 and so on."""
    rules = (
        f'[[rules]]\nname = "r{n}"\ntext = "Text {n}."\nformula = {json.dumps(each)}\n'
        for n, each in enumerate(formulas, 1)
    )
    (file := folder / "policy.toml").write_text("".join([words, *rules]), encoding="utf-8")
    return file


def z3_allows(formulas, *, distinct=False):
    """Whether the formulas have a model, or None if Z3 gives up."""
    z3 = pytest.importorskip("z3")
    thing = z3.DeclareSort("thing")
    connectives = {"¬": z3.Not, "∧": z3.And, "∨": z3.Or, "→": z3.Implies, "⊕": z3.Xor}

    def convert(tree):
        kind, *parts = tree
        if kind == "atom":
            terms = [z3.Const(term, thing) for term in parts[1:]]
            predicate = z3.Function(parts[0], *[thing] * len(terms), z3.BoolSort())
            return terms[0] == terms[1] if parts[0] == "=" else predicate(*terms)
        if kind[0] not in "∀∃":
            return connectives.get(kind, lambda a, b: a == b)(*map(convert, parts))
        said = z3.Const(parts[0], thing), convert(parts[1])
        if kind == "∀":
            return z3.ForAll([said[0]], said[1])
        least, most = (at_least(int(kind[2:] or 1) + more, *said) for more in (0, 1))
        return {"≤": z3.Not(most), "=": z3.And(least, z3.Not(most))}.get(kind[1:2], least)

    trees, solver = list(map(read, formulas)), z3.SimpleSolver()
    solver.set(rlimit=2_000_000)
    solver.add(*map(convert, trees))
    if distinct and len(names := individuals(trees)) > 1:
        solver.add(z3.Distinct(*(z3.Const(name, thing) for name in names)))
    return {"sat": True, "unsat": False}.get(str(solver.check()))


def judged_by_z3(rows, theory):
    """Assert all that is promised of each row. Return the share of questions that Z3 answered."""
    rules, answers = {rule.name: rule.formula for rule in theory.rules}, []

    def expect(possible, formulas):
        # Each possibility must survive distinct names, and each proof must do without them.
        answers.append(z3_allows(formulas, distinct=possible))
        assert answers[-1] in (possible, None), formulas

    for row in rows:
        facts = [each for each in row["premise_formulas"] if each not in rules.values()]
        true, false = row["hypothesis_formula"], f"¬({row['hypothesis_formula']})"
        for claim, barred in ((true, "contradicted"), (false, "entailed")):
            if row["verdict"] != barred:
                expect(True, [*rules.values(), *facts, claim])
                continue
            needed = [rules[name] for name in row["needed_rules"]]
            assert len(needed) == row["tier"] and {*needed} <= {*row["premise_formulas"]}
            expect(False, [*needed, *facts, claim])
            for name in row["needed_rules"]:
                expect(True, [*(rules[other] for other in rules if other != name), *facts, claim])
    return 1 - answers.count(None) / len(answers)
