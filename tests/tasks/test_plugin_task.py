"""A task that a plugin brings works wherever a built-in one does."""

import itertools
import json
import pickle

import pyarrow.parquet as pq
import pytest
from corpus_cases import columns_of, read_records

import logicgen
from logicgen.tasks import registry, task_names


@pytest.fixture(autouse=True)
def installed(plugins):
    registry._entries.cache_clear()
    yield
    registry._entries.cache_clear()


def test_it_is_exported_rewarded_and_scored_on_the_rows_that_suit_it(cli, small_sat, tmp_path):
    rows = small_sat.read("test").to_pylist()
    suited = {row["id"]: row for row in rows if 0 < len(row["core"]) < len(row["premises"])}
    words = ["export", small_sat.path, "--task", "spare", "--split", "test", "--format"]
    assert (
        f"the {len(rows) - len(suited)} rows" in cli(*words, "prompts", "--out", "all.json").stdout
    )
    assert [each["id"] for each in json.loads((tmp_path / "all.json").read_text())] == list(suited)
    for format in ("prompts", "chat"):
        cli(*words, format, "--limit", 10, "--out", f"{format}.parquet")
    records, chats = (
        pq.read_table(tmp_path / f"{f}.parquet").to_pylist() for f in ("prompts", "chat")
    )
    assert [record["task"] for record in [*records, *chats]] == ["spare"] * 20
    for record in records:
        row = suited[record["id"]]
        assert record["prompt"].count("\n") == len(row["core"]) + 2
    assert logicgen.reward([chat["messages"] for chat in chats], **columns_of(records)) == [1] * 10
    said = [record | {"prediction": "Answer: 1"} for record in records]
    (tmp_path / "said.json").write_text(json.dumps(said))
    result = logicgen.score(small_sat, tmp_path / "said.json", limit=10)
    assert (result.task, result.rows) == ("spare", 10)
    assert 0 < result.accuracy == columns_of(records)["answer"].count("1") / 10 < 1


def test_in_a_mix_it_leaves_a_dataset_that_it_does_not_suit_to_the_other_task(
    built, small_pairs, tmp_path
):
    single = built("sat", train=40, validation=0, test=0, premises=1)
    settings = {"format": "chat", "reasoning": "none", "out": tmp_path}
    result = logicgen.export([single, small_pairs], task=["spare", "entailment"], **settings)
    assert [(share.rows, share.left_out) for share in result.shares[:2]] == [(0, 40), (40, None)]
    spare = [record for record in read_records(result) if record["task"] == "spare"]
    assert len(spare) == result.shares[2].rows > 0
    assert spare[0]["messages"][0]["content"].endswith('only the line that starts with "Answer:".')


def test_its_stream_passes_over_rows_and_can_be_pickled():
    stream = logicgen.stream(format="prompts", task="spare")
    records = list(itertools.islice(stream, 10))
    assert 0 < stream.left_out == stream.position - 10
    assert next(pickle.loads(pickle.dumps(stream))) == next(stream)
    replies = [f"Answer: {record['answer']}" for record in records]
    assert logicgen.reward(replies, **columns_of(records)) == [1] * 10


def test_a_users_template_cannot_show_what_the_task_hides(tmp_path):
    (tmp_path / "own.jinja").write_text("{{ sentences }} {{ hypothesis }}")
    with pytest.raises(logicgen.UsageError, match="Unknown variable 'hypothesis'"):
        logicgen.stream(format="prompts", task="spare", prompt=tmp_path / "own.jinja")


@pytest.mark.parametrize(
    ("task", "message"),
    [
        ("unloadable", "failed to load"),
        ("misnamed", "not one task named"),
        ("spar", "mean 'spare'"),
    ],
)
def test_a_broken_task_is_named_and_harms_no_other(task, message):
    assert {"spare", "unloadable", "verdict"} <= set(task_names())
    assert logicgen.reward(["yes"], answer=["yes"]) == [1]
    with pytest.raises(logicgen.LogicgenError, match=message):
        logicgen.stream(format="prompts", task=task)
