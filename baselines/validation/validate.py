"""`validate`: verify a dataset, and see that models learn from it what they should."""

import functools
import logging
import time
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pyarrow.compute as pc

from logicgen.cli.common import format_table
from logicgen.dataset.card import save_report
from logicgen.dataset.reader import Dataset
from logicgen.dataset.reports import make_report, report_path
from logicgen.decoding import decode
from logicgen.errors import UsageError, unknown
from logicgen.files import StrPath
from logicgen.settings import parse_value
from logicgen.signatures import checks_arguments
from logicgen.sources import DatasetSource, open_dataset
from logicgen.verification.verify import verify

from ..data import read_rows, splits_of
from ..hardware import choose_profile, describe_hardware, hardware
from ..options import SMALL_BERT
from ..training.train import make_request
from ..workspace import Workspace
from . import checks, controls, puzzles
from .checks import Score
from .earlier import compare, read_earlier
from .floors import Expectation, TrainingRows, entailment_floors, relation_floors
from .runs import Flags, Runner, entailment_runs, saved_work

_MOST_TEST_ROWS = 20_000
_PLANTED_FLOOR = 0.9


@dataclass(frozen=True)
class Validation:
    passed: bool
    failures: list[str]
    report: dict[str, Any]
    """What validation.json holds."""
    path: Path | None
    """Where the report is. It is None for a published dataset, unless `out` was given."""

    def __bool__(self) -> bool:
        return self.passed

    def __str__(self) -> str:
        lines = [format_table(self.report["table"]), "", *self.failures, self.report["summary"]]
        return "\n".join(lines + [f"Wrote {self.path}"] * (self.path is not None))


@checks_arguments
def validate(
    dataset: DatasetSource,
    *,
    profile: str | None = None,
    against: StrPath | None = None,
    floors: Mapping[str, float] | None = None,
    out: StrPath | None = None,
    encoder: StrPath | None = None,
    batch_size: int | None = None,
    max_tokens: int | None = None,
    progress: bool = False,
) -> Validation:
    """Verify the rows, train the baselines and their controls, and write validation.json.

    A failed check does not raise: the result is false, and its `failures` say why. `floors` gives
    the least accuracy by model, as in {"order": 0.88}; `against` is an earlier report. Called
    again with the same settings, it resumes a validation that was stopped.
    """
    started, profile, opened = time.monotonic(), choose_profile(profile), open_dataset(dataset)
    for pool in ("train", "test"):
        if not splits_of(opened, pool):
            raise UsageError(
                f"{opened.path} has no {pool} split, and validation needs one. "
                f"Build it with --{pool} 10k, or run `logicgen verify` alone."
            )
    floors = decode(Mapping[str, Any], floors or {}, "floors")
    report_path("validation", opened, out)
    given = {"encoder": encoder and str(encoder), "batch_size": batch_size}
    flags = {name: value for name, value in given.items() if value is not None}
    has_labels = bool(opened.manifest.labels)
    if has_labels or flags or floors or against or max_tokens:  # Puzzles refuse these settings.
        request = make_request(opened, None, flags | {"max_tokens": max_tokens})
    verification = verify(opened, progress=progress)
    for line in verification.unchecked:
        logging.getLogger("logicgen").warning("Not checked: %s", line)
    failures = [f"verify: {failure}" for failure in verification.failures[:5]]
    body: dict[str, Any] = {
        "profile": profile,
        "hardware": hardware(),
        "verify": {"ok": verification.ok, "failures": verification.failure_count},
        "split": splits_of(opened, "test")[0],
        "expectation": "",
        "against": None,
        "models": {},
        "planted": {},
        "control": None,
        "pretrained": None,
    }
    if verification.ok and not has_labels:
        answers = puzzles.grade_answers(opened, body["split"], _MOST_TEST_ROWS)
        body |= {"answers": answers, "expectation": puzzles.NOT_RUN}
    elif verification.ok:
        plan = _make_plan(opened, profile, flags | request.schedule, floors)
        earlier = None if against is None else read_earlier(Path(against), profile, plan.runs)
        test = read_rows(opened, [body["split"]], limit=_MOST_TEST_ROWS)
        with saved_work(opened, [profile, flags, body["hardware"]["torch"]]) as folder:
            workspace = Workspace(folder, profile, progress)
            body |= _run(plan, Runner(opened, test, workspace, request.max_tokens))
        if earlier:
            body["against"] = earlier["digest"]
            for name, score in body["models"].items():
                score["earlier"] = compare(score, earlier["models"][name])
        if all("not_run" in score for score in body["models"].values()):
            failures.append("No model can read the rows, and at least one must pass.")
    scores = checks.named_scores(body)
    failures += [fault for name, score in scores.items() for fault in checks.faults(name, score)]
    body |= {"failures": failures, "seconds": round(time.monotonic() - started, 1)}
    summary = (
        f"Validation {'failed' if failures else 'passed'}, with the {profile} profile, "
        f"on {describe_hardware(body['hardware'])}. {body['expectation']}"
    ).strip()
    if balanced := opened.manifest.row_type == "entailment":
        summary += " Scores are balanced accuracy, on which any constant answer gets 50%."
    if body["planted"]:
        summary += " For planted, the model was trained again on rows that give their labels away."
    if body["pretrained"]:
        summary += f" The pretrained model is order with {SMALL_BERT}, and had more supervision."
    table = [
        ["check", "result (balanced accuracy)" if balanced else "result", "required", "rows read"],
        ["verify", f"{verification.failure_count:,} faults", "0 faults", ""],
        *(checks.table_row(name, score) for name, score in scores.items()),
    ]
    report = make_report(
        "validation", opened.digest, body, summary=summary, table=table, passed=not failures
    )
    return Validation(not failures, failures, report, save_report(report, opened, out))


@dataclass(frozen=True)
class _Plan:
    runs: dict[str, Flags]
    control: str
    """The model that is also trained on shuffled labels."""
    tell: controls.Change
    expected: Expectation
    asked: dict[str, float]
    """The floors that the user set."""


def _make_plan(dataset: Dataset, profile: str, given: Flags, floors: Mapping[str, float]) -> _Plan:
    asked = {name: parse_value(float, x, f"--floor {name}", 0, 1) for name, x in floors.items()}
    if dataset.manifest.row_type == "entailment":
        rows = TrainingRows.of(dataset)
        runs = {name: flags | given for name, flags in entailment_runs(rows, profile).items()}
        plan = _Plan(runs, "order", controls.plant_premise, entailment_floors(rows, profile), asked)
    else:
        terms = pc.unique(read_rows(dataset, splits_of(dataset, "train"), ["left"])["left"])
        tell = functools.partial(controls.plant_term, terms.to_pylist())
        plan = _Plan({"ntn": given, "nn": given}, "nn", tell, relation_floors(dataset), asked)
    if stray := asked.keys() - plan.runs.keys():
        raise unknown("model in --floor", stray.pop(), plan.runs)
    return plan


def _run(plan: _Plan, runner: Runner) -> dict[str, Any]:
    """The scores, each with its limits."""
    expected, chance = plan.expected, 1 / len(runner.dataset.manifest.labels)

    def with_limits(name: str, score: Score) -> Score:
        floor = plan.asked.get(name, expected.floors.get(name))
        # A user's floor above 0.5 says that this model must read the rows and learn from them.
        if plan.asked.get(name, 0) > 0.5:
            return score | {"floor": floor, "ceiling": None}
        if "not_run" in score:
            return score | {"floor": None, "ceiling": None}
        noise = 4 * checks.standard_error(score)
        floor = max(0.0, chance - checks.RETRAINING - noise) if floor is None else floor
        return score | {"floor": floor, "ceiling": expected.ceiling and expected.ceiling + noise}

    body: dict[str, Any] = {"models": {}, "planted": {}}
    for name, flags in plan.runs.items():
        body["models"][name] = score = with_limits(name, runner.run(name, name, flags))
        if "not_run" not in score and score["floor"] < expected.telling_floor:
            planted = runner.run(f"{name} with a planted tell", name, flags, plan.tell)
            body["planted"][name] = planted | {"floor": _PLANTED_FLOOR, "ceiling": None}
    title, flags = f"{plan.control} on shuffled labels", plan.runs[plan.control]
    control = runner.run(title, plan.control, flags, controls.shuffle_labels)
    body["control"] = control | {"floor": 0.0, "ceiling": None}
    if "not_run" not in control:
        body["control"]["ceiling"] = min(1, control["chance"] + 4 * checks.standard_error(control))
    if "pretrained" in expected.floors:
        body["pretrained"] = with_limits("pretrained", runner.run_pretrained())
    # The reason explains the default floors, so it is left out if the user has set others.
    if all(max(x, 0.5) == expected.floors.get(name, 0.5) for name, x in plan.asked.items()):
        body["expectation"] = expected.reason
    return body
