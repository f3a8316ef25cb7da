"""What lazy policies score on `missing`, `conflict` and `translate`, beside the floor of `score`.

python benchmarks/open_questions.py DIR [DIR …]

It poses each dataset's test split, and learns the commonest shapes from its train split. A policy
that draws at random answers each question five times. It fails if the 95% interval of a policy's
score lies above the floor.
"""

import runpy
import sys
from pathlib import Path

from logicgen.metrics import wilson
from logicgen.sources import open_dataset

POLICIES = runpy.run_path(str(Path(__file__).parents[1] / "tests/support/lazy_policies.py"))
TRIES = {"missing": 5, "conflict": 5, "translate": 1}


def main() -> bool:
    is_beaten = False
    for dataset in map(open_dataset, sys.argv[1:]):
        for task, tries in TRIES.items():
            count, floor, scores = POLICIES["lazy_scores"](task, dataset, tries=tries)
            rows = dataset.manifest.splits["test"].rows
            print(f"{dataset.path}, {task}: {count:,} of {rows:,} rows, floor {floor:.1%}")
            for policy, score in scores.items():
                print(f"{score:8.1%}  {policy}")
            is_beaten |= wilson(max(scores.values()) * count, count)[0] > floor
    return is_beaten


if __name__ == "__main__":
    sys.exit(main())
