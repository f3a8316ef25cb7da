"""Write rows of reasoning-core as JSON Lines, for `benchmarks/transfer.py` to train on.

    pip install reasoning-core==0.5.0
    python benchmarks/reasoning_core_rows.py multistep_nli 6600 > reasoning-core.jsonl

Each three rows have one of each verdict. The older task logic_nli needs the prover Vampire, which
reasoning-core downloads, and we have not run it.
"""

import argparse
import json
import random

import reasoning_core

VERDICTS = {"Yes": "entailed", "No": "contradicted", "Maybe": "undetermined"}
ROWS_IN_A_BATCH = 300


def main(name: str, rows: int) -> None:
    random.seed(0)
    task = reasoning_core.get_task(name)
    for done in range(0, rows, ROWS_IN_A_BATCH):
        batch = task.generate_balanced_batch(min(ROWS_IN_A_BATCH, rows - done))
        piles = [[entry for entry in batch if entry.answer == answer] for answer in VERDICTS]
        for three in zip(*piles, strict=False):
            for entry in three:
                text = entry.metadata.payload
                row = {"premises": text["premise"].splitlines(), "hypothesis": text["hypothesis"]}
                print(json.dumps(row | {"verdict": VERDICTS[entry.answer]}))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("task", choices=["multistep_nli", "logic_nli"])
    parser.add_argument("rows", type=int)
    options = parser.parse_args()
    main(options.task, options.rows)
