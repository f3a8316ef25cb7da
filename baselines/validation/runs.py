"""The training runs of a validation. After a kill, they go on from where they were."""

import logging
import math
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import filelock
import numpy as np
import pyarrow as pa

from logicgen.dataset.reader import Dataset
from logicgen.jit import cache_root, package_hash
from logicgen.metrics import balanced_accuracy, units_of

from ..encoders.base import NoEncoder
from ..evaluation import UNSCORED, predict_rows, summarize
from ..models.base import Model
from ..options import BERT, COMPACT, SMALL_BERT
from ..training.loop import fit
from ..training.train import NoRowFits, TrainingData, make_model, make_request
from ..workspace import Workspace, file_name
from .checks import Score
from .controls import Change, shuffle_labels
from .floors import TrainingRows

Flags = dict[str, Any]

# The quick profile reads about as many sentences as the default SAT build has.
_QUICK_SENTENCES = 700_000
# Fewer steps than this do not find even a planted tell, so a small dataset gets more passes.
_LEAST_STEPS, _QUICK_BATCH = 40, 128


def entailment_runs(rows: TrainingRows, profile: str) -> dict[str, Flags]:
    """The flags of `train` for each model."""
    flags: Flags = {"encoder": BERT}
    if profile == "quick":
        budget = math.ceil(_QUICK_SENTENCES / (rows.premises + 1))
        epochs = min(5, max(1, budget // rows.count))
        flags = {"encoder": COMPACT, "max_rows": budget, "epochs": epochs}
        if epochs * math.ceil(min(rows.count, budget) / _QUICK_BATCH) < _LEAST_STEPS:
            flags |= {"epochs": _LEAST_STEPS, "max_steps": _LEAST_STEPS, "patience": 0}
    # The minimum of many premises lies so low that every score is 0, where the margin loss stalls.
    # With long formulas and a single pass, as on the default `rules`, fewer premises are too many.
    most = 15 if rows.formulas and flags.get("epochs") == 1 else 63
    objective = {"objective": "likelihood"} if rows.premises > most else {}
    return {"order": flags | objective, "joint": flags}


@contextmanager
def saved_work(dataset: Dataset, settings: object) -> Iterator[Path]:
    """A folder that stays until the validation ends. Other settings start it afresh."""
    with tempfile.TemporaryDirectory(prefix="logicgen-") as spare:
        own = (cache_root() or Path(spare)) / file_name("validation", dataset.path.resolve())
        folder = own / file_name(dataset.digest[:16], [package_hash(), settings])
        with filelock.FileLock(own.with_suffix(".lock")):
            if folder.exists():
                logging.getLogger("logicgen").info("Resuming the validation saved in %s.", own)
            else:
                shutil.rmtree(own, ignore_errors=True)
            yield folder
            shutil.rmtree(own)


@dataclass(frozen=True)
class Runner:
    dataset: Dataset
    test: pa.Table
    workspace: Workspace
    max_tokens: int | None

    def run(self, title: str, model: str, flags: Flags, change: Change | None = None) -> Score:
        """Train and score a model, once. A `change` alters the rows of every split."""
        state = self.workspace.run_path(title)
        score = self.workspace.cached(title, lambda: self._train(model, flags, change, state))
        state.unlink(missing_ok=True)
        return score

    def run_pretrained(self) -> Score:
        """Teach a small BERT truth values, if it can be downloaded."""
        flags = {"objective": "truth-table", "max_rows": 40_000, "max_steps": 1_000}
        try:
            return self.run("pretrained", "order", {"encoder": SMALL_BERT, **flags})
        except NoEncoder:
            return UNSCORED | {"read": 0.0, "not_run": f"{SMALL_BERT} cannot be downloaded"}

    def _train(self, name: str, flags: Flags, change: Change | None, state: Path) -> Score:
        request = make_request(self.dataset, name, flags | {"max_tokens": self.max_tokens})
        model, schedule = make_model(self.dataset, request)
        try:
            data = TrainingData.read(model, self.dataset, request.max_rows, change)
        except NoRowFits:
            unread = {"left_out": len(self.test), "read": 0.0, "not_run": "the rows are too long"}
            return UNSCORED | unread
        shown = self.workspace.progress
        history = fit(model, data.train, data.validation, schedule, state=state, progress=shown)
        # The floors of relation rows come from the paper, and so are of plain accuracy.
        balanced = self.dataset.manifest.row_type == "entailment"
        if change is None:
            score = self._score(model, self.test, balanced)
        elif change is shuffle_labels:
            majority = np.bincount(self.test["label"].to_numpy()).max() / len(self.test)
            score = self._score(model, change(self.test), balanced)
            score |= {"model": name, "chance": 0.5 if balanced else majority}
            score["true_label_accuracy"] = self._score(model, self.test, balanced)["accuracy"]
        else:
            # No model can learn the tell of a label that training never shows.
            seen = np.isin(self.test["label"].to_numpy(), data.train.labels.numpy())
            score = self._score(model, change(self.test.filter(seen)), balanced=True)
        training = {"flags": flags, "schedule": asdict(schedule)} | data.counts
        return score | {"training": training | {"steps": history.steps, "seconds": history.seconds}}

    def _score(self, model: Model, table: pa.Table, balanced: bool) -> Score:
        kept, predictions = predict_rows(model, table, "test", self.workspace.progress)
        score = summarize(self.dataset, table, kept, predictions)
        score["read"] = len(kept) / max(1, len(table))
        if not len(kept):
            score["not_run"] = "the rows are too long"
        elif balanced:
            labels, units = table["label"].to_numpy()[kept], units_of(table)[kept]
            score["balanced"] = balanced_accuracy(predictions == labels, labels, units)
            if score["balanced"] is None:
                score["not_run"] = "the test rows that it can read all have one label"
        return score
