"""Train nn and ntn on the worlds that Bowman et al. (2015) published.

    python benchmarks/join_table.py DIR

DIR holds train_N.tsv, test_N.tsv and underivable_N.tsv from the authors' repository,
sleepinyourhat/vector-entailment. A line is a relation's symbol, then the two terms.
"""

import sys
from pathlib import Path

import pyarrow as pa
import torch
from logicgen.baselines.models.relation import NN, NTN
from logicgen.baselines.options import ComparisonOptions
from logicgen.baselines.training.loop import fit, score

from logicgen.logic.natural_logic import RELATIONS, SYMBOLS

SPLITS = ("test", "underivable", "train")


def read_rows(path: Path) -> pa.Table:
    symbols, lefts, rights = zip(
        *(line.split("\t")[:3] for line in path.read_text("utf-8").splitlines()), strict=True
    )
    return pa.table({"left": lefts, "right": rights, "label": [SYMBOLS.index(s) for s in symbols]})


def accuracies(kind: type[NN], splits: dict[str, pa.Table]) -> list[float]:
    torch.manual_seed(0)
    model = kind.for_rows(ComparisonOptions(), splits, RELATIONS)
    examples = {name: model.read(rows, name) for name, rows in splits.items()}
    fit(model, examples["train"], None, model.default_schedule())
    hits = (model.predict(score(model, each)) == each.labels for each in examples.values())
    return [100 * each.double().mean().item() for each in hits]


def main(folder: Path) -> None:
    worlds = sorted(file.stem.removeprefix("train_") for file in folder.glob("train_*.tsv"))
    if not worlds:
        sys.exit(f"{folder} has no file named train_N.tsv.\n\n{__doc__}")
    print("model", "world", *SPLITS, sep="\t")
    for kind in (NTN, NN):
        results = []
        for world in worlds:
            splits = {name: read_rows(folder / f"{name}_{world}.tsv") for name in SPLITS}
            results.append(accuracies(kind, splits))
            print(kind.__name__, world, *(f"{value:.2f}" for value in results[-1]), sep="\t")
        runs = torch.tensor(results)
        figures = zip(runs.mean(0), runs.std(0) / len(worlds) ** 0.5, strict=True)
        print(kind.__name__, "mean", *(f"{m:.2f} ± {e:.2f}" for m, e in figures), sep="\t")


if __name__ == "__main__":
    main(Path(sys.argv[1])) if len(sys.argv) == 2 else sys.exit(__doc__)
