"""What `verify` asks of a trio of `scenarios`. `rows/theory_checks.py` judges each row."""

from collections.abc import Iterator, Sequence
from typing import Any

from ...rows.row_type import Row


def check_trio(rows: Sequence[Row], wording: Any) -> Iterator[str]:
    """Yield each promise that a trio breaks."""
    by_verdict = {row["verdict"]: row for row in rows}
    if by_verdict.keys() != {"entailed", "contradicted", "undetermined"}:
        return  # That is reported for every strategy.
    open_ = by_verdict.pop("undetermined")
    for row in by_verdict.values():
        if len(row["needed_rules"]) != row["tier"]:
            needs = len(row["needed_rules"])
            yield f"its tier is {row['tier']}, but its {row['verdict']} member needs {needs} rules"
    if {*open_["needed_rules"]} != {n for row in by_verdict.values() for n in row["needed_rules"]}:
        yield "the undetermined member does not list just the rules that the other two need"
    premises = [row["premise_formulas"] for row in rows]
    if len(set(map(len, premises))) > 1:
        yield "the members differ in their number of premises"
        return
    varying = [{*own} for own in zip(*premises, strict=True) if not own[0] == own[1] == own[2]]
    rules = {rule.formula for rule in wording.theory.rules}
    if len(varying) > 2 or not all(map(rules.isdisjoint, varying)):
        yield "the members differ in a rule, or in more than two facts"
