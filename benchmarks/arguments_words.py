"""What the counts of words give away in a dataset of `arguments`.

python benchmarks/arguments_words.py DIR

The probe is stronger than the audit's bag of words: boosted trees see the counts of each logical
word in the premises and in the hypothesis, so they can combine the two. Needs the extra `audit`.
"""

import sys

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.feature_extraction.text import CountVectorizer

import logicgen

MOST_WORDS, MOST_ACCURACY, TRAINING_ROWS = 60, 38, 60_000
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


def main(folder: str) -> None:
    dataset = logicgen.open_dataset(folder)
    train, test = dataset.read("train").slice(0, TRAINING_ROWS), dataset.read("test")
    trees = HistGradientBoostingClassifier(random_state=0)
    trees.fit(counts_of(train), train["verdict"].to_pylist())
    counts = counts_of(test)
    words = counts[:, :2].sum(axis=1).mean()
    accuracy = 100 * trees.score(counts, test["verdict"].to_pylist())
    print(f"A row has {words:.1f} words. Trees on their counts score {accuracy:.1f}.")
    if words >= MOST_WORDS or accuracy > MOST_ACCURACY:
        sys.exit(f"The goals are under {MOST_WORDS} words and a score of at most {MOST_ACCURACY}.")


if __name__ == "__main__":
    main(sys.argv[1]) if len(sys.argv) == 2 else sys.exit(__doc__)
