"""Rows to explain: random clauses, and nested formulas in a small domain."""

import random

from wording_cases import row_of

from logicgen.logic.formulas.syntax import parse_formula, parse_problem
from logicgen.logic.solve import solve_formulas
from logicgen.wording.formulas.domain import make_domain
from logicgen.wording.formulas.wording import FormulaWording, load_formula_wording
from logicgen.wording.frames import capitalize
from logicgen.wording.packs import load_wording
from logicgen.words import domain_words

WORDS = {
    "kind": "person",
    "adjectives": ["tall"],
    "nouns": ["baker"],
    "verbs": [["sings", "does not sing"]],
    "relations": [["mentors", "does not mentor", "mentored by"]],
    "statements": [["rain falls", "rain does not fall"]],
    "names": {
        "she": ["Ann", "Cleo", "Eve", "Gwen", "Ida", "Kay", "May"],
        "he": ["Bob", "Dan", "Fay", "Hal", "Jo", "Lee"],
    },
}
ENGLISH = FormulaWording("english", (make_domain("small", WORDS, built_in=False),))
PAPER = load_wording("paper", None, 50, 4)
SYMBOLIC = load_formula_wording("symbolic", ["people"])


def random_row(rng, wording, atoms, premises, lengths, goal=None):
    clauses = [
        [rng.randint(1, atoms) * rng.choice((1, -1)) for _ in range(rng.choice(lengths))]
        for _ in range(premises + 1)
    ]
    styles = [rng.getrandbits(32) for _ in clauses]
    return row_of(wording, clauses[:-1], goal or clauses[-1], styles=styles)


def formula_row(texts, wording):
    formulas = parse_problem(texts, parse=parse_formula)
    solution, domain = solve_formulas(formulas), wording.domains[0]
    sentences = stored = list(map(str, formulas))
    if wording.pack == "english":
        sentences = [f"{capitalize(domain_words(domain).say(each))}." for each in formulas]
    return vars(solution) | {
        "premises": sentences[:-1],
        "hypothesis": sentences[-1],
        "premise_formulas": stored[:-1],
        "hypothesis_formula": stored[-1],
        "label": int(solution.entailed),
        "domain": domain.name,
    }


def nested(rng, depth, terms=("ann", "bob")):
    operators = "¬∧∧∨∨→→⊕↔" + "∀∃" * (1 if terms[2:] else 5)
    operator = rng.choice(operators) if depth and rng.random() < 0.85 else ""
    if not operator:
        one, other = (rng.choice([*terms, *terms[2:] * 8]) for _ in range(2))
        atoms = [f"{name}({one})" for name in ("tall", "baker", "sings")]
        return rng.choice([*atoms * 2, f"mentors({one}, {other})", "rain_falls"])
    if operator == "¬":
        return f"¬{nested(rng, depth - 1, terms)}"
    if operator in "∀∃":
        return f"{operator}v{depth} {nested(rng, depth - 1, (*terms, f'v{depth}'))}"
    return f"({nested(rng, depth - 1, terms)} {operator} {nested(rng, depth - 1, terms)})"


def nested_rows(seed, count, wording):
    rng = random.Random(seed)
    for _ in range(count):
        texts = [nested(rng, rng.randint(1, 3)) for _ in range(rng.randint(1, 6))]
        yield formula_row(texts, wording)
