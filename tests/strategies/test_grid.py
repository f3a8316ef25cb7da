"""`grid`: its promises, its dials, its tells, and users' own domains."""

import itertools
import re
from dataclasses import replace

import pytest
from grid import tells
from tampering import rewrite

import logicgen
from logicgen.rows.puzzle_formulas import holds, read
from logicgen.strategies.grid import checks
from logicgen.strategies.grid.domain import BUILT_IN, load_domain
from logicgen.strategies.grid.sampler import STRATEGY, reach
from logicgen.wording.puzzles import PuzzleWording

ONLY_TRAIN = {"validation": 0, "test": 0, "workers": 1}
SHELF = """
scene = "<b>{} jars</b> stand on a {shelf}, numbered from left to right."
kind = "jar"
place = "spot"
at = ["is in spot {}", "is not in spot {}"]
before = "is left of {}"
after = "is right of {}"
next_to = "touches {}"
between = "is between {} and {}"

[[attributes]]
name = "filling"
subject = "the jar of {}"
verb = ["holds {}", "doesn’t hold {}"]
values = ["tea", "green tea", "crème brûlée", "Mix 66"]

[[attributes]]
name = "maker"
subject = "{}'s jar (100%)"
verb = ["is by {}", "is not by {}"]
values = ["O’Hara", "Mary-Jo", "de Vries", "Ünal"]
"""


@pytest.fixture(scope="module")
def rows(built):
    dataset = built("grid", items="3-6", attributes="1-4", train=400, validation=0, test=0)
    return dataset.read("train").to_pylist()


def clues_of(row):
    return row["premise_formulas"][1 + row["attributes"] :]


def test_trying_every_way_finds_one_solution_and_a_use_for_each_clue(rows):
    small = [row for row in rows if row["tier"] * row["attributes"] <= 8 and row["tier"] < 6]
    assert len(small) > 100
    for row in small:
        names = [atom.split()[0] for atom in row["solution"]]
        clues, orders = list(map(read, clues_of(row))), itertools.permutations(range(row["tier"]))
        solutions, needed = [], set()
        for way in itertools.product(orders, repeat=row["attributes"]):
            places = {name: place + 1 for name, place in zip(names, sum(way, ()), strict=True)}
            broken = [number for number, clue in enumerate(clues) if not holds(clue, places)]
            if not broken:
                solutions.append([f"{name} = {place}" for name, place in places.items()])
            if len(broken) == 1:
                needed.update(broken)
        assert solutions == [row["solution"]]
        assert len(needed) == len(clues)


def test_every_kind_of_clue_occurs_in_every_domain_and_is_explained(rows):
    kinds = [r"\S+ = \d$", r"\S+ ≠ \d", r"\S+ = \D\S*$", r"\S+ ≠ \D", r"\S+ < \S+$"]
    kinds += [r"next\(\S+ \S+$", "between", ".*⊕", ".*→", "#"]
    for domain, kind in itertools.product(BUILT_IN, kinds):
        clues = (clue for row in rows if row["domain"] == domain for clue in clues_of(row))
        assert any(re.match(kind, clue) for clue in clues), (domain, kind)
    meanings = {
        "<": "by any amount.",
        "between": "by any amounts",
        "⊕": "exactly one",
        "→": "false",
    }
    for row, (sign, meaning) in itertools.product(rows, meanings.items()):
        assert (meaning in row["question"]) == any(sign in clue for clue in clues_of(row))


def test_the_look_of_the_clues_tells_little(rows):
    found = tells(rows)
    assert len(found) == 10
    for guess, (count, right, chance) in found.items():
        assert count > 100 and abs(right - chance) < 0.1, guess


@pytest.mark.parametrize(
    ("items", "attributes", "least", "most"),
    [(3, 1, 1, 1), (5, 3, 0, 0), (5, 3, 7, 7), (6, 3, 100, 200), (12, 1, 0, 100), (3, 8, 0, 100)],
)
def test_decisions_are_as_asked_and_the_rows_verify(tmp_path, items, attributes, least, most):
    size = {"items": items, "attributes": attributes, "decisions": (least, most)}
    dataset = logicgen.build("grid", **size, train=4, **ONLY_TRAIN, out=tmp_path / "grid")
    for row in dataset.read("train").to_pylist():
        assert least <= row["decisions"] <= most
        assert (row["tier"], len(row["solution"])) == (items, items * attributes)
    assert logicgen.verify(dataset.path).failures == []


@pytest.mark.slow
def test_the_largest_grid_can_be_solved_by_deduction_alone(tmp_path):
    size = {"items": 12, "attributes": 8, "decisions": 0}
    dataset = logicgen.build("grid", **size, train=2, **ONLY_TRAIN, out=tmp_path / "grid")
    assert dataset.read("train")["decisions"].to_pylist() == [0, 0]
    assert logicgen.verify(dataset.path).failures == []


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"decisions": "50-100"}, "out of reach at --items 3 and --attributes 2. Start its range"),
        ({"items": 12, "attributes": 8, "decisions": "20000-50000"}, r"at 10000 or less\.$"),
        ({"items": 8, "decisions": 100}, "too narrow to hit. Pass --decisions 100-125"),
        ({"items": 13}, "at most 12"),
        ({"domain": "house"}, "Did you mean 'houses'"),
    ],
)
def test_what_cannot_be_met_is_refused(settings, message):
    with pytest.raises(logicgen.UsageError, match=message):
        logicgen.preview("grid", **settings)


def test_the_most_decisions_that_are_allowed_are_reached():
    least = reach(4, 3)
    shown = logicgen.preview("grid", items=4, attributes=3, decisions=(least, least), rows=2)
    assert [row["decisions"] for row in shown.rows] == [least, least] == [10, 10]


def test_a_build_goes_on_when_one_costly_draw_falls_in_another_pool():
    def costly(*given):
        drawn = STRATEGY.sample(*given)
        return replace(drawn, batch=replace(drawn.batch, work=10**9))

    strategy = replace(STRATEGY, name="costly", sample=costly)
    assert len(logicgen.preview(strategy, split="test").rows) == 5


def test_a_changed_word_changes_the_reading_or_cannot_be_read(rows):
    domains = tuple(map(load_domain, BUILT_IN))
    changes = {"left of": "right of", "before": "after", " not ": " ", "Exactly two": "Exactly one"}
    changes |= {"next to": "left of", "Either": "If", " 2.": " 3.", " or ": " and "}
    made = set()
    for row, (old, new) in itertools.product(rows[:60], changes.items()):
        assert checks.read(row, domains) == row["premise_formulas"]
        *others, last = row["premises"]
        if old in last:
            made.add(old)
            try:
                said = checks.read(row | {"premises": [*others, last.replace(old, new)]}, domains)
            except ValueError:
                continue
            assert said[-1] != row["premise_formulas"][-1]
    assert len(made) >= 6


def test_the_check_notices_a_spare_clue_a_wrong_tier_and_another_question(rows):
    wording, row = PuzzleWording({"grid": tuple(map(load_domain, BUILT_IN))}), rows[0]

    def faults(**changes):
        return " ".join(STRATEGY.check([row | changes], wording))

    assert faults() == ""
    spare = row["solution"][0]
    assert f"{spare} can be dropped" in faults(premise_formulas=[*row["premise_formulas"], spare])
    assert "its tier" in faults(tier=9)
    assert "its question" in faults(question=row["question"].replace("Give", "Omit"))


def test_a_users_domain_stays_text_and_is_not_needed_again(tmp_path):
    (file := tmp_path / "shelf.toml").write_text(SHELF, "cp1252", newline="\r\n")
    size = {"items": 4, "attributes": 2, "train": 20}
    dataset = logicgen.build("grid", domain=file, **size, **ONLY_TRAIN, out=tmp_path / "grid")
    file.unlink()
    row = dataset.read("train").to_pylist()[0]
    assert row["premises"][:3] == [
        "<b>4 jars</b> stand on a {shelf}, numbered from left to right.",
        "Each jar has a different filling: crème brûlée, green tea, Mix 66 or tea.",
        "Each jar has a different maker: de Vries, Mary-Jo, O'Hara or Ünal.",
    ]
    assert "<b>" not in (dataset.path / "README.md").read_text("utf-8").replace("\\<", "")
    assert logicgen.verify(dataset.path).failures == []

    def swap_two_clues(rows):
        premises = rows["train"][0]["premises"]
        premises[-2:] = premises[:-3:-1]

    rewrite(dataset.path, swap_two_clues)
    assert {failure.check for failure in logicgen.verify(dataset.path).failures} == {"text"}


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('kind = "jar"', "", "kind is missing. For the layout"),
        ("next_to", "next-to", "Did you mean 'next_to'"),
        ("touches {}", "touches", "next_to is 'touches'. It must hold {} once"),
        ("touches {}", "touches {} {0.x}", "would take its '{'"),
        ("touches {}", "is left or right of {}", "would take its 'or'"),
        ("touches {}", "is not far from {}", "would take its 'not'"),
        ("{} and {}", "{} & {}", "It must hold {} and {} once"),
        ("is right of", "is left of", "The phrase 'is left of the jar of tea' occurs twice"),
        ('"is by {}", "is not by {}"', '"is not by {}", "is by {}"', "must deny the first"),
        ("Mary-Jo", "Green-Tea", "The value 'Green-Tea' occurs twice"),
        ("Mix 66", "66", "'66', which cannot stand in a formula. Start it with a letter"),
        ("Mix 66", "None", "cannot stand in a formula"),
        ("Mix 66", "a\\u0007b", "printable characters"),
        (', "Mix 66"', "", "--items 4 needs 4 values of filling, but the domain shelf has 3"),
        (SHELF[SHELF.rindex("[[") :], "", "--attributes 2 needs 2 attributes"),
    ],
)
def test_a_bad_domain_is_refused_with_the_cause(tmp_path, old, new, message):
    (file := tmp_path / "shelf.toml").write_text(SHELF.replace(old, new), "utf-8")
    with pytest.raises(logicgen.UsageError, match=re.escape(message)):
        logicgen.preview("grid", domain=file, items=4, attributes=2)
