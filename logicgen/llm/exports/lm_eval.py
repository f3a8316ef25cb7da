"""Task files for EleutherAI's lm-evaluation-harness."""

import logging
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import pyarrow as pa
import yaml

from ...dataset.card import environment_for
from ...explanations.trace import ExplanationTooLongError
from ...tasks import Task
from ..crew import Crew
from ..records import Recorder
from ..subsets import Subset, choose_subset
from ..tokens import most_tokens
from .formats import Run, json_line, write_json

_log = logging.getLogger("logicgen")
_EXAMPLES = 200
# A base model goes on to invent and answer another problem, and the last answer is the one read.
# So examples are set apart by words at which generation stops.
_NEXT = "\n\nNext problem."
_FEWEST_TOKENS, _MOST_TOKENS, _TOKEN_STEP = 1024, 32_768, 256
_ROWS_MEASURED = 2000


class _Hook(str):
    """The name of a function in logicgen_hooks.py."""


class _Dumper(yaml.SafeDumper):
    pass


_Dumper.add_representer(
    _Hook, lambda dumper, name: dumper.represent_scalar("!function", f"logicgen_hooks.{name}")
)


def write_harness(
    folder: Path, run: Run, subset: Subset, recorder: Recorder, crew: Crew
) -> list[str]:
    """Write the tasks for the subset, and return their names."""
    manifest, tokens = subset.dataset.manifest, _token_limit(subset, recorder, crew)
    tiers = {tier for table in subset.tables(["id", "tier"]) for tier in table["tier"].to_pylist()}
    tiers.discard(None)
    lines = run(lambda table: map(json_line, _docs([table], recorder)))
    write_json(folder / "problems.jsonl", lines)
    has_trios = "trio" in manifest.schema.names and not recorder.task.is_selective
    template = environment_for("prompts").get_template("lm_eval_hooks.py.jinja")
    hooks = template.render(trios=has_trios, tiers=sorted(tiers))
    (folder / "logicgen_hooks.py").write_text(hooks, encoding="utf-8")
    common = {
        "custom_dataset": _Hook("load"),
        "test_split": "problems",
        **_write_examples(folder, subset, recorder),
        "fewshot_delimiter": f"{_NEXT}\n\n",
        "doc_to_text": "prompt",
        "metric_list": [
            {"metric": name, "aggregation": aggregation, "higher_is_better": True}
            for name, aggregation in _metrics(sorted(tiers), has_trios).items()
        ],
        "metadata": {"version": 1, "digest": manifest.digest, "split": subset.split},
    }
    words = ["logicgen", manifest.about.name, subset.split, recorder.task.name]
    stem = re.sub(
        r"\W+", "_", "_".join(word for word in words if word not in ("test", "entailment"))
    )
    names = []
    for kind, (suffix, own) in _kinds(recorder.task, tokens).items():
        names.append(stem + suffix)
        text = yaml.dump({"task": names[-1], **own, **common}, Dumper=_Dumper, sort_keys=False)
        (folder / f"{kind}.yaml").write_text(text, encoding="utf-8")
    return names


def _metrics(tiers: list[int], has_trios: bool) -> dict[str, str]:
    """Each with its aggregation. On trios, plain accuracy would flatter a constant answer."""
    by_tier = [f"acc_tier_{tier:d}" for tier in tiers]
    if not has_trios:
        return {"acc": "mean", **dict.fromkeys(by_tier, _Hook("mean"))}
    balanced = {f"balanced_{name}": _Hook("mean_recall") for name in ("acc", *by_tier)}
    return {"acc": "mean", **balanced, "trio_acc": _Hook("whole_trios")}


def _token_limit(subset: Subset, recorder: Recorder, crew: Crew) -> int:
    """Room for the longest of our own replies: a model that learnt from them writes as much."""
    job = replace(recorder, is_chat=True).job(
        lambda chat: most_tokens(chat["messages"][-1]["content"])
    )
    limit = _FEWEST_TOKENS
    try:
        for tokens in crew.results(job, _first_rows(subset), min(len(subset), _ROWS_MEASURED)):
            if (limit := max(limit, tokens)) > _MOST_TOKENS:
                break
    except ExplanationTooLongError:
        limit = _MOST_TOKENS
    limit = min(_MOST_TOKENS, limit + -limit % _TOKEN_STEP)
    if limit > _FEWEST_TOKENS:
        _log.warning(
            "The generative task allows %d tokens, %s. lm-eval cuts the start of a prompt that "
            "does not fit beside them in the model's context. To change that number, pass it "
            "--gen_kwargs max_gen_toks=N.",
            limit,
            "for replies as long as ours" if limit < _MOST_TOKENS else "and ours may need more",
        )
    return limit


def _first_rows(subset: Subset) -> Iterator[pa.Table]:
    """They lack the names of their trios, so that the replies come one by one, in order."""
    left = _ROWS_MEASURED
    for table in subset.shards():
        yield table.slice(0, left).drop_columns({"trio"}.intersection(table.column_names))
        if (left := left - len(table)) <= 0:
            return


def _kinds(task: Task, tokens: int) -> dict[str, tuple[str, dict[str, Any]]]:
    choice = {
        "output_type": "multiple_choice",
        "gen_prefix": "Answer:",
        "doc_to_choice": "choices",
        "doc_to_target": "answer",
        "process_results": _Hook("score_choice"),
    }
    generative = {
        "class": _Hook("GenerativeTask"),
        "output_type": "generate_until",
        "doc_to_target": "answer",
        "target_delimiter": "\n",
        "fewshot_config": {"doc_to_target": "reply"},
        "generation_kwargs": {"until": [_NEXT], "do_sample": False, "max_gen_toks": tokens},
        "process_results": _Hook("score_reply"),
    }
    kinds = {"multiple_choice": ("_choice", choice)} if task.choices else {}
    return kinds | {"generative": ("_generate", generative)}


def _docs(tables: Iterable[pa.Table], recorder: Recorder) -> Iterator[dict[str, Any]]:
    """Only examples show their `reply`, but lm-eval reads a field only if the problems have it."""
    choices = {"choices": recorder.task.choices} if recorder.task.choices else {}
    for table in tables:
        rows = table.select([name for name in ("tier", "trio") if name in table.column_names])
        for record, row in zip(recorder.all_records([table]), rows.to_pylist(), strict=True):
            kind = recorder.task.kind_of(record["answer"])
            yield record | choices | row | {"answer_kind": kind, "reply": ""}


def _write_examples(folder: Path, subset: Subset, recorder: Recorder) -> dict[str, Any]:
    """Worked examples from train. Left to itself, lm-eval would take them from the problems."""
    splits = subset.dataset.manifest.splits
    split = next((name for name in splits if name.startswith("train")), None)
    if split is None or subset.split.startswith("train"):
        _log.warning("No train split apart from these rows can give examples: tasks are zero-shot.")
        return {"num_fewshot": 0}
    count = min(_EXAMPLES, splits[split].distinct)
    examples = choose_subset(subset.dataset, split, count, recorder.task, quiet=True)
    docs = _docs(examples.tables(), recorder)
    chats = replace(recorder, is_chat=True).all_records(examples.tables())
    try:
        replies = [chat["messages"][-1]["content"] for chat in chats]
    except ExplanationTooLongError:
        _log.warning("These problems are too hard for our own replies: tasks are zero-shot.")
        return {"num_fewshot": 0}
    worked = (doc | {"reply": reply} for doc, reply in zip(docs, replies, strict=True))
    write_json(folder / "examples.jsonl", map(json_line, worked))
    return {"fewshot_split": "examples"}
