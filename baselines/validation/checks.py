"""Judging the scores of a validation. Each function yields what failed, in words."""

import math
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from logicgen.dataset.reports import read_report
from logicgen.errors import UsageError

from .plans import Run

Score = Mapping[str, Any]

PLANTED_FLOOR = 0.9
# Sampling noise is allowed for by this many standard errors.
_ERRORS = 4
# Another seed or machine trains another model, even on the same rows.
_RETRAINING = 0.02


def judged(score: Score) -> Score:
    """The score with its balanced accuracy, if it has one, in the place of its accuracy.

    That is None if the model could read the rows of one label only.
    """
    if "balanced" not in score:
        return score
    return {**score, **(score["balanced"] or {"accuracy": None, "interval": None})}


def standard_error(score: Score) -> float:
    """From the 95% interval, which counts distinct problems, pairs or trios."""
    low, high = score["interval"]
    return (high - low) / 3.92


def default_floor(score: Score, classes: int) -> float:
    """Not clearly below a blind guess."""
    return max(0.0, 1 / classes - _RETRAINING - _ERRORS * standard_error(score))


def control_ceiling(score: Score, chance: float) -> float:
    return min(1.0, chance + _ERRORS * standard_error(score))


def check_scores(body: Mapping[str, Any]) -> Iterator[str]:
    for name, score in body["models"].items():
        yield from check_model(name, judged(score))
        if "earlier" in score:
            yield from check_movement(name, score["earlier"])
    for name, score in body["planted"].items():
        if (accuracy := judged(score)["accuracy"] or 0) < PLANTED_FLOOR:
            yield (
                f"{name} scores {accuracy:.1%} with a planted tell, below {PLANTED_FLOOR:.0%}. It "
                "could not have learned, so its score on the real rows shows nothing. Try more "
                "training rows, a lower --batch-size or another --encoder."
            )
    if all("not_run" in score for score in body["models"].values()):
        reasons = sorted({score["not_run"] for score in body["models"].values()})
        yield f"No model could be run, and at least one must pass: {'; '.join(reasons)}."
    else:
        yield from check_control(judged(body["control"]))
    if body["pretrained"]:
        yield from check_model("pretrained", judged(body["pretrained"]))


def check_model(name: str, score: Score) -> Iterator[str]:
    accuracy, floor, ceiling = score["accuracy"], score["floor"], score["ceiling"]
    if accuracy is None:
        if floor:
            yield f"{name} can read none of the rows, so it cannot clear its floor of {floor:.1%}."
    elif "trios" in score and score["left_out"] > score["rows"] and floor > 0.5:
        yield f"{name} can read under half of the rows, too few to clear its floor of {floor:.1%}."
    elif accuracy < floor:
        yield f"{name} scores {accuracy:.1%}, below its floor of {floor:.1%}."
    elif ceiling is not None and accuracy > ceiling + _ERRORS * standard_error(score):
        yield (
            f"{name} scores {accuracy:.1%}, where at most {ceiling:.1%} is expected. "
            f"Look for a shortcut with `logicgen audit`, or pass --floor {name}=… to accept it."
        )


def check_control(score: Score) -> Iterator[str]:
    """Its accuracy on the true labels is not judged, since that has no fixed chance level.

    A model that has learned only noise still follows the number of premises, as true labels do.
    """
    if score["accuracy"] is None:
        yield "The control can read none of the rows."
    elif score["accuracy"] > score["ceiling"]:
        yield (
            f"The control scores {score['accuracy']:.1%} on shuffled labels, where chance is "
            f"{score['chance']:.1%}. The labels must be reaching the model."
        )


def read_earlier(path: Path, profile: str, models: Mapping[str, Run]) -> dict[str, Any]:
    """An earlier report that this validation can be compared with."""
    path = path / "validation.json" if path.is_dir() else path
    report = read_report(path)
    if report["report"] != "validation":
        raise UsageError(f"{path} is not a validation report. Name a validation.json.")
    if report.get("profile") != profile:
        raise UsageError(
            f"{path} is of the profile {report.get('profile')}, whose scores say nothing about "
            f"{profile}. Pass that --profile, or leave out --against."
        )
    try:
        encoders = {
            report["models"][name]["training"]["flags"].get("encoder")
            for name in models
            if "training" in report["models"][name]
        }
        for score in (judged(report["models"][name]) for name in models):
            if score["accuracy"] is not None and not 0 <= score["accuracy"] <= 1:
                raise ValueError
            if score["accuracy"] is not None and not 0 <= standard_error(score) <= 1:
                raise ValueError
    except (KeyError, TypeError, ValueError, AttributeError):
        raise UsageError(
            f"{path} has no scores for {' and '.join(models)}. "
            "Name the report of an earlier release of this dataset."
        ) from None
    if others := encoders - {run.flags.get("encoder") for run in models.values()}:
        raise UsageError(
            f"{path} is of the encoder {others.pop()}. Pass that --encoder, or leave out --against."
        )
    return report


def compare(now: Score, before: Score) -> dict[str, Any]:
    """How far a score has moved, either way: a rise means that the data has become easier."""
    if "balanced" in before:  # Reports of 0.1.0 have plain accuracy alone.
        now, before = judged(now), judged(before)
    if now["accuracy"] is None or before["accuracy"] is None:
        moved = now["accuracy"] != before["accuracy"]
        return {"accuracy": before["accuracy"], "tolerance": None, "moved": moved}
    tolerance = _RETRAINING + 3 * math.hypot(standard_error(now), standard_error(before))
    moved = abs(now["accuracy"] - before["accuracy"]) > tolerance
    figures = {"accuracy": before["accuracy"], "now": now["accuracy"]}
    return figures | {"tolerance": tolerance, "moved": moved}


def check_movement(name: str, earlier: Mapping[str, Any]) -> Iterator[str]:
    if earlier["moved"] and earlier["tolerance"] is None:
        yield f"{name} has a score in only one of the two reports."
    elif earlier["moved"]:
        yield (
            f"{name} has moved from {earlier['accuracy']:.1%} to {earlier['now']:.1%}, "
            f"beyond the tolerance of {100 * earlier['tolerance']:.1f} points."
        )
