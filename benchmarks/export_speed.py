"""How much faster `export` writes chats on all cores than on one, and that the bytes are the same.

python benchmarks/export_speed.py [--strategy rules] [--rows 30000] [--workers N]

Run it on a quiet machine, since it compares wall times.
"""

import argparse
import os
import sys
import tempfile
from pathlib import Path

from processes import LOGICGEN, measure

from logicgen.files import hash_file


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--strategy", default="rules")
    parser.add_argument("--rows", type=int, default=30_000)
    parser.add_argument("--workers", type=int, default=os.cpu_count())
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        folder, sizes = Path(name), ["--train", args.rows, "--validation", 0, "--test", 0]
        measure(*LOGICGEN, "build", "--strategy", args.strategy, *sizes, "--out", folder / "data")
        export = [*LOGICGEN, "export", folder / "data", "--format", "chat"]
        measure(*export, "--limit", 60, "--out", folder / "compiles.jsonl")
        seconds, hashes = list[float](), set[str]()
        for workers in (1, args.workers):
            out = folder / f"{len(seconds)}.jsonl"
            cost = measure(*export, "--workers", workers, "--out", out)
            seconds.append(cost.seconds)
            hashes.add(hash_file(out))
            print(
                f"--workers {workers}: {cost.seconds:.1f} s, {args.rows / cost.seconds:,.0f} chats "
                f"a second, {cost.megabytes:,.0f} MB in the largest process"
            )
    print(f"{seconds[0] / seconds[1]:.2f} times as fast on {args.workers} cores")
    if len(hashes) > 1:
        sys.exit("The two files differ.")


if __name__ == "__main__":
    main()
