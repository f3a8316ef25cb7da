"""`--against`: comparing the scores with those of an earlier report."""

import math
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, NotRequired, TypedDict

from msgspec import Meta

from logicgen.dataset.reports import FORMAT_VERSION
from logicgen.dataset.versioned_json import read_stored
from logicgen.errors import UsageError

from .checks import RETRAINING, Score, judged, standard_error


class _Figures(TypedDict):
    accuracy: Annotated[float, Meta(ge=0, le=1)] | None
    interval: tuple[float, float] | None


class _Training(TypedDict):
    flags: dict[str, Any]


class _Score(_Figures):
    balanced: NotRequired[_Figures | None]
    training: NotRequired[_Training]


class _Report(TypedDict):
    report: Literal["validation"]
    digest: str
    profile: str
    models: dict[str, _Score]


def read_earlier(path: Path, profile: str, runs: Mapping[str, Mapping[str, Any]]) -> Any:
    """The report in `path`, if it has the scores of these runs, with their profile and encoder."""
    path = path / "validation.json" if path.is_dir() else path
    report = read_stored(path, _Report, "report", FORMAT_VERSION)
    for name, flags in runs.items():
        if name not in report["models"]:
            raise UsageError(f"{path} has no score for {name}. Name a report on rows like these.")
        earlier = report["models"][name].get("training", {"flags": flags})["flags"]
        for what, then, now in (
            ("profile", report["profile"], profile),
            ("encoder", earlier.get("encoder"), flags.get("encoder")),
        ):
            if then != now:
                raise UsageError(
                    f"{path} is of the {what} {then}. Pass that --{what}, or leave out --against."
                )
    return report


def compare(now: Score, before: Score) -> dict[str, Any]:
    """How far a score has moved. A rise counts too: it means that the data has become easier."""
    if "balanced" not in before:  # Reports of 0.1.0 have only plain accuracy.
        now = {key: now[key] for key in ("accuracy", "interval")}
    now, before = judged(now), judged(before)
    errors = [standard_error(score) for score in (now, before) if score["interval"]]
    tolerance = RETRAINING + 3 * math.hypot(*errors)
    new, old = now["accuracy"], before["accuracy"]
    moved = new != old if None in (new, old) else abs(new - old) > tolerance
    return {"accuracy": old, "now": new, "tolerance": tolerance, "moved": moved}
