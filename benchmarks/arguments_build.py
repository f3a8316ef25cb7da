"""The speed of the default `arguments` build on one core, and what its counts of words give away.

python benchmarks/arguments_build.py [DIR]

It builds into DIR, if that is given, and keeps the dataset. The probe is stronger than the audit's
bag of words: boosted trees see the counts of each logical word in the premises and in the
hypothesis, so they can combine the two. Needs the extra `audit`.
"""

import sys
import tempfile
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from processes import LOGICGEN, measure
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.feature_extraction.text import CountVectorizer

import logicgen

LEAST_RATE, MOST_WORDS, MOST_ACCURACY, TRAINING_ROWS = 5_000, 60, 38, 60_000
LOGICAL_WORDS = (
    "all every each any anyone anything everyone everything no none nothing not cannot some least "
    "most exactly there certain other if only unless or either neither nor both and but by"
)


def counts_of(rows: pa.Table) -> np.ndarray:
    """The first two columns are the words of the premises and of the hypothesis."""
    counter = CountVectorizer(vocabulary=LOGICAL_WORDS.split())
    sides = pc.binary_join(rows["premises"], " "), rows["hypothesis"]
    lengths = [pc.list_value_length(each) for each in map(pc.ascii_split_whitespace, sides)]
    lengths.append(pc.list_value_length(rows["premises"]))
    return np.column_stack([*lengths, *(counter.transform(s.to_pylist()).toarray() for s in sides)])


def main(folder: Path) -> None:
    build = (*LOGICGEN, "build", "--strategy", "arguments", "--workers", 1, "--overwrite", "--out")
    measure(*build, folder, "--train", 30, "--validation", 0, "--test", 0)  # Compiles.
    cost, dataset = measure(*build, folder), logicgen.open_dataset(folder)
    rate = sum(split.rows for split in dataset.manifest.splits.values()) / cost.cpu_seconds
    print(
        f"{rate:,.0f} rows a CPU second, in {cost.cpu_seconds:.0f} s and {cost.megabytes:.0f} MB."
    )

    train, test = dataset.read("train").slice(0, TRAINING_ROWS), dataset.read("test")
    trees = HistGradientBoostingClassifier(random_state=0)
    trees.fit(counts_of(train), train["verdict"].to_pylist())
    counts = counts_of(test)
    words = counts[:, :2].sum(axis=1).mean()
    accuracy = 100 * trees.score(counts, test["verdict"].to_pylist())
    print(f"A row has {words:.1f} words. Trees on their counts score {accuracy:.1f}.")
    if rate < LEAST_RATE or words >= MOST_WORDS or accuracy > MOST_ACCURACY:
        sys.exit(f"The goals are {LEAST_RATE:,} rows, under {MOST_WORDS} and {MOST_ACCURACY}.")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        main(Path(sys.argv[1]) if sys.argv[1:] else Path(temporary, "arguments"))
