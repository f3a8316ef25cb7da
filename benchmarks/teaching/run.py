"""One run: train a model as planned, and score each row."""

import random
import time
from pathlib import Path

import transformers

import logicgen
from logicgen.llm.prompts import load_prompt
from logicgen.tasks.three_way import TASK

from .decoder import Decoder
from .encoder import Encoder
from .outside import digest_of, half_of, read_sets
from .results import OWN_ROWS, REASONING, Plan, Prediction, Result
from .rows import Row
from .sources import open_source, stream_settings
from .training import Learner, prepare_device, size_of, steps_of, train, within_budget


def make_learner(plan: Plan) -> Learner:
    transformers.logging.disable_progress_bar()
    device = prepare_device()
    if plan.model not in REASONING:
        return Encoder(device)
    wording = logicgen.stream(**stream_settings(plan)).wording
    prompt = load_prompt(TASK, None, wording, bare=plan.model == "bare")

    def pose(row: Row) -> str:
        return prompt.render({"premises": row.premises, "hypothesis": row.hypothesis})

    return Decoder(device, pose, reasons=plan.model == "worked")


def chosen(rows: list[Row], half: str, sample: int | None) -> list[int]:
    """The places of the rows to score, which are the same in every run."""
    places = [n for n, row in enumerate(rows) if half in (half_of(row.group), "both")]
    random.Random(0).shuffle(places)
    return sorted(places[:sample])


def predictions(learner: Learner, rows: list[Row], places: list[int]) -> list[Prediction]:
    return [
        Prediction(
            row=n,
            group=digest_of(rows[n].group),
            half=half_of(rows[n].group),
            kind=rows[n].kind,
            verdict=rows[n].verdict,
            scores=[round(score, 4) for score in scores],
        )
        for n, scores in zip(places, learner.predict([rows[n] for n in places]), strict=True)
    ]


def run(plan: Plan, folder: Path) -> Result:
    start = time.process_time()
    sets = read_sets(folder)
    source = open_source(plan, folder)
    learner = make_learner(plan)
    steps = []
    if plan.budget:
        trios = within_budget(learner, source.trios, plan.budget)
        steps = steps_of(trios, plan.seed, plan.scatter)
        train(learner, steps)
        sets[OWN_ROWS] = source.held_out
    scored = {}
    for name, rows in sets.items():
        places = chosen(rows, "both" if name == OWN_ROWS else plan.half, plan.sample)
        scored[name] = predictions(learner, rows, places)
    return Result(
        plan=plan,
        rows=sum(map(len, steps)),
        tokens=sum(map(size_of, steps)),
        steps=len(steps),
        cpu_minutes=round((time.process_time() - start) / 60, 1),
        predictions=scored,
    )
