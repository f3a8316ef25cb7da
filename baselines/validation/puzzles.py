"""What the gate can ask of puzzles. They have no label, so the baseline models do not apply."""

from collections import Counter
from typing import Any

import numpy as np

from logicgen.dataset.reader import Dataset
from logicgen.llm.reward import reward
from logicgen.metrics import share, units_of
from logicgen.puzzle import Puzzle, answer_of
from logicgen.tasks.puzzle import names_of

from ..data import read_rows, splits_of

NOT_RUN = (
    "The baseline models and their controls were not run: they choose a label, and a puzzle has "
    "none. The stored answers and three that need no reasoning were graded as replies are."
)
_CEILING = 0.5


def grade_answers(dataset: Dataset, split: str, limit: int) -> dict[str, Any]:
    """The score of each way to answer, with its limits."""
    test = read_rows(dataset, [split], limit=limit)
    puzzles = list(map(Puzzle.from_row, test.to_pylist()))
    trained = read_rows(dataset, splits_of(dataset, "train"), ["answer"], limit)
    ((commonest, _),) = Counter(trained["answer"].to_pylist()).most_common(1)
    answers, names = test["answer"].to_pylist(), [answer_of(names_of(each)) for each in puzzles]

    def score(said: list[str]) -> dict[str, Any]:
        replies = [f"Answer: {text}" for text in said]
        rewards = reward(replies, task="puzzle", answer=answers, names=names)
        mean, interval = share(np.array(rewards), units_of(test))
        figures = {"rows": len(test), "metric": "accuracy", "accuracy": mean, "interval": interval}
        return figures | {"read": 1.0, "floor": 0.0, "ceiling": _CEILING + mean - interval[0]}

    return {
        "stored answers": score(answers) | {"floor": 1.0, "ceiling": None},
        "guess (naming everyone)": score(names),
        "guess (naming no one)": score(["none"] * len(test)),
        "guess (the commonest answer in train)": score([commonest] * len(test)),
    }
