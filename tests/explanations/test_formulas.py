"""Explanations of rows of formulas, judged by a reader who has only their text."""

import functools
import json
import random
import re

import pytest
from formula_reader import read_row

import logicgen
from logicgen.errors import UsageError
from logicgen.explanations import argument
from logicgen.explanations import explain as explaining
from logicgen.explanations.formulas.phrases import Phrases, individuals_in
from logicgen.logic.formulas.syntax import parse_problem
from logicgen.logic.solve import solve_formulas
from logicgen.wording.formulas.domain import make_domain
from logicgen.wording.formulas.wording import FormulaWording, load_formula_wording
from logicgen.wording.frames import capitalize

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
SYMBOLIC = load_formula_wording("symbolic", ["people"])
told = functools.partial(logicgen.explain, reasoning="certificate")


def row_of(texts, wording):
    formulas = parse_problem(texts)
    solution, domain = solve_formulas(formulas), wording.domains[0]
    sentences = stored = list(map(str, formulas))
    if wording.pack == "english":
        phrases = Phrases(domain, [name for each in formulas for name in individuals_in(each)])
        sentences = [f"{capitalize(phrases.clause(each))}." for each in formulas]
    return vars(solution) | {
        "premises": sentences[:-1],
        "hypothesis": sentences[-1],
        "premise_formulas": stored[:-1],
        "hypothesis_formula": stored[-1],
        "label": int(solution.entailed),
        "domain": domain.name,
    }


def judged(row, wording):
    text = told(row, wording)
    try:
        assert wording.pack == "symbolic" or not re.search(r"\bw\d|_", text)
        return read_row(row, wording, text)
    except (AssertionError, ValueError, TypeError) as error:
        raise AssertionError(
            f"{row['premise_formulas']} {row['hypothesis_formula']}\n{text}"
        ) from error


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
        try:
            yield row_of(
                [nested(rng, rng.randint(1, 3)) for _ in range(rng.randint(1, 6))], wording
            )
        except UsageError as error:
            assert "outside the fragment" in str(error)


@pytest.fixture(scope="module")
def shown():
    return logicgen.preview("rules", rows=90)


def test_every_step_follows_in_rows_of_rules_and_none_argues_backwards(shown):
    readers = [judged(row, shown.wording) for row in shown.rows]
    kinds = set().union(*(reader.seen for reader in readers))
    assert {"cases", "witness", "arbitrary"} <= kinds and "reductio" not in kinds
    for row, reader in zip(shown.rows, readers, strict=True):
        assert row["verdict"] != "entailed" or reader.cited == set(row["core"])


@pytest.mark.parametrize(
    "settings", [{"templates": "symbolic"}, {"domain": "invented", "depth": 20}]
)
def test_every_step_follows_in_other_wordings_and_at_depth(settings):
    shown = logicgen.preview("rules", rows=6, **settings)
    for row in shown.rows:
        assert "reductio" not in judged(row, shown.wording).seen


@pytest.mark.parametrize("wording", [ENGLISH, SYMBOLIC], ids=lambda each: each.pack)
def test_every_step_follows_for_nested_formulas_of_any_verdict(wording):
    rows = list(nested_rows(1, 150, wording))
    kinds = set().union(*(judged(row, wording).seen for row in rows))
    assert len({row["verdict"] for row in rows}) == 4
    assert {"reductio", "condition", "witness", "arbitrary"} <= kinds


@pytest.mark.parametrize(("splits", "kind"), [(15, "refuted cases"), (0, "stage")])
def test_a_proof_that_needs_search_is_told_by_cases_or_else_in_stages(monkeypatch, splits, kind):
    monkeypatch.setattr(argument, "_MAX_SPLITS", splits)
    signs = [(a, b, c) for a in ("", "¬") for b in ("", "¬") for c in ("", "¬")]
    rules = [f"∀x ({a}tall(x) ∨ {b}baker(x) ∨ {c}sings(x) ∨ rain_falls)" for a, b, c in signs]
    assert kind in judged(row_of([*rules, "rain_falls"], ENGLISH), ENGLISH).seen


def test_a_witness_that_may_not_exist_is_named_with_that_caution():
    texts = ["∃x tall(x) ∨ ∃x baker(x)", "∀x (tall(x) ∨ baker(x) → rain_falls)", "rain_falls"]
    assert "choice" in judged(row_of(texts, ENGLISH), ENGLISH).seen


def test_a_witness_has_a_name_even_if_the_domain_has_none_to_spare():
    wording = FormulaWording(
        "english", (make_domain("one", WORDS | {"names": {"she": ["Ann"]}}, built_in=False),)
    )
    row = row_of(["∃x baker(x)", "∀x (baker(x) → mentors(x, ann))", "∃x mentors(x, ann)"], wording)
    assert "Call one such person Person 1. So Person 1 is a baker." in told(row, wording)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("is a baker, it", "is tall, it"),
        ("that Cleo sings", "that Cleo does not sing"),
        ("Cleo", "Ann"),
        ("Premise 1", "Premise 2"),
    ],
)
def test_the_reader_notices_a_wrong_step(old, new):
    row = row_of(
        ["∀x (baker(x) → sings(x))", "tall(ann)", "∀x (baker(x) → sings(x) ∨ tall(x))"], ENGLISH
    )
    text = told(row, ENGLISH)
    read_row(row, ENGLISH, text)
    with pytest.raises(AssertionError):
        read_row(row, ENGLISH, text.replace(old, new))


def test_a_damaged_row_is_never_told(shown):
    by_verdict = {row["verdict"]: row for row in shown.rows}
    entailed, contradicted, open_ = map(
        by_verdict.get, ("entailed", "contradicted", "undetermined")
    )
    proof, premises = entailed["proof"], entailed["premises"]
    for damaged in [
        entailed | {"proof": proof[1:]},
        entailed | {"proof": [proof[0] | {"clause": ["tall(nobody)"]}, *proof[1:]]},
        entailed | {"core": entailed["core"][1:]},
        entailed | {"label": 0, "verdict": "undetermined"},
        entailed | {"verdict": "inconsistent"},
        entailed | {"premises": [*premises[1:], premises[0]]},
        entailed | {"premises": premises[1:]},
        entailed | {"domain": "elsewhere"},
        entailed | {"hypothesis_formula": "p ∧"},
        contradicted | {"verdict": "undetermined"},
        contradicted | {"label": 1, "verdict": "entailed"},
        contradicted | {"countermodel_atoms": ["unheard_of"]},
        open_ | {"verdict": "contradicted"},
        open_ | {"individuals": []},
        row_of(["tall(ann)", "sings(ann)"], SYMBOLIC) | {"countermodel_atoms": []},
    ]:
        with pytest.raises(UsageError):
            told(damaged, SYMBOLIC if "entailed" in damaged else shown.wording)


def test_a_universal_does_not_follow_from_all_the_listed_individuals():
    row = row_of(["tall(ann)", "∀x tall(x)"], SYMBOLIC)
    row |= {"label": 1, "verdict": "entailed", "core": [0], "individuals": ["ann"]}
    with pytest.raises(UsageError, match="proof does not bear out"):
        told(row | {"proof": [{"clause": [], "uses": [0, 1]}]}, SYMBOLIC)


def test_a_row_and_a_manifest_of_different_languages_are_refused(shown):
    clauses = logicgen.preview("sat", rows=1)
    for row, wording in ((shown.rows[0], clauses.wording), (clauses.rows[0], shown.wording)):
        with pytest.raises(UsageError, match="Pass the manifest of the row's dataset"):
            told(row, wording)


def test_the_limit_on_an_explanations_size_holds(shown, monkeypatch):
    monkeypatch.setattr(explaining, "MOST_CHARACTERS", 100)
    with pytest.raises(explaining.ExplanationTooLongError, match="smaller --depth"):
        told(shown.rows[0], shown.wording)


def test_every_way_to_give_the_manifest_and_the_row_gives_one_text(tmp_path):
    out = tmp_path / "out"
    built = logicgen.build(
        "rules", depth=2, domain="people", train=6, validation=0, test=0, out=out
    )
    file = out / "manifest.json"
    frame = pytest.importorskip("pandas").read_parquet(next(out.rglob("*.parquet")))
    for number in range(len(frame)):
        manifests = out, str(file), json.loads(file.read_text("utf-8")), built
        assert len({told(frame.iloc[number], each) for each in manifests}) == 1
