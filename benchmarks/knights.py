"""How `knights` grows, and what gives away a person's kind.

python benchmarks/knights.py sizes|tells
"""

import re
import statistics
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from typing import Any

import numpy as np
from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression

import logicgen

# People, width and puzzles.
SIZES = [(4, 2, 99), (8, 3, 99), (16, 5, 99), (24, 7, 49), (32, 7, 25), (40, 7, 25), (64, 8, 5)]
TELLS = [(4, 2, 4000), (8, 3, 2000), *((16, width, 1500) for width in range(1, 9))]
NAME = re.compile(r"[A-Z][a-z]+")


def puzzles(people: int, width: int, count: int) -> list[dict[str, Any]]:
    with tempfile.TemporaryDirectory() as folder:
        sizes: dict[str, Any] = {"train": count, "validation": 0, "test": 0, "workers": 1}
        logicgen.build("knights", people=people, width=width, **sizes, out=f"{folder}/out")
        return logicgen.open_dataset(f"{folder}/out").read("train").to_pylist()


def sizes() -> None:
    puzzles(3, 2, 1)
    for people, width, count in SIZES:
        start = time.process_time()
        rows = puzzles(people, width, count)
        seconds = (time.process_time() - start) / count
        words = max(len(" ".join([*row["premises"], row["question"]]).split()) for row in rows)
        decisions = statistics.median(row["decisions"] for row in rows)
        print(f"{people} people, width {width}: at most {words} words, ", end="")
        print(f"median decisions {decisions:,}, {seconds:.3f} s a puzzle", flush=True)


def people_of(row: dict[str, Any]) -> Iterator[tuple[Counter[str], bool]]:
    """Each person's claim, place and mentions by slot and claim, and that person's kind."""
    features: dict[str, Counter[str]] = {}
    for place, formula in enumerate(row["premise_formulas"]):
        features.setdefault(NAME.findall(formula)[0], Counter())[f"place {place}"] = 1
        for slot, name in enumerate(NAME.findall(formula)):
            slot = min(slot, 1) if "#" in formula else slot
            features.setdefault(name, Counter())[f"{slot} in {NAME.sub('_', formula)}"] += 1
    return ((counts, name in row["solution"]) for name, counts in features.items())


def tells() -> None:
    for people, width, count in TELLS:
        rows = puzzles(people, width, count)
        features, kinds = zip(*(each for row in rows for each in people_of(row)), strict=True)
        x, y, cut = DictVectorizer().fit_transform(features), np.array(kinds), people * count // 2
        score = (
            LogisticRegression(C=0.3, max_iter=500).fit(x[:cut], y[:cut]).score(x[cut:], y[cut:])
        )
        knights = np.array([len(row["solution"]) for row in rows])
        print(
            f"{people} people, width {width}: a person's kind {100 * score:.1f}%; "
            f"knights {knights.mean():.2f} ± {knights.std():.2f}, by chance {people / 2} ± "
            f"{people**0.5 / 2:.2f}; all alike {np.isin(knights, (0, people)).sum()}, by chance "
            f"{2 * count / 2**people:.2f}",
            flush=True,
        )


if __name__ == "__main__":
    {"sizes": sizes, "tells": tells}[sys.argv[1]]()
