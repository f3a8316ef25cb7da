"""The task whose answers are True, False and Unknown."""

import csv
import itertools
import json
import pickle
from collections import Counter

import pytest

import logicgen

WORDS = {"entailed": "True", "contradicted": "False", "undetermined": "Unknown"}


def exported(dataset, tmp_path, format="prompts", **settings):
    settings = {"task": "three-way", "split": "test", "overwrite": True} | settings
    result = logicgen.export(dataset, format=format, out=tmp_path / "out.jsonl", **settings)
    return result, [json.loads(line) for line in result.path.read_text("utf-8").splitlines()]


def read(completion, **options):
    rewards = logicgen.reward([completion] * 3, answer=list(WORDS.values()), **options)
    return "".join(word for word, reward in zip(WORDS.values(), rewards, strict=True) if reward)


@pytest.mark.parametrize(
    ("completion", "tolerant", "strict"),
    [
        ("Answer: True", "True", "True"),
        ("It is false that Mei sings.\n**Answer:** unknown.", "Unknown", "Unknown"),
        ("\\boxed{\\text{FALSE}}", "False", "False"),
        ("True, because premise 2 says so.", "", ""),
        ("The hypothesis must be false.", "False", ""),
        ("Answer: Uncertain", "Unknown", ""),
        ("Answer: cannot be determined", "Unknown", ""),
        ("Answer: not true", "", ""),
        ("Answer: not false", "", ""),
        ("Answer: not necessarily true", "", ""),
        ("The hypothesis is not true.", "", ""),
        ("Answer: untrue", "", ""),
        ("Answer: no", "", ""),
        ("Answer: not entailed", "", ""),
        ("The hypothesis does not follow.", "", ""),
        ("Answer: True or False", "", ""),
        ("Answer: True, False, Unknown", "", ""),
        ("Answer: False (cannot be determined)", "", ""),
        ("Answer: True cannot be determined", "", ""),
        ("It cannot be determined that the hypothesis is true", "", ""),
        ("The hypothesis is true in one situation", "", ""),
        ("Suppose the hypothesis is false.", "", ""),
        ("1", "", ""),
        ("I cannot tell.", "", ""),
        ("Assume the opposite:\nThe hypothesis is false.\nThen Mei sings, and so", "", ""),
    ],
)
def test_only_what_settles_one_of_the_three_is_read(completion, tolerant, strict):
    assert (read(completion), read(completion, strict=True)) == (tolerant, strict)


def test_inconsistent_rows_are_left_out_and_counted(cli, small_sat, tmp_path):
    rows = small_sat.read("test").to_pylist()
    kept = [(row["id"], WORDS[row["verdict"]]) for row in rows if row["verdict"] in WORDS]
    result, records = exported(small_sat, tmp_path)
    assert [(record["id"], record["answer"]) for record in records] == kept
    assert 0 < result.left_out == len(rows) - result.rows == len(rows) - len(kept)
    assert result.counts == Counter(word for _, word in kept)
    shown = cli("export", small_sat.path, "--format", "csv", "--task", "three-way").stdout
    assert f"the {result.left_out} rows" in shown and f"{result.counts['False']} False" in shown
    with (tmp_path / "sat-test-three-way.csv").open(newline="", encoding="utf-8") as file:
        assert [(row["id"], row["label"]) for row in csv.DictReader(file)] == kept


def test_each_worked_reply_earns_the_reward_and_no_echo_does(small_sat, small_trios, tmp_path):
    for dataset in (small_sat, small_trios):
        _, records = exported(dataset, tmp_path, limit=9)
        _, chats = exported(dataset, tmp_path, "chat", limit=9)
        for record, chat in zip(records, chats, strict=True):
            assert read(chat["messages"]) == read(chat["messages"], strict=True) == record["answer"]
            assert read(record["prompt"]) == ""


def test_a_limit_balances_the_three_as_far_as_wholes_allow(small_sat, small_trios, tmp_path):
    scarcest = min(exported(small_sat, tmp_path)[0].counts.values())
    result, records = exported(small_sat, tmp_path, limit=3 * scarcest)
    assert list(result.counts.values()) == [scarcest] * 3
    assert all(record in records for record in exported(small_sat, tmp_path, limit=4)[1])
    more = exported(small_sat, tmp_path, limit=3 * scarcest + 4)[0]
    assert sorted(more.counts.values()) == [scarcest, scarcest + 2, scarcest + 2]
    assert list(exported(small_trios, tmp_path, limit=20)[0].counts.values()) == [6, 6, 6]


def test_single_rows_make_up_for_what_pairs_lack(tmp_path):
    parts = '{strategy = "threshold", size = 40, atoms = 8}, {strategy = "sat", size = 400}'
    (tmp_path / "mix.toml").write_text(f"[splits]\ntest = [{parts}]\n")
    dataset = logicgen.build(recipe=tmp_path / "mix.toml", out=tmp_path / "mix", workers=1)
    result, records = exported(dataset, tmp_path, limit=24)
    assert result.rows > 22 and max(result.counts.values()) - min(result.counts.values()) <= 1
    pair_of = {row["id"]: row["pair"] for row in dataset.read("test").to_pylist()}
    pairs = Counter(pair_of[record["id"]] for record in records)
    assert pairs.pop(None) and set(pairs.values()) == {2}


def test_the_stream_passes_over_inconsistent_rows_and_resumes():
    rows = list(itertools.islice(logicgen.stream(), 60))
    kept = [(row["id"], WORDS[row["verdict"]]) for row in rows if row["verdict"] in WORDS]
    stream = logicgen.stream(format="prompts", task="three-way")
    first = list(itertools.islice(stream, 20))
    assert 0 < stream.left_out == stream.position - 20
    resumed = logicgen.stream(format="prompts", task="three-way", start=stream.position)
    for rest in (resumed, pickle.loads(pickle.dumps(stream))):
        records = [*first, *itertools.islice(rest, len(kept) - 20)]
        assert [(record["id"], record["answer"]) for record in records] == kept


def test_score_knows_the_task_and_what_guessing_gets(cli, small_sat, small_trios, tmp_path):
    def scored(dataset, records, **options):
        (tmp_path / "p.json").write_text(json.dumps(records))
        return logicgen.score(dataset, tmp_path / "p.json", **options)

    export, records = exported(small_sat, tmp_path)
    result = scored(small_sat, [record | {"prediction": "Unknown"} for record in records])
    assert (result.task, result.rows, result.missing) == ("three-way", export.rows, [])
    guesses = {f'always "{word}"': count / export.rows for word, count in export.counts.items()}
    assert result.guessing == guesses | {"at random": 1 / 3}
    assert result.accuracy == guesses['always "Unknown"']
    assert f"not ask {export.left_out} rows" in cli("score", small_sat.path, "p.json").stdout
    _, records = exported(small_trios, tmp_path, limit=30)
    two_sided = [{"id": each["id"], "prediction": each["answer"] == "True"} for each in records]
    result = scored(small_trios, two_sided, task="three-way", limit=30)
    assert result.balanced["accuracy"] == pytest.approx(2 / 3)
    assert (result.missing, result.trios["accuracy"]) == ([], 0)


def test_it_is_the_default_on_trios_and_nowhere_else(small_trios, small_pairs, tmp_path):
    for dataset, task in ((small_trios, "three-way"), (small_pairs, "entailment")):
        for format in ("prompts", "chat"):
            assert exported(dataset, tmp_path, format, task=None, limit=3)[1][0]["task"] == task
    names = logicgen.export(
        small_trios, format="lm-eval", split="train", limit=3, out=tmp_path / "t"
    )
    assert names.tasks[0] == "logicgen_rules_train_three_way_choice"
    assert next(logicgen.stream("rules", depth=2, format="prompts"))["answer"] in WORDS.values()
    assert logicgen.Curriculum("rules", depth=2).draw()[0]["task"] == "three-way"
