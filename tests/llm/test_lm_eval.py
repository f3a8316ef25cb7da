"""The task files for lm-eval and their hooks. test_tools.py runs them in lm-eval itself."""

import json
import runpy
import shutil
from types import SimpleNamespace

import pytest
import yaml

import logicgen
from logicgen.explanations.trace import ExplanationTooLongError
from logicgen.llm.tokens import most_tokens


def lines_of(path):
    return list(map(json.loads, path.read_text("utf-8").splitlines()))


def config_of(folder):
    return yaml.load((folder / "generative.yaml").read_text("utf-8"), yaml.BaseLoader)


@pytest.fixture(scope="module")
def folder(small_pairs, tmp_path_factory):
    """The tasks for some pairs, moved away from where they were written."""
    out = tmp_path_factory.mktemp("lm-eval")
    result = logicgen.export(small_pairs, format="lm-eval", limit=12, out=out / "tasks")
    assert result.tasks == ["logicgen_threshold_choice", "logicgen_threshold_generate"]
    return shutil.move(result.path, out / "moved")


@pytest.fixture(scope="module")
def hooks(folder):
    return runpy.run_path(str(folder / "logicgen_hooks.py"))


def test_examples_come_from_train_and_never_from_the_problems(
    folder, small_pairs, small_sat, tmp_path
):
    examples, config = lines_of(folder / "examples.jsonl"), config_of(folder)
    assert {row["id"] for row in examples} == set(small_pairs.read("train")["id"].to_pylist())
    assert all(row["reply"].endswith(f"Answer: {row['answer']}") for row in examples)
    assert config["fewshot_delimiter"].startswith(config["generation_kwargs"]["until"][0])
    result = logicgen.export(
        small_sat, format="lm-eval", split="train", limit=2, out=tmp_path / "t"
    )
    assert config_of(result.path)["num_fewshot"] == "0"


def test_every_row_gives_every_metric_as_several_ranks_need(folder, hooks):
    names = [entry["metric"] for entry in config_of(folder)["metric_list"]]
    assert names == ["acc", "acc_tier_8", "acc_tier_9", "acc_tier_10"]
    results = []
    for doc in hooks["load"]()["problems"]:
        best = "yes" if doc["tier"] > 8 else doc["answer"]
        likelihoods = [(-1.0 if choice == best else -2.0, False) for choice in doc["choices"]]
        results.append(hooks["score_choice"](doc, likelihoods))
        assert list(results[-1]) == names
        assert hooks["score_reply"](doc, [f"**{best}.**"]) == results[-1]
    means = [hooks["mean"]([result[name] for result in results]) for name in names]
    assert means == [8 / 12, 1, 0.5, 0.5]


@pytest.mark.parametrize(
    ("model_args", "replies", "earned"),
    [
        ({"pretrained": "m"}, ["So the answer is X", "Answer: X"], [0, 0]),
        ({}, ["Hm.</think>So the answer is X", "Answer: X"], [1, 0]),
        ({}, ["So the answer is X", "Answer: X"], [0, 1]),
        ({"pretrained": "m", "think_end_token": "</think>"}, ["So the answer is X", "X"], [0, 1]),
    ],
)
def test_a_thought_that_the_template_opened_must_be_finished(
    folder, hooks, model_args, replies, earned
):
    requests = [
        SimpleNamespace(
            doc=doc,
            args=(f"{doc['prompt']}<|im_end|>\n<|im_start|>assistant\n<think>\n", {}),
            resps=[reply.replace("X", doc["answer"])],
        )
        for doc, reply in zip(lines_of(folder / "problems.jsonl"), replies, strict=False)
    ]
    prompts = hooks["note_prompts"](requests, model_args)
    for request, credit in zip(requests, earned, strict=True):
        prompt = prompts.get(request.doc["id"], request.doc["prompt"])
        doc = request.doc | {"templated_prompt": prompt}
        assert hooks["score_reply"](doc, request.resps)["acc"] == credit


def test_there_is_room_for_our_longest_reply(small_pairs, tmp_path):
    settings = {"task": "certificate", "split": "train", "limit": 120}
    chats = lines_of(logicgen.export(small_pairs, format="chat", out=tmp_path, **settings).path)
    longest = max(most_tokens(chat["messages"][1]["content"]) for chat in chats)
    out = logicgen.export(small_pairs, format="lm-eval", out=tmp_path / "t", **settings).path
    assert (
        1024 < longest <= int(config_of(out)["generation_kwargs"]["max_gen_toks"]) < longest + 256
    )


def test_problems_too_hard_to_explain_get_no_examples(small_sat, tmp_path, monkeypatch):
    def refuse(*_):
        raise ExplanationTooLongError("Too long.")

    monkeypatch.setattr("logicgen.tasks.choice.worked_text", refuse)
    out = logicgen.export(small_sat, format="lm-eval", limit=2, out=tmp_path / "t").path
    assert config_of(out)["generation_kwargs"]["max_gen_toks"] == "32768"
    assert config_of(out)["num_fewshot"] == "0"
