"""The two experiments of Bowman et al. (2015), with our figures beside the paper's.

Both profiles run them in full: a run takes seconds on a CPU.
"""

import itertools
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from logicgen.dataset.card import as_table

from ..data import read_rows
from ..evaluation import predict_rows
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
_NATLOG_SPLITS = {"test": "provable", "test_unprovable": "unprovable", "train": "training"}
_LEGEND = (
    "Accuracy in percent, as mean ± standard error. A run has collapsed if it gives nearly every "
    "training row the commonest label. The paper drops such runs, and we keep and count them."
)


def reproduce_natlog(name: str, workspace: Workspace) -> dict[str, Any]:
    results, rows = {}, [["", "ours", "paper"]]
    for model in MODELS:
        runs = [_run(workspace, model, seed, strategy="natlog", seed=seed) for seed in range(RUNS)]
        results[model] = {"runs": runs}
        rows += [
            [f"{model.upper()}, {words}", mean_of(runs, split), PAPER_NATLOG[model][split]]
            for split, words in _NATLOG_SPLITS.items()
        ]
    title = f"## Natural logic: {RUNS} worlds of 80 terms and 7 entities"
    return {"models": results, "text": f"{title}\n\n{_LEGEND}\n\n{as_table(rows)}", "in_full": True}


def reproduce_wordnet(name: str, workspace: Workspace) -> dict[str, Any]:
    results, rows = [], [["training data", "ours", "paper", "ours, split by pair"]]
    for fraction, model in itertools.product(PAPER_WORDNET, MODELS):
        ours = {}
        for split_by in ("row", "pair"):
            setting = {"train_fraction": fraction, "split_by": split_by}
            # The paper's terms include the slurs that a default build leaves out.
            data = {"strategy": "wordnet", "include_offensive": True, **setting}
            runs = [_run(workspace, model, fold, fold=fold, **data) for fold in range(RUNS)]
            results.append({"model": model, **setting, "runs": runs})
            ours[split_by] = mean_of(runs, "test")
        paper = PAPER_WORDNET[fraction][model]
        rows.append([f"{model.upper()}, {fraction:.0%}", ours["row"], paper, ours["pair"]])
    note = "The paper splits by row, which leaves most test rows' mirror images in training."
    text = f"## WordNet: {RUNS} folds\n\n{_LEGEND} {note}\n\n{as_table(rows)}"
    return {"results": results, "text": text, "in_full": True}


def _run(workspace: Workspace, model: str, number: int, /, **data: Any) -> dict[str, Any]:
    """Train with the seed `number`, and score every split."""
    name = ", ".join([model, *(f"{key} {value}" for key, value in data.items())])

    def compute() -> dict[str, Any]:
        dataset = workspace.dataset(data["strategy"], **data)
        checkpoint = train(
            dataset,
            model=model,
            out=workspace.run_path(name),
            progress=workspace.progress,
            max_steps=workspace.max_steps,
            seed=number,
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
        return run

    return workspace.cached(name, compute)


def has_collapsed(labels: np.ndarray, predictions: np.ndarray) -> bool:
    return bool((predictions == np.bincount(labels).argmax()).mean() >= _COLLAPSED)


def mean_of(runs: Sequence[Mapping[str, Any]], split: str) -> str:
    """The mean and its standard error, such as "77.00 ± 20.01 (1 collapsed)"."""
    values = np.array([run["accuracy"][split] for run in runs])
    text = f"{values.mean():.2f} ± {values.std(ddof=1) / len(values) ** 0.5:.2f}"
    collapsed = sum(run["collapsed"] for run in runs)
    return f"{text} ({collapsed} collapsed)" if collapsed else text
