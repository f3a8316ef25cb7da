"""Reading a theory's file, the checks of its rules, and what the tools make of its dataset."""

import json
import re
import shutil
import tomllib
from pathlib import Path

import pytest
from hub_fixtures import REPO
from hypothesis import given, settings
from hypothesis import strategies as st
from theory_cases import WORDS, judged_by_z3, write_theory, z3_allows

import logicgen
from logicgen.rows.formula_trees import individuals, read
from logicgen.strategies.scenarios import review
from logicgen.wording.formulas.theory import load_theory, make_theory
from logicgen.words import own_english

THEORIES = Path(__file__).with_name("theories")
CHAIN = ["∀x (amber(x) → bold(x))", "∀x (bold(x) → calm(x))", "∀x (calm(x) → deft(x))"]


def remarks_on(folder, formulas):
    theory = review.reviewed(load_theory(write_theory(folder, formulas)))
    return {rule.name: " ".join(rule.remarks) for rule in theory.rules}


def refusal_of(folder, formulas):
    with pytest.raises(logicgen.UsageError) as error:
        remarks_on(folder, formulas)
    return str(error.value).split("\n")[0], re.findall(r"(?m)^  (r\d+):", str(error.value))


def test_a_contradiction_is_refused_with_a_smallest_set_and_not_just_a_minimal_one(tmp_path):
    rules = ["amber(ann)", *CHAIN, "¬deft(ann)", "∃≥2 x fair(x)", "∃≤1 x fair(x)"]
    head, names = refusal_of(tmp_path, rules)
    assert "No smaller set" in head and names == ["r6", "r7"]
    assert refusal_of(tmp_path, rules[:-1])[1] == ["r1", "r2", "r3", "r4", "r5"]


def test_a_set_that_may_not_be_the_smallest_is_called_so(tmp_path, monkeypatch):
    monkeypatch.setattr(review, "_MOST_ROUNDS", 2)
    head, names = refusal_of(tmp_path, ["amber(ann)", "fair(bo)", *CHAIN, "¬deft(ann)"])
    assert "None of them is spare" in head and names == ["r1", "r3", "r4", "r5", "r6"]


def test_rules_without_a_small_world_are_not_called_contradictory(tmp_path, monkeypatch):
    monkeypatch.setattr(review, "MOST_WORK", 50_000)
    head, names = refusal_of(tmp_path, ["∀x (amber(x) → x = dana)", "amber(bo)", "bold(ann)"])
    assert "two names denote one" in head and names == ["r1", "r2"]
    endless = [
        "∀x ∃y helps(x, y)",
        "∀x ¬helps(x, x)",
        "∀x, y, z (helps(x, y) ∧ helps(y, z) → helps(x, z))",
    ]
    assert "could not decide" in refusal_of(tmp_path, endless)[0]


def test_remarks_name_their_causes(tmp_path):
    more = [
        "∀x (amber(x) → calm(x))",
        "∀x (bold(x) ∧ ¬calm(x) → eager(x))",
        "∀x (fair(x) → fair(x))",
    ]
    remarks = remarks_on(tmp_path, [*CHAIN, *more, "ann ≠ bo"])
    assert remarks["r1"] == ""
    assert "only use of deft" in remarks["r3"]
    assert remarks["r4"].startswith("is redundant") and remarks["r4"].endswith("'r1', 'r2'.")
    assert remarks["r5"].startswith("can never apply: its conditions are ruled out by 'r2'.")
    assert "logic alone" in remarks["r6"] and "different names" in remarks["r7"]


def test_a_check_that_cannot_be_decided_says_so(tmp_path, monkeypatch):
    """The last rule applies only in an infinite world."""
    monkeypatch.setattr(review, "MOST_WORK", 500_000)
    order = ["∀x ¬helps(x, x)", "∀x, y, z (helps(x, y) ∧ helps(y, z) → helps(x, z))"]
    remarks = remarks_on(tmp_path, [*order, "∀x ∃y helps(x, y) → rain_falls"])
    assert "may never apply. The solver could not decide" in remarks["r3"]


@pytest.mark.parametrize("command", ["preview", "build"])
def test_both_commands_report_and_refuse(cli, tmp_path, command):
    words = [command, "--strategy", "scenarios", "--train", 3, "--validation", 0, "--test", 0]
    assert "--theory handbook" in cli(*words, code=2).stderr
    said = cli(*words, "--theory", write_theory(tmp_path, [*CHAIN, CHAIN[0]])).stderr
    assert "'r4' is redundant" in said and "only use of deft" in said
    file = write_theory(tmp_path, ["rain_falls", "¬rain_falls"])
    assert "contradict each other" in cli(*words, "--theory", file, code=2).stderr


@pytest.mark.parametrize(
    ("rules", "message"),
    [
        (
            'text = "A."\nformula = "forall x (ambr(x) -> bold(x))"',
            "ambr, which has no words. Did you mean amber",
        ),
        ('text = "A."\nformula = "amber(zoe)"', r"list 'zoe' under \[names\]"),
        ('text = "A."\nformula = "helps(ann)"', "helps as a property, but it is a relation"),
        ('text = "A."\nformula = "helps(ann, bo, eve)"', "words for at most 2"),
        ('text = "A."\nformula = "amber(x) -> bold(x)"', "Rule 1 has a formula that has x with no"),
        (
            'text = "Most people are bold."\nname = "7a"',
            r"Rule 1 \(7a\) has no formula, and its text",
        ),
        ('formula = "amber(ann)"', "text is missing"),
        ('text = "Ann is bold."\nformla = "bold(ann)"', "Did you mean 'formula'"),
        ('text = "\\bold"', "control character"),
        (
            'text = "Bo is bold."\nname = "rule 2"\n[[rules]]\ntext = "Ann is bold."',
            "name of its own",
        ),
        (
            'text = "Bo is bold."\n[[rules]]\ntext = "Bo is bold."\nformula = "calm(bo)"',
            "same text",
        ),
    ],
)
def test_a_faulty_rule_is_refused_with_its_cause(tmp_path, rules, message):
    (file := tmp_path / "policy.toml").write_text(f"{WORDS}[[rules]]\n{rules}\n", "utf-8")
    with pytest.raises(logicgen.UsageError, match=f"(?s)policy.toml: .*{message}"):
        load_theory(file)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"needed": 4}, "needs just 4 of the theory's 3 rules"),
        ({"needed": "1-3", "context": 2}, "fewer rules than --needed"),
        ({"domain": "people"}, "cannot take --domain"),
    ],
)
def test_settings_that_cannot_be_met_are_refused(tmp_path, settings, message):
    with pytest.raises(logicgen.UsageError, match=message):
        logicgen.preview("scenarios", theory=write_theory(tmp_path, CHAIN), **settings)


def test_a_dataset_needs_no_file_and_its_text_stays_text(cli, tmp_path):
    file = Path(shutil.copy(THEORIES / "lending.toml", tmp_path))
    sizes = {"train": 0, "validation": 0, "test": 12, "needed": "1-2"}
    dataset = logicgen.build("scenarios", theory=file, out=tmp_path / "out", workers=1, **sizes)
    texts = [rule.text for rule in load_theory(file).rules]
    file.unlink()
    assert logicgen.verify(dataset.path).failures == []
    assert logicgen.build(from_manifest=dataset.path, out=tmp_path / "b").digest == dataset.digest
    card, rows = (dataset.path / "README.md").read_text("utf-8"), dataset.read("test").to_pylist()
    assert r"\*\*Reference works\*\* and &lt;i&gt;rare&lt;/i&gt;" in card and "<i>" not in card
    name = rows[0]["needed_rules"][0]
    count = sum(name in row["needed_rules"] for row in rows)
    assert re.search(rf"(?m)^\| {name} \|.* \| {count} \|[^|]*\|$", card)
    english = {rule.formula: ours for rule, ours in own_english(dataset.manifest.wording).items()}
    assert english["∀x (guest(x) → ¬member(x))"] == "No guest is a member."
    for task in ("entailment", "three-way", "verdict", "certificate", "proof"):
        cli(
            "export",
            "out",
            "--split",
            "test",
            "--format",
            "chat",
            "--task",
            task,
            "--out",
            f"{task}.jsonl",
        )
        chat = json.loads(Path(f"{task}.jsonl").read_text("utf-8").splitlines()[0])
        assert all(text in chat["messages"][0]["content"] for text in texts)
    assert all(logicgen.explain(row, dataset) for row in rows)


ATOMS = ["amber(X)", "bold(X)", "calm(X)", "helps(X, X)", "rain_falls", "X = X"]
QUANTIFIERS = ["∀", "∀", "∀", "∃", "∃≥2 ", "∃≤1 ", "∃=1 "]


@st.composite
def formulas(draw, depth=3, terms=("dana",)):
    kind = draw(st.sampled_from(["", "¬", "Q", "Q", *"→→∧∨⊕↔"] if depth else [""]))
    if kind == "Q":
        variable = "zyx"[depth - 1]
        body = draw(formulas(depth - 1, (variable, variable, *terms)))
        return (
            f"{draw(st.sampled_from(QUANTIFIERS))}{variable} ({body})" if variable in body else body
        )
    if kind in ("", "¬"):
        return kind + re.sub(
            "X", lambda _: draw(st.sampled_from(terms)), draw(st.sampled_from(ATOMS))
        )
    return f"({draw(formulas(depth - 1, terms))}) {kind} ({draw(formulas(depth - 1, terms))})"


@pytest.fixture
def examples(request):
    return settings(max_examples=60 if request.config.getoption("--slow") else 12)


def test_any_theory_gives_right_rows_and_remarks_or_a_clear_error(tmp_path, examples):
    @examples
    @given(st.lists(formulas(), min_size=1, max_size=4))
    def check(rules):
        try:
            shown = logicgen.preview("scenarios", theory=write_theory(tmp_path, rules), needed=1)
        except logicgen.UsageError as error:
            assert re.search("contradict each other|No scenario|too few distinct", str(error))
            if "These rules contradict" in str(error):
                assert not z3_allows(re.findall(r"(?m)^    (.*)", str(error)))
            return
        theory = shown.wording.theory
        judged_by_z3(shown.rows, theory)
        for rule in theory.rules:
            others = [other.formula for other in theory.rules if other is not rule]
            is_redundant = any("redundant" in remark for remark in rule.remarks)
            denied = z3_allows([*others, f"¬({rule.formula})"], distinct=True)
            assert denied != is_redundant or any("could not decide" in r for r in rule.remarks)

    check()


def test_any_edit_of_a_file_gives_a_theory_or_a_clear_error(tmp_path, examples):
    good = re.findall(r"\w+|\W", (THEORIES / "lending.toml").read_text("utf-8"))
    places, file = st.integers(0, len(good)), tmp_path / "edited.toml"
    new = st.lists(st.sampled_from(good) | st.text(max_size=2), max_size=3)

    @settings(examples, max_examples=examples.max_examples * 5)
    @given(st.lists(st.tuples(places, st.integers(0, 3), new), min_size=1, max_size=3))
    def check(edits):
        edited = list(good)
        for start, length, put in edits:
            edited[start : start + length] = put
        file.write_text("".join(edited), "utf-8")
        try:
            theory = load_theory(file)
        except logicgen.UsageError as error:
            assert "edited.toml" in str(error)
        else:
            assert (
                type(theory).from_json(json.loads(json.dumps(theory.to_json())), theory.domain)
                == theory
            )

    check()


FORMULA_PIECES = [
    *("forall x", "exists y", "exists>=2 y", "∃≤", "∀", "x", "y", "ann", "amber(x)", "helps(x, y)"),
    *("bold(", "rain_falls", "true", "->", "<->", "&", "|", "~", "=", "!=", "9" * 30, *"().,:"),
]
SENTENCE_PIECES = [
    *("Everyone", "No one", "Ann", "someone", "people", "who", "is", "are", "not", "amber", "bold"),
    *("helps", "helped by", "rain falls", "if", "unless", "only", "and", "or", "they", "at most"),
    *("two", "21", "x", "every person", *",.?()"),
]


@pytest.mark.parametrize(
    ("key", "pieces"), [("formula", FORMULA_PIECES), ("text", SENTENCE_PIECES)]
)
def test_any_formula_or_sentence_is_stored_as_it_reads_back_or_is_refused(examples, key, pieces):
    good = {
        "formula": ["forall x", "(", "amber(x)", "->", "exists y", "helps(x, y)", ")"],
        "text": ["Everyone", "is", "amber", "unless", "they", "are", "bold", "."],
    }[key]
    edit = st.tuples(st.integers(0, len(good)), st.lists(st.sampled_from(pieces), max_size=3))

    @settings(examples, max_examples=examples.max_examples * 5)
    @given(st.lists(edit, max_size=3))
    def check(edits):
        written = list(good)
        for place, put in edits:
            written[place : place + 1] = put
        rule = {"text": "A rule.", key: " ".join(written)}
        try:
            theory = make_theory("t", tomllib.loads(WORDS) | {"rules": [rule]})
        except logicgen.UsageError as error:
            assert edits and re.search("(?i)rule 1", str(error))
        else:
            assert str(theory.formulas[0]) == theory.rules[0].formula
            assert individuals([read(theory.rules[0].formula)]) in ([], ["ann"])

    check()


def test_our_own_replies_earn_full_reward_and_are_scored_by_rule(small_scenarios, tmp_path):
    for task in ("three-way", "certificate", "proof"):
        asked = {"task": task, "split": "test", "limit": 9}
        for format in ("chat", "prompts"):
            logicgen.export(small_scenarios, format=format, out=tmp_path / task / format, **asked)
        chats, prompts = (
            list(map(json.loads, (tmp_path / task / name).read_text("utf-8").splitlines()))
            for name in ("chat", "prompts")
        )
        replies = {chat["id"]: chat["messages"][1]["content"] for chat in chats}
        columns = {name: [each[name] for each in prompts] for name in prompts[0]}
        assert set(logicgen.reward([replies[each] for each in columns["id"]], **columns)) == {1}
    rows = small_scenarios.read("test").to_pylist()
    answers = [{"id": row["id"], "prediction": f"Answer: {row['verdict']}"} for row in rows]
    (file := tmp_path / "answers.jsonl").write_text("\n".join(map(json.dumps, answers)), "utf-8")
    by_rule = logicgen.score(small_scenarios, file, task="verdict").by["needed_rules"]
    assert by_rule.keys() == {name for row in rows for name in row["needed_rules"]}


def test_a_recipe_finds_its_theory_beside_it_and_a_stream_draws_from_it(tmp_path):
    write_theory(tmp_path, CHAIN)
    parts = "[[splits.train]]\nsize = 3\n[[splits.test_short]]\nsize = 3\ncontext = 1\n"
    recipe = tmp_path / "mix.toml"
    recipe.write_text(f'strategy = "scenarios"\ntheory = "policy.toml"\n{parts}', "utf-8")
    (row,) = logicgen.preview(recipe=recipe, split="test_short", rows=1).rows
    assert sum(premise.startswith("Text ") for premise in row["premises"]) == 1
    assert next(iter(logicgen.stream(recipe=recipe)))["premises"][0] == "Text 1."
    recipe.write_text(f'{recipe.read_text("utf-8")}[[splits.test]]\nstrategy = "rules"', "utf-8")
    with pytest.raises(logicgen.UsageError, match="separate datasets"):
        logicgen.preview(recipe=recipe)


def test_a_pushed_dataset_verifies_from_the_hub(hub, small_scenarios, tmp_path):
    folder = shutil.copytree(small_scenarios.path, tmp_path / "copy")
    logicgen.push(folder, repo=REPO, version="1.0.0", validation=False)
    assert (
        logicgen.open_dataset(f"{REPO}@v1.0.0").manifest.wording.theory.rules[0].name
        == "1.1 payroll"
    )
