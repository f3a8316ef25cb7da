"""`arguments`: what its rows promise, and that `verify` notices when they do not."""

import itertools
import re
from collections import Counter, defaultdict

import pytest

import logicgen
from logicgen.rows.formula_checks import check_formulas
from logicgen.strategies.arguments.checks import check_arguments
from logicgen.strategies.arguments.edits import EDIT_NAMES
from logicgen.strategies.arguments.schemas import CONSTRUCTS, HYPOTHESES, STEPS
from logicgen.wording.formulas.wording import load_domain

VERDICTS = ("entailed", "contradicted", "undetermined")


def trios_of(rows):
    trios = defaultdict(dict)
    for row in rows:
        trios[row["trio"]][row["verdict"]] = row
    return [[trio[verdict] for verdict in VERDICTS] for trio in trios.values()]


def faults(rows):
    found = [fault for row in rows for fault in check_formulas(row)]
    return found + [fault for trio in trios_of(rows) for fault in check_arguments(trio, None)]


def formulas_of(row):
    return [*row["premise_formulas"], row["hypothesis_formula"]]


@pytest.fixture(scope="module")
def rows(small_arguments):
    return small_arguments.read("train").to_pylist()


def test_every_step_is_valid_and_needs_each_of_its_premises():
    for line in filter(str.strip, STEPS.splitlines()):
        premises, conclusion = line.split(maxsplit=1)[1].split("⊢")
        solution = logicgen.solve(premises.split(";"), conclusion)
        assert solution.verdict == "entailed", line
        assert len(solution.core) == premises.count(";") + 1, line


def test_each_hypothesis_excludes_its_partner():
    for pair in HYPOTHESES.values():
        first, second, *granted = pair.split(";")
        assert logicgen.solve([first, *granted], second).verdict == "contradicted", pair


def test_a_default_build_verifies(small_arguments):
    assert logicgen.verify(small_arguments.path, workers=1).ok


def test_the_default_rows_are_short_and_varied(rows):
    words = [len(" ".join([*row["premises"], row["hypothesis"]]).split()) for row in rows]
    assert sum(words) / len(words) < 60
    assert {row["tier"] for row in rows} == set(range(1, 9))
    assert {row["construct"] for row in rows} == set(CONSTRUCTS)
    assert len({row["edit"] for row in rows}) >= 10
    assert set(Counter(row["verdict"] for row in rows).values()) == {len(rows) // 3}


def test_no_premise_of_the_core_can_be_spared_even_with_the_idle_ones(rows):
    for valid, _, _ in trios_of(rows)[:120]:
        assert len(valid["core"]) == valid["tier"]
        for place in valid["core"]:
            rest = valid["premise_formulas"][:place] + valid["premise_formulas"][place + 1 :]
            assert not logicgen.solve(rest, valid["hypothesis_formula"]).entailed


def test_members_that_ask_one_question_use_the_logical_signs_about_equally_often(rows):
    def signs(row):
        return Counter(re.findall("[¬∀∃∧∨⊕→↔]", "".join(row["premise_formulas"])))

    alike = [signs(valid) == signs(other) for valid, *others in trios_of(rows) for other in others]
    assert sum(alike) > 0.9 * len(alike)


@pytest.mark.parametrize("construct", CONSTRUCTS)
def test_each_construct_can_stand_alone(construct):
    rows = logicgen.preview("arguments", constructs=construct, needed="1-4", rows=24).rows
    assert {row["construct"] for row in rows} == {construct}
    assert faults(rows) == []
    text = "".join(formula for row in rows for formula in formulas_of(row))
    for other, signs in {"or": "[∨⊕]", "counts": "∃[≥≤=]", "identity": " [=≠] "}.items():
        assert bool(re.search(signs, text)) == (other == construct)
    for word in ("only", "unless"):
        said = [
            bool(re.search(rf"(?i)\b{word}\b", " ".join(t[0]["premises"]))) for t in trios_of(rows)
        ]
        assert all(said) or construct != word


def test_no_verdict_turns_on_whether_two_names_may_denote_one_individual():
    rows = logicgen.preview("arguments", constructs="identity", needed="1-3", rows=90).rows
    for row in rows:
        names = [name for name in row["individuals"] if not re.fullmatch(r"w\d+", name)]
        stated = [f for f in row["premise_formulas"] if re.fullmatch(r"\S+ [=≠] \S+", f)]
        pairs = itertools.combinations(names, 2)
        apart = [f"{a} ≠ {b}" for a, b in pairs if not any({a, b} <= {*f.split()} for f in stated)]
        premises = row["premise_formulas"] + apart
        assert logicgen.solve(premises, row["hypothesis_formula"]).verdict == row["verdict"]


def test_two_names_that_may_denote_one_person_take_one_pronoun():
    drawn = logicgen.preview("arguments", constructs="identity", domain="people", needed=2, rows=60)
    sorts = {word.name: word.sort for word in load_domain("people").words}
    pronouns = [[sorts[name] for name in r["individuals"] if name in sorts] for r in drawn.rows]
    assert max(map(len, pronouns)) == 2 and all(len(set(own)) == 1 for own in pronouns)


def test_the_longest_arguments_can_be_drawn():
    rows = logicgen.preview("arguments", needed=16, distractors=24, rows=6).rows
    assert all(len(row["premises"]) >= 40 for row in rows)
    assert faults(rows) == []


def test_the_pool_follows_from_the_predicates_whatever_the_seed():
    def predicates(row):
        return frozenset(re.findall(r"(\w+)\(", " ".join(row["premise_formulas"])))

    few = {"domain": "people", "constructs": "syllogisms", "needed": 1, "rows": 300}
    train, test = (
        {
            predicates(row)
            for row in logicgen.preview("arguments", **few, split=split, seed=seed).rows
        }
        for seed, split in enumerate(("train", "test"))
    )
    assert train.isdisjoint(test)


def test_nearly_any_edit_that_is_swapped_for_another_is_noticed(rows):
    noticed = []
    for (valid, denied, open_), edit in zip(trios_of(rows), itertools.cycle(EDIT_NAMES)):
        if edit != open_["edit"]:
            noticed.append(any(check_arguments([valid, denied, open_ | {"edit": edit}], None)))
        if edit != denied["edit"]:
            assert any(check_arguments([valid, denied | {"edit": edit}, open_], None))
    assert sum(noticed) > 0.95 * len(noticed)


@pytest.mark.parametrize(
    ("change", "message"),
    [({"tier": 9}, "its tier is 9"), ({"construct": "counts"}, "does not show the construct")],
)
def test_a_wrong_column_is_noticed(rows, change, message):
    trio = next(trio for trio in trios_of(rows) if trio[0]["construct"] == "rules")
    assert message in str(list(check_arguments([row | change for row in trio], None)))


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"needed": 17}, "at most 16"),
        ({"constructs": "sylogisms"}, "Did you mean 'syllogisms'"),
        ({"constructs": "counts", "needed": 9}, "End --needed at 8"),
        ({"constructs": []}, "names nothing"),
    ],
)
def test_settings_that_cannot_be_met_are_refused(settings, message):
    with pytest.raises(logicgen.UsageError, match=message):
        logicgen.preview("arguments", **settings)
