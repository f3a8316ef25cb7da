"""`validate`: verify a dataset, and see that models learn from it what they should."""

import logging
import time
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from logicgen.arguments import checks_arguments
from logicgen.cli.common import format_table
from logicgen.dataset.card import save_report
from logicgen.dataset.reports import make_report, report_path
from logicgen.errors import UsageError, unknown
from logicgen.files import StrPath
from logicgen.settings import parse_value, whole_number
from logicgen.sources import DatasetSource, open_dataset
from logicgen.verification.verify import verify

from ..data import splits_of
from ..evaluation import read_split
from ..hardware import choose_profile, describe_hardware, hardware
from ..options import SMALL_BERT
from ..training.train import make_request
from . import checks
from .plans import Plan, Run, entailment_plan, relation_plan
from .runs import Runner, Score, saved_work
from .table import make_table

_log = logging.getLogger("logicgen")
_MOST_TEST_ROWS = 20_000
_NAMED_FAILURES = 5
_PLANS = {"entailment": entailment_plan, "relation": relation_plan}


@dataclass(frozen=True)
class Validation:
    passed: bool
    failures: list[str]
    report: dict[str, Any]
    """What validation.json holds."""
    path: Path | None
    """None for a published dataset, unless `out` was given."""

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
    if not isinstance(floors, Mapping | None):
        raise UsageError(f'floors is {floors!r}. Give each model\'s, as in {{"order": 0.88}}.')
    report_path("validation", opened, out)
    given = {"encoder": encoder and str(encoder), "batch_size": batch_size}
    flags = {name: value for name, value in given.items() if value is not None}
    flags |= make_request(opened, None, flags).schedule
    if max_tokens is not None:
        max_tokens = whole_number(max_tokens, "--max-tokens", 1)
    verification = verify(opened, progress=progress)
    for line in verification.unchecked:
        _log.warning("Not checked: %s", line)
    failures = [f"verify: {failure}" for failure in verification.failures[:_NAMED_FAILURES]]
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
    if verification.ok:
        plan = _with_floors(_PLANS[opened.manifest.row_type](opened, profile, flags), floors or {})
        earlier = None
        if against is not None:
            earlier = checks.read_earlier(Path(against), profile, plan.runs)
        body |= {"expectation": plan.expectation, "against": earlier and earlier["digest"]}
        test = read_split(opened, body["split"], _MOST_TEST_ROWS)
        with saved_work(opened, [profile, flags, body["hardware"]["torch"]]) as folder:
            body |= _run_plan(Runner(opened, test, folder, max_tokens, progress), plan, earlier)
        failures += checks.check_scores(body)
    body |= {"failures": failures, "seconds": round(time.monotonic() - started, 1)}
    summary = (
        f"Validation {'failed' if failures else 'passed'}, with the {profile} profile, "
        f"on {describe_hardware(body['hardware'])}. {body['expectation']}"
    ).strip()
    if balanced := opened.manifest.row_type == "entailment":
        summary += " Scores are balanced accuracy, on which any constant answer gets 50%."
    if body["planted"]:
        summary += " For planted, the same training had a copy of the rows that tells the labels."
    if body["pretrained"]:
        summary += f" The pretrained model is order with {SMALL_BERT}, and had more supervision."
    table = make_table(body, balanced=balanced)
    report = make_report(
        "validation", opened.digest, body, summary=summary, table=table, passed=not failures
    )
    return Validation(not failures, failures, report, save_report(report, opened, out))


def _with_floors(plan: Plan, floors: Mapping[str, float]) -> Plan:
    runs, expectation = dict(plan.runs), plan.expectation
    for name, value in floors.items():
        if name not in runs:
            raise unknown("model in --floor", name, runs)
        run, floor = runs[name], parse_value(float, value, f"--floor {name}", 0, 1)
        # A floor above chance says that this dataset is meant to be learned after all.
        ceiling = None if floor > 0.5 else run.ceiling
        runs[name] = replace(run, floor=floor, ceiling=ceiling, required=floor > 0.5)
        if floor != run.floor and (run.floor is not None or floor > 0.5):
            expectation = ""
    return replace(plan, runs=runs, expectation=expectation)


def _run_plan(runner: Runner, plan: Plan, earlier: dict[str, Any] | None) -> dict[str, Any]:
    """The scores, each with what is required of it."""

    def with_limits(score: Score, run: Run) -> Score:
        floor = run.floor
        if "not_run" in score:
            floor = floor if run.required else None
        elif floor is None:
            floor = checks.default_floor(checks.judged(score), len(runner.dataset.manifest.labels))
        return score | {"floor": floor, "ceiling": run.ceiling}

    models, planted = {}, {}
    for name, run in plan.runs.items():
        models[name] = score = with_limits(runner.model(name, run), run)
        if earlier:
            score["earlier"] = checks.compare(score, earlier["models"][name])
        if "not_run" not in score and score["floor"] < plan.telling_floor:
            planted[name] = runner.planted(name, run, plan.tell)
    control = runner.control(plan.runs[plan.control])
    if "not_run" not in control:
        control["ceiling"] = checks.control_ceiling(checks.judged(control), control["chance"])
    scores = {"models": models, "planted": planted, "control": control}
    if extra := plan.pretrained:
        scores["pretrained"] = with_limits(runner.optional("pretrained", extra), extra)
    return scores
