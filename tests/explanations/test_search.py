"""Search traces, judged by a reader who has only their text."""

import random
import re

import pytest
from explanation_cases import ENGLISH, SYMBOLIC, formula_row, nested_rows, random_row
from explanation_reader import PAPER
from trace_reader import read_trace
from wording_cases import row_of, write_german

import logicgen
from logicgen.errors import UsageError
from logicgen.explanations import explain as explaining
from logicgen.explanations.clause_problem import Clauses
from logicgen.explanations.explain import explain_with_certificate
from logicgen.explanations.trace import Trace
from logicgen.rows.formula_checks import countermodel_fault
from logicgen.rows.formula_trees import deny, read
from logicgen.wording.explanation_sentences import SEARCH
from logicgen.wording.packs import load_wording

TASKS = ("entailment", "three-way", "verdict", "certificate")
ENDINGS = {
    "entailed": "make the hypothesis true.",
    "contradicted": "make the hypothesis false.",
    "undetermined": "leave the hypothesis open.",
    "inconsistent": "are inconsistent.",
}


def search(row, wording, task="entailment"):
    return logicgen.explain(row, wording, reasoning="search", task=task)


def judged(row, wording, task):
    """The kinds of move in a trace whose every line holds."""
    text = search(row, wording, task)
    try:
        reader = read_trace(row, wording, text)
        assert task != "verdict" or len(reader.possible) == 2
        assert task not in ("three-way", "verdict") or text.endswith(ENDINGS[row["verdict"]])
    except (AssertionError, ValueError, TypeError, KeyError) as error:
        raise AssertionError(f"{row['premises']} {row['hypothesis']}\n{text}") from error
    return reader.seen


def kinds_in(rows, wording):
    return set().union(*(judged(row, wording, TASKS[n % 4]) for n, row in enumerate(rows)))


@pytest.mark.parametrize("pack", ["paper", "varied"])
def test_every_step_follows_for_clauses_of_any_verdict(pack):
    rng, wording = random.Random(0), load_wording(pack, None, 6)
    rows = [random_row(rng, wording, 6, rng.randint(0, 14), (1, 2, 2, 3)) for _ in range(120)]
    assert len({row["verdict"] for row in rows}) == 4
    assert {"settled", "assumed", "changed", "refuted", "inconsistent"} <= kinds_in(rows, wording)


def test_a_contradiction_backs_out_past_the_cases_that_it_did_not_use():
    signs = [(a, b, c) for a in (1, -1) for b in (1, -1) for c in (1, -1)]
    hard = [[a * 3, b * 4, c * 5, 6] for a, b, c in signs]
    # The search tries these first, though they do not matter.
    idle = [[1, 2, 9], [-1, -2, 9]] * 3
    assert "no case" in judged(row_of(PAPER, idle + hard, [6, 9]), PAPER, "entailment")
    first, hard = [[6, 7, 9]] * 9 + [[-6, -7, 9]] * 6, [[*each[:3], -6] for each in hard]
    assert "jump" in judged(row_of(PAPER, first + idle + hard, [9]), PAPER, "entailment")


@pytest.mark.parametrize("wording", [ENGLISH, SYMBOLIC], ids=lambda each: each.pack)
def test_every_step_follows_for_nested_formulas_of_any_verdict(wording):
    rows = list(nested_rows(2, 60, wording))
    assert len({row["verdict"] for row in rows}) == 4
    assert {"witness", "choice", "would", "changed", "refuted"} <= kinds_in(rows, wording)


@pytest.mark.parametrize(
    ("strategy", "settings"),
    [
        ("rules", {"rows": 18}),
        ("relay", {"rows": 3, "depth": 4}),
        ("threshold", {"rows": 4, "atoms": 16}),
        ("cases", {"rows": 4, "case_depth": 2}),
    ],
)
def test_every_step_follows_in_the_rows_of_each_strategy(strategy, settings):
    shown = logicgen.preview(strategy, **settings)
    seen = [judged(row, shown.wording, "verdict") for row in shown.rows]
    assert strategy != "rules" or {"would", "dead end", "several"} <= set().union(*seen)
    row = shown.rows[0]
    default = "certificate" if strategy == "cases" else "search"
    assert logicgen.explain(row, shown) == logicgen.explain(row, shown, reasoning=default)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("(premise 2)", "(premise 3)"),
        (" (premise 2)", ""),
        ("if Ann sings and", "if"),
        ("that Ann sings", "that Ann is tall"),
        ("Ann is a baker. Ann sings.", "Ann is a baker."),
        ("leave the hypothesis open", "make the hypothesis true"),
    ],
)
def test_the_reader_notices_a_wrong_line(old, new):
    rules = ["∀x (baker(x) → sings(x))", "baker(ann)", "sings(ann) ∧ rain_falls → tall(ann)"]
    row = formula_row([*rules, "tall(ann) → rain_falls", "tall(ann)"], ENGLISH)
    text = search(row, ENGLISH, "three-way")
    read_trace(row, ENGLISH, text)
    with pytest.raises(AssertionError):
        read_trace(row, ENGLISH, text.replace(old, new))


def test_a_trace_is_made_from_the_premises_and_the_hypothesis_alone():
    rng = random.Random(1)
    clauses = [(random_row(rng, PAPER, 8, 16, (1, 2, 3, 3)), PAPER) for _ in range(20)]
    hidden = {"core", "proof", "countermodel", "countermodel_atoms", "individuals", "kind", "depth"}
    for row, wording in [*clauses, *((each, ENGLISH) for each in nested_rows(3, 10, ENGLISH))]:
        bare = {name: value for name, value in row.items() if name not in hidden}
        assert search(bare, wording, "verdict") == search(row, wording, "verdict")
    for row, _ in clauses:
        given = (
            [*row["premises"], row["hypothesis"]],
            [*row["premise_clauses"], row["hypothesis_clause"]],
        )
        told = []
        with pytest.raises(UsageError, match="does not bear out"):
            for line in Trace(Clauses(PAPER, *given), "verdict").lines("blank"):
                told.append(line)
        assert told == search(row, PAPER, "verdict").split("\n")[:-1]


def test_twins_are_told_alike_until_the_search_meets_their_difference():
    start = [[1], [-1, 2], [-2, 3]]
    yes, no = (
        search(row_of(PAPER, [*start, [-3, sign * 4]], [4]), PAPER, "three-way").split("\n")
        for sign in (1, -1)
    )
    assert yes[:2] == no[:2] and yes[2] != no[2] and len(yes) == len(no)


def test_premises_that_share_nothing_with_the_hypothesis_stay_out_of_its_proof():
    apart = [[5], [-5, 6], [-6, 7], [-7, 8]]
    text = search(row_of(PAPER, [*apart, [1], [-1, 2], [-2, 3]], [3]), PAPER)
    assert re.findall(r"premise (\d)", text) == ["5", "6", "7"]


def test_a_chain_too_long_to_work_back_along_is_still_proved():
    chain = [f"p{n} → p{n + 1}" for n in range(400)]
    text = search(formula_row(["p0", *chain, "p400"], SYMBOLIC), SYMBOLIC)
    assert text.count("would show") == 200 and text.endswith(" follows from the premises.")


def test_a_countermodel_calls_a_witness_what_the_text_calls_it():
    row = formula_row(["∃x baker(x)", "tall(ann)"], ENGLISH)
    text, found = explain_with_certificate(row, ENGLISH, task="certificate")
    name = re.search(r"Call one such \w+ (\w+)", text)[1].lower()
    assert found == {"individuals": ["ann", name], "countermodel_atoms": [f"baker({name})"]}


def test_preview_takes_the_reasoning(cli):
    assert "Consider the situation" in cli("preview", "--explain").stdout
    searched = cli("preview", "--reasoning", "search").stdout
    assert searched.count("Therefore") == 5 and "Consider the situation" not in searched


def test_a_search_stops_at_its_timeout():
    row = row_of(PAPER, [[1], [-1, 2]], [2])
    words = Clauses(PAPER, [*row["premises"], row["hypothesis"]], [(1,), (-1, 2), (2,)])
    with pytest.raises(TimeoutError):
        list(Trace(words, "verdict").lines("entailed", timeout=-1))


def test_what_a_trace_finds_is_a_certificate():
    rng, spared = random.Random(4), 0
    for row in (random_row(rng, PAPER, 8, 30, (2, 3, 3)) for _ in range(40)):
        text, found = explain_with_certificate(row, PAPER, reasoning="search", task="certificate")
        premises, goal = row["premise_clauses"], row["hypothesis_clause"]
        if row["label"]:
            core = logicgen.solve([premises[n] for n in found["core"]], goal)
            assert core.entailed and len(core.core) == len(found["core"])
            spared += "could do without" in text
        else:
            model = set(found["countermodel"])
            assert all(model & set(each) for each in premises) and model >= {-n for n in goal}
            assert {f"p{n}" for n in model if n > 0} == {
                a[1] for a in read_trace(row, PAPER, text).true
            }
    assert spared
    for row in nested_rows(5, 30, SYMBOLIC):
        found = explain_with_certificate(row, SYMBOLIC, task="certificate")[1]
        premises, goal = row["premise_formulas"], row["hypothesis_formula"]
        if row["label"]:
            core = logicgen.solve([premises[n] for n in found["core"]], goal)
            assert core.entailed and len(core.core) == len(found["core"])
        else:
            claims = [*map(read, premises), deny(read(goal))]
            assert not countermodel_fault(claims, found["countermodel_atoms"], found["individuals"])


@pytest.mark.parametrize(
    "change",
    [{"label": 0}, {"label": 0, "verdict": "undetermined"}, {"premises": ["Alice is old."] * 2}],
)
def test_a_trace_that_disagrees_with_its_row_is_never_told(change):
    with pytest.raises(UsageError, match=r"Run logicgen verify|Pass the manifest"):
        search(row_of(PAPER, [[1], [-1, 2]], [2]) | change, PAPER)


def test_a_search_past_the_limit_is_refused_and_so_is_an_unknown_setting(monkeypatch):
    row = row_of(PAPER, [[1], [-1, 2]], [2])
    for settings in ({"reasoning": "serch"}, {"task": "verdicts"}):
        with pytest.raises(UsageError, match=f"--{next(iter(settings))}"):
            logicgen.explain(row, PAPER, **settings)
    monkeypatch.setattr(explaining, "MOST_CHARACTERS", 100)
    with pytest.raises(explaining.ExplanationTooLongError, match="limit of 100 characters"):
        search(row, PAPER)


def test_a_pack_words_the_search_and_is_told_which_sentences_it_lacks(tmp_path, caplog):
    folder, words = write_german(tmp_path)
    with (folder / "explanation.toml").open("a", encoding="utf-8") as file:
        file.write('\nby_premise = "Da {known.verb_last}, gilt nach {number}: {conclusion}."\n')
    wording = load_wording(folder.rename(tmp_path / "suche"), words)
    caplog.clear()
    assert re.search(
        r"^Da .* \(premise 1\), gilt nach 2: ",
        search(row_of(wording, [[1], [-1, 2]], [2]), wording),
        re.M,
    )
    named = set(re.findall(r"\w+", caplog.records[0].message.rpartition(":")[2]))
    assert set(SEARCH) - named == {"by_premise"}


def test_symbols_keep_their_case_and_their_or():
    wording = load_wording("symbolic", None, 4)
    text = search(row_of(wording, [[1], [-1, 2, 3]], [2, 4]), wording, "three-way")
    phrases = wording.phrases()
    assert f"Suppose that the hypothesis is true. Then {phrases[2]} ∨ {phrases[4]}." in text
