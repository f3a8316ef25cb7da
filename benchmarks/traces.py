"""Whether the start of an explanation gives its answer away, how long it is, and how fast.

    python benchmarks/traces.py data/sat data/arguments data/rules data/relay

Needs scikit-learn and tokenizers. Each dataset has a test split.
"""

import argparse
import functools
import time
from collections import defaultdict
from pathlib import Path
from typing import Any, get_args

import numpy as np
import pyarrow.compute as pc
import pyarrow.parquet as pq
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import balanced_accuracy_score
from sklearn.model_selection import GroupKFold, cross_val_predict
from sklearn.pipeline import make_pipeline
from tokenizers import Tokenizer

import logicgen
from logicgen.explanations.trace import ReasoningName, TaskName

Rows = list[dict[str, Any]]
GROUP_SIZES = {"trio": 3, "pair": 2, "id": 1}
FIRST_WORDS = (1, 8, 16)
MOST_WORDS = 40


def whole_groups(folder: Path, count: int) -> Rows:
    """About `count` test rows, with each pair or trio together and named in `group`."""
    table = pq.read_table(sorted(folder.glob("data/test-*.parquet")))
    column = next(name for name in GROUP_SIZES if name in table.column_names)
    groups = pc.unique(table[column])
    order = np.random.default_rng(0).permutation(len(groups))
    chosen = groups.take(order[: count // GROUP_SIZES[column]])
    table = table.filter(pc.is_in(table[column], chosen)).sort_by(column)
    return [row | {"group": row[column]} for row in table.to_pylist()]


def score(rows: Rows, starts: list[list[str]], column: str) -> str:
    """Balanced accuracy over five folds, of a logistic regression on words and pairs of words."""
    answers = [row[column] for row in rows]
    model = make_pipeline(
        CountVectorizer(ngram_range=(1, 2), token_pattern=r"\w+|[^\w\s]", min_df=3),
        LogisticRegression(class_weight="balanced", max_iter=1000),
    )
    texts, groups = list(map(" ".join, starts)), [row["group"] for row in rows]
    guesses = cross_val_predict(model, texts, answers, groups=groups, cv=GroupKFold(5))
    return f"{balanced_accuracy_score(answers, guesses):.1%}"


def leaks(rows: Rows, texts: list[str], column: str) -> str:
    """The scores of the opening, of the first few words, and of the first quarter.

    The opening is the first line. For formulas, it says what is known and what is asked.
    Where a quarter ends tells the length of the text, which a model that writes it cannot know.
    So the rows of a pair or a trio are also cut alike, at a quarter of the shortest.
    """
    words = [text.split() for text in texts]
    views = {"opening": [text.partition("\n")[0].split() for text in texts]}
    views |= {f"first {count}": [own[:count] for own in words] for count in FIRST_WORDS}
    views["quarter"] = [own[: min(MOST_WORDS, len(own) // 4)] for own in words]
    shortest: dict[str, int] = {}
    for row, own in zip(rows, views["quarter"], strict=True):
        shortest[row["group"]] = min(len(own), shortest.get(row["group"], len(own)))
    if len(shortest) < len(rows):
        pairs = zip(rows, words, strict=True)
        views["cut alike"] = [own[: shortest[row["group"]]] for row, own in pairs]
    return ", ".join(f"{name} {score(rows, view, column)}" for name, view in views.items())


def print_lengths(rows: Rows, texts: list[str], tokenizer: Tokenizer) -> None:
    by_tier, by_verdict = defaultdict(list), defaultdict(list)
    for row, text, tokens in zip(rows, texts, tokenizer.encode_batch_fast(texts), strict=True):
        by_tier[row["tier"]].append((row["label"], len(text.split()), len(tokens)))
        by_verdict[row["verdict"]].append(len(text.split()))
    means = ", ".join(f"{name} {np.mean(own):.0f}" for name, own in sorted(by_verdict.items()))
    opening = np.mean([len(text.partition("\n")[0].split()) for text in texts])
    mean = np.mean([len(text.split()) for text in texts])
    print(f"    mean words {mean:.0f}: {means}; of the opening {opening:.0f}")
    for tier, found in sorted(by_tier.items()):
        labels, words, tokens = np.array(found).T
        yes, no = (
            f"{np.median(words[own]):.0f} words, {np.median(tokens[own]):.0f} tokens"
            for own in (labels == 1, labels == 0)
        )
        print(f"    tier {tier}: median yes {yes}; no {no}; most {tokens.max()} tokens")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("datasets", type=Path, nargs="+")
    parser.add_argument("--rows", type=int, default=3000)
    parser.add_argument("--tokenizer", default="openai-community/gpt2")
    reasonings = get_args(ReasoningName)
    parser.add_argument("--reasoning", nargs="+", choices=reasonings, default=reasonings)
    arguments = parser.parse_args()
    tokenizer = Tokenizer.from_pretrained(arguments.tokenizer)
    for folder in arguments.datasets:
        rows = whole_groups(folder, arguments.rows)
        # These are the default task of the dataset's chats, and the column that answers it.
        task: TaskName = "three-way" if "trio" in rows[0] else "entailment"
        column = "verdict" if task == "three-way" else "label"
        print(f"{folder.name}: {len(rows)} rows, task {task}, guessing the {column}")
        for name in arguments.reasoning:
            explain = functools.partial(
                logicgen.explain, manifest=folder, task=task, reasoning=name
            )
            list(map(explain, rows[:20]))  # This loads the compiled code.
            start = time.process_time()
            texts = list(map(explain, rows))
            rate = len(rows) / (time.process_time() - start)
            print(f"  {name}: {rate:.0f} a CPU second; {leaks(rows, texts, column)}", flush=True)
            print_lengths(rows, texts, tokenizer)


if __name__ == "__main__":
    main()
