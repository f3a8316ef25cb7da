"""The folder that a training run leaves.

`checkpoint.json` is written first, with the run's settings, and again last, with its history.
So a folder is known to be ours before it holds anything else, and never loads while unfinished.
"""

import json
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any, NotRequired, TypedDict

import filelock
from safetensors import SafetensorError
from safetensors.torch import load_file, save_file

from logicgen.dataset.versioned_json import read_stored
from logicgen.errors import UsageError, unknown
from logicgen.files import StrPath, replacing, write_atomically
from logicgen.settings import options_to_json, parse_options

from ..catalog import MODELS, resolve
from ..models.base import Model
from ..options import Schedule
from .loop import best_device, weights_of

FORMAT_VERSION = 1
RECORD = "checkpoint.json"
WEIGHTS = "model.safetensors"
STATE = "resume.safetensors"
ASSETS = "assets"
_LOCK = ".lock"


class Settings(TypedDict):
    """All that decides the weights. `digest` is the dataset's, and the hashes are of files."""

    model: str
    options: dict[str, Any]
    schedule: dict[str, Any]
    max_rows: int | None
    digest: str
    init: str | None
    files: dict[str, str]
    language: NotRequired[str]
    truth_values: NotRequired[bool]


@dataclass(frozen=True)
class Checkpoint:
    """A trained model's folder, and what its `checkpoint.json` says."""

    settings: Settings
    history: dict[str, Any] | None = None
    """`loop.History` and the counts of rows. It is None until the run has ended."""
    atoms: tuple[str, ...] = ()
    """The phrases of the atoms in the rows that it, or a model it started from, was trained on."""
    wording: tuple[Any, list[str]] | None = None
    """For rows of clauses, the manifest's wording and vocabulary. Older checkpoints lack it."""
    later_words: tuple[str, ...] = ()
    """Words that a compact encoder first met after `--init`, and learned in spare embeddings."""
    path: Path = Path()

    def __post_init__(self) -> None:
        if self.settings["model"] not in MODELS:
            raise unknown("model", self.settings["model"], MODELS)
        self.options()

    def __fspath__(self) -> str:
        return str(self.path)

    @property
    def saw_truth_values(self) -> bool:
        """Whether it, or a model that it started from, had more supervision than the labels."""
        return bool(self.settings.get("truth_values"))

    def options(self, *, threshold: float | None = None) -> Any:
        """The model's options, with another threshold if one is given."""
        name, stored = self.settings["model"], self.settings["options"]
        given = {} if threshold is None else {"threshold": threshold}
        return parse_options(MODELS[name].options, stored | given)

    def write(self) -> None:
        record = {"format_version": FORMAT_VERSION} | asdict(self)
        del record["path"]
        write_atomically(self.path / RECORD, json.dumps(record, indent=2) + "\n")


def read_checkpoint(path: StrPath, *, finished: bool = True) -> Checkpoint:
    folder = Path(path)
    if not (folder / RECORD).is_file():
        raise UsageError(
            f"{path} is not a checkpoint: it has no {RECORD}. "
            "Name a folder that `logicgen train` wrote."
        )
    found = read_stored(folder / RECORD, Checkpoint, "checkpoint", FORMAT_VERSION)
    if finished and found.history is None:
        raise UsageError(f"The run in {path} has not ended. Repeat its `logicgen train` command.")
    return replace(found, path=folder)


def load_model(checkpoint: Checkpoint, options: Any = None) -> Model:
    """The trained model, on the best device. `options` stand in for those it was trained with."""
    entry = MODELS[checkpoint.settings["model"]]
    options = options or checkpoint.options()
    try:
        model: Model = resolve(entry.location).restore(options, checkpoint.path / ASSETS)
        model.load_state_dict(load_file(checkpoint.path / WEIGHTS))
    except (OSError, SafetensorError, RuntimeError, ValueError, KeyError) as error:
        reason = str(error).partition("\n")[0]
        raise UsageError(
            f"The checkpoint {checkpoint.path} is damaged ({reason}). Restore it, or train again."
        ) from None
    return model.to(best_device()).eval()


def save_model(model: Model, checkpoint: Checkpoint) -> None:
    """End the run: write the model, then the record that says it is whole."""
    (checkpoint.path / ASSETS).mkdir(exist_ok=True)
    model.save_assets(checkpoint.path / ASSETS)
    with replacing(checkpoint.path / WEIGHTS, sweep=True) as temporary:
        save_file(weights_of(model), temporary)
    checkpoint.write()
    (checkpoint.path / STATE).unlink(missing_ok=True)


@contextmanager
def claim(path: Path, settings: Settings, *, overwrite: bool) -> Iterator[Checkpoint]:
    """Lock the folder for a run. Yields what an earlier run with the same settings left."""
    if path.exists() and not (path / RECORD).is_file() and not _is_empty(path):
        raise UsageError(f"{path} exists and is not a checkpoint. Choose another --out.")
    path.mkdir(parents=True, exist_ok=True)
    lock = filelock.FileLock(path / _LOCK)
    try:
        lock.acquire(blocking=False)
    except filelock.Timeout:
        raise UsageError(f"Another run is writing {path}. Wait, or choose another --out.") from None
    try:
        if (path / RECORD).exists():
            earlier = read_checkpoint(path, finished=False)
            has_work = earlier.history is not None or (path / STATE).exists()
            if has_work and not overwrite:
                if changed := _differences(earlier.settings, settings):
                    raise UsageError(
                        f"{path} holds a run with other settings ({', '.join(changed)}). "
                        "Choose another --out, or pass --overwrite."
                    )
                yield earlier
                return
        # The state goes before the record changes, or a kill here would pair it with new settings.
        (path / STATE).unlink(missing_ok=True)
        fresh = Checkpoint(settings, path=path)
        fresh.write()
        (path / WEIGHTS).unlink(missing_ok=True)
        shutil.rmtree(path / ASSETS, ignore_errors=True)
        yield fresh
    finally:
        lock.release()


def _is_empty(path: Path) -> bool:
    ours = (_LOCK, ".checkpoint.")  # The second starts the record's temporary name.
    return path.is_dir() and all(entry.name.startswith(ours) for entry in path.iterdir())


def _differences(*both: Settings) -> list[str]:
    """The settings in which two runs differ. One that an older run lacks has its default."""
    old, new = (
        {**run, "digest": None, "options": None, "schedule": None, "the dataset": run["digest"]}
        | options_to_json(Checkpoint(run).options())
        | asdict(parse_options(Schedule, run["schedule"]))
        for run in both
    )
    return [name for name in old | new if old.get(name) != new.get(name)]
