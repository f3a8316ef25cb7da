"""A corpus in one command: mixes, parts, bare answers and system prompts."""

import itertools
import json
from collections import Counter

import datasets
import pytest
from corpus_cases import columns_of, read_records, rows_by_id
from small_shards import build_in_shards

import logicgen
from logicgen.integrations.verl import compute_score

TASKS = ["three-way", "certificate", "proof"]
SYSTEM = 'Say "no" {{ 7 * 7 }} {0} {% if %}\n\\n: 100%s ünï'


@pytest.fixture
def exported(tmp_path):
    def run(given, format="prompts", **settings):
        out = tmp_path / ("out.parquet" if format == "verl" else "out.jsonl")
        settings = {"split": "train", "out": out, "overwrite": True} | settings
        return read_records(logicgen.export(given, format=format, **settings))

    return run


def ids_of(records):
    return {record.get("extra_info", record)["id"] for record in records}


def test_a_mix_has_each_row_once_and_is_mixed_throughout(small_sat, small_pairs, exported):
    records, rows = exported([small_sat, small_pairs]), rows_by_id(small_sat, small_pairs)
    assert sorted(record["id"] for record in records) == sorted(rows)
    assert records == exported([small_sat, small_pairs])
    for record in records:
        row = rows[record["id"]]
        assert (record["strategy"], record["tier"]) == (row["strategy"], row["tier"] or -1)
    # One row in six is of threshold, in each quarter of the file.
    for start in range(0, 720, 180):
        assert 15 <= Counter(r["strategy"] for r in records[start : start + 180])["threshold"] <= 45


def test_each_dataset_keeps_its_own_default_task(small_sat, small_trios, exported):
    records = exported([small_sat, small_trios], "chat", limit=12, reasoning="none")
    assert {(r["strategy"], r["task"]) for r in records} == {
        ("sat", "entailment"),
        ("rules", "three-way"),
    }


def test_tasks_share_the_problems_and_a_trio_stays_with_one(small_trios, exported):
    records, rows = exported(small_trios, task=TASKS), rows_by_id(small_trios)
    assert sorted(record["id"] for record in records) == sorted(rows)
    assert {record["task"] for record in records} == set(TASKS)
    assert set(Counter((rows[r["id"]]["trio"], r["task"]) for r in records).values()) == {3}


def test_a_limit_is_shared_equally_and_what_one_lacks_goes_to_the_others(
    small_sat, small_pairs, small_trios, exported
):
    def counts(limit):
        records = exported([small_sat, small_pairs, small_trios], limit=limit)
        return Counter((record["strategy"], record["answer"]) for record in records)

    def even(sat, pairs, trios):
        each = {("sat", word): sat for word in ("yes", "no")}
        each |= {("threshold", word): pairs for word in ("yes", "no")}
        return each | {("rules", word): trios for word in ("True", "False", "Unknown")}

    assert counts(36) == even(6, 6, 4)
    assert counts(474) == even(150, 60, 18)
    assert counts(40).total() == 40
    with pytest.raises(logicgen.UsageError, match="Pass --limit 9 or more"):
        counts(8)


@pytest.mark.parametrize("name", ["mix.jsonl", "mix.parquet"])
def test_clauses_and_formulas_load_as_one_table_and_earn_their_reward(
    small_sat, small_trios, tmp_path, name
):
    settings = {"split": "train", "task": TASKS, "answers": "ja,nein,offen", "limit": 36}
    given = [small_sat, small_trios]
    for format in ("prompts", "chat"):
        logicgen.export(given, format=format, out=tmp_path / f"{format}-{name}", **settings)
    # With small chunks, some hold nothing but nulls in a column.
    reader = {"path": "json", "chunksize": 20_000} if "json" in name else {"path": "parquet"}
    prompts, chats = (
        datasets.load_dataset(
            **reader, data_files=str(tmp_path / f"{format}-{name}"), cache_dir=tmp_path / "cache"
        )["train"].to_dict()
        for format in ("prompts", "chat")
    )
    assert len(set(zip(prompts["strategy"], prompts["task"], strict=True))) == 6
    assert {"ja", "nein", "offen"} < set(prompts["answer"])
    assert set(logicgen.reward(chats["messages"], strict=True, **prompts)) == {1}
    assert set(logicgen.reward(["Answer: premises 99"] * len(prompts["id"]), **prompts)) == {0}


def test_verl_scores_a_mix_and_knows_the_source_of_each_row(small_sat, small_trios, exported):
    settings = {"task": TASKS, "limit": 18, "reasoning": "none"}
    rows, chats = (exported([small_sat, small_trios], f, **settings) for f in ("verl", "chat"))
    for row, chat in zip(rows, chats, strict=True):
        source, truth = row["data_source"], row["reward_model"]["ground_truth"]
        assert (source, row["prompt"]) == (f"logicgen/{chat['strategy']}", chat["messages"][:1])
        assert compute_score(source, chat["messages"][1]["content"], truth, row["extra_info"]) == 1


def test_a_problem_that_is_given_twice_is_written_once(cli, built, small_sat, exported):
    assert exported([small_sat, small_sat]) == exported(small_sat)
    smaller = built("sat", train=100, validation=0, test=0)
    shared = len(rows_by_id(smaller).keys() & rows_by_id(small_sat).keys())
    said = cli("export", smaller.path, small_sat.path, "--format", "verl").stdout
    assert shared and f"Left out {shared} rows whose problems an earlier dataset has" in said
    assert f"Wrote {700 - shared} rows" in said


@pytest.mark.parametrize("name", ["small_sat", "small_pairs", "small_trios"])
def test_parts_share_no_problem_and_lose_none(name, request, exported):
    dataset = request.getfixturevalue(name)
    rows = rows_by_id(dataset)
    first = ids_of(exported(dataset, "chat", part="1/2", reasoning="none"))
    second = ids_of(exported(dataset, "verl", part="2/2", task=["entailment", "certificate"]))
    assert first and second and sorted([*first, *second]) == sorted(rows)
    assert ids_of(exported(dataset, "jsonl", part="1/2", limit=6)) < first
    assert first == ids_of([r for part in ("1/4", "2/4") for r in exported(dataset, part=part)])
    groups = [{rows[i].get("trio") or rows[i].get("pair") or i for i in x} for x in (first, second)]
    assert groups[0].isdisjoint(groups[1])
    share = sum(rows[id_]["label"] for id_ in first) / len(first)
    assert share == pytest.approx(1 / 3 if name == "small_trios" else 1 / 2, abs=0.05)


def test_a_part_depends_on_the_problem_alone(built, small_sat, exported):
    first = ids_of(exported(small_sat, part="1/2"))
    reworded = built("sat", train=100, validation=0, test=0, templates="symbolic")
    second = ids_of(exported(reworded, part="2/2"))
    assert second & rows_by_id(small_sat).keys() and second.isdisjoint(first)
    # The division is the same in every release.
    assert sorted(first)[:2] == ["p007f1bb36eaf0fbf84b9696e", "p015ce5059f64e557d57e6d85"]


def test_parts_and_repeats_reach_across_shards(tmp_path, exported):
    dataset = build_in_shards(50, tmp_path / "sat", train=200, validation=0, test=0)
    parts = [exported([dataset, dataset], part=f"{n}/3") for n in (1, 2, 3)]
    assert sorted(r["id"] for part in parts for r in part) == sorted(rows_by_id(dataset))


def test_a_stream_keeps_to_its_part_and_resumes(small_sat):
    def ids(count, **settings):
        return [row["id"] for row in itertools.islice(logicgen.stream(**settings), count)]

    first, second = ids(200, part="1/2"), ids(200, part="2/2", format="prompts")
    assert set(first).isdisjoint(second) and set(ids(200)) <= {*first, *second}
    rows = logicgen.stream(part="1/2")
    assert [next(rows)["id"] for _ in range(7)] + ids(9, part="1/2", start=rows.position) == first[
        :16
    ]


def test_a_curriculum_keeps_to_its_part_and_will_not_resume_in_another():
    first, second = (logicgen.Curriculum("threshold", atoms=8, part=p) for p in ("1/2", "2/2"))
    assert ids_of(first.draw(20)).isdisjoint(ids_of(second.draw(20)))
    with pytest.raises(logicgen.UsageError, match="another part"):
        second.load_state_dict(first.state_dict())


@pytest.mark.parametrize("split", ["train", "test"])
@pytest.mark.parametrize("task", ["entailment", "verdict", *TASKS])
def test_bare_answers_are_asked_for_and_earn_the_strict_reward(small_trios, exported, task, split):
    settings = {"task": task, "limit": 6, "split": split}
    usual = exported(small_trios, **settings)
    prompts, chats = (
        exported(small_trios, each, reasoning="none", **settings) for each in ("prompts", "chat")
    )
    replies = [chat["messages"][1]["content"] for chat in chats]
    assert logicgen.reward(replies, strict=True, **columns_of(prompts)) == [1] * 6
    for record, worked, chat, reply in zip(prompts, usual, chats, replies, strict=True):
        assert worked["prompt"] != record["prompt"] == chat["messages"][0]["content"]
        if task == "proof":
            assert reply.startswith(("1. ", "Answer: countermodel"))
        else:
            assert reply == f"Answer: {record['answer']}"


def test_a_system_prompt_stays_text(small_sat, exported):
    def export(format, **settings):
        return exported(small_sat, format, limit=1, system=SYSTEM, **settings)[0]

    text = exported(small_sat, limit=1)[0]["prompt"]
    messages = [{"role": "system", "content": SYSTEM}, {"role": "user", "content": text}]
    assert export("chat")["messages"][:-1] == export("verl")["prompt"] == messages
    assert export("prompts", conversational=True)["prompt"] == messages
    assert export("prompts")["prompt"] == f"{SYSTEM}\n\n{text}"
    assert next(logicgen.stream(format="chat", system=SYSTEM))["messages"][0] == messages[0]


def test_score_gives_each_dataset_and_task_of_a_mix_its_own_score(
    cli, small_sat, small_trios, exported, tmp_path
):
    given, tasks = [small_sat, small_trios], ["verdict", "certificate"]
    records = exported(given, split="test", task=tasks, limit=48)
    for record in records:
        is_known = (record["strategy"], record["task"]) != ("rules", "certificate")
        record["prediction"] = f"Answer: {record['answer']}" if is_known else ""
    (file := tmp_path / "said.json").write_text(json.dumps(records))
    scores = json.loads(cli("score", *(d.path for d in given), file, "--json").stdout)["scores"]
    assert [(s["task"], s["rows"], s["accuracy"], s["unknown"]) for s in scores] == [
        ("certificate", 12, 1, []),
        ("verdict", 12, 1, []),
        ("certificate", 12, 0, []),
        ("verdict", 12, 1, []),
    ]
    assert cli("score", small_trios.path, file).stdout.count("as the task") == 2
    alone = logicgen.score(small_trios, file, task="verdict")
    assert (alone.rows, alone.accuracy, len(alone.unknown)) == (12, 1, 24)
    with pytest.raises(logicgen.UsageError, match="tasks certificate and verdict"):
        logicgen.score(small_trios, file)
    assert (
        "an absent row" in cli("score", small_sat.path, file, "--missing", "wrong", code=2).stderr
    )


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("jsonl {other}", "holds one dataset and one task"),
        ("lm-eval --task verdict --task proof", "holds one dataset and one task"),
        ("chat {other} --split validation", "Unknown split 'validation'"),
        ("chat --task proof --task verdict --answers ja,nein", "no answer words"),
        ("chat --part 3/2", 'Write "1/2"'),
        ("chat --part 0/2", 'Write "1/2"'),
        ("chat --part 0.5", 'Write "1/2"'),
        ("lm-eval --system Think.", "--system_instruction"),
        ("chat --system \udcff", "not text"),
        ("csv --reasoning none", "Leave out --reasoning"),
    ],
)
def test_what_cannot_be_mixed_or_parted_gets_a_message(
    cli, built, small_sat, tmp_path, words, message
):
    other = built("sat", train=100, validation=0, test=0).path
    words = (word.format(other=other) for word in words.split())
    assert message in cli("export", small_sat.path, "--format", *words, code=2).stderr
    assert not list(tmp_path.iterdir())
