"""What `verify` asks of a pair of `threshold`. It shares no code with the sampler or its DPLL."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain, combinations

from ...rows.row_type import Row

Clause = frozenset[int]


def check_threshold(rows: Sequence[Row], wording: object) -> Iterator[str]:
    """Yield each promise that a pair breaks. Its certificates are checked elsewhere."""
    if sorted(row["label"] for row in rows) != [0, 1]:
        yield "a pair must be two rows with opposite labels"
        return
    first, second = map(_shared, rows)
    broken = [f"the members differ in their {key}" for key in first if first[key] != second[key]]
    broken += chain.from_iterable(map(_check_member, rows))
    yield from broken or _check_swap(*rows)


def _shared(row: Row) -> dict[str, object]:
    """What the members of a pair must have in common."""
    return {
        "hypothesis": (row["hypothesis_clause"], row["hypothesis"]),
        "multiset of literals": sorted(chain.from_iterable(row["premise_clauses"])),
        "bag of words": sorted(" ".join(row["premises"]).split()),
    }


def _check_member(row: Row) -> Iterator[str]:
    premises, hypothesis = row["premise_clauses"], row["hypothesis_clause"]
    if len(hypothesis) != 1 or any(len(premise) != 3 for premise in premises):
        yield "each premise must have three literals, and the hypothesis one"
        return
    if any(len(set(map(abs, premise))) < 3 for premise in premises):
        yield "a premise repeats an atom"
    if len(set(map(frozenset, premises))) < len(premises):
        yield "a member repeats a premise"
    if row["verdict"] in ("contradicted", "inconsistent"):
        yield f"a member is {row['verdict']}"
    atoms = len(set(map(abs, chain(*premises, hypothesis))))
    if atoms != row["tier"]:
        yield f"its tier is {row['tier']}, but it has {atoms} atoms"
        return
    _, decisions = dpll([*map(frozenset, premises), frozenset([-hypothesis[0]])])
    if decisions != row["decisions"]:
        yield f"a member's decisions are {row['decisions']}, but the DPLL makes {decisions}"


def _check_swap(first: Row, second: Row) -> Iterator[str]:
    """The members have the same literals, so if they differ in two places, that is a swap."""
    premises = list(zip(first["premise_clauses"], second["premise_clauses"], strict=True))
    changed = [place for place, (one, other) in enumerate(premises) if one != other]
    literals = zip(chain(*first["premise_clauses"]), chain(*second["premise_clauses"]), strict=True)
    if len(changed) != 2 or sum(one != other for one, other in literals) != 2:
        yield "the members must differ only in a swap of two literals between two premises"
        return
    touched = chain(*(premises[place][0] for place in changed), first["hypothesis_clause"])
    if len(set(map(abs, touched))) < 7:
        yield "the changed premises share an atom with each other or with the hypothesis"
    if _squared_couplings(first) != _squared_couplings(second):
        yield "the members differ in the sum of their squared couplings"
    texts = enumerate(zip(first["premises"], second["premises"], strict=True))
    if any(one != other and place not in changed for place, (one, other) in texts):
        yield "the members word the same premise differently"


def _squared_couplings(row: Row) -> int:
    couplings: Counter[tuple[int, int]] = Counter()
    for premise in row["premise_clauses"]:
        for one, other in combinations(sorted(premise, key=abs), 2):
            couplings[abs(one), abs(other)] += 1 if one * other > 0 else -1
    return sum(coupling**2 for coupling in couplings.values())


def dpll(clauses: list[Clause]) -> tuple[bool, int]:
    """Whether the clauses have a model, and the splits that the documented search makes."""
    while all(clauses) and (unit := next((c for c in clauses if len(c) == 1), None)):
        clauses = _given(clauses, *unit)
    if not clauses or not all(clauses):
        return not clauses, 0
    weights = Counter(chain(*clauses, *3 * [clause for clause in clauses if len(clause) == 2]))
    atom = max(sorted(set(map(abs, weights))), key=lambda a: (1 + weights[a]) * (1 + weights[-a]))
    decisions = 1
    for literal in sorted((-atom, atom), key=lambda literal: -weights[literal]):
        found, further = dpll(_given(clauses, literal))
        decisions += further
        if found:
            return True, decisions
    return False, decisions


def _given(clauses: list[Clause], literal: int) -> list[Clause]:
    return [c - {-literal} if -literal in c else c for c in clauses if literal not in c]
