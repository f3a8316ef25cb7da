"""What `verify` asks of a trio of `arguments`. It shares no code with the sampler."""

import re
from collections.abc import Callable, Iterator, Sequence

from ...rows.row_type import Row

Tokens = list[str]

_TOKEN = re.compile(r"∃[≥≤=]|[∀∃¬∧∨⊕→↔=≠]|[^\s(),∀∃¬∧∨⊕→↔=≠]+\(?")
_RELATION = r"\([^(), ]+, [^(), ]+\)"
_SHOWN_BY = {
    "syllogisms": r"^[∀∃]x",
    "rules": r"",
    "conditionals": r"^[^∀∃]*→|↔",
    "only": r"→",
    "unless": r"¬[^ ]+ →",
    "or": r"[∨⊕]",
    "neither": r"¬[^ ]+ ∧ ¬",
    "relations": _RELATION,
    "nested": rf"(∃|[∀∃]y).*{_RELATION}",
    "counts": r"∃[≥≤=]",
    "identity": r" [=≠] ",
}


def _swaps(*pairs: tuple[str, str]) -> Callable[[Tokens, Tokens], bool]:
    """A test that just these tokens were replaced."""
    return lambda old, new: _changes(old, new) == list(pairs)


def _changes(old: Tokens, new: Tokens) -> list[tuple[str, str]]:
    pairs = zip(old, new, strict=True) if len(old) == len(new) else ()
    return [pair for pair in pairs if pair[0] != pair[1]]


def _replaces(pattern: str) -> Callable[[Tokens, Tokens], bool]:
    """A test that one token was replaced throughout, and that both it and the new one match."""

    def test(old: Tokens, new: Tokens) -> bool:
        changed = set(_changes(old, new))
        return len(changed) == 1 and all(re.fullmatch(pattern, each) for each in changed.pop())

    return test


def _unsigned(tokens: Tokens) -> Tokens:
    return [token for token in tokens if token != "¬"]


def _reorders(old: Tokens, new: Tokens) -> bool:
    return sorted(old) == sorted(new)


def _predicates(tokens: Tokens) -> Tokens:
    return [token for token in tokens if token.endswith("(")]


def _is_part(fact: Tokens, whole: Tokens) -> bool:
    is_compound = len(_predicates(fact)) == 1 < len(_predicates(whole))
    return is_compound and f" {' '.join(fact)} " in f" {' '.join(whole)} "


_MADE_BY: dict[str, Callable[[Tokens, Tokens], bool]] = {
    "negation": lambda old, new: _unsigned(old) == _unsigned(new),
    "converse": lambda old, new: _reorders(old, new) and ("→" in old or old[0] == "∃"),
    "some_for_all": _swaps(("∀", "∃"), ("→", "∧")),
    "all_for_some": _swaps(("∃", "∀"), ("∧", "→")),
    "or_for_and": _swaps(("∧", "∨")),
    "and_for_or": _swaps(("∨", "∧")),
    "or_for_exclusive_or": _swaps(("⊕", "∨")),
    "hedged_fact": lambda old, new: (
        len(_predicates(new)) == 2 and {*new} - {*old, *_predicates(new), "¬"} in ({"∨"}, {"→"})
    ),
    "added_part": _is_part,
    "dropped_part": lambda old, new: _is_part(new, old),
    "other_term": _replaces(r".+\("),
    "new_term": _replaces(r".+\("),
    "other_individual": _replaces(r"\w[^(]*"),
    "reversed_relation": lambda old, new: _reorders(old, new) and len(_changes(old, new)) == 2,
    "quantifier_order": lambda old, new: _reorders(old, new) and old[0] != new[0],
    "number": _replaces(r"\d+"),
    "bound": _replaces(r"∃[≥≤=]"),
    "same_or_different": _replaces(r"[=≠]"),
    "dropped_only": lambda old, new: "↔" in old and new == [*_predicates(old), old[-1]],
}


def _lines(row: Row) -> list[str]:
    return [*row["premise_formulas"], row["hypothesis_formula"]]


def _differences(old: Row, new: Row) -> dict[int, tuple[Tokens, Tokens]]:
    """By place, the formulas that differ."""
    pairs = enumerate(zip(_lines(old), _lines(new), strict=True))
    return {place: (_TOKEN.findall(a), _TOKEN.findall(b)) for place, (a, b) in pairs if a != b}


def check_arguments(rows: Sequence[Row], wording: object) -> Iterator[str]:
    """Yield each promise that a trio breaks. Its certificates are checked elsewhere."""
    by_verdict = {row["verdict"]: row for row in rows}
    if by_verdict.keys() != {"entailed", "contradicted", "undetermined"}:
        return  # That is reported for every strategy.
    valid, denied, open_ = map(by_verdict.get, ("entailed", "contradicted", "undetermined"))
    assert valid and denied and open_
    if len({(row["domain"], row["construct"], len(row["premises"])) for row in rows}) > 1:
        yield "the members differ in their domain, their construct or their number of premises"
        return
    if len(valid["core"]) != valid["tier"]:
        yield f"its tier is {valid['tier']}, but its argument needs {len(valid['core'])} premises"
    needed = [valid["premise_formulas"][place] for place in valid["core"]]
    pattern = _SHOWN_BY.get(valid["construct"], "$^")
    if not any(re.search(pattern, line) for line in needed):
        yield f"its argument does not show the construct {valid['construct']!r}"
    if valid["edit"] != "none":
        yield f"the entailed member has the edit {valid['edit']!r}"
    yield from _check_edits(valid, denied, open_)


def _check_edits(valid: Row, denied: Row, open_: Row) -> Iterator[str]:
    """The undetermined member may be an edit of either of the others."""
    changed, asked = _differences(valid, denied), len(valid["premises"])
    if denied["edit"] == "opposite_hypothesis":
        is_right = changed.keys() == {asked}
    else:
        is_negation = all(_MADE_BY["negation"](*pair) for pair in changed.values())
        is_right = denied["edit"] == "negation" and is_negation and asked not in changed
    if not is_right:
        yield f"the contradicted member was not made by the edit {denied['edit']!r}"
    if open_["edit"] == "new_term" and not _has_new_term(open_):
        yield "the undetermined member's hypothesis has no new term"
    argument, sources = {*valid["core"], asked}, (valid, denied)
    if not any(_is_edit(open_["edit"], _differences(each, open_), argument) for each in sources):
        yield f"the undetermined member was not made by the edit {open_['edit']!r}"


def _has_new_term(row: Row) -> bool:
    mentioned = _TOKEN.findall(" ".join(row["premise_formulas"]))
    return not {*mentioned}.issuperset(_predicates(_TOKEN.findall(row["hypothesis_formula"])))


def _is_edit(name: str, changed: dict[int, tuple[Tokens, Tokens]], argument: set[int]) -> bool:
    """The edit is made once in the argument, and perhaps undone in one idle premise."""
    test = _MADE_BY.get(name)
    return (
        test is not None
        and len(changed.keys() & argument) == 1 >= len(changed.keys() - argument)
        and all(test(*pair[:: 1 if at in argument else -1]) for at, pair in changed.items())
    )
