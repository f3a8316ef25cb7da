"""Whether the start of a trace gives its answer away, and how long traces are.

    python benchmarks/traces.py data/twins data/cases data/threshold data/rules data/relay

Needs scikit-learn and tokenizers. Each dataset has pairs or trios, and a test split.
"""

import argparse
import time
from collections import defaultdict
from pathlib import Path
from typing import Any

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

Rows = list[dict[str, Any]]
TASKS = {"entailment": "label", "three-way": "verdict"}
MOST_WORDS = 40


def whole_groups(folder: Path, count: int) -> Rows:
    """About `count` test rows, with each pair or trio together and named in `group`."""
    table = pq.read_table(sorted(folder.glob("data/test-*.parquet")))
    column, size = ("trio", 3) if "trio" in table.column_names else ("pair", 2)
    groups = pc.unique(table[column])
    chosen = groups.take(np.random.default_rng(0).permutation(len(groups))[: count // size])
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
    """A cut at a quarter of a short trace tells its length, which a model that writes it cannot
    know. So the last score cuts all of a group alike, where its shortest trace is cut."""
    words = [text.split() for text in texts]
    shortest: dict[str, int] = {}
    for row, own in zip(rows, words, strict=True):
        shortest[row["group"]] = min(len(own), shortest.get(row["group"], len(own)))
    starts = [own[: min(MOST_WORDS, len(own) // 4)] for own in words]
    alike = [own[: shortest[row["group"]] // 4] for row, own in zip(rows, starts, strict=True)]
    counts = [[str(len(own))] for own in starts]
    views = {"quarter": starts, "its word count alone": counts, "cut alike": alike}
    return ", ".join(f"{name} {score(rows, view, column)}" for name, view in views.items())


def print_lengths(rows: Rows, texts: list[str], tokenizer: Tokenizer) -> None:
    by_tier = defaultdict(list)
    for row, text, tokens in zip(rows, texts, tokenizer.encode_batch_fast(texts), strict=True):
        by_tier[row["tier"]].append((row["label"], len(text.split()), len(tokens)))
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
    arguments = parser.parse_args()
    tokenizer = Tokenizer.from_pretrained(arguments.tokenizer)
    for folder in arguments.datasets:
        rows, start = whole_groups(folder, arguments.rows), time.process_time()
        traces = [
            [logicgen.explain(row, folder, reasoning="search", task=task) for task in TASKS]
            for row in rows
        ]
        rate = len(rows) * len(TASKS) / (time.process_time() - start)
        print(f"{folder.name}: {len(rows)} rows, {rate:.0f} traces a CPU second")
        few = rows[: len(rows) // 60 * 6]
        told = [logicgen.explain(row, folder, reasoning="certificate") for row in few]
        print(f"  certificates of {len(few)} rows, by label: {leaks(few, told, 'label')}")
        for task, texts in zip(TASKS, map(list, zip(*traces, strict=True)), strict=True):
            # A pair has one entailed row, so only a trio balances the three verdicts.
            column = TASKS[task] if "trio" in rows[0] else "label"
            print(f"  {task}, by {column}: {leaks(rows, texts, column)}", flush=True)
            print_lengths(rows, texts, tokenizer)


if __name__ == "__main__":
    main()
