"""How the time of `logicgen.solve` grows with a chain of rules, core and proof included.

python benchmarks/long_chains.py
"""

import time
from collections.abc import Callable
from typing import Any

import logicgen

CHAINS: dict[str, Callable[[int], tuple[Any, Any]]] = {
    "clauses": lambda n: ([[1], *([-i, i + 1] for i in range(1, n + 1))], [n + 1]),
    "statements": lambda n: (["p0", *(f"p{i} → p{i + 1}" for i in range(n))], f"p{n}"),
    "rules about everyone": lambda n: (
        ["∀x p0(x)", "q(bo)", *(f"∀x (p{i}(x) → p{i + 1}(x))" for i in range(n))],
        f"p{n}(ann)",
    ),
}


def seconds(chain: Callable[[int], tuple[Any, Any]], rules: int) -> float:
    """The CPU time that it takes to solve a chain of so many rules."""
    premises, hypothesis = chain(rules)
    start = time.process_time()
    solution = logicgen.solve(premises, hypothesis, timeout=60)
    assert len(solution.core) == rules + 1
    return time.process_time() - start


if __name__ == "__main__":
    for name, chain in CHAINS.items():
        seconds(chain, 1)
        short, long = seconds(chain, 3_000), seconds(chain, 30_000)
        print(f"{name}: 3,000 rules {short:.2f} s, 30,000 {long:.2f} s, ratio {long / short:.1f}")
