"""`logicgen verify` against the build, as whole processes with one worker, in one run.

python benchmarks/verify_speed.py [sat twins rules relay threshold]

Hold it to one core, as with `taskset -c 0`. `sat` has 1.3 million rows, and the rest a default.
"""

import sys
import tempfile
from pathlib import Path

from processes import LOGICGEN, measure, sizes

GOALS = {"sat": 3, "twins": 3, "rules": 5, "relay": 5, "threshold": 5}


def main(folder: Path, names: list[str]) -> None:
    for name in names:
        build = (*LOGICGEN, "build", "--strategy", name, "--workers", 1, "--overwrite")
        verify = (*LOGICGEN, "verify", folder, "--workers", 1)
        measure(*build, "--out", folder, "--train", 0, "--validation", 0, "--test", 600)
        measure(*verify)  # These two compile what the next two need.
        built = measure(*build, "--out", folder, *(sizes(1_300_000) if name == "sat" else ()))
        checked = measure(*verify)
        print(
            f"{name}: build {built.cpu_seconds:.1f} CPU s and {built.megabytes:.0f} MB, "
            f"verify {checked.cpu_seconds:.1f} and {checked.megabytes:.0f}: "
            f"{checked.cpu_seconds / built.cpu_seconds:.1f} times (goal: {GOALS.get(name)})",
            flush=True,
        )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        main(Path(temporary) / "data", sys.argv[1:] or list(GOALS))
