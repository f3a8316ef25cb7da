"""`logicgen solve`, on files as people save them."""

import itertools
import json
from dataclasses import replace

import pytest
from click.testing import CliRunner
from formula_plugin import ENDLESS
from reply_reader import ReplyReader

import logicgen
from logicgen.cli.main import main
from logicgen.explanations import trace

CLEAN = "∀x (baker(x) → tall(x))\nsings(bob)\nbaker(dana)\ntall(dana)\n"
# For each verdict, what its explanation must show of whether the hypothesis can have each value.
SHOWN = {
    "entailed": {False: False},
    "contradicted": {True: False},
    "undetermined": {False: True, True: True},
    "inconsistent": {False: False, True: False},
}
DOMAIN = """kind = "person"
nouns = ["baker"]
verbs = [["likes Jo's cakes", "does not like Jo's cakes"]]
[names]
she = ["Dana"]
"""


def solve(content, *flags):
    return CliRunner().invoke(main, ["solve", "-", *flags], input=content)


def solved(content, *flags):
    result = solve(content, "--json", *flags)
    assert result.exit_code == 0, result.stderr
    return json.loads(result.stdout)


def test_it_prints_the_verdict_the_core_and_the_explanation(tmp_path):
    (tmp_path / "problem.txt").write_text(CLEAN, encoding="utf-16")
    result = CliRunner().invoke(main, ["solve", str(tmp_path / "problem.txt")])
    summary, explanation = result.stdout.strip().split("\n\n")
    core = ["  1. ∀x (baker(x) → tall(x))", "  3. baker(dana)"]
    assert summary.split("\n") == ["Verdict: entailed", "Minimal core:", *core]
    assert ReplyReader(CLEAN.splitlines(), None, explanation).judge() == {False: False}
    assert explanation == solved(CLEAN, "--reasoning", "search")["explanation"]
    assert result.stderr == ""


@pytest.mark.parametrize(
    ("content", "verdict", "shown"),
    [
        ("tall(ann)\n∀x tall(x)", "undetermined", "individuals ann, w1:\n  tall(ann)\n"),
        ("p\np → q\n¬q", "contradicted", "  p\n  q\n  Every other atom is false."),
        ("p\n¬p\nq", "inconsistent", "  1. p\n  2. ¬p"),
        ("p ∨ ¬p", "entailed", "no premise is needed"),
    ],
)
@pytest.mark.parametrize("reasoning", ["search", "certificate"])
def test_each_verdict_is_certified_and_explained_as_what_it_is(content, verdict, shown, reasoning):
    assert shown in solve(content).stdout
    found = solved(content, "--reasoning", reasoning)
    reader = ReplyReader(content.splitlines(), None, found["explanation"])
    assert found["verdict"] == verdict and SHOWN[verdict].items() <= reader.judge().items()


@pytest.mark.parametrize(
    "content",
    [
        "# Bakers\n\n∀x (baker(x) → tall(x))  # all\r\nsings(bob)\r\n\nbaker(dana)\ntall(dana)",
        "  1. ∀x (baker(x) → tall(x))\n2) sings(bob)\n(3) baker(dana)\nHypothesis: tall(dana)",
        "Premises:\n• ∀x (baker(x) → tall(x))\n* sings(bob)\nbaker(dana)\nConclusion:\ntall(dana)",
        '\ufeff“∀x\u00a0(baker(x) –> tall(x))”\n"sings(bob)"\nPremise 3: baker(dana)\ntall(dana)',
        "forall v (baker(v) -> tall(v))\nsings(bob)\nbaker(dana)\ntall(dana)",
    ],
)
def test_a_file_as_people_type_it_gives_the_clean_files_result(content):
    found, clean = solved(content), solved(CLEAN)
    assert found | {"explanation": ""} == clean | {"explanation": ""}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("# note\n\n 1. p ∧ ∧ q\nq", "line 3 has a syntax error at character 9"),
        ("- p\nq", "line 1 has a syntax error at character 1"),
        ("p(a)\n\np(a, b)", "line 3 gives the predicate p 2 arguments, but line 1 gives it 1"),
        ("p\nEvery baker is tall.", "line 2 is words, not a formula. For sentences, pass --domain"),
        ("Hypothesis: p\nq", "line 2 comes after the hypothesis, on line 1"),
        ("p\nHypothesis:", "line 2 announces the hypothesis, but none follows"),
        ("# nothing\n", "is empty"),
    ],
)
def test_a_refusal_names_the_line_and_the_cause(content, message):
    result = solve(content)
    assert result.exit_code and message in result.stderr and not result.stdout


def test_a_wrong_number_gets_a_warning():
    result = solve("∀x p(x) → q(a)\n5. p(a)\nq(a)")
    assert "line 2 is numbered 5" in result.stderr
    assert result.stdout.startswith("Verdict: undetermined")


def test_what_preview_prints_is_solved_as_the_row_was():
    flags = "--strategy rules --domain machines --depth 3 --rows 3".split()  # noqa: SIM905
    printed = CliRunner().invoke(main, ["preview", *flags]).stdout.split("\n\n")
    shown = logicgen.preview("rules", domain="machines", depth=3, rows=3)
    for content, row in zip(printed, shown.rows, strict=True):
        found = solved(content, "--domain", "machines")
        formulas = [*row["premise_formulas"], row["hypothesis_formula"]]
        reader = ReplyReader(formulas, shown.wording.domains[0], found["explanation"])
        assert found["verdict"] == row["verdict"]
        assert SHOWN[row["verdict"]].items() <= reader.judge().items()


def test_sentences_are_read_in_a_users_domain(tmp_path):
    (tmp_path / "shop.toml").write_text(DOMAIN, encoding="utf-8")
    flags = "--domain", str(tmp_path / "shop.toml")
    content = "- Every baker likes Jo’s cakes.\n- Dana is a baker\n“Dana likes Jo's cakes.”"
    assert solved(content, *flags)["core"] == [0, 1]
    for line, message in {
        "Dana is a plumber.": "the word 'plumber' is unknown",
        "baker(dana)": "Leave out --domain",
        "x is a baker.": "x is no name",
    }.items():
        error = solve(f"Dana is a baker.\n{line}", *flags).stderr
        assert "line 2" in error and message in error


def test_the_verdict_stands_when_the_explanation_is_too_long():
    names = [f"p{n}{'q' * 900}" for n in range(1000)]
    result = solve("\n".join([names[0], *map(" → ".join, itertools.pairwise(names)), names[-1]]))
    assert result.exit_code == 0 and result.stdout.startswith("Verdict: entailed")
    assert "no explanation" in result.stderr and "Therefore" not in result.stdout


def test_a_timeout_stops_a_hard_problem():
    pigeons, holes = range(13), range(12)
    lines = [" ∨ ".join(f"in{p}_{h}" for h in holes) for p in pigeons]
    lines += [f"¬(in{p}_{h} ∧ in{q}_{h})" for h in holes for p in pigeons for q in range(p)]
    result = solve("\n".join([*lines, "q"]), "--timeout", "0.05")
    assert result.exit_code and "not solved and certified in 0.05 s" in result.stderr


@pytest.mark.parametrize("flags", [(), ("--timeout", "100")])
def test_the_verdict_stands_when_the_explanation_runs_out_of_time(flags, monkeypatch):
    real = trace.worked

    def late(*arguments, deadline):
        assert deadline.seconds == (100 if flags else 10)
        return real(*arguments, deadline=replace(deadline, start=deadline.start - 200))

    monkeypatch.setattr(trace, "worked", late)
    result = solve(CLEAN, *flags)
    assert result.exit_code == 0 and result.stdout.startswith("Verdict: entailed")
    assert "no explanation. It was not ready" in result.stderr


def test_it_says_what_is_left_open_and_explains_the_rest(monkeypatch):
    monkeypatch.setattr("logicgen.logic.solve.MOST_WORK", 40_000)
    result = solve("\n".join([*ENDLESS, "¬r(ann, ann)"]))
    assert result.stdout.startswith("Verdict: entailed\nThe hypothesis follows, but")
    assert result.stdout.endswith("Therefore the hypothesis follows from the premises.\n")
