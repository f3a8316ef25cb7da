"""What `verify` asks of a puzzle of `knights`. It shares no code with the sampler or its claims."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from ...rows.row_type import Row

_NUMBERS = ("zero", "one", "two", "three", "four", "five", "six", "seven", "eight")
_NAME = r"[A-Z][a-z]+"
_SAYS = re.compile(rf'({_NAME}) says: "(.+)\."')
_KIND = re.compile(rf"(?:I am|({_NAME}) is) a (knight|knave)")
_NAMES, _KINDS = rf"(?P<names>{_NAME}(?:, {_NAME})+(?: and {_NAME})?)", r"(?P<kind>knight|knave)s?"
_COUNT = re.compile(rf"(?P<amount>.+) of {_NAMES} (?:is a|are) {_KINDS}")
_AMONG = re.compile(rf"Among {_NAMES} and me, (?P<amount>most) are {_KINDS}")
_ALIKE = re.compile(rf"({_NAME}) and I are of (the same kind|different kinds)")
# Each _ stands for a phrase such as "Ada is a knave".
_FORMS = {
    "_": "{0}",
    "_ and _": "({0} ∧ {1})",
    "_ or _": "({0} ∨ {1})",
    "If _, then _": "({0} → {1})",
    "_ if and only if _": "({0} ↔ {1})",
    "Either _ or _, but not both": "({0} ⊕ {1})",
    "If _, then _, and otherwise _": "(({0} → {1}) ∧ (¬{0} → {2}))",
    "_, and also _ or _": "({0} ∧ ({1} ∨ {2}))",
    "If _, then it is true both that _ and that _": "({0} → ({1} ∧ {2}))",
}
_RULE = "a knight, whose claim is true, or a knave, whose claim is false. "
_ASKED = 'Who are the knights? List their names, separated by commas, or answer "none".'


def read_claims(row: Row, domains: object) -> list[str]:
    """The formula that each sentence states. One that cannot be read raises ValueError."""
    return [_premise(sentence) for sentence in row["premises"]]


def _premise(sentence: str) -> str:
    if not (said := _SAYS.fullmatch(sentence)):
        raise ValueError(f"nobody makes a claim in {sentence!r}")
    speaker, claim = said.groups()
    if count := _COUNT.fullmatch(claim) or _AMONG.fullmatch(claim):
        names = re.findall(_NAME, count["names"]) + [speaker] * (count.re is _AMONG)
        counts = _counts(count["amount"].lower(), len(names))
        knights = counts if count["kind"] == "knight" else {len(names) - n for n in counts}
        return f"{speaker} ↔ #({', '.join(names)}) {_comparison(sorted(knights), len(names))}"
    if alike := _ALIKE.fullmatch(claim):
        return f"{speaker} ↔ ({speaker} {'↔' if 'same' in alike[2] else '⊕'} {alike[1]})"
    if "_" in claim or (form := _KIND.sub("_", claim)) not in _FORMS:
        raise ValueError(f"the claim in {sentence!r} has no known form")
    parts = ["¬" * (kind == "knave") + (name or speaker) for name, kind in _KIND.findall(claim)]
    return f"{speaker} ↔ {_FORMS[form].format(*parts)}".replace("¬¬", "")


def _counts(amount: str, total: int) -> set[int]:
    """The numbers out of `total` that words such as "either none or more than two" allow."""
    every = range(total + 1)
    match [_NUMBERS.index(word) if word in _NUMBERS else word for word in amount.split()]:
        case ["none"]:
            return {0}
        case ["all", int(number)] if number == total:
            return {total}
        case ["most"]:
            return {n for n in every if 2 * n > total}
        case ["exactly", int(number)]:
            return {number}
        case ["exactly", int(number), "or", int(other)]:
            return {number, other}
        case ["at", "least", int(number)]:
            return {*every[number:]}
        case ["more", "than", int(number)]:
            return {*every[number + 1 :]}
        case ["at", "most", int(number)]:
            return {*every[: number + 1]}
        case ["fewer", "than", int(number)]:
            return {*every[:number]}
    if not (either := re.fullmatch("either (.+) or (.+)", amount)):
        raise ValueError(f"{amount!r} is no known amount")
    return _counts(either[1], total) | _counts(either[2], total)


def _comparison(counts: list[int], total: int) -> str:
    others = [n for n in range(total + 1) if n not in counts]
    if len(counts) == 1 or len(others) == 1:
        return f"= {counts[0]}" if len(counts) == 1 else f"≠ {others[0]}"
    if counts and others and min(counts) > max(others):
        return f"≥ {min(counts)}"
    if counts and others and max(counts) < min(others):
        return f"≤ {max(counts)}"
    return f"∈ {{{', '.join(map(str, counts))}}}"


def check_knights(rows: Sequence[Row], wording: object) -> Iterator[str]:
    """Yield each promise that a puzzle breaks. Its sentences and solution are checked elsewhere."""
    for row in rows:
        claims = [re.findall(_NAME, formula) or [""] for formula in row["premise_formulas"]]
        speakers = [names[0] for names in claims]
        named = [{*names} - {names[0]} for names in claims]
        if not len({*speakers}) == len(speakers) == row["tier"]:
            yield f"its tier is {row['tier']}, so that many people must each make one claim"
        if any(len(names) != row["width"] for names in named):
            yield f"its width is {row['width']}, so each claim must name that many other people"
        elif Counter(n for names in named for n in names) != dict.fromkeys(speakers, row["width"]):
            yield "everyone must be named equally often"
        if _RULE not in row["question"] or not row["question"].endswith(_ASKED):
            yield "the question must give the rule for knights and knaves, and ask for the knights"
