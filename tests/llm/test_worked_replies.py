"""Our own replies in exports and streams: their reasoning, and the task proof."""

import dataclasses
import itertools
import json

import pytest

import logicgen


@pytest.fixture
def exported(tmp_path):
    def run(dataset, format, **settings):
        settings = {"split": "test", "limit": 6, "overwrite": True} | settings
        path = logicgen.export(dataset, format=format, out=tmp_path / "o.json", **settings).path
        return json.loads(path.read_bytes())

    return run


def columns(records):
    return {name: [record[name] for record in records] for name in records[0]}


def replies(chats):
    return [chat["messages"][-1]["content"] for chat in chats]


@pytest.mark.parametrize("task", ["entailment", "three-way", "verdict", "certificate", "proof"])
def test_our_replies_earn_the_reward_with_either_reasoning(small_sat, small_trios, exported, task):
    for dataset in (small_sat, small_trios):
        records, told = exported(dataset, "prompts", task=task, limit=3), {}
        for reasoning in ("search", "certificate", None):
            own = replies(exported(dataset, "chat", task=task, limit=3, reasoning=reasoning))
            assert logicgen.reward(own, strict=True, **columns(records)) == [1] * 3
            told[reasoning] = own
        assert told[None] == told["search"] != told["certificate"]


def test_a_stream_tells_the_search_for_its_own_task():
    rows, chats = (
        logicgen.stream(),
        logicgen.stream(format="chat", task="verdict"),
    )
    for row, reply in zip(
        itertools.islice(rows, 5), replies(itertools.islice(chats, 5)), strict=True
    ):
        text = logicgen.explain(row, rows, reasoning="search", task="verdict")
        assert reply == f"{text}\nAnswer: {row['verdict']}"


def test_reasoning_is_refused_where_there_is_no_reply():
    for format, message in (("prompts", "needs format"), ("chat", "Did you mean 'search'")):
        with pytest.raises(logicgen.UsageError, match=message):
            logicgen.stream(format=format, reasoning="serch")


def test_a_proof_that_stops_short_earns_credit_only_on_request(
    cli, small_trios, exported, tmp_path
):
    records = exported(small_trios, "prompts", task="proof")
    proofs = replies(exported(small_trios, "chat", task="proof", reasoning="certificate"))
    record, proof = max(zip(records, proofs, strict=True), key=lambda pair: pair[1].count("\n"))
    *steps, _, answer = proof.split("\n")
    cut = "\n".join([*steps, answer])
    assert logicgen.reward([cut], **columns([record])) == [0]
    (credit,) = logicgen.reward([cut], partial=True, **columns([record]))
    assert 0 < credit == logicgen.check_proof(cut, record).credit < 1
    (file := tmp_path / "p.json").write_text(json.dumps(record | {"prediction": [cut, proof]}))
    settings = {"limit": 6, "missing": "wrong"}
    plain, partial = (
        logicgen.score(small_trios, file, partial=p, **settings) for p in (False, True)
    )
    assert dataclasses.replace(partial, credit=None) == plain
    assert partial.credit["accuracy"] == pytest.approx((credit + 1) / 2 / 6)
    words = ["score", small_trios.path, file, "--limit", "6", "--missing", "wrong", "--partial"]
    assert f"progress: {(credit + 1) / 12:.1%}" in cli(*words).stdout
    file.write_text(json.dumps({"id": record["id"], "prediction": "yes"}))
    assert "Leave out --partial" in cli(*words, "--task", "entailment", code=2).stderr


def test_proofs_are_scored_and_what_guessing_gets_is_what_it_earns(small_sat, exported, tmp_path):
    records = exported(small_sat, "prompts", task="proof", limit=30)
    proofs = replies(exported(small_sat, "chat", task="proof", limit=30, reasoning="certificate"))
    rows = [
        r | {"prediction": [p, "Answer: entailed"]} for r, p in zip(records, proofs, strict=True)
    ]
    (tmp_path / "p.json").write_text(json.dumps(rows))
    result = logicgen.score(small_sat, tmp_path / "p.json", limit=30)
    assert (result.task, result.samples["mean"]["accuracy"]) == ("proof", 0.5)
    assert result.samples["majority"]["accuracy"] == 1
    earned = 0
    by_id = {row["id"]: row for row in small_sat.read("test").to_pylist()}
    for record in records:
        row = by_id[record["id"]]
        leaps = [f"1. {row['hypothesis']} (premise {n + 1})" for n in range(len(row["premises"]))]
        earned += sum(logicgen.reward(leaps, **columns([record] * len(leaps)))) / len(leaps)
    (odds,) = (odds for way, odds in result.guessing.items() if "only step" in way)
    assert 0 < odds == pytest.approx(earned / 30)
