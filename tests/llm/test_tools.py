"""The real lm-eval, TRL and Inspect, with a real model. Opt-in, and each needs its tool.

pip install ".[test,baselines]" lm-eval accelerate trl inspect-ai
pytest --slow tests/llm/test_tools.py
"""

import json
import math

import pytest

import logicgen

pytestmark = pytest.mark.slow

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
SMALL = {"atoms": 3, "premises": "1-2", "literals": "1-2"}


@pytest.fixture(scope="module")
def dataset(tmp_path_factory):
    out = tmp_path_factory.mktemp("tools") / "rp"
    sizes = {"train": 40, "validation": 0, "test": 8, "workers": 1}
    return logicgen.build("rp", atoms=5, premises="1-3", depth="0-1", out=out, **sizes)


def test_lm_eval_runs_the_exported_tasks_and_score_agrees_with_it(dataset, tmp_path):
    lm_eval = pytest.importorskip("lm_eval")
    from lm_eval.loggers import EvaluationTracker
    from lm_eval.tasks import TaskManager

    names = []
    for task in ("entailment", "certificate"):
        out = tmp_path / "tasks" / task
        names += logicgen.export(dataset, format="lm-eval", task=task, limit=4, out=out).tasks
    tracker = EvaluationTracker(output_path=str(tmp_path / "results"))
    results = lm_eval.simple_evaluate(
        model="hf",
        model_args={"pretrained": MODEL},
        device="cpu",
        tasks=names,
        task_manager=TaskManager(include_path=str(tmp_path / "tasks"), include_defaults=False),
        num_fewshot=1,
        apply_chat_template=True,
        gen_kwargs={"max_gen_toks": 12},
        batch_size=4,
        evaluation_tracker=tracker,
    )
    samples = results.pop("samples")
    tracker.save_results_aggregated(results=results, samples=samples)
    assert len(names) == 3
    for name in names:
        context = samples[name][0]["arguments"][0][0]
        assert context.count("Hypothesis:") == 2
        assert ("Therefore the hypothesis" in context) == name.endswith("generate")
        tracker.save_results_samples(task_name=name, samples=samples[name])
        (log,) = (tmp_path / "results").rglob(f"samples_{name}_*.jsonl")
        score, theirs = logicgen.score(dataset, log, limit=4), results["results"][name]
        assert not score.missing
        assert not (score.unreadable and name.endswith("choice"))
        assert score.accuracy == theirs["acc,none"]
        for tier in "01":
            assert score.by["tier"][tier]["accuracy"] == theirs[f"acc_tier_{tier},none"]


def test_lm_evals_metrics_for_trios_are_those_of_score(small_trios, tmp_path):
    lm_eval = pytest.importorskip("lm_eval")
    from lm_eval.tasks import TaskManager

    names = []
    for task in ("entailment", "verdict", "certificate"):
        out = tmp_path / "tasks" / task
        names += logicgen.export(small_trios, format="lm-eval", task=task, limit=36, out=out).tasks
    manager = TaskManager(include_path=str(tmp_path / "tasks"), include_defaults=False)
    # This model of lm-eval's own chooses at random, and writes no answer.
    results = lm_eval.simple_evaluate("dummy", tasks=names, task_manager=manager, num_fewshot=1)
    assert len(names) == 5
    for name in names:
        log = tmp_path / f"{name}.jsonl"
        log.write_text("".join(f"{json.dumps(sample)}\n" for sample in results["samples"][name]))
        score, theirs = logicgen.score(small_trios, log, limit=36), results["results"][name]
        assert (score.accuracy > 0) == name.endswith("choice")
        ours = {"balanced_acc": score.balanced, "trio_acc": score.trios}
        ours |= {f"balanced_acc_tier_{t}": each["balanced"] for t, each in score.by["tier"].items()}
        for metric, figures in ours.items():
            assert figures["accuracy"] == pytest.approx(theirs[f"{metric},none"])


def streamed(**settings):
    from datasets import IterableDataset

    return IterableDataset.from_generator(logicgen.stream, gen_kwargs=SMALL | settings)


def trainer_settings(tmp_path):
    return {
        "output_dir": str(tmp_path),
        "max_steps": 3,
        "use_cpu": True,
        "bf16": False,
        "gradient_checkpointing": False,
        "logging_steps": 1,
        "save_strategy": "no",
        "report_to": "none",
    }


def test_sft_learns_from_the_stream(tmp_path):
    trl = pytest.importorskip("trl")
    settings = trainer_settings(tmp_path)
    config = trl.SFTConfig(per_device_train_batch_size=1, learning_rate=1e-4, **settings)
    trainer = trl.SFTTrainer(MODEL, args=config, train_dataset=streamed(format="chat"))
    trainer.train()
    losses = [entry["loss"] for entry in trainer.state.log_history if "loss" in entry]
    assert len(losses) == 3
    assert losses[-1] < losses[0]


def test_grpo_is_rewarded_on_the_stream(tmp_path):
    trl = pytest.importorskip("trl")
    config = trl.GRPOConfig(
        per_device_train_batch_size=4,
        num_generations=4,
        max_completion_length=6,
        **trainer_settings(tmp_path),
    )
    rows = streamed(format="prompts", conversational=True)
    trainer = trl.GRPOTrainer(MODEL, reward_funcs=logicgen.reward, args=config, train_dataset=rows)
    trainer.train()
    steps = [entry for entry in trainer.state.log_history if "reward" in entry]
    assert len(steps) == 3
    assert all(math.isfinite(step["loss"]) for step in steps)
    assert 0 < sum(step["reward"] for step in steps) < 3


@pytest.mark.parametrize("task", ["entailment", "certificate"])
def test_inspect_scores_exported_prompts_with_the_reward(dataset, tmp_path, task):
    inspect_ai = pytest.importorskip("inspect_ai")
    from inspect_ai.dataset import Sample, json_dataset
    from inspect_ai.model import ModelOutput, ModelUsage, get_model
    from inspect_ai.scorer import Score, accuracy, scorer

    @scorer(metrics=[accuracy()])
    def logic():
        async def score(state, target):
            columns = {name: [value] for name, value in state.metadata.items()}
            return Score(value=logicgen.reward([state.output.completion], **columns)[0])

        return score

    def sample(row):
        return Sample(row["prompt"], target=row["answer"], id=row["id"], metadata=row)

    path = logicgen.export(
        dataset, format="prompts", split="test", task=task, out=tmp_path / "p.jsonl"
    ).path
    rows = [json.loads(line) for line in path.read_text("utf-8").splitlines()]
    replies = [f"**Answer:** {row['answer']}." for row in rows[:6]] + ["Answer: yes or no"] * 2
    outputs = [ModelOutput.from_content("mockllm", reply) for reply in replies]
    for output in outputs:
        output.usage = ModelUsage()  # Or else the mock downloads a tokenizer to count with.
    (log,) = inspect_ai.eval(
        inspect_ai.Task(json_dataset(str(path), sample), scorer=logic()),
        model=get_model("mockllm/model", custom_outputs=outputs),
        max_samples=1,
        log_dir=str(tmp_path / "logs"),
        display="none",
    )
    assert log.status == "success"
    assert log.results.scores[0].metrics["accuracy"].value == 6 / 8


@pytest.mark.parametrize(
    ("reply", "model_args", "accuracy"),
    [
        ("Hm.</think>So the answer is {}.", {"pretrained": "m"}, 1),
        ("So the answer is {}", {}, 0),
        ("Answer: {}", {"pretrained": "m"}, 0),
        ("Answer: {}", {"pretrained": "m", "think_end_token": "</think>"}, 1),
    ],
)
def test_lm_eval_pays_no_thought_that_was_cut_off(dataset, tmp_path, reply, model_args, accuracy):
    lm_eval = pytest.importorskip("lm_eval")
    from lm_eval.models.dummy import DummyLM
    from lm_eval.tasks import TaskManager

    class Thinker(DummyLM):
        tokenizer_name = "thinker"

        def chat_template(self, *_):
            return ""

        def apply_chat_template(self, messages, **_):
            return f"{messages[-1]['content']}<|im_end|>\n<|im_start|>assistant\n<think>\n"

        def generate_until(self, requests):
            return [reply.format(request.doc["answer"]) for request in requests]

    name = logicgen.export(dataset, format="lm-eval", out=tmp_path / "tasks").tasks[-1]
    # lm-eval's command line passes --model_args to the tasks in this way.
    manager = TaskManager(include_path=str(tmp_path), include_defaults=False, metadata=model_args)
    results = lm_eval.simple_evaluate(
        Thinker(), tasks=[name], task_manager=manager, apply_chat_template=True
    )
    assert results["results"][name]["acc,none"] == accuracy
    assert results["results"][name]["acc_tier_1,none"] == accuracy
    samples = results["samples"][name]
    for sample in samples:  # As lm-eval writes them to its log.
        sample["arguments"] = {"gen_args_0": {"arg_0": sample["arguments"][0][0]}}
    (log := tmp_path / "log.jsonl").write_text("\n".join(map(json.dumps, samples)))
    assert logicgen.score(dataset, log).accuracy == accuracy
