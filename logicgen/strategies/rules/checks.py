"""What `verify` asks of a trio of `rules` or `relay`. It shares no code with their samplers."""

from collections import Counter
from collections.abc import Iterator, Sequence

from ...rows.formula_shapes import formula_of
from ...rows.row_type import Row
from .chaining import Chain, Trio
from .column_checks import check_form, check_near_miss, check_steps


def check_relay(rows: Sequence[Row], wording: object) -> Iterator[str]:
    """Yield each promise that a trio breaks. Its certificates are checked elsewhere."""
    yield from _differences(rows)
    for row in (row for row in rows if row["verdict"] == "entailed"):
        alone = Trio([row])
        yield from _check_tier(row, Chain(alone, alone.members[0]))


def check_rules(rows: Sequence[Row], wording: object) -> Iterator[str]:
    """As `check_relay`, and also each fault in the columns that only `rules` has."""
    yield from _differences(rows)
    trio = Trio(rows)
    for row, lines in zip(rows, trio.members, strict=True):
        chain, is_open = Chain(trio, lines), row["verdict"] == "undetermined"
        if row["verdict"] == "entailed":
            yield from _check_tier(row, chain)
        yield from check_form(row["hypothesis_form"], trio.hypothesis)
        if row["steps"] != [] if is_open else row["near_miss"] is not None:
            yield "an undetermined row has no steps, and any other has no near miss"
        elif is_open:
            yield from check_near_miss(row["near_miss"], chain)
        else:
            yield from check_steps(row["steps"], chain)


def _differences(rows: Sequence[Row]) -> Iterator[str]:
    """The members must share their hypothesis, and use each symbol equally often."""
    for name in ("hypothesis", "hypothesis_formula", "domain"):
        if len({row[name] for row in rows}) > 1:
            yield f"the members differ in their {name}"
    premises = [set(row["premise_formulas"]) for row in rows]
    if any(len(p) < len(row["premise_formulas"]) for p, row in zip(premises, rows, strict=True)):
        yield "a member repeats a premise"
    shared = set.intersection(*premises)
    first, *others = (
        Counter(f.names[int(slot)] for f in own for atom in f.shape.atoms for slot in atom[1:])
        for own in (map(formula_of, each - shared) for each in premises)
    )
    if any(symbols != first for symbols in others):
        yield "the members differ in their symbols"


def _check_tier(row: Row, chain: Chain) -> Iterator[str]:
    if (depth := chain.depth()) != row["tier"]:
        yield f"its tier is {row['tier']}, but the entailed member's depth is {depth}"
