"""The two experiments of Bowman et al. (2015), with our figures beside the paper's.

Both profiles run them in full: a run takes seconds on a CPU.
"""

import math
import statistics
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from logicgen.dataset.card import as_table
from logicgen.files import hash_file

from ..data import read_rows
from ..evaluation import predict_rows
from ..models.relation import NN
from ..options import ComparisonOptions
from ..training.checkpoint import load_model
from ..training.train import train
from ..workspace import Workspace

RUNS = 5
MODELS = ("ntn", "nn")
# A run has collapsed if it gives the commonest training label to this share of the training rows.
_COLLAPSED = 0.99

# The paper's figures, in percent. Section 2 gives standard errors; Table 2 is by training data.
PAPER_NATLOG = {
    "ntn": {"test": "98.1 ± 0.67", "test_unprovable": "87.7 ± 3.59", "train": "99.8 ± 0.04"},
    "nn": {"test": "84.8 ± 0.84", "test_unprovable": "68.7 ± 1.58", "train": "94.7 ± 0.89"},
}
PAPER_WORDNET = {
    1.0: {"ntn": "99.95", "nn": "99.37"},
    0.33: {"ntn": "95.45", "nn": "95.30"},
    0.11: {"ntn": "90.90", "nn": "90.81"},
}
PAPER_WORDNET_WITH_GLOVE = {
    1.0: {"ntn": "99.61", "nn": "99.73"},
    0.33: {"ntn": "95.83", "nn": "95.96"},
    0.11: {"ntn": "91.27", "nn": "91.11"},
}
_NATLOG_SPLITS = {"test": "provable", "test_unprovable": "unprovable", "train": "training"}
_HEADER = ["ours", "without collapsed runs", "paper"]
_LEGEND = (
    "Accuracy in percent, as mean ± standard error. A run has collapsed if it gives nearly every "
    "training row the commonest label; the paper drops such runs."
)


def reproduce_natlog(name: str, workspace: Workspace) -> dict[str, Any]:
    results, cells = {}, []
    for model in MODELS:
        runs = [_run(workspace, model, seed, strategy="natlog", seed=seed) for seed in range(RUNS)]
        results[model] = summary = summarize_runs(runs)
        cells += [
            [f"{model.upper()}, {words}", *_ours(summary, split), PAPER_NATLOG[model][split]]
            for split, words in _NATLOG_SPLITS.items()
        ]
    table = as_table([["", *_HEADER], *cells])
    text = f"## Natural logic: {RUNS} worlds of 80 terms and 7 entities\n\n{_LEGEND}\n\n{table}"
    return {"models": results, "text": text, "in_full": True}


def reproduce_wordnet(name: str, workspace: Workspace) -> dict[str, Any]:
    if workspace.vectors:  # A bad file must not wait for the other runs to end.
        first = workspace.dataset("wordnet", **_wordnet_settings(0, 1.0, "row"))
        NN.create(ComparisonOptions(vectors=workspace.vectors), first)
    sections = [
        ("row", None, "The paper's split, by row", PAPER_WORDNET),
        ("pair", None, "Split by pair, so that no test row has its mirror image in train", None),
        ("row", workspace.vectors, "The paper's split, from vectors", PAPER_WORDNET_WITH_GLOVE),
    ]
    results: list[dict[str, Any]] = []
    parts = [f"## WordNet: {RUNS} folds", _LEGEND]
    for split_by, vectors, title, paper in sections:
        cells = []
        for fraction, model in ((f, model) for f in PAPER_WORDNET for model in MODELS):
            ours = ["not run", "", ""]
            if vectors or paper is not PAPER_WORDNET_WITH_GLOVE:
                folds = [_wordnet_settings(fold, fraction, split_by) for fold in range(RUNS)]
                runs = [_run(workspace, model, data["fold"], vectors, **data) for data in folds]
                summary = summarize_runs(runs)
                setting = {"model": model, "train_fraction": fraction, "split_by": split_by}
                results.append(setting | {"vectors": bool(vectors)} | summary)
                ours = [*_ours(summary, "test"), _ours(summary, "train")[0]]
            theirs = paper[fraction][model] if paper else "none"
            cells.append([f"{model.upper()}, {fraction:.0%}", *ours[:2], theirs, ours[2]])
        parts += [f"### {title}", as_table([["training data", *_HEADER, "our training"], *cells])]
    if coverage := results[-1]["runs"][0]["coverage"]:
        ours_from = f"Ours cover {coverage['found']:,} of the {coverage['terms']:,} terms."
    else:
        ours_from = "To run these, pass --vectors FILE."
    parts.append(f"The paper's vectors are GloVe's. {ours_from}")
    return {"results": results, "text": "\n\n".join(parts), "in_full": True}


def _wordnet_settings(fold: int, fraction: float, split_by: str) -> dict[str, Any]:
    """The paper's terms, which include the slurs that a default build leaves out."""
    split = {"fold": fold, "train_fraction": fraction, "split_by": split_by}
    return {"strategy": "wordnet", **split, "include_offensive": True}


def _run(
    workspace: Workspace, model: str, number: int, vectors: Path | None = None, /, **data: Any
) -> dict[str, Any]:
    """Train with the seed `number`, and score every split."""
    settings = ", ".join(f"{key} {value}" for key, value in data.items())
    name = f"{model}, {settings}" + (f", vectors {hash_file(vectors)[:12]}" if vectors else "")

    def compute() -> dict[str, Any]:
        dataset = workspace.dataset(data["strategy"], **data)
        checkpoint = train(
            dataset,
            model=model,
            out=workspace.run_path(name),
            progress=workspace.progress,
            max_steps=workspace.max_steps,
            seed=number,
            vectors=vectors,
        )
        network = load_model(checkpoint)
        run: dict[str, Any] = {"digest": dataset.digest, "accuracy": {}}
        for split in dataset.manifest.splits:
            table = read_rows(dataset, [split])
            kept, predictions = predict_rows(network, table, split, progress=False)
            labels = table["label"].to_numpy()[kept]
            run["accuracy"][split] = 100 * float((predictions == labels).mean())
            if split == "train":
                run["collapsed"] = has_collapsed(labels, predictions)
        return run | {"coverage": (checkpoint.history or {})["coverage"]}

    return workspace.cached(name, compute)


def has_collapsed(labels: np.ndarray, predictions: np.ndarray) -> bool:
    return bool((predictions == np.bincount(labels).argmax()).mean() >= _COLLAPSED)


def summarize_runs(runs: Sequence[Mapping[str, Any]]) -> dict[str, Any]:
    """For each split, the mean and its standard error, with and without the collapsed runs."""
    sound = [run for run in runs if not run["collapsed"]]
    groups = {
        name: {
            split: _mean([run["accuracy"][split] for run in group]) for split in runs[0]["accuracy"]
        }
        for name, group in (("all", runs), ("without_collapsed", sound))
    }
    return groups | {"collapsed": len(runs) - len(sound), "runs": list(runs)}


def _mean(values: Sequence[float]) -> dict[str, float | None]:
    error = statistics.stdev(values) / math.sqrt(len(values)) if len(values) > 1 else None
    return {"mean": statistics.fmean(values) if values else None, "standard_error": error}


def _ours(summary: Mapping[str, Any], split: str) -> list[str]:
    def shown(mean: float | None, standard_error: float | None) -> str:
        error = "" if standard_error is None else f" ± {standard_error:.2f}"
        return "none left" if mean is None else f"{mean:.2f}{error}"

    dropped = summary["collapsed"]
    sound = f"{shown(**summary['without_collapsed'][split])} ({dropped or 'none'} dropped)"
    return [shown(**summary["all"][split]), sound]
