"""The commands. This module imports nothing heavy, so that their --help needs no torch."""

import dataclasses
import typing
from collections.abc import Callable
from typing import Any

import click

from logicgen.cli.common import emit, json_option
from logicgen.errors import UsageError
from logicgen.settings import flag, option_types

from . import __getattr__ as _public
from .catalog import EXPERIMENTS, MODELS, REFERENCES
from .options import MAX_RETRIEVED, MORE_SUPERVISION, PROFILES, Schedule

_METAVARS = {int: "N", float: "X"}
_profile_option = click.option(
    "--profile", metavar="|".join(PROFILES), help="[default: paper on a GPU, else quick]"
)
_encoder_option = click.option("--encoder", metavar="NAME", help="Replaces the profile's.")
_max_tokens_option = click.option(
    "--max-tokens",
    type=int,
    metavar="N",
    help="The most tokens whose activations are kept at once. It limits memory, and leaves the "
    "gradient as it is.  [default: by the encoder's size, for 12 GB]",
)
_threshold_option = click.option(
    "--threshold", type=float, metavar="X", help="Replaces an order model's threshold λ."
)


def _setting_flags(command: Callable[..., None]) -> Callable[..., None]:
    """A flag for each field of the models' options and of the schedule. `train` checks them."""
    owners = [*(entry.options for entry in MODELS.values()), Schedule]
    fields = {field.name: (owner, field) for owner in owners for field in dataclasses.fields(owner)}
    for name, (owner, field) in reversed(fields.items()):
        kind, text = option_types(owner)[name], field.metadata["help"]
        if field.default is not None:
            text += f"  [default: {field.default}]"
        if kind is bool:
            negation = "--untied" if name == "tied" else flag(f"no_{name}")
            command = click.option(f"{flag(name)}/{negation}", default=None, help=text)(command)
        else:
            metavar = "|".join(typing.get_args(kind)) or _METAVARS.get(kind, name.upper())
            command = click.option(flag(name), metavar=metavar, help=text)(command)
    return command


@click.command("train")
@click.argument("dataset", metavar="DIR")
@click.option(
    "--model",
    metavar="NAME",
    help=f"{', '.join(MODELS)}.  [default: order, or ntn on relation rows]",
)
@click.option("--out", metavar="CHECKPOINT", help="[default: runs/<model>]")
@click.option("--init", metavar="CHECKPOINT", help="Start from this model, with its options.")
@click.option("--overwrite", is_flag=True, help="Replace the run there, and do not resume it.")
@click.option("--max-rows", metavar="N", help="Train on the first N rows; validate on N/5.")
@_max_tokens_option
@_setting_flags
@json_option
def train_command(as_json: bool, **settings: Any) -> None:
    """Train a baseline model.

    The defaults shown are for a pretrained encoder, and need a GPU. On a CPU, pass
    --encoder compact, which has a schedule of its own. Repeat a command to resume it.
    """
    checkpoint = _public("train")(progress=True, **settings)
    history = checkpoint.history or {}
    kept = history["epochs"][history["kept_epoch"] - 1]
    lines = [
        f"Trained {checkpoint.settings['model']} for {history['steps']:,} steps in "
        f"{history['seconds']:,.0f} s, and kept epoch {history['kept_epoch']}."
    ]
    accuracies = (name for name in kept if name.endswith("accuracy"))
    lines += [f"{name.replace('_', ' ').capitalize()}: {kept[name]:.1%}" for name in accuracies]
    if history["threshold"] is not None:
        lines.append(f"Threshold: {history['threshold']:.3f}")
    if coverage := history.get("coverage"):
        covered = "The vectors cover {found:,} of {terms:,} terms ({share:.1%})."
        lines.append(covered.format(**coverage))
    if left_out := sum(history["left_out"].values()):
        lines.append(f"Rows left out: {left_out:,}")
    lines += [MORE_SUPERVISION] * checkpoint.saw_truth_values
    data = {"path": checkpoint.path, "settings": checkpoint.settings, "history": history}
    emit(as_json, data, "\n".join([*lines, f"Wrote {checkpoint.path}"]))


@click.command("evaluate")
@click.argument("paths", metavar="[CHECKPOINT] DIR", nargs=-1, required=True)
@click.option("--model", metavar="|".join(REFERENCES), help="A reference, with no checkpoint.")
@click.option("--buckets", type=int, metavar="L", help="For hashed: the number of buckets.")
@click.option("--split", "splits", multiple=True, metavar="NAME", help="[default: all]")
@_threshold_option
@json_option
def evaluate_command(paths: tuple[str, ...], as_json: bool, **settings: Any) -> None:
    """Score a trained model, or a reference, on a dataset.

    Accuracy comes with 95% intervals, for each split and by strategy, tier, kind and depth.
    """
    if len(paths) > 2:
        raise UsageError("Too many paths. Name one checkpoint and one dataset.")
    checkpoint = paths[0] if len(paths) == 2 else None
    result = _public("evaluate")(checkpoint, paths[-1], progress=True, **settings)
    emit(as_json, vars(result), str(result))


@click.command("retrieve")
@click.argument("checkpoint")
@click.argument("hypothesis")
@click.option("--premises", metavar="FILE", required=True, help="Sentences, one a line.")
@click.option("--max-size", default=MAX_RETRIEVED, show_default=True, help="Sentences in a set.")
@click.option("--embeddings", metavar="FILE", help="Their cache.  [default: beside the sentences]")
@_threshold_option
@json_option
def retrieve_command(as_json: bool, **settings: Any) -> None:
    """Find a few sentences that entail a hypothesis.

    An order model proposes sets, and the solver checks each. A set with a sentence that the solver
    cannot read is called unchecked. The file is embedded only once.
    """
    result = _public("retrieve")(progress=True, **settings)
    emit(as_json, vars(result), str(result))


@click.command("reproduce")
@click.argument("experiment", metavar="|".join(EXPERIMENTS))
@_profile_option
@click.option("--out", metavar="DIR", help="For data, runs and results.  [default: runs/<profile>]")
@_encoder_option
@click.option("--max-steps", type=int, metavar="N", help="Cut every run short, as a trial.")
@json_option
def reproduce_command(as_json: bool, **settings: Any) -> None:
    """Run an experiment from the papers.

    It builds the data, trains, and writes our figures beside the paper's. Repeat it to resume.
    """
    result = _public("reproduce")(progress=True, **settings)
    emit(as_json, result.report, str(result))


@click.command("validate")
@click.argument("dataset", metavar="DIR")
@_profile_option
@click.option("--against", metavar="FILE", help="An earlier validation.json to compare with.")
@click.option("--floor", "floors", multiple=True, metavar="MODEL=X", help="Such as order=0.88.")
@click.option("--out", metavar="FILE", help="[default: DIR/validation.json]")
@_encoder_option
@click.option("--batch-size", type=int, metavar="N", help="Replaces each model's own.")
@_max_tokens_option
@json_option
def validate_command(floors: tuple[str, ...], as_json: bool, **settings: Any) -> None:
    """Verify a dataset, and train models to check it.

    It passes if the models clear their floors, those with a low floor learn a planted tell, a
    control on shuffled labels stays at chance, and no score has moved too far from the one in
    --against. Repeat a command to resume it.
    """
    if not all("=" in floor for floor in floors):
        raise UsageError("Each --floor must name a model, as in --floor order=0.88.")
    least = dict(floor.split("=", 1) for floor in floors)
    result = _public("validate")(floors=least, progress=True, **settings)
    emit(as_json, result.report, str(result))
    if not result.passed:
        raise SystemExit(1)
