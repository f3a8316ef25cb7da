import ast
import itertools
import json
import re
import statistics
from collections import Counter

import pytest

import logicgen
from logicgen.errors import UsageError
from logicgen.logic.puzzles.solve import solve_puzzle
from logicgen.rows.puzzle_formulas import holds, read
from logicgen.strategies.knights.checks import check_knights, read_claims
from logicgen.strategies.knights.claims import MOST_WIDTH, menu

NAMES = ["Ada", "Bo", "Cy", "Di", "Ed", "Flo", "Gus", "Hal", "Ivy"]
WIDTHS = range(1, MOST_WIDTH + 1)


def rows_of(built, count, **options):
    return built("knights", train=count, validation=0, test=0, **options).read("train").to_pylist()


def test_puzzles_of_every_width_pass_verify(built):
    dataset = built("knights", people="3-12", width="1-8", train=150, validation=10, test=10)
    assert set(dataset.read("train")["width"].to_pylist()) == set(WIDTHS)
    assert logicgen.verify(dataset.path, workers=1).ok


@pytest.mark.parametrize("width", WIDTHS)
def test_each_claim_reads_back_as_its_formula_and_is_drawn_as_often_as_its_denial(width):
    names = NAMES[: width + 1]
    worlds = itertools.product((0, 1), repeat=len(names))
    worlds = [dict(zip(names, values, strict=True)) for values in worlds]
    for claims in menu(width):
        tables = Counter()
        for claim, times in Counter(claims).items():
            formula = claim.formula.format(*names)
            sentence = f'Ada says: "{claim.english.format(*names)}."'
            assert read_claims({"premises": [sentence]}, ()) == [f"Ada ↔ {formula}"]
            table = [holds(read(formula), world) for world in worlds]
            tables[tuple(table)] += times
            fits = sum(true == world["Ada"] for true, world in zip(table, worlds, strict=True))
            assert width == 1 or claim.odds == 2 * fits / len(worlds)
        assert tables == {tuple(not each for each in table): n for table, n in tables.items()}


@pytest.mark.parametrize(
    "claim", ["Bo is a spy", "Several of Bo, Cy and Di are knights", "_ and _", "Bo is a knight!"]
)
def test_a_claim_in_no_known_form_is_not_read(claim):
    with pytest.raises(ValueError, match="no known"):
        read_claims({"premises": [f'Ada says: "{claim}."']}, ())


def test_the_check_notices_a_wrong_tier_width_or_question(built):
    row = rows_of(built, 2, people=40, width=7)[0]
    assert not list(check_knights([row], None))
    swapped = row["question"].replace("the knights", "the knaves")
    for change in ({"tier": 39}, {"width": 6}, {"question": swapped}):
        (fault,) = check_knights([row | change], None)
        assert next(iter(change)) in fault


def test_forty_people_make_a_short_puzzle_with_a_long_search(built):
    rows = rows_of(built, 2, people=40, width=7)
    assert all(len(" ".join([*row["premises"], row["question"]]).split()) < 750 for row in rows)
    assert statistics.median(row["decisions"] for row in rows) > 500


@pytest.mark.parametrize(
    "width", [1, 2, 3, *(pytest.param(w, marks=pytest.mark.slow) for w in (4, 5))]
)
def test_a_claim_says_little_of_its_speaker_from_sixteen_people(built, width):
    kinds = Counter(
        (re.sub("[A-Z][a-z]+", "_", formula), formula.split()[0] in row["solution"])
        for row in rows_of(built, 1000, people=16, width=width)
        for formula in row["premise_formulas"]
    )
    right = sum(max(kinds[claim, True], kinds[claim, False]) for claim in {c for c, _ in kinds})
    assert right / kinds.total() <= 0.55


def test_all_alike_is_no_likelier_than_other_solutions(built):
    rows = rows_of(built, 4000, people=6, width=5)
    alike = sum(len(row["solution"]) in (0, 6) for row in rows)
    assert alike <= 1.2 * len(rows) * 2 / 2**6


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"people": 5, "width": 5}, "Pass --people 6,"),
        ({"width": 7}, "Pass --people 8-40,"),
        ({"people": "3-6", "width": "2-8"}, "Pass --people 3-9,"),
        ({"people": 65}, "at most 64"),
    ],
)
def test_sizes_that_cannot_be_met_are_refused(tmp_path, options, message):
    with pytest.raises(UsageError, match=message):
        logicgen.build("knights", out=tmp_path / "out", **options)


def test_the_search_finds_the_published_solutions_of_xie_et_al(oracles):
    def said(tree):
        kind, *parts = tree
        if kind in ("telling-truth", "lying"):
            return "¬" * (kind == "lying") + NAMES[parts[0]]
        sign = {"and": " ∧ ", "or": " ∨ ", "->": " → ", "<=>": " ↔ ", "not": ""}[kind]
        return f"{'¬' * (kind == 'not')}({sign.join(map(said, parts))})"

    lines = (oracles / "knights" / "test.jsonl").read_text(encoding="utf-8").splitlines()
    assert lines
    for puzzle in map(json.loads, lines):
        claims = map(said, ast.literal_eval(puzzle["statements"]))
        solutions, _ = solve_puzzle([f"{NAMES[n]} ↔ {claim}" for n, claim in enumerate(claims)])
        assert [*map(sorted, solutions)] == [[*itertools.compress(NAMES, puzzle["solution"])]]
