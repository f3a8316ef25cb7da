"""Good input with a few random edits gives a right result or a clear error. --slow runs more."""

import json
import random
import re
from collections import Counter
from pathlib import Path

import pytest

import logicgen
from logicgen.logic.formulas.syntax import parse_formula
from logicgen.rows.formula_checks import check_formulas
from logicgen.rows.formula_trees import read, up_to_variables
from logicgen.wording.formulas.sentence_parser import SentenceParser
from logicgen.wording.formulas.wording import load_domain

STRAYS = [*"()[]{}=,.:\"'#\\\n\t\0\ufeff§²İß¬∧∨⊕→↔∀∃", " x ", " not ", "9" * 5000, "(" * 400, "-1"]

RICH = {
    "problem.txt": [
        "forall x. key(x) => x = gate-4 || x == o'hara",
        "exists>=2 x [key(x) and not x = st.louis]",
        "∀x, y (fits(x, y) ⟷ key(x) ∧ x != y)",
        "∃!x key(x) -> false",
    ],
    "problem.p": [
        "fof(a, axiom, ![X, Y]: (fits(X, Y) <= (key(X) & X != Y))). % fits",
        "fof('b 1', hypothesis, ?[X]: (key(X) ~| X = 'Gate 4'), file('a.p', [b])).",
        "/* c */ fof(c, lemma, key(brass) <~> $true).",
        "fof(d, conjecture, ~ fits(brass, 'o\\'hara') | $false).",
    ],
}


@pytest.fixture
def rounds(request):
    return range(3000 if request.config.getoption("--slow") else 60)


@pytest.fixture(scope="module")
def rows(small_trios):
    return [row for row in small_trios.read("test").to_pylist() if row["tier"] == 2]


def edited(text, rng):
    pieces = re.findall(r"\w+|\W", text)
    for _ in range(rng.choice([1, 1, 1, 2, 5])):
        start = rng.randrange(len(pieces) + 1)
        new = rng.choice([[], [rng.choice(STRAYS)], *[re.findall(r"\w+|\W", text)] * 2])
        at = rng.randrange(len(new) or 1)
        pieces[start : start + rng.choice([0, 1, 1, 2])] = new[at : at + rng.choice([1, 1, 2, 6])]
    return "".join(pieces)


def solved_by(cli, tmp_path, lines, *flags, name="problem.txt"):
    """What `solve` says, which the plain checker must bear out, or None after a message."""
    (tmp_path / name).write_text("\n".join(lines), encoding="utf-8")
    result = cli("solve", name, "--json", *flags, code=(0, 2))
    if result.exit_code:
        assert name in result.stderr
        return None
    found = json.loads(result.stdout)
    assert list(check_formulas(found)) == [], lines
    return found


def test_formulas(cli, tmp_path, rows, rounds):
    rng, outcomes = random.Random(0), Counter()
    for _ in rounds:
        lines = rng.sample(rng.choice(rows)["premise_formulas"], 4)
        at = rng.randrange(len(lines))
        lines[at] = edited(lines[at], rng)
        outcomes[solved_by(cli, tmp_path, lines) is None] += 1
    assert len(outcomes) == 2


@pytest.mark.parametrize("name", RICH)
def test_identity_counting_and_other_notations(cli, tmp_path, rounds, name):
    rng, outcomes = random.Random(0), Counter()
    for _ in rounds:
        lines = rng.sample(RICH[name], 3)
        lines[at] = edited(lines[at := rng.randrange(len(lines))], rng)
        found = solved_by(cli, tmp_path, lines, name=name)
        outcomes[found is None] += 1
        for stored in [*found["premise_formulas"], found["hypothesis_formula"]] if found else []:
            assert str(parse_formula(stored)) == stored
    assert len(outcomes) == 2


def test_sentences(cli, tmp_path, rows, rounds):
    rng, outcomes = random.Random(0), Counter()
    for _ in rounds:
        row = rng.choice(rows)
        (kept, formula), (other, _) = rng.sample(
            list(zip(row["premises"], row["premise_formulas"], strict=True)), 2
        )
        found = solved_by(cli, tmp_path, [kept, edited(other, rng)], "--domain", row["domain"])
        outcomes[found is None] += 1
        if found:
            said, *_ = *found["premise_formulas"], found["hypothesis_formula"]
            assert up_to_variables(read(said)) == up_to_variables(read(formula))
    assert len(outcomes) == 2


def test_domains(tmp_path, rounds):
    manual = (Path(__file__).parents[1] / "docs/first-order.md").read_text("utf-8")
    good = re.sub(" *#.*", "", re.search(r"(?s)```toml\n(.*?)```", manual)[1])
    rng, outcomes, file = random.Random(0), Counter(), tmp_path / "ships.toml"
    for _ in [*rounds] * 5:
        file.write_text(edited(good, rng), encoding="utf-8")
        try:
            domain = load_domain(file)
        except logicgen.UsageError as error:
            assert "ships.toml" in str(error)
            outcomes["refused"] += 1
            continue
        outcomes["read"] += 1
        parser, words = SentenceParser(domain), domain.words
        name = next(word for word in words if word.sort in ("it", "she", "he"))
        for word in (word for word in words if word.sort in ("adjective", "description")):
            said = parse_formula(parser.parse(f"{name.forms[0]} is not {word.forms[0]}."))
            assert str(said) == f"¬{word.name}({name.name})"
    assert len(outcomes) == 2


def test_proofs(small_trios, tmp_path, rows, rounds):
    out = tmp_path / "chat.jsonl"
    settings = {"task": "proof", "reasoning": "certificate", "split": "test", "limit": 27}
    logicgen.export(small_trios, format="chat", out=out, **settings)
    chats = map(json.loads, out.read_text("utf-8").splitlines())
    replies = {chat["id"]: chat["messages"][1]["content"] for chat in chats}
    rng, outcomes = random.Random(0), Counter()
    for _ in rounds:
        row = rng.choice([each for each in rows if each["id"] in replies and each["label"]])
        reply = edited(replies[row["id"]], rng)
        checked = logicgen.check_proof(reply, row, small_trios)
        assert checked.valid or checked.reason
        outcomes[checked.valid] += 1
        for twin in (each for each in rows if each["trio"] == row["trio"] and not each["label"]):
            assert not logicgen.check_proof(reply, twin, small_trios).valid
    assert len(outcomes) == 2
