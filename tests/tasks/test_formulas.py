"""Prompts, certificates, exports and scores for rows of formulas."""

import csv
import itertools
import json
import runpy
import shutil
from collections import Counter

import formula_plugin
import pytest
import z3
from hypothesis import given
from hypothesis import strategies as st

import logicgen
from logicgen import UsageError
from logicgen.dataset.card import save_report
from logicgen.dataset.reports import make_report
from logicgen.logic.formulas.syntax import parse_problem
from logicgen.logic.formulas.tree import ALL, ATOM
from logicgen.rows.formula_judge import FormulaJudge
from logicgen.rows.formula_trees import atoms, deny, read

TASKS = ("entailment", "verdict", "certificate")
# Someone is not tall, and it cannot be Ann. Nothing says that anyone is brave.
PROBLEM = {
    "premise_formulas": [
        "tall(ann_lee)",
        "∃x ¬tall(x)",
        "∀x (tall(x) → looks_up_to(x, bob))",
        "tall(bob)",
    ],
    "hypothesis_formula": "looks_up_to(bob, ann_lee) ∨ it_rains",
}
WORLD = "tall(ann_lee); tall(bob); looks_up_to(ann_lee, bob); looks_up_to(bob, bob)"


@pytest.fixture(scope="module")
def nested(tmp_path_factory):
    out = tmp_path_factory.mktemp("nested") / "nested"
    sizes = {"train": 8, "validation": 0, "test": 80}
    return logicgen.build(
        formula_plugin.STRATEGY, templates="symbolic", workers=1, out=out, **sizes
    )


@pytest.fixture(params=["small_trios", "nested"])
def dataset(request):
    return request.getfixturevalue(request.param)


def lines_of(path):
    with open(path, encoding="utf-8") as lines:  # noqa: PTH123
        return list(map(json.loads, lines))


def earned(reply, problem=PROBLEM, **settings):
    columns = {name: [value] for name, value in ({"answer": "premises 1"} | problem).items()}
    return logicgen.reward([reply], **columns, **settings)[0]


def scored(dataset, tmp_path, predict, **settings):
    rows = dataset.read("test").to_pylist()
    records = [{"id": row["id"], "prediction": predict(row)} for row in rows]
    (tmp_path / "said.json").write_text(json.dumps(records))
    return logicgen.score(dataset, tmp_path / "said.json", **{"task": "entailment"} | settings)


@pytest.mark.parametrize("task", TASKS)
def test_prompts_give_the_semantics_and_their_answers_earn_credit(dataset, task, tmp_path):
    out = logicgen.export(
        dataset, format="prompts", split="test", task=task, limit=12, out=tmp_path
    )
    for record in lines_of(out):
        assert "first-order" in record["prompt"] and "need not be all" in record["prompt"]
        assert all(line in record["prompt"] for line in dataset.manifest.wording.connectives)
        assert earned(f"Answer: {record['answer']}", record, strict=True) == 1
        assert earned(f"So the answer is: **{record['answer']}**.", record) == 1
        assert earned(record["prompt"], record) == 0


def test_a_prompt_shows_a_trios_members_the_same_symbols(small_trios, tmp_path):
    prompt = tmp_path / "mine.jinja"
    prompt.write_text(
        "{{ [premises, hypothesis] | length }} {{ statements }} {{ individuals }} {# connectives #}"
    )
    out = logicgen.export(
        small_trios, format="prompts", split="test", limit=30, prompt=prompt, out=tmp_path
    )
    trio_of = {row["id"]: row["trio"] for row in small_trios.read("test").to_pylist()}
    trios = [trio_of[record["id"]] for record in lines_of(out)]
    prompts = [record["prompt"] for record in lines_of(out)]
    assert len(set(zip(trios, prompts, strict=True))) == len(set(trios)) == len(set(prompts))
    assert "exclusive" in prompts[0]


@pytest.mark.parametrize(
    ("answer", "credit"),
    [
        (f"countermodel {WORLD}; exists(w1)", 1),
        (f"countermodel {WORLD}; looks_up_to(x, y)", 1),
        (f"countermodel {WORLD}; ¬tall(w_1); it_rains: false; all others false", 1),
        ("countermodel\n1. " + WORLD.title().replace(";", "\n-") + "\n- exists(Cy)", 1),
        (f"countermodel {WORLD}; exists(w1). That is all.", 0),
        (f"countermodel {WORLD}", 0),
        (f"countermodel {WORLD}; tall(w1)", 0),
        (f"countermodel {WORLD}; exists(w1); it_rains", 0),
        (f"countermodel {WORLD}; exists(w1); not tall(bob)", 0),
        (f"countermodel {WORLD}; not exists(w1)", 0),
        (f"countermodel {WORLD}; exists(w1); looks_up_to(bob, ann_lee)", 0),
        (f"countermodel {WORLD}; exists(w1); tall(w1, bob)", 0),
        (f"countermodel {WORLD}; exists(w1); brave(bob)", 0),
        (f"countermodel {WORLD}; exists(w1) or countermodel all false", 0),
        (f"countermodel {WORLD}" + "".join(f"; exists(w{n})" for n in range(48)), 1),
        (f"countermodel {WORLD}" + "".join(f"; exists(w{n})" for n in range(49)), 0),
        ("countermodel all false", 0),
        ("premises 1-4", 0),
    ],
)
def test_any_valid_countermodel_earns_credit_and_no_other(answer, credit):
    assert earned(f"Answer: {answer}") == earned(f"Answer: {answer}", strict=True) == credit


@pytest.mark.parametrize(
    ("core", "credit"),
    [("1, 2", 1), ("3", 1), ("1, 2, 3", 0), ("2", 0), ("none", 0), ("0", 0), ("4", 0)],
)
def test_any_minimal_core_earns_credit_and_no_other(core, credit):
    premises = ["∃x p(x)", "∀x (p(x) → q(x))", "q(a)"]
    problem = {"premise_formulas": premises, "hypothesis_formula": "∃x q(x)"}
    assert earned(f"Answer: premises {core}", problem) == credit


GROUND = [f"{p}({a})" for p in "pqs" for a in "abc"] + [f"r({a}, {b})" for a in "ac" for b in "bc"]


@given(st.permutations(formula_plugin.FORMULAS), st.sets(st.sampled_from(GROUND), max_size=6))
def test_credit_for_a_countermodel_agrees_with_z3(formulas, true):
    def holds(formula, terms):
        if formula.operator == ATOM:
            named = ", ".join(terms.get(term, term) for term in formula.terms)
            return z3.BoolVal(f"{formula.name}({named})" in true)
        if formula.name:
            cases = [holds(formula.parts[0], terms | {formula.name: each}) for each in "abc"]
            return z3.And(cases) if formula.operator == ALL else z3.Or(cases)
        joins = {"¬": z3.Not, "∧": z3.And, "∨": z3.Or, "⊕": z3.Xor, "→": z3.Implies}
        join = joins.get(formula.operator, lambda a, b: a == b)
        return join(*(holds(part, terms) for part in formula.parts))

    *premises, hypothesis = (holds(each, {}) for each in parse_problem(formulas[:3]))
    valid = z3.is_true(z3.simplify(z3.And(*premises, z3.Not(hypothesis))))
    used = {atom[1] for text in formulas[:3] for atom, _ in atoms(read(text))}
    listed = [*(atom for atom in true if atom[0] in used), *map("exists({})".format, "abc")]
    problem = {"premise_formulas": formulas[:2], "hypothesis_formula": formulas[2]}
    assert earned(f"Answer: countermodel {'; '.join(listed)}", problem) == valid


def test_no_reply_is_evaluated_over_more_individuals_than_the_prompt_allows(monkeypatch):
    monkeypatch.delattr("logicgen.logic.formulas.instances.Situation.holds")
    crowd = "; ".join(f"looks_up_to(a{n}, b{n})" for n in range(500))
    for text in (crowd, "tall(" * 500, "(,)" * 500, "tall(bob" + ", bob" * 500 + ")"):
        assert earned(f"Answer: countermodel {text}") == 0


def test_reward_takes_both_languages_at_once_and_refuses_damaged_formulas():
    clauses = {"premise_clauses": [[1]], "hypothesis_clause": [1], "phrases": [["A", "not A"]]}
    columns = {name: [value, None] for name, value in clauses.items()}
    columns |= {name: [None, value] for name, value in PROBLEM.items()}
    replies = ["Answer: premises 1", f"Answer: countermodel {WORLD}; exists(w1)"]
    assert logicgen.reward(replies, answer=["premises 1"] * 2, **columns) == [1, 1]
    for damage in ("p(", "∃≥ x p(x)", 7):
        with pytest.raises(UsageError, match="do not describe one problem"):
            earned("Answer: premises 1", PROBLEM | {"hypothesis_formula": damage})


def test_a_limit_keeps_trios_whole_and_balances_verdicts_and_tiers(small_trios, tmp_path, caplog):
    rows = lines_of(logicgen.export(small_trios, format="jsonl", limit=20, out=tmp_path))
    assert set(Counter(row["trio"] for row in rows).values()) == {3}
    assert list(Counter((row["tier"], row["verdict"]) for row in rows).values()) == [2] * 9
    assert "trios stay whole" in caplog.text and "not balanced" not in caplog.text
    with pytest.raises(UsageError, match=r"trios.*--limit 3"):
        logicgen.export(small_trios, format="csv", limit=2, out=tmp_path)


def test_csv_and_parquet_hold_the_rows_and_dimacs_points_to_tptp(dataset, tmp_path):
    import pyarrow.parquet as pq

    out = logicgen.export(dataset, format="csv", task="verdict", out=tmp_path)
    verdicts = [row["label"] for row in csv.DictReader(out.path.read_text("utf-8").splitlines())]
    assert verdicts == dataset.read("test")["verdict"].to_pylist()
    settings = {"format": "prompts", "split": "test", "task": "certificate", "limit": 6}
    table = pq.read_table(logicgen.export(dataset, out=tmp_path / "a.parquet", **settings).path)
    assert table.to_pylist() == lines_of(logicgen.export(dataset, out=tmp_path, **settings))
    with pytest.raises(UsageError, match=r"holds formulas, .* Pass --format tptp"):
        logicgen.export(dataset, format="dimacs", out=tmp_path / "cnf")
    assert not (tmp_path / "cnf").exists()


def test_worked_certificates_earn_the_reward_of_their_prompts(dataset, tmp_path):
    settings = {"task": "certificate", "split": "test", "limit": 6, "out": tmp_path}
    records, chats = (
        lines_of(logicgen.export(dataset, format=each, **settings)) for each in ("prompts", "chat")
    )
    for record, chat in zip(records, chats, strict=True):
        question, reply = chat["messages"]
        assert question["content"] == record["prompt"]
        assert earned([reply], record) == earned([reply], record, strict=True) == 1


def test_lm_evals_metrics_give_always_no_the_score_of_chance(small_trios, tmp_path):
    out = logicgen.export(
        small_trios,
        format="lm-eval",
        task="entailment",
        split="train",
        limit=18,
        out=tmp_path / "tasks",
    ).path
    hooks, docs = runpy.run_path(str(out / "logicgen_hooks.py")), lines_of(out / "problems.jsonl")

    def metrics(reply):
        results = [hooks["score_reply"](doc, [reply(doc)]) for doc in docs]
        assert all(
            f"metric: {name}\n" in (out / "generative.yaml").read_text() for name in results[0]
        )
        return (
            sum(result["acc"] for result in results) / len(results),
            hooks["mean_recall"]([result["balanced_acc"] for result in results]),
            hooks["whole_trios"]([result["trio_acc"] for result in results]),
        )

    assert metrics(lambda doc: "no") == (2 / 3, 0.5, 0)
    assert metrics(lambda doc: doc["answer"]) == (1, 1, 1)


def test_always_no_gets_two_thirds_but_no_trio_and_balanced_chance(small_trios, tmp_path, cli):
    score = scored(small_trios, tmp_path, lambda row: "no", plot=tmp_path / "tiers.svg")
    assert score.accuracy == score.guessing['always "no"'] == 2 / 3
    assert score.balanced["accuracy"] == 0.5 and score.trios["accuracy"] == 0
    assert score.balanced["interval"] == pytest.approx(logicgen.metrics.wilson(30, 60))
    assert score.interval == pytest.approx(logicgen.metrics.wilson(40, 60))
    assert {group["balanced"]["accuracy"] for group in score.by["domain"].values()} == {0.5}
    steps = Counter(itertools.chain(*small_trios.read("test")["steps"].to_pylist()))
    assert {kind: group["rows"] for kind, group in score.by["steps"].items()} == steps
    assert sum(group["rows"] for group in score.by["near_miss"].values()) == 60
    shown = cli("score", small_trios.path, tmp_path / "said.json").stdout
    for words in ("balanced accuracy", "all three of a trio", "hypothesis_form literal"):
        assert words in shown
    assert "balanced accuracy" in (tmp_path / "tiers.svg").read_text("utf-8")
    verdicts = scored(small_trios, tmp_path, lambda row: "entailed", task="verdict")
    assert verdicts.balanced["accuracy"] == 1 / 3


def test_the_shortcut_beside_trios_is_the_best_by_balanced_accuracy(small_trios, tmp_path):
    copy = logicgen.open_dataset(shutil.copytree(small_trios.path, tmp_path / "copy"))
    plain, balanced = (
        {"best_shortcut": {"probe": probe, "accuracy": 0.6, "interval": [0.5, 0.7]}}
        for probe in ("majority", "windows")
    )
    body = {"splits": {"test": {**plain, "tasks": {"balanced": balanced}}}}
    save_report(make_report("audit", copy.digest, body, summary="", table=[]), copy)
    score = scored(copy, tmp_path, lambda row: "no", plot=tmp_path / "tiers.svg")
    assert score.shortcut["probe"] == "windows"
    assert "best shortcut" in (tmp_path / "tiers.svg").read_text(encoding="utf-8")


def test_the_table_reveals_a_model_that_ignores_the_direction_of_relations(small_trios, tmp_path):
    def careless(row):
        trees = [*map(read, row["premise_formulas"]), deny(read(row["hypothesis_formula"]))]
        relations = {atom[1] for tree in trees for atom, _ in atoms(tree) if len(atom) == 4}
        trees += [read(f"∀x ∀y ({name}(x, y) → {name}(y, x))") for name in relations]
        return "no" if FormulaJudge(trees).satisfiable(range(len(trees))) else "yes"

    by_miss = scored(small_trios, tmp_path, careless).by["near_miss"]
    recalls = {miss: group["recall"] for miss, group in by_miss.items()}
    assert recalls.pop("reversed_relation") < min(0.5, *recalls.values())


def test_a_plugins_columns_are_grouped_by_and_its_guesses_are_true(nested, tmp_path):
    score = scored(nested, tmp_path, lambda row: "Answer: premises 1", task="certificate")
    assert set(score.by["quantified"]) == {"False", "True"} and "serial" not in score.by
    assert score.balanced is None and score.trios is None
    for answer in ("countermodel all false", "premises none"):
        always = scored(nested, tmp_path, lambda row, said=answer: said, task="certificate")
        assert 0 < always.accuracy == score.guessing[f'always "{answer}"']
    rows = nested.read("test").to_pylist()
    odds = sum(
        earned(f"Answer: premises {number + 1}", row) / len(row["premises"])
        for row in rows
        for number in range(len(row["premises"]))
    )
    assert 0 < odds / len(rows) == pytest.approx(score.guessing["one premise at random"])
