"""Where the time of a large build goes on one core, and how much of it only the driver can do.

python benchmarks/build_stages.py [ROWS]
"""

import functools
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import Any

import logicgen
from logicgen.dataset import shards
from logicgen.pipeline import candidates, languages, materialize, select, write

STAGES: dict[str, tuple[object, str]] = {
    "draw (both passes)": (candidates.CandidateSource, "draw"),
    "hash problems (both passes)": (languages.ClauseLanguage, "keys"),
    "decide": (languages.ClauseLanguage, "decide"),
    "certify": (languages.ClauseLanguage, "certify"),
    "verbalize": (languages.ClauseLanguage, "state"),
    "check a sample with python-sat": (materialize, "_spot_check"),
    "hash columns": (shards, "hash_columns"),
    "write Parquet": (shards, "write_parquet"),
}
TASKS = ((select, "scan"), (write, "_write"))


def clock(owner: object, name: str, seconds: Counter[str], account: str) -> None:
    function: Callable[..., Any] = getattr(owner, name)

    @functools.wraps(function)
    def timed(*arguments: Any) -> Any:
        start = time.perf_counter()
        result = function(*arguments)
        seconds[account] += time.perf_counter() - start  # type: ignore[assignment]
        return result

    is_static = isinstance(vars(owner)[name], staticmethod)
    setattr(owner, name, staticmethod(timed) if is_static else timed)


def main(folder: Path, rows: int) -> None:
    logicgen.build(train=100, validation=0, test=0, out=folder / "warm-up")
    seconds: Counter[str] = Counter()
    for stage, (owner, name) in STAGES.items():
        clock(owner, name, seconds, stage)
    for module, name in TASKS:
        clock(module, name, seconds, "tasks")
    start = time.perf_counter()
    train, validation, test = (rows * share // 13 for share in (10, 2, 1))
    logicgen.build(train=train, validation=validation, test=test, workers=1, out=folder / "sat")
    total, tasks = time.perf_counter() - start, seconds.pop("tasks")
    rest = {"the rest of the tasks": tasks - seconds.total(), "the driver alone": total - tasks}
    for stage, spent in {**seconds, **rest, "all": total}.items():
        print(f"{stage:32}{spent:7.2f} s {spent / total:6.1%}")
    print(f"The driver can keep about {tasks / (total - tasks):.0f} workers busy.")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        main(Path(temporary), int(sys.argv[1]) if sys.argv[1:] else 1_300_000)
