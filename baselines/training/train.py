"""`train`: from a dataset and settings to a checkpoint."""

import dataclasses
import logging
from collections.abc import Callable
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

import pyarrow as pa
import torch

from logicgen.dataset.reader import Dataset
from logicgen.errors import UsageError, unknown
from logicgen.files import StrPath, hash_file
from logicgen.rows.entailment import LABELS, TRIO
from logicgen.settings import flag, options_to_json, parse_options, size, whole_number
from logicgen.signatures import checks_arguments
from logicgen.sources import DatasetSource, open_dataset
from logicgen.targets import require_utf8

from ..catalog import MODELS, resolve
from ..data import CLAUSE_COLUMNS, FORMULA_COLUMNS, atoms_of, read_rows, require_labels, splits_of
from ..encoders.base import Encoder
from ..models.base import Examples, Model
from ..models.order import Order
from ..options import COMPACT, COMPACTS, Schedule
from . import checkpoint as checkpoints
from .checkpoint import Checkpoint, Settings
from .loop import best_device, explaining_memory, fit
from .truth_values import TruthValues

_log = logging.getLogger("logicgen")
_SCHEDULE_FIELDS = [field.name for field in dataclasses.fields(Schedule)]
# With --init, every other option is the earlier model's, since it shapes what the weights mean.
_FREE_AFTER_INIT = ("margin", "threshold", "objective")


@dataclass(frozen=True)
class Request:
    """The checked settings of a run. `schedule` holds only what overrides the model's own."""

    model: str
    options: Any
    schedule: dict[str, Any]
    max_rows: int | None
    init: Checkpoint | None
    max_tokens: int | None = None


@checks_arguments
def train(
    dataset: DatasetSource,
    *,
    model: str | None = None,
    out: StrPath | None = None,
    init: StrPath | None = None,
    overwrite: bool = False,
    progress: bool = False,
    **settings: Any,
) -> Checkpoint:
    """Train a model into the folder `out`, by default runs/<model>.

    Keywords are named as the flags of `logicgen train`. Called again with the same settings, it
    resumes a run that was stopped, and returns one that has ended.
    """
    opened = open_dataset(dataset)
    request = make_request(opened, model, settings, init)
    folder = Path("runs", request.model) if out is None else Path(out)
    require_utf8(folder)
    if request.init and folder.resolve() == request.init.path.resolve():
        raise UsageError(f"--init and --out both name {folder}. Choose another --out.")
    network, schedule = make_model(opened, request)
    # The rows are read first, so that --overwrite loses no model to a run that cannot start.
    data = TrainingData.read(network, opened, request.max_rows)
    record = _settings_of(request, schedule, opened)
    with checkpoints.claim(folder, record, overwrite=overwrite) as claimed:
        if claimed.history is not None:
            _log.info("%s is trained already.", folder)
            return claimed
        state = folder / checkpoints.STATE
        if state.exists():
            _log.info("Resuming the run in %s.", folder)
        run = fit(network, data.train, data.validation, schedule, state=state, progress=progress)
        history = asdict(run) | data.counts
        history |= {name: getattr(network, name, None) for name in ("threshold", "coverage")}
        del history["running_loss"]
        earlier = request.init or claimed
        atoms = tuple(sorted({*atoms_of(opened, data.rows), *earlier.atoms}))
        words = tuple(sorted({*network.unknown_words(data.rows), *earlier.later_words}))
        finished = replace(claimed, history=history, atoms=atoms, later_words=words)
        if CLAUSE_COLUMNS[0] in opened.manifest.schema.names:
            wording = (opened.manifest.wording_data, opened.manifest.vocabulary)
            finished = replace(finished, wording=wording)
        checkpoints.save_model(network, finished)
    return finished


def _settings_of(request: Request, schedule: Schedule, dataset: Dataset) -> Settings:
    files = {key: value for key, value in vars(request.options).items() if isinstance(value, Path)}
    settings = Settings(
        model=request.model,
        options=options_to_json(request.options),
        schedule=asdict(schedule),
        max_rows=request.max_rows,
        digest=dataset.digest,
        init=hash_file(request.init.path / checkpoints.WEIGHTS) if request.init else None,
        files={key: hash_file(path) for key, path in files.items()},
    )
    if dataset.manifest.language == "formulas":
        settings["language"] = "formulas"
    if _learns_truth_values(request.options) or (request.init and request.init.saw_truth_values):
        settings["truth_values"] = True
    return settings


def make_request(
    dataset: Dataset, model: str | None, settings: dict[str, Any], init: StrPath | None = None
) -> Request:
    earlier = None if init is None else checkpoints.read_checkpoint(init)
    row_type = require_labels(dataset).manifest.row_type
    suitable = [name for name, entry in MODELS.items() if entry.row_type == row_type]
    name = model or (earlier.settings["model"] if earlier else suitable[0])
    if name not in suitable:
        raise unknown(f"model for {row_type} rows", name, suitable)
    given = {key: value for key, value in settings.items() if value is not None}
    max_rows = size(given.pop("max_rows"), "--max-rows") if "max_rows" in given else None
    max_tokens = given.pop("max_tokens", None)
    if max_tokens is not None:
        max_tokens = whole_number(max_tokens, "--max-tokens", 1)
    timing = {key: given.pop(key) for key in _SCHEDULE_FIELDS if key in given}
    parsed = parse_options(Schedule, timing)
    kind = MODELS[name].options
    own = [field.name for field in dataclasses.fields(kind)]
    if stray := [key for key in given if key not in own]:
        raise unknown(f"option of the model {name}", flag(stray[0]), map(flag, own))
    options: Any = parse_options(kind, given)
    if earlier:
        options = _inherit(earlier, name, {key: getattr(options, key) for key in given})
    elif _learns_truth_values(options):
        # With max-pooling, a BERT's token that is never the largest stops learning for good.
        pooling = None if options.encoder in COMPACTS else "mean"
        head = options.head if "head" in given else "sigmoid"
        options = replace(options, head=head, pooling=options.pooling or pooling)
    _check_combination(options, given, dataset)
    schedule = {key: getattr(parsed, key) for key in timing}
    return Request(name, options, schedule, max_rows, earlier, max_tokens)


def _learns_truth_values(options: Any) -> bool:
    return getattr(options, "objective", None) == "truth-table"


def _check_combination(options: Any, given: dict[str, Any], dataset: Dataset) -> None:
    is_sigmoid = getattr(options, "head", None) == "sigmoid"
    has_clauses = dataset.manifest.language == "clauses"
    if _learns_truth_values(options) and not (has_clauses and is_sigmoid):
        raise UsageError(
            "--objective truth-table needs clauses, not formulas, and it needs the sigmoid head. "
            "Leave out --objective or --head, or give --init a model that has that head."
        )
    if is_sigmoid and (stray := {"layers", "width"} & given.keys()):
        raise UsageError(f"The sigmoid head has no layers. Leave out {flag(min(stray))}.")
    if getattr(options, "variant", None) == "authors" and (
        is_sigmoid or options.encoder in COMPACTS
    ):
        raise UsageError(
            "--variant authors is their code: a pretrained encoder, their layers and the margin "
            f"loss. Leave out --variant, or else --encoder {COMPACT}, --head and --objective."
        )


def _inherit(earlier: Checkpoint, name: str, given: dict[str, Any]) -> Any:
    if earlier.settings["model"] != name:
        raise UsageError(f"With --init, --model comes from {earlier.path}. Leave it out.")
    options = earlier.options()
    if _learns_truth_values(options):
        options = replace(options, objective="margin")
    for key, value in given.items():
        if key not in _FREE_AFTER_INIT and value != getattr(options, key):
            raise UsageError(f"With --init, {flag(key)} comes from {earlier.path}. Leave it out.")
    return replace(options, **given)


def make_model(dataset: Dataset, request: Request) -> tuple[Model, Schedule]:
    if not splits_of(dataset, "train"):
        raise UsageError(f"{dataset.path} has no train split. Build it with --train 100k.")
    torch.manual_seed(request.schedule.get("seed", Schedule.seed))
    if request.init:
        model = checkpoints.load_model(request.init, request.options)
        for warning in model.check_dataset(dataset):
            _log.warning("Warning: %s", warning)
    else:
        model = resolve(MODELS[request.model].location).create(request.options, dataset)
    for module in model.modules():
        if isinstance(module, Encoder) and request.max_tokens:
            module.token_budget = request.max_tokens
    if TRIO.name in dataset.manifest.schema.names:
        counts = [dataset.manifest.splits[split].counts for split in splits_of(dataset, "train")]
        zeros, ones = (sum(each["label"].get(label, 0) for each in counts) for label in LABELS)
        model.entailed_weight = max(1, zeros) / max(1, ones)
    with explaining_memory():
        return model.to(best_device()), replace(model.default_schedule(), **request.schedule)


class NoRowFits(UsageError):
    """The model can read none of the training rows."""


@dataclass(frozen=True)
class TrainingData:
    train: Examples
    validation: Examples | None
    counts: dict[str, Any]
    rows: pa.Table
    """The training rows that the model can read."""

    @classmethod
    def read(
        cls,
        model: Model,
        dataset: Dataset,
        max_rows: int | None,
        change: Callable[[pa.Table], pa.Table] | None = None,
    ) -> "TrainingData":
        if max_rows == 0:
            raise UsageError("--max-rows 0 leaves nothing to train on. Use 1 or more.")
        limits = {"train": max_rows, "validation": max_rows and max(1, max_rows // 5)}
        examples = {}
        counts: dict[str, Any] = {"splits": {}, "rows": {}, "left_out": {}}
        for pool, limit in limits.items():
            if splits := splits_of(dataset, pool):
                columns = [*model.columns, *CLAUSE_COLUMNS, *FORMULA_COLUMNS]
                table = read_rows(dataset, splits, columns, limit)
                examples[pool] = prepared = model.read(change(table) if change else table, pool)
                counts["splits"][pool], counts["rows"][pool] = splits, len(prepared)
                counts["left_out"][pool] = len(table) - len(prepared)
                if pool == "train":
                    kept = table.take(prepared.kept.numpy())
        if not len(examples["train"]):
            raise NoRowFits(
                "Every training row is too long for this encoder. "
                "Use --model order, which reads one sentence at a time."
            )
        if isinstance(model, Order) and _learns_truth_values(model.options):
            rows, phrases = examples["train"].inputs, dataset.manifest.vocabulary
            examples["train"] = TruthValues.of(model, rows, kept, phrases)
        validation = examples.get("validation") or None
        return cls(examples["train"], validation, counts, kept)
