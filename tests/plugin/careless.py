"""A plugin with a column of its own, which makes the mistake that it is asked to."""

import random
from dataclasses import dataclass

import pyarrow as pa

from logicgen.strategies import Column, Problem, from_function


@dataclass(frozen=True)
class Options:
    mistake: str = "none"


def draw(rng, options, vocab_size):
    if options.mistake == "give-up":
        return None
    first, second, third = rng.sample(range(1, vocab_size + 1), 3)
    goal = rng.choice([first, third])
    if options.mistake == "raise":
        raise KeyError(first)
    premise = {
        "none": [second, -third],
        "zero": [0],
        "beyond": [vocab_size + 1],
        "empty": [],
        "long": [second] * 33,
        "global-order": random.sample([second, -third], 2),
        "global-random": [second, random.randint(1, vocab_size)],
    }[options.mistake]
    return Problem([[first], premise], [goal], columns={"goal": goal})


def check(rows, wording):
    if rows[0]["hypothesis_clause"] != [rows[0]["goal"]]:
        yield "goal is not the hypothesis"


STRATEGY = from_function(
    draw,
    name="careless",
    summary="Two premises.",
    options=Options,
    columns=(Column("goal", pa.int32(), "The atom asked about."),),
    check=check,
)
