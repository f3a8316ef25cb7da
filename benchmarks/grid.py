"""`grid`: what each size is like, and what the look of the clues says about the solution.

python benchmarks/grid.py sizes
python benchmarks/grid.py tells DIR

DIR is a dataset of grids. The statements are read from its formulas, and judged by its solutions.
"""

import itertools
import math
import re
import sys
import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from operator import itemgetter
from statistics import mean, median_low
from typing import Any

import logicgen
from logicgen.rows.puzzle_formulas import holds, read

SIZES = [
    (3, 2, "0-100", 200),
    (5, 4, "0-100", 200),
    (10, 8, "0", 20),
    (7, 4, "200-1000", 20),
    (8, 5, "1000-4000", 10),
    (10, 6, "1000-4000", 5),
    (10, 4, "10000-40000", 5),
]
Trial = tuple[str, bool, float]
"""A guess, whether it was right, and its chance of being right if the puzzle gave nothing away."""

# red = 2, red ≠ tea, red < tea, next(red, tea) or between(red, tea, Ada)
STATEMENT = re.compile(r"\w+\([^()]+\)|[\w'-]+ [=≠<] [\w'-]+")
NAME = re.compile(r"[\w'-]+")
Guess = Callable[[Sequence[bool]], bool]
"""A claim about which parts of a clue are true."""
CLUES: dict[str, Guess] = {
    "⊕": lambda case: sum(case) == 1,
    "#": lambda case: sum(case) == 2,
    "→": lambda case: case[1] or not case[0],
}


def trials(row: Mapping[str, Any]) -> Iterator[Trial]:
    places = {name: int(place) for name, _, place in map(str.split, row["solution"])}
    first_clue, chance = 1 + row["attributes"], 1 / row["tier"]
    lists = [NAME.findall(rule)[:-2] for rule in row["premise_formulas"][1:first_clue]]
    attribute = {name: number for number, names in enumerate(lists) for name in names}
    for names in lists:
        for place, name in enumerate(names, 1):
            yield "A value's place is its place in the list", places[name] == place, chance

    for sentence, formula in zip(row["premises"], row["premise_formulas"], strict=True):
        if formula.startswith(("⊤", "{")):
            continue
        statements = STATEMENT.findall(formula)
        if len(statements) > 1:
            truths = [holds(read(each), places) for each in statements]
            yield from parts_trials(formula, statements, truths, row["tier"])
        for statement in statements:
            names = [name for name in NAME.findall(statement) if name in places]
            for one, other in itertools.combinations(names, 2):
                if attribute[one] != attribute[other]:
                    is_right = places[one] == places[other]
                    yield "Two values in one statement share a place", is_right, chance
                    if statement != formula:
                        implied = chance_of_sharing(formula, statements, statement, row["tier"])
                        yield "The same, in a part of a longer clue", is_right, implied
        said = [name for name in NAME.findall(sentence.replace("'s", "")) if name in places]
        if len(said) > 1 and places[said[0]] != places[said[1]]:
            yield (
                "A clue's first value is before its second",
                places[said[0]] < places[said[1]],
                0.5,
            )


def prior(statement: str, items: int) -> float:
    """The chance that a part of a clue holds if its values are placed at random."""
    if statement.startswith("next"):
        return 2 * (items - 1) / items**2
    return (items - 1) / (2 * items) if "<" in statement else 1 / items


def chance_of(guess: Guess, formula: str, parts: list[str], items: int) -> float:
    """What the clue itself implies, if its parts are otherwise independent."""
    fits = next(fits for sign, fits in CLUES.items() if sign in formula)
    priors = [prior(part, items) for part in parts]
    weights = {
        case: math.prod(p if is_true else 1 - p for p, is_true in zip(priors, case, strict=True))
        for case in filter(fits, itertools.product((False, True), repeat=len(parts)))
    }
    return sum(weights[case] for case in filter(guess, weights)) / sum(weights.values())


def chance_of_sharing(formula: str, parts: list[str], part: str, items: int) -> float:
    """Two values of a "before" or a "next to" can share a place only if that part is false."""
    true = chance_of(itemgetter(parts.index(part)), formula, parts, items)
    return true if " = " in part else (1 - true) / (1 - prior(part, items)) / items


def parts_trials(formula: str, parts: list[str], truths: list[bool], items: int) -> Iterator[Trial]:
    def trial(name: str, guess: Guess) -> Trial:
        return name, guess(truths), chance_of(guess, formula, parts, items)

    for number, part in enumerate(parts):
        if " = " in part:
            yield trial("A part that gives a place or a match is true", itemgetter(number))
    if "→" in formula:
        yield trial('The "if" of an if-then is true', itemgetter(0))
        yield trial('Its "then" is true', itemgetter(1))
        yield trial("Its converse is true", lambda case: case[0] or not case[1])
    else:
        name = "an either-or" if "⊕" in formula else 'an "exactly two"'
        yield trial(f"The first part of {name} is true", itemgetter(0))


def tells(rows: Iterable[Mapping[str, Any]]) -> dict[str, tuple[int, float, float]]:
    """For each guess, its number of trials, the share that were right, and the share by chance."""
    by_guess = defaultdict(list)
    for guess, is_right, chance in itertools.chain.from_iterable(map(trials, rows)):
        by_guess[guess].append((is_right, chance))
    return {
        guess: (len(each), mean(right for right, _ in each), mean(chance for _, chance in each))
        for guess, each in sorted(by_guess.items())
    }


def print_tells(folder: str) -> None:
    rows = logicgen.open_dataset(folder).read("train").to_pylist()
    print("| Guess | Trials | Right | Chance |\n|---|---:|---:|---:|")
    for guess, (count, right, chance) in tells(rows).items():
        print(f"| {guess} | {count:,} | {100 * right:.1f} | {100 * chance:.1f} |")


def print_sizes() -> None:
    """Medians, and the CPU seconds for each row that is kept, with no files written."""
    logicgen.preview("grid")
    print("| Items | Attributes | `--decisions` | Rows | Clues | Words | `decisions` | Seconds |")
    for items, attributes, wanted, count in SIZES:
        start = time.process_time()
        size: dict[str, Any] = {"items": items, "attributes": attributes, "decisions": wanted}
        rows = logicgen.preview("grid", rows=count, **size).rows
        seconds = (time.process_time() - start) / count
        figures = (
            median_low(len(row["premises"]) - 1 - attributes for row in rows),
            median_low(len(" ".join([*row["premises"], row["question"]]).split()) for row in rows),
            median_low(row["decisions"] for row in rows),
        )
        cells = [*size.values(), count, *(f"{each:,}" for each in figures), f"{seconds:.2g}"]
        print("|", " | ".join(map(str, cells)), "|", flush=True)


if __name__ == "__main__":
    if sys.argv[1] == "tells":
        print_tells(sys.argv[2])
    else:
        print_sizes()
