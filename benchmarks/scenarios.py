"""The cost of 1,002 rows of `scenarios` on one core, and of verifying them.

python benchmarks/scenarios.py [--rules 25 2000] [--shapes layered chain]

A layered theory has rules with conditions, exceptions, disjunctions, relations and counts, over
five layers of predicates. In a chain, each fact has consequences under half of all the rules.
`scale.py scenarios --theory handbook` measures the growth with the number of rows.
"""

import argparse
import json
import random
import sys
import tempfile
from pathlib import Path

from processes import LOGICGEN, measure

MOST_SECONDS, MOST_VERIFYING = {25: 10, 2000: 60}, 3
LAYERS, CONTEXT = 5, 20
FORMS = {
    "{a}(x) & {b}(x) -> {c}(x)": 6,
    "{a}(x) -> {c}(x)": 4,
    "{a}(x) & ~{b}(x) -> {c}(x)": 4,
    "{a}(x) & {b}(x) -> ~{c}(x)": 3,
    "{a}(x) & {b}(x) -> {c}(x) | {d}(x)": 1,
    "exists y ({r}(x, y) & {a}(y)) -> {c}(x)": 1,
    "{a}(x) & {b}(x) -> exists<=2 y {r}(x, y)": 1,
}


def layered(rules: int) -> list[str]:
    rng, width, formulas = random.Random(0), max(4, rules // 6), dict[str, None]()
    while len(formulas) < rules:
        layer = rng.randrange(LAYERS - 1)
        a, b = (f"grade_{layer * width + n}" for n in rng.sample(range(width), 2))
        c, d = (f"grade_{(layer + 1) * width + n}" for n in rng.sample(range(width), 2))
        (form,) = rng.choices(list(FORMS), list(FORMS.values()))
        relation = f"meets_{rng.randrange(1 + width // 10)}"
        formulas[f"forall x ({form.format(a=a, b=b, c=c, d=d, r=relation)})"] = None
    return list(formulas)


def chain(rules: int) -> list[str]:
    return [f"forall x (grade_{n}(x) -> grade_{n + 1}(x))" for n in range(rules)]


def write_theory(file: Path, formulas: list[str]) -> None:
    relations = [[f"meets {n}", f"does not meet {n}", f"met {n} by"] for n in range(len(formulas))]
    lines = [
        'kind = "person"',
        f"adjectives = {json.dumps([f'grade-{n}' for n in range(len(formulas) + 1)])}",
        f"relations = {json.dumps(relations[: 1 + len(formulas) // 50])}",
        'names = { she = ["Ann", "Cleo", "Eve"], he = ["Bo", "Dev", "Finn"] }',
    ]
    for number, formula in enumerate(formulas, 1):
        text = f"Section {number} of the policy lays down, for all staff, that {formula}."
        lines += "[[rules]]", f'text = "{text}"', f'formula = "{formula}"'
    file.write_text("\n".join(lines), encoding="utf-8")


def main(folder: Path) -> None:
    shapes = {"layered": layered, "chain": chain}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rules", type=int, nargs="+", default=list(MOST_SECONDS))
    parser.add_argument("--shapes", choices=shapes, nargs="+", default=list(shapes))
    given, file, out, missed = parser.parse_args(), folder / "policy.toml", folder / "rows", False
    build = [*LOGICGEN, "build", "--strategy", "scenarios", "--workers", 1, "--overwrite"]
    build += ["--out", out, "--train", 0, "--validation", 0]
    measure(*build, "--theory", "handbook", "--test", 12)  # Compiles.
    print("theory    rules  shown  build: CPU s     MB  verify: CPU s  ratio")
    for shape in given.shapes:
        for rules in given.rules:
            write_theory(file, shapes[shape](rules))
            for shown in [rules] if rules < 100 else [rules, CONTEXT]:
                built = measure(*build, "--theory", file, "--test", 1002, "--context", shown)
                checked = measure(*LOGICGEN, "verify", out, "--workers", 1)
                ratio = checked.cpu_seconds / built.cpu_seconds
                print(
                    f"{shape:8} {rules:6,} {shown:6,} {built.cpu_seconds:13.1f} "
                    f"{built.megabytes:6.0f} {checked.cpu_seconds:14.1f} {ratio:6.2f}",
                    flush=True,
                )
                missed |= built.cpu_seconds > MOST_SECONDS.get(rules, 60) or ratio > MOST_VERIFYING
    if missed:
        sys.exit(f"The goals are {MOST_SECONDS} seconds, and a ratio of {MOST_VERIFYING}.")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        main(Path(temporary))
