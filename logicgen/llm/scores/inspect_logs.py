"""Reading models' replies from Inspect's logs, with Inspect's own reader."""

import itertools
import json
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ...dataset.manifest import MANIFEST
from ...dataset.reader import Dataset
from ...errors import UsageError, require_extra
from ...progress import warn
from ...sources import open_dataset
from ...tasks.registry import task_names, task_of
from ...tasks.responses import question_in
from ..keys import without_keys
from .predictions import Attempt, Prediction, Predictions, attempts_in

if TYPE_CHECKING:
    from inspect_ai.log import EvalLog, EvalSample
    from inspect_ai.model import ModelOutput

OURS = "logicgen"
"""The key in the metadata of our tasks under which the dataset, its digest and the task stand."""

# These settings decide how a request is sent, and not what the model replies.
_TRANSPORT = {
    *("max_retries", "max_transient_retries", "max_connections", "adaptive_connections"),
    *("timeout", "attempt_timeout", "stream_idle_timeout", "cache", "cache_prompt", "batch"),
}
_UNREAD = {"events", "messages", "store", "attachments"}
_NEVER_ANSWERED = Attempt("The run ended before this request was answered.", None)


def is_log(path: Path) -> bool:
    """Whether a path is one of Inspect's logs or a folder, which should hold some."""
    if path.suffix == ".json" and path.is_file():
        with path.open("rb") as file:
            start = file.read(4096)
        return b'"eval"' in start and b'"task_id"' in start
    return path.suffix == ".eval" or path.is_dir()


def read_logs(paths: Sequence[Path]) -> list[Predictions]:
    """The replies of each model, where other settings make another model.

    A run that was repeated has several logs. Of each sample, the newest reply counts.
    """
    found: dict[str, dict[tuple[Any, ...], Prediction]] = defaultdict(dict)
    for path, header in _headers(paths):
        samples = found[json.dumps(_settings(header), sort_keys=True, default=str)]
        for epoch, row in _rows(_read(path, exclude_fields=_UNREAD)):
            key = (row.digest, row.task, row.id, epoch)
            if row.attempts[0].reply or key not in samples or not samples[key].attempts[0].reply:
                samples[key] = row
    settings = list(map(json.loads, found))
    models = [
        Predictions(_name(own, settings), list(samples.values()), lists_all_asked=True)
        for own, samples in zip(settings, found.values(), strict=True)
        if samples
    ]
    if not models:
        raise UsageError(f"{paths[0]} holds no samples. Run the evaluation again.")
    return models


def datasets_named(paths: Sequence[Path]) -> list[Dataset]:
    """The datasets that the logs of our own tasks were asked from, as far as they still exist."""
    datasets: dict[str, Dataset] = {}
    gone: dict[str, str] = {}
    for path, header in _headers(paths):
        if (ours := _ours(header)) and ours["digest"] not in datasets:
            # A path inside the run's folder is relative, so that the folder can be moved.
            folder = (path.parent / ours["dataset"]).resolve()
            if (folder / MANIFEST).is_file() and open_dataset(folder).digest == ours["digest"]:
                datasets[ours["digest"]] = open_dataset(folder)
            else:
                gone[ours["digest"]] = (
                    f"{path} answers a dataset that is no longer in {folder}. To score those "
                    "replies, name the folder that holds it now, before the logs."
                )
    for digest, message in gone.items():
        if not datasets:
            raise UsageError(message)
        if digest not in datasets:
            warn(message)
    return list(datasets.values())


def _headers(paths: Sequence[Path]) -> list[tuple[Path, "EvalLog"]]:
    """Each log without its samples, the oldest first."""
    require_extra("bench", f"Reading {paths[0]} as Inspect's logs", "inspect_ai")
    headers = [(path, _read(path, header_only=True)) for path in paths if not path.is_dir()]
    for folder in filter(Path.is_dir, paths):
        files = sorted(itertools.chain(folder.rglob("*.eval"), folder.rglob("*.json")))
        if not (logs := [file for file in files if file.is_file() and is_log(file)]):
            raise UsageError(
                f"{folder} has no manifest.json and none of Inspect's logs. Name a dataset that "
                "`logicgen build` wrote, a run of `logicgen bench`, or a file of predictions."
            )
        for path in logs:
            try:
                headers.append((path, _read(path, header_only=True)))
            except UsageError as error:  # A run that was killed must not spoil its whole folder.
                warn(str(error))
    return sorted(headers, key=lambda each: each[1].eval.created)


def _read(path: Path, **options: Any) -> "EvalLog":
    from inspect_ai.log import read_eval_log

    try:
        return read_eval_log(path.absolute(), **options)
    except Exception as error:  # Its zip, JSON and pydantic layers each have errors of their own.
        reason = str(error).partition("\n")[0][:200]
        raise UsageError(
            f"Inspect cannot read {path} ({reason}). Leave it out, or run its evaluation again."
        ) from None


def _ours(log: "EvalLog") -> dict[str, Any]:
    return (log.eval.metadata or {}).get(OURS) or {}


def _settings(log: "EvalLog") -> dict[str, Any]:
    """All that decides a model's replies. A task that is not ours may have prompts of its own."""
    spec, configs = log.eval, (log.eval.model_generate_config, log.plan.config)
    settings = {
        "model": spec.model.removeprefix("openai-api/"),
        "base_url": spec.model_base_url,
        **spec.model_args,
    }
    for config in configs:
        settings |= config.model_dump(exclude_none=True, exclude=_TRANSPORT)
    settings["solver"] = spec.solver and [spec.solver, spec.solver_args]
    return settings if _ours(log) else settings | {"task": spec.task, **spec.task_args}


def _name(own: dict[str, Any], everyone: Iterable[dict[str, Any]]) -> str:
    """The model, with those settings that tell it from its namesakes: "hf/x (max_tokens=9)"."""
    namesakes = [other for other in everyone if other["model"] == own["model"]]
    keys = [key for key in own if any(other.get(key) != own[key] for other in namesakes)]
    details = ", ".join(f"{key}={own[key]}" for key in keys if own[key] is not None)
    return f"{own['model']} ({without_keys(details)})" if details else own["model"]


def _rows(log: "EvalLog") -> Iterator[tuple[int, Prediction]]:
    """The epoch and the result of each request that the log's run was to make."""
    ours, samples = _ours(log), {(each.id, each.epoch): each for each in log.samples or ()}
    epochs = range(1, (log.eval.config.epochs or 1) + 1)
    # Where a log of the user's own task lacks a sample, its other samples tell the task.
    known = ours or next((sample.metadata for sample in samples.values()), {})
    planned = dict.fromkeys(itertools.product(log.eval.dataset.sample_ids or (), epochs))
    for key, sample in (planned | samples).items():
        record = sample.metadata if sample and not ours else known
        task = task_of(record) if record.get("task") in task_names() else None
        prompt = question_in(sample and sample.input)
        yield key[1], Prediction(str(key[0]), task, _attempts(sample), prompt, ours.get("digest"))


def _attempts(sample: "EvalSample | None") -> list[Attempt]:
    if sample and sample.output.choices:
        return attempts_of_output(sample.output, sample.input)
    return [Attempt(sample.error.message, None) if sample and sample.error else _NEVER_ANSWERED]


def attempts_of_output(output: "ModelOutput", prompt: object) -> list[Attempt]:
    """The samples in an output. Their texts get back the reasoning that Inspect set apart."""
    tokens = output.usage.output_tokens // len(output.choices) if output.usage else None
    if output.stop_reason == "model_length" and not tokens:  # The server refused the prompt.
        return [Attempt(output.completion, None)]
    attempts = []
    for choice in output.choices:
        thought = "".join(getattr(part, "reasoning", "") for part in choice.message.content_list)
        said = {"text": choice.message.text, "stop_reason": choice.stop_reason, "thinking": thought}
        [attempt] = attempts_in(said, prompt, tokens)
        before = f"<think>{thought}</think>\n" if thought else ""
        attempts.append(attempt._replace(text=before + attempt.text))
    return attempts
