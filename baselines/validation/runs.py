"""The training runs of a validation. After a kill, they go on from where they were."""

import functools
import hashlib
import json
import logging
import shutil
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

import filelock
import numpy as np
import pyarrow as pa
import torch

from logicgen.dataset.reader import Dataset
from logicgen.files import write_atomically
from logicgen.jit import cache_root, package_hash
from logicgen.metrics import balanced_accuracy, units_of

from ..encoders.base import NoEncoder
from ..evaluation import UNSCORED, predict_rows, summarize
from ..models.base import Examples, Model
from ..training.loop import fit
from ..training.train import NoRowFits, TrainingData, make_model, make_request
from .plans import Run
from .tells import Change

_log = logging.getLogger("logicgen")
Score = dict[str, Any]


@contextmanager
def saved_work(dataset: Dataset, settings: object) -> Iterator[Path]:
    """A folder that outlives an unfinished validation. A dataset has one, for its last settings."""
    with tempfile.TemporaryDirectory(prefix="logicgen-") as spare:
        place = cache_root() or Path(spare)
        own = place / f"validation-{_mark(dataset.path.resolve())}"
        folder = own / _mark([dataset.digest, package_hash(), settings])
        with filelock.FileLock(own.with_suffix(".lock")):
            if folder.exists() and any(folder.iterdir()):
                _log.info("Resuming the validation that was saved in %s.", own)
            else:
                shutil.rmtree(own, ignore_errors=True)
                folder.mkdir(parents=True)
            yield folder
            shutil.rmtree(own)


def _mark(value: object) -> str:
    return hashlib.sha256(json.dumps(value, default=str).encode()).hexdigest()[:16]


@dataclass(frozen=True)
class Runner:
    dataset: Dataset
    test: pa.Table
    folder: Path
    max_tokens: int | None
    progress: bool

    def model(self, name: str, run: Run) -> Score:
        return self._once(name, run, lambda model: self._score(model, self.test))

    def optional(self, name: str, run: Run) -> Score:
        """Of an encoder that may be out of reach."""
        try:
            return self.model(name, run)
        except NoEncoder:
            return UNSCORED | {"not_run": f"{run.flags['encoder']} cannot be downloaded"}

    def planted(self, name: str, run: Run, tell: Change) -> Score:
        """The tell of a label that training never shows cannot be learned, and is not tested."""
        splits = self.dataset.manifest.splits
        counts = [split.counts["label"] for key, split in splits.items() if key.startswith("train")]
        labels = self.dataset.manifest.labels
        seen = [n for n, label in enumerate(labels) if any(each.get(label) for each in counts)]
        test = tell(self.test.filter(np.isin(self.test["label"].to_numpy(), seen)))
        judge = functools.partial(self._score, table=test, balanced=True)
        return self._once(f"{name} with a planted tell", run, judge, tell=tell)

    def control(self, run: Run) -> Score:
        """With every split's labels shuffled, nothing can beat always giving the commonest one."""
        labels = np.random.default_rng(2).permutation(self.test["label"].to_numpy())
        place = self.test.column_names.index("label")

        def judge(model: Model) -> Score:
            score = self._score(model, self.test.set_column(place, "label", pa.array(labels)))
            chance = 0.5 if "balanced" in score else float(np.bincount(labels).max() / len(labels))
            kept = (*UNSCORED, "balanced", "read", "not_run")
            return {key: score[key] for key in kept if key in score} | {
                "model": run.model,
                "chance": chance,
                "true_label_accuracy": self._score(model, self.test)["accuracy"],
            }

        return self._once(f"{run.model} on shuffled labels", run, judge, shuffled=True)

    def _once(
        self,
        name: str,
        run: Run,
        judge: Callable[[Model], Score],
        *,
        tell: Change | None = None,
        shuffled: bool = False,
    ) -> Score:
        """Train and score, unless that was done before a kill."""
        result, state = self.folder / f"{name}.json", self.folder / f"{name}.safetensors"
        with suppress(FileNotFoundError):
            return json.loads(result.read_bytes())
        _log.info("Training %s.", name)
        request = make_request(self.dataset, run.model, run.flags | {"max_tokens": self.max_tokens})
        model, schedule = make_model(self.dataset, request)
        try:
            data = TrainingData.read(model, self.dataset, request.max_rows, tell)
        except NoRowFits:
            unread = {"left_out": len(self.test), "read": 0.0, "not_run": "the rows are too long"}
            return UNSCORED | unread
        train, validation = data.train, data.validation
        if shuffled:
            train, validation = _shuffled(train), validation and _shuffled(validation)
        history = fit(model, train, validation, schedule, state_file=state, progress=self.progress)
        training = {"flags": run.flags, "schedule": asdict(schedule)} | data.counts
        training |= {"steps": history.steps, "seconds": history.seconds}
        score = judge(model) | {"training": training}
        write_atomically(result, json.dumps(score))
        state.unlink(missing_ok=True)
        return score

    def _score(self, model: Model, table: pa.Table, *, balanced: bool = False) -> Score:
        """The floors of relation rows come from the paper, and so are of plain accuracy."""
        kept, predictions = predict_rows(model, table, "test", self.progress)
        score = summarize(self.dataset, table, kept, predictions)
        score["read"] = len(kept) / max(1, len(table))
        if not len(kept):
            score["not_run"] = "the rows are too long"
        elif balanced or self.dataset.manifest.row_type == "entailment":
            labels, units = table["label"].to_numpy()[kept], units_of(table)[kept]
            score["balanced"] = balanced_accuracy(predictions == labels, labels, units)
            if score["balanced"] is None:
                score["not_run"] = "the test rows that it can read all have one label"
        return score


def _shuffled(examples: Examples) -> Examples:
    order = torch.from_numpy(np.random.default_rng(1).permutation(len(examples)))
    return replace(examples, labels=examples.labels[order])
