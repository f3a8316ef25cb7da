"""Whether every model trains correctly on this GPU, in how much memory, and how fast.

    python benchmarks/gpu_check.py [--device cuda|cpu] [--encoder FOLDER]

It needs no network: without a folder, the encoder has bert-base's shape and random weights.
Errors are relative to the size of what is compared. It exits with 1 if a figure is over its limit.

scores   in full precision, against the CPU in double precision
bf16     the same under autocast; in brackets, and not judged, where we do not use it
split    the gradient under a small budget of tokens, against that of one pass
resumed  the change of the weights in a run that was stopped, against one that was not
GB       the peak of a step and of scoring, on the longest rows of `rp`
"""

import argparse
import copy
import math
import os
import sys
import tempfile
import time
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import torch
import transformers
from logicgen.baselines.encoders.base import Encoder
from logicgen.baselines.encoders.compact import distinct_words
from logicgen.baselines.hardware import describe_hardware, hardware
from logicgen.baselines.models.base import Examples, Model
from logicgen.baselines.options import Schedule
from logicgen.baselines.training import loop
from logicgen.baselines.training.train import TrainingData, make_model, make_request
from torch import Tensor
from torch.nn.utils import parameters_to_vector

import logicgen
from logicgen.cli.common import format_table
from logicgen.dataset.reader import Dataset

# cuDNN's LSTM may use TF32, and CUDA's sums come in no fixed order, which Adam magnifies.
LIMITS = {"scores": 1e-2, "bf16": 0.1, "split": 1e-2, "resumed": 0.1, "GB": 12}
COMPARED_ROWS, SMALL_BUDGET = 4, 32
# A CPU trains bert-base on about two rows a second.
CPU_BATCH, CPU_STEPS, GPU_STEPS = 2, 2, 20


def trials(encoder: str) -> Iterator[tuple[str, str, dict[str, str]]]:
    for model in ("order", "joint-premise-order", "bi-encoder", "joint"):
        yield model, model, {"encoder": encoder}
    yield "order, truth-table", "order", {"encoder": encoder, "objective": "truth-table"}
    for model, compact in [("order", "compact"), ("order", "compact-gated"), ("joint", "compact")]:
        yield f"{model}, {compact}", model, {"encoder": compact}
    yield from [("ntn", "ntn", {}), ("nn", "nn", {})]


def random_bert(folder: Path, datasets: list[Dataset]) -> str:
    texts = [
        text
        for dataset in datasets
        for row in dataset.read("train").to_pylist()
        for text in [*row["premises"], row["hypothesis"]]
    ]
    words = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *distinct_words(texts)]
    transformers.BertTokenizer({word: n for n, word in enumerate(words)}).save_pretrained(folder)
    transformers.BertModel(transformers.BertConfig()).save_pretrained(folder)
    return str(folder)


def error(found: Tensor, expected: Tensor) -> float:
    return ((found.cpu() - expected.cpu()).norm() / expected.norm().cpu()).item()


@torch.no_grad()
def score_errors(model: Model, examples: Examples, device: str) -> tuple[float, float]:
    rows = torch.arange(COMPARED_ROWS)
    exact = copy.deepcopy(model).cpu().double().eval()(examples.inputs, rows).float()
    full = model.eval()(examples.inputs, rows)
    try:
        with torch.autocast(device, torch.bfloat16):
            half = model(examples.inputs, rows).float()
    except RuntimeError:  # Some versions of cuDNN have no LSTM in bf16.
        half = torch.full_like(full, math.nan)
    return error(full, exact), error(half, exact)


def split_error(model: Model, train: Examples) -> float:
    # Rows of one label may all be beyond the margin, and then have no gradient to compare.
    order, half = train.labels.argsort(stable=True), COMPARED_ROWS // 2
    rows = torch.cat([order[:half], order[-half:]])

    def gradient(model: Model) -> Tensor:
        # cuDNN's LSTM has no backward pass in evaluation mode, so only the dropout is put in it.
        for module in model.train().modules():
            if isinstance(module, torch.nn.Dropout):
                module.p = 0
        train.loss(model, rows).backward()
        return parameters_to_vector(w.grad for w in model.parameters() if w.grad is not None)

    split = copy.deepcopy(model)
    for module in split.modules():
        if isinstance(module, Encoder):
            module.token_budget = SMALL_BUDGET
    return error(gradient(split), gradient(copy.deepcopy(model)))


def resume_error(model: Model, train: Examples, schedule: Schedule, state: Path) -> float:
    """The state is last saved before the last step, and a new copy goes on from it."""
    schedule = replace(schedule, max_steps=2, warmup=0, decay=False)

    def change() -> Tensor:
        trained = copy.deepcopy(model)
        loop.fit(trained, train, None, schedule, state=state, save_every=0)
        after, before = (parameters_to_vector(each.parameters()) for each in (trained, model))
        return (after - before).detach()

    whole = change()
    moved = error(change(), whole)
    state.unlink()
    return moved


def peak_gigabytes(dataset: Dataset, name: str, flags: dict[str, str]) -> float:
    model, schedule = make_model(dataset, make_request(dataset, name, flags))

    def longest_first(table: Any) -> Any:
        lengths = torch.tensor([len(premises) for premises in table["premises"].to_pylist()])
        return table.take(lengths.argsort(descending=True).numpy())

    rows = model.read(longest_first(dataset.read("train")), "rp")
    longest = replace(rows, labels=rows.labels[: schedule.batch_size], sizes=None)
    torch.cuda.empty_cache()
    torch.cuda.reset_peak_memory_stats()
    loop.fit(model, longest, rows, replace(schedule, epochs=2, max_steps=None))
    return torch.cuda.max_memory_reserved() / 1e9


def check(dataset: Dataset, name: str, flags: dict[str, str], device: str) -> dict[str, Any]:
    model, schedule = make_model(dataset, make_request(dataset, name, flags))
    if device == "cpu" and model.mixed_precision:
        schedule = replace(schedule, batch_size=CPU_BATCH)
    train = TrainingData.read(model, dataset, None).train
    full, half = score_errors(model, model.read(dataset.read("train"), "train"), device)
    figures = {"scores": full, "bf16": half if model.mixed_precision else f"({half:.1e})"}
    if flags:
        figures["split"] = split_error(model, train)
    figures["resumed"] = resume_error(model, train, schedule, dataset.path / "state.safetensors")
    steps = CPU_STEPS if device == "cpu" else GPU_STEPS
    started = time.perf_counter()
    loop.fit(model, train, None, replace(schedule, epochs=steps, max_steps=steps))
    rate = steps * schedule.batch_size / (time.perf_counter() - started)
    per_row = len(train) / dataset.manifest.splits["train"].rows if "objective" in flags else 1
    return figures | {"rows a second": f"{rate / per_row:,.1f}"}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--device", choices=["cuda", "cpu"], default="cuda")
    parser.add_argument("--encoder", type=Path, metavar="FOLDER")
    given = parser.parse_args()
    if given.device == "cpu":
        os.environ["CUDA_VISIBLE_DEVICES"] = ""
    elif not torch.cuda.is_available():
        parser.error("torch finds no GPU. Pass --device cpu to run the other checks.")
    if given.encoder and not (given.encoder / "config.json").is_file():
        parser.error(f"{given.encoder} has no config.json. Name an encoder's folder.")
    transformers.logging.disable_progress_bar()
    header = ["model", *LIMITS, "rows a second"]
    rows, failures = [header], []
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        sat, rp = (
            logicgen.build(name, out=folder / name, train=1024, validation=0, test=0)
            for name in ("sat", "rp")
        )
        natlog = logicgen.build("natlog", out=folder / "natlog")
        encoder = str(given.encoder or random_bert(folder / "bert", [sat, rp]))
        for label, name, flags in trials(encoder):
            print(f"Checking {label}.", file=sys.stderr)
            figures = check(sat if flags else natlog, name, flags, given.device)
            if given.device == "cuda" and flags and "objective" not in flags:
                figures["GB"] = peak_gigabytes(rp, name, flags)
            judged = {key: value for key, value in figures.items() if isinstance(value, float)}
            failures += [f"{label}: {key}" for key in judged if not judged[key] <= LIMITS[key]]
            figures |= {key: f"{value:.2g}" for key, value in judged.items()}
            rows.append([label, *(figures.get(key, "") for key in header[1:])])
    print(format_table([*rows, ["limit", *map(str, LIMITS.values()), ""]]))
    print(f"\nOn {describe_hardware(hardware())}.")
    if given.device == "cpu":
        print("Not run: CUDA, and peak memory. bf16 is the CPU's autocast.")
    if failures:
        sys.exit(f"Over the limit: {'; '.join(failures)}.")


if __name__ == "__main__":
    main()
