"""The training loop, which every model uses."""

import contextlib
import json
import math
import sys
import time
from collections.abc import Iterator
from dataclasses import asdict, dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save_file
from torch import Tensor

from logicgen.decoding import decode
from logicgen.errors import LogicgenError
from logicgen.files import replacing
from logicgen.progress import progress_bar

from ..models.base import Examples, Model
from ..options import Schedule

_SCORED_AT_ONCE = 256
_SMALL_MODEL = 5_000_000
# With --easy-first, the pool starts as this share of the rows.
_FIRST_POOL = 0.02
_LARGE_TABLE = 20_000
_NO_MEMORY = "can't allocate memory"


@dataclass
class History:
    """How far a run has come. Each epoch has its `loss`, and its validation figures if any."""

    steps: int = 0
    epochs: list[dict[str, float]] = field(default_factory=list)
    kept_epoch: int = 0
    """The epoch, from 1, whose weights the model ends with."""
    seconds: float = 0.0
    running_loss: float = 0.0


def best_device() -> torch.device:
    return torch.device("cuda" if torch.cuda.is_available() else "cpu")


def precision(model: Model) -> contextlib.AbstractContextManager[object]:
    """Use bf16 for a pretrained encoder on a GPU that has it, and full precision otherwise."""
    on_gpu = model.mixed_precision and next(model.parameters()).is_cuda
    if on_gpu and torch.cuda.is_bf16_supported(including_emulation=False):
        return torch.autocast("cuda", torch.bfloat16)
    return contextlib.nullcontext()


@contextlib.contextmanager
def explaining_memory() -> Iterator[None]:
    try:
        yield
    except (MemoryError, RuntimeError) as error:
        # The CPU's allocator raises a plain RuntimeError.
        if isinstance(error, MemoryError | torch.cuda.OutOfMemoryError) or _NO_MEMORY in str(error):
            raise LogicgenError(
                "Out of memory. Repeat the command with a lower --max-tokens, such as 2048, which "
                "keeps the gradient and resumes the run. If that is not enough, pass a lower "
                "--batch-size or a smaller --encoder."
            ) from None
        raise


@contextlib.contextmanager
def suitable_threads(model: Model) -> Iterator[None]:
    """Use one thread for a small model, so that its weights do not depend on the cores.

    More threads gain little on its short operations, and on a busy machine wait for each other.
    """
    threads = torch.get_num_threads()
    if sum(weight.numel() for weight in model.parameters()) < _SMALL_MODEL:
        torch.set_num_threads(1)
    try:
        yield
    finally:
        torch.set_num_threads(threads)


@explaining_memory()
def score(model: Model, examples: Examples, *, description: str | None = None) -> Tensor:
    """The scores of all examples, on the CPU. With a `description`, progress is shown."""
    model.eval()
    parts = []
    bar = progress_bar(description or "", len(examples), shown=description is not None)
    with bar, suitable_threads(model), torch.no_grad(), precision(model):
        for rows in torch.arange(len(examples)).split(_SCORED_AT_ONCE):
            parts.append(model(examples.inputs, rows).float().cpu())
            bar.update(len(rows))
    return torch.cat(parts)


@explaining_memory()
def fit(
    model: Model,
    train: Examples,
    validation: Examples | None,
    schedule: Schedule,
    *,
    state: Path | None = None,
    save_every: float = 30.0,
    progress: bool = False,
) -> History:
    """Train `model` in place, on the device that it is on.

    The run is saved in the file `state` every `save_every` seconds. After a kill it goes on from
    there, to the same weights. With no `validation`, every epoch runs and the last weights stay.
    """
    run = _Run(model, schedule, state, save_every)
    history = run.history
    per_epoch = math.ceil(len(train) / schedule.batch_size)
    total = min(per_epoch * schedule.epochs, schedule.max_steps or sys.maxsize)
    easy = _EasyRows(train, schedule, total)
    bar = progress_bar("Training", total, shown=progress, unit=" steps")
    with bar, suitable_threads(model):
        bar.update(history.steps)
        while history.steps < total and (history.steps <= easy.steps or run.has_patience()):
            first = len(history.epochs) * per_epoch
            order = np.random.default_rng([schedule.seed, first]).permutation(len(train))
            batches = torch.from_numpy(order).split(schedule.batch_size)
            model.train()
            for batch in batches[history.steps - first : total - first]:
                run.save_if_due()
                rows = easy.draw(history.steps) if history.steps < easy.steps else batch
                run.step(train, rows, learning_rate(schedule, history.steps, total))
                bar.update()
            run.end_epoch(history.steps - first, validation)
            bar.set_postfix(history.epochs[-1], refresh=False)
    if run.best:
        model.load_state_dict(run.best)
    model.eval()
    history.seconds = time.monotonic() - run.started
    return history


class _EasyRows:
    """Draws the first batches from a pool that grows from the shortest examples to all."""

    def __init__(self, train: Examples, schedule: Schedule, total: int) -> None:
        self.schedule, self.steps = schedule, round(schedule.easy_first * total)
        sizes = torch.zeros(len(train)) if train.sizes is None else train.sizes
        self.order = sizes.argsort(stable=True)

    def draw(self, step: int) -> Tensor:
        share = _FIRST_POOL + (1 - _FIRST_POOL) * (step / self.steps) ** 2
        rng = np.random.default_rng([self.schedule.seed, step, 1])
        places = rng.integers(math.ceil(share * len(self.order)), size=self.schedule.batch_size)
        return self.order[places]


def learning_rate(schedule: Schedule, step: int, total: int) -> float:
    rising = math.ceil(schedule.warmup * total)
    if step < rising:
        return schedule.learning_rate * (step + 1) / rising
    return schedule.learning_rate * ((total - step) / (total - rising) if schedule.decay else 1)


class _Run:
    """Everything that changes during training, and so has to survive a kill."""

    def __init__(self, model: Model, schedule: Schedule, state: Path | None, every: float) -> None:
        self.model, self.schedule, self.state, self.every = model, schedule, state, every
        self.weights = [weight for weight in model.parameters() if weight.requires_grad]
        self.device = self.weights[0].device
        kind: Any = partial(torch.optim.AdamW, fused=True)
        if schedule.optimizer == "adagrad":
            start, fused = schedule.accumulator, self.device.type == "cpu"
            kind = partial(torch.optim.Adagrad, initial_accumulator_value=start, fused=fused)
        self.optimizer = kind(self.weights, weight_decay=schedule.weight_decay)
        for module in model.modules():
            if isinstance(module, torch.nn.Dropout) and schedule.dropout is not None:
                module.p = schedule.dropout
            if isinstance(module, torch.nn.Embedding) and module.num_embeddings > _LARGE_TABLE:
                # A dense gradient is a new table of zeros: a quarter of a small BERT's time.
                module.sparse, module.weight.grad = True, torch.zeros_like(module.weight)
        self.history = History()
        self.best: dict[str, Tensor] = {}
        torch.manual_seed(schedule.seed)
        if state and state.exists():
            self._load(state)
        self.started = time.monotonic() - self.history.seconds
        self.next_save = time.monotonic() + every

    def step(self, train: Examples, rows: Tensor, rate: float) -> None:
        with precision(self.model):
            loss = train.loss(self.model, rows)
        value = loss.item()
        if not math.isfinite(value):
            raise LogicgenError(
                f"Training diverged at step {self.history.steps + 1}: the loss is {value}. "
                "Pass a lower --learning-rate."
            )
        self.optimizer.zero_grad(set_to_none=False)
        loss.backward()
        if self.schedule.clip:
            torch.nn.utils.clip_grad_norm_(self.weights, self.schedule.clip)
        self.optimizer.param_groups[0]["lr"] = rate
        self.optimizer.step()
        self.history.steps += 1
        self.history.running_loss += value

    def end_epoch(self, steps: int, validation: Examples | None) -> None:
        history = self.history
        epoch = {"loss": history.running_loss / steps}
        history.running_loss = 0.0
        history.epochs.append(epoch)
        if validation is not None:
            scores, labels = score(self.model, validation), validation.labels
            self.model.calibrate(scores, labels)
            epoch["validation_loss"] = self.model.loss(scores, labels).item()
            correct = self.model.predict(scores) == labels
            epoch["validation_accuracy"] = correct.double().mean().item()
            if self.model.entailed_weight != 1 and len(labels.unique()) > 1:
                recalls = [correct[labels == label].double().mean().item() for label in (0, 1)]
                epoch["validation_balanced_accuracy"] = sum(recalls) / 2
        if validation is None or not self.schedule.patience:
            history.kept_epoch = len(history.epochs)
        elif epoch["validation_loss"] < min(
            (earlier["validation_loss"] for earlier in history.epochs[:-1]), default=math.inf
        ):
            history.kept_epoch = len(history.epochs)
            self.best = weights_of(self.model)

    def has_patience(self) -> bool:
        return not 0 < self.schedule.patience <= len(self.history.epochs) - self.history.kept_epoch

    def save_if_due(self) -> None:
        if self.state is None or (before := time.monotonic()) < self.next_save:
            return
        self.history.seconds = before - self.started
        groups = {"model": weights_of(self.model), "best": self.best}
        groups["random"] = {"cpu": torch.get_rng_state()}
        if self.device.type == "cuda":
            groups["random"]["cuda"] = torch.cuda.get_rng_state()
        groups |= {str(index): own for index, own in self.optimizer.state_dict()["state"].items()}
        tensors = {
            f"{group}/{name}": tensor.cpu().contiguous()
            for group, members in groups.items()
            for name, tensor in members.items()
        }
        with replacing(self.state, sweep=True) as temporary:
            save_file(tensors, temporary, {"history": json.dumps(asdict(self.history))})
        # A model that takes over a second to save is saved that much less often.
        now = time.monotonic()
        self.next_save = now + self.every * max(1, now - before)

    def _load(self, path: Path) -> None:
        groups: dict[str, dict[str, Tensor]] = {}
        try:
            with safe_open(path, "pt") as saved:
                self.history = decode(History, json.loads(saved.metadata()["history"]))
                for key in saved.keys():  # noqa: SIM118 (not a dictionary)
                    group, name = key.split("/", 1)
                    groups.setdefault(group, {})[name] = saved.get_tensor(key).clone()
            self.model.load_state_dict(groups.pop("model"))
        except (SafetensorError, KeyError, TypeError, ValueError, RuntimeError):
            raise LogicgenError(f"{path} is damaged. Delete it to train from the start.") from None
        self.best, random = groups.pop("best", {}), groups.pop("random")
        torch.set_rng_state(random["cpu"])
        if self.device.type == "cuda" and "cuda" in random:
            torch.cuda.set_rng_state(random["cuda"])
        state = {int(index): own for index, own in groups.items()}
        self.optimizer.load_state_dict(self.optimizer.state_dict() | {"state": state})


def weights_of(model: Model) -> dict[str, Tensor]:
    """A copy of the weights, on the CPU and sharing no memory, as safetensors requires."""
    return {
        name: tensor.detach().to("cpu", copy=True).contiguous()
        for name, tensor in model.state_dict().items()
    }
