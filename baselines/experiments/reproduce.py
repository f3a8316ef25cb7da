"""`reproduce`: run one of the papers' experiments, and set our figures beside theirs."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from logicgen.errors import UsageError, unknown
from logicgen.files import StrPath, write_atomically
from logicgen.settings import whole_number
from logicgen.signatures import checks_arguments
from logicgen.targets import refuse_unrelated
from logicgen.version import VERSION

from ..catalog import EXPERIMENTS, resolve
from ..hardware import choose_profile, describe_hardware, hardware
from ..workspace import Workspace

FORMAT_VERSION = 1


@dataclass(frozen=True)
class Reproduction:
    text: str
    """The results, in Markdown."""
    report: dict[str, Any]
    path: Path
    """The Markdown file. The report is beside it, as JSON."""

    def __str__(self) -> str:
        return f"{self.text}\nWrote {self.path}"


@checks_arguments
def reproduce(
    experiment: str,
    *,
    profile: str | None = None,
    out: StrPath | None = None,
    encoder: str | None = None,
    max_steps: int | None = None,
    progress: bool = False,
) -> Reproduction:
    """Build the data and train in `out`, by default runs/<profile>, from where a last call stopped.

    Experiments that are given the same folder share their data and their runs.
    """
    if experiment not in EXPERIMENTS:
        raise unknown("experiment", experiment, EXPERIMENTS)
    profile = choose_profile(profile)
    steps = None if max_steps is None else whole_number(max_steps, "--max-steps", 1)
    folder = Path("runs", profile) if out is None else Path(out)
    if encoder is not None and experiment in ("natlog", "wordnet"):
        raise UsageError("The models nn and ntn have no encoder. Leave out --encoder.")
    name = f"{experiment}-trial" if steps else experiment
    _check_targets(folder, name)
    workspace = Workspace(folder, profile, progress, steps, encoder)
    result = resolve(EXPERIMENTS[experiment])(experiment, workspace)
    machine = hardware()
    notes = [f"Profile: {profile}, on {describe_hardware(machine)}."]
    if profile == "quick" and not result.get("in_full"):
        notes.append("The quick profile is a smaller run than the paper's, and no replication.")
    if steps:
        notes.append(f"This is only a trial, with --max-steps {steps}.")
    text = f"{result['text'].rstrip()}\n\n{' '.join(notes)}\n"
    settings = {"profile": profile, "encoder": encoder, "max_steps": steps, "hardware": machine}
    head = {"format_version": FORMAT_VERSION, "logicgen_version": VERSION, "experiment": experiment}
    report = head | settings | result | {"text": text}
    write_atomically(folder / f"{name}.json", json.dumps(report, indent=1) + "\n")
    write_atomically(folder / f"{name}.md", text)
    return Reproduction(text, report, folder / f"{name}.md")


def _check_targets(folder: Path, name: str) -> None:
    """Refuse to replace a user's file. Our text has a report beside it, and our plot has runs."""
    report, what = folder / f"{name}.json", "an earlier result"
    refuse_unrelated(report, "--out", what, lambda file: b'"logicgen_version"' in file.read_bytes())
    refuse_unrelated(folder / f"{name}.md", "--out", what, lambda _: report.exists())
    if name.startswith("figure"):
        has_run = (folder / "checkpoints").is_dir() and (folder / "results").is_dir()
        refuse_unrelated(folder / f"{name}.png", "--out", what, lambda _: has_run)
