"""One run: train a model as planned, and score each row."""

import time
from pathlib import Path

import transformers

from .encoder import Encoder
from .outside import digest_of, half_of, read_sets
from .results import OWN_ROWS, Plan, Prediction, Result
from .rows import Row
from .sources import open_source
from .training import Learner, prepare_device, size_of, steps_of, train, within_budget


def predictions(learner: Learner, rows: list[Row]) -> list[Prediction]:
    return [
        Prediction(
            row=number,
            group=digest_of(row.group),
            half=half_of(row.group),
            kind=row.kind,
            verdict=row.verdict,
            scores=[round(score, 4) for score in scores],
        )
        for number, (row, scores) in enumerate(zip(rows, learner.predict(rows), strict=True))
    ]


def run(plan: Plan, folder: Path) -> Result:
    start = time.process_time()
    sets = read_sets(folder)
    source = open_source(plan.source, plan.settings, plan.seed, folder)
    transformers.logging.disable_progress_bar()
    learner = Encoder(prepare_device())
    steps = []
    if plan.budget:
        trios = within_budget(learner, source.trios, plan.budget)
        steps = steps_of(trios, plan.seed, plan.scatter)
        train(learner, steps)
        sets[OWN_ROWS] = source.held_out
    scored = {name: predictions(learner, rows) for name, rows in sets.items()}
    return Result(
        plan=plan,
        rows=sum(map(len, steps)),
        tokens=sum(map(size_of, steps)),
        steps=len(steps),
        cpu_minutes=round((time.process_time() - start) / 60, 1),
        predictions=scored,
    )
