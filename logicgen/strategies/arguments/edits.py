"""The small edits that break an argument, each of which invites a fallacy."""

from collections.abc import Callable, Iterator

from ...logic.formulas import tree
from ...logic.formulas.tree import ALL, AND, ATOM, EQUALS, IF, IFF, OR, SOME, XOR, Formula, unsigned
from ..trios import flipped

NO_EDIT, OPPOSITE_HYPOTHESIS, NEGATION = "none", "opposite_hypothesis", "negation"

Change = Callable[[Formula], Iterator[Formula]]
"""It yields each result of an edit on a sentence."""


def _anywhere(change: Change) -> Change:
    """The same change, made to any one part of a sentence."""

    def walk(formula: Formula) -> Iterator[Formula]:
        yield from change(formula)
        for place, part in enumerate(formula.parts):
            for new in walk(part):
                parts = (*formula.parts[:place], new, *formula.parts[place + 1 :])
                yield formula._replace(parts=parts)

    return walk


def _letters(formula: Formula, arity: int) -> list[str]:
    return [name for name, own in tree.shape_of(formula)[1] if own == arity]


def _replaced(formula: Formula, names: dict[str, str]) -> Formula:
    return tree.renamed(formula, lambda symbol: names.get(symbol.name, symbol.name))


def _negation(formula: Formula) -> Iterator[Formula]:
    for letter in _letters(formula, 1) + _letters(formula, 2):
        yield flipped(formula, {letter})


def _converse(formula: Formula) -> Iterator[Formula]:
    """It also turns "some A are not B" into "some B are not A"."""
    body = formula.parts[0] if tree.is_quantified(formula) else formula
    symbols = [name for name, _ in tree.shape_of(formula)[1]]
    if body.operator == IF and not any(map(tree.is_quantified, body.parts)):
        turned = body._replace(parts=body.parts[::-1])
        yield turned if body is formula else formula._replace(parts=(turned,))
    elif formula.operator == SOME and _letters(formula, 1) == symbols and len(symbols) == 2:
        first, second = symbols
        yield flipped(_replaced(formula, {first: second, second: first}), {first, second})


def _requantified(old: tuple[str, str], new: tuple[str, str]) -> Change:
    def change(formula: Formula) -> Iterator[Formula]:
        if formula.parts and (formula.operator, formula.parts[0].operator) == old:
            body = formula.parts[0]
            subject, claim = body.parts
            if subject.operator == ATOM and len(subject.terms) == 1 and len(claim.parts) < 2:
                yield formula._replace(operator=new[0], parts=(body._replace(operator=new[1]),))

    return _anywhere(change)


def _reconnected(old: tuple[str, ...], new: str) -> Change:
    def change(formula: Formula) -> Iterator[Formula]:
        terms = {part.terms for part in tree.subformulas(formula) if part.operator == ATOM}
        if formula.operator in old and all(len(own) == 1 for own in terms):
            yield formula._replace(operator=new)

    # The ∧ of "some A are B" is no "and" to a reader.
    return lambda formula: (
        iter(()) if formula.operator.startswith(SOME) else _anywhere(change)(formula)
    )


def _relettered(arity: int, new: str) -> Change:
    return lambda formula: (_replaced(formula, {old: new}) for old in _letters(formula, arity))


def _hedged_fact(formula: Formula) -> Iterator[Formula]:
    """From "Ann sings" to "Ann sings or is tall", or to "if Ann is tall, she sings"."""
    if formula.operator == ATOM and len(formula.terms) == 1:
        other = formula._replace(name="O")
        yield from (Formula(OR, parts=parts) for parts in ((formula, other), (other, formula)))
        yield Formula(IF, parts=(other, formula))


def _added_part(formula: Formula) -> Iterator[Formula]:
    """From "Ann sings" to "Ann sings and is tall", or another compound with a new term."""
    if formula.operator == ATOM and len(formula.terms) == 1:
        other = formula._replace(name="H")
        for operator in (AND, AND, OR, XOR):
            yield from (Formula(operator, parts=(formula, other)[::way]) for way in (1, -1))
        yield Formula(IF, parts=(other, formula))


def _dropped_part(formula: Formula) -> Iterator[Formula]:
    """From "Ann sings or is tall", or another compound, to "Ann sings"."""
    if formula.operator in (AND, OR, XOR, IF, IFF):
        yield from filter(tree.is_literal, formula.parts)


def _reversed_relation(formula: Formula) -> Iterator[Formula]:
    if len(formula.terms) == 2 and formula.name != EQUALS:
        yield formula._replace(terms=formula.terms[::-1])


def _quantifier_order(formula: Formula) -> Iterator[Formula]:
    """From "there is a B whom every A likes" to "each A likes some B", and back."""
    if tree.is_quantified(formula) and len(formula.parts[0].parts) == 2:
        subject, inner = formula.parts[0].parts
        if {formula.operator, inner.operator} == {ALL, SOME}:
            other, claim = inner.parts[0].parts
            body = formula.parts[0]._replace(parts=(subject, claim))
            outer = inner.parts[0]._replace(parts=(other, formula._replace(parts=(body,))))
            yield tree.with_usual_variables(inner._replace(parts=(outer,)))


def _number(formula: Formula) -> Iterator[Formula]:
    if count := tree.counting(formula):
        kind, number = count
        for new in filter(None, (number - 1, number + 1)):
            yield formula._replace(operator=f"{kind}{new}")


def _bound(formula: Formula) -> Iterator[Formula]:
    if count := tree.counting(formula):
        for kind in sorted({tree.AT_LEAST, tree.AT_MOST} - {count[0]}):
            yield formula._replace(operator=f"{kind}{count[1]}")


def _sameness(formula: Formula) -> Iterator[Formula]:
    if unsigned(formula).name == EQUALS:
        yield tree.negated(formula)


def _dropped_only(formula: Formula) -> Iterator[Formula]:
    if formula.operator == ALL and formula.parts[0].operator == IFF:
        claim, who = formula.parts[0].parts
        if who.name == EQUALS:
            yield claim._replace(terms=who.terms[1:])


EDITS: dict[str, tuple[int, Change]] = {
    NEGATION: (3, _negation),
    "converse": (6, _converse),
    "some_for_all": (4, _requantified((ALL, IF), (SOME, AND))),
    "all_for_some": (4, _requantified((SOME, AND), (ALL, IF))),
    "or_for_and": (4, _reconnected((AND,), OR)),
    "and_for_or": (4, _reconnected((OR,), AND)),
    "or_for_exclusive_or": (4, _reconnected((XOR,), OR)),
    "hedged_fact": (24, _hedged_fact),
    "added_part": (12, _added_part),
    "dropped_part": (6, _dropped_part),
    "other_term": (3, _relettered(1, "O")),
    "new_term": (3, _relettered(1, "H")),
    "other_individual": (2, _relettered(tree.INDIVIDUAL, "o")),
    "reversed_relation": (6, _anywhere(_reversed_relation)),
    "quantifier_order": (12, _quantifier_order),
    "number": (6, _number),
    "bound": (6, _bound),
    "same_or_different": (4, _sameness),
    "dropped_only": (12, _dropped_only),
}
"""Each has a weight."""
EDIT_NAMES = (NO_EDIT, OPPOSITE_HYPOTHESIS, *EDITS)
