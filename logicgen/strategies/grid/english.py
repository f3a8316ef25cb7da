"""A grid's sentences, each with its formula, and its question."""

from collections.abc import Sequence
from typing import NamedTuple

from ...logic.puzzles.constraints import AT, LESS, NEXT, SAME
from ...puzzle import Puzzle
from ...rng import Random
from ...wording.puzzles import listed
from .clues import EITHER, EXACTLY_TWO, IF, IS, IS_NOT
from .domain import Attribute, Domain, fill
from .walk import Grid

_FRAMES = {
    IS: ("{}.", "{}"),
    IS_NOT: ("{}.", "{}"),
    EITHER: ("Either {} or {}.", "{} ⊕ {}"),
    IF: ("If {}, then {}.", "{} → {}"),
    EXACTLY_TWO: ("Exactly two of these are true: {}; {}; {}.", "#({}, {}, {}) = 2"),
}


class _Term(NamedTuple):
    name: str
    """What formulas call the value."""
    subject: str
    verb: list[str]


def write(rng: Random, grid: Grid, domain: Domain, items: int) -> Puzzle:
    """Give the grid words from the domain, whose first attribute it always has."""
    first, *others = domain.attributes
    attributes = [first, *rng.sample(others, len(grid.places) // items - 1)]
    premises, terms = [(domain.scene.replace("{}", str(items)), "⊤")], []
    for attribute in attributes:
        values = sorted(rng.sample(attribute.values, items), key=str.casefold)
        terms += [_term(attribute, value) for value in values]
        sentence = f"Each {domain.kind} has a different {attribute.name}: {listed(values, 'or')}."
        names = ", ".join(term.name for term in terms[-items:])
        premises.append((sentence, f"{{{names}}} = 1..{items}"))

    clues = []
    for form, parts in grid.clues:
        said = [_statement(rng, domain, terms, part, form == IS_NOT) for part in parts]
        sentence = _FRAMES[form][0].format(*(words for words, _ in said))
        formula = _FRAMES[form][1].format(*(symbols for _, symbols in said))
        clues.append((sentence[0].upper() + sentence[1:], formula))
    rng.shuffle(clues)

    sentences, formulas = zip(*premises, *clues, strict=True)
    return Puzzle(
        sentences,
        formulas,
        question(domain, [each.name for each in attributes], items, formulas),
        tier=items,
        columns={"domain": domain.name, "attributes": len(attributes)},
        solution=[f"{t.name} = {place + 1}" for t, place in zip(terms, grid.places, strict=True)],
        decisions=grid.decisions,
    )


def question(domain: Domain, attributes: Sequence[str], items: int, formulas: Sequence[str]) -> str:
    """What the clues' words mean, for the kinds of clue that occur, and then what is asked."""
    place, used = domain.place, " ".join(formulas)
    meanings = {
        "<": f'"A {fill(domain.before, "B")}" and "B {fill(domain.after, "A")}" both mean that A '
        f"has a lower {place} number than B, by any amount.",
        "next(": f'"A {fill(domain.next_to, "B")}" means that their {place} numbers differ by 1.',
        "between(": f'"A {fill(domain.between, "B", "C")}" means that A has a higher {place} '
        "number than one of the two and a lower one than the other, by any amounts.",
        "⊕": '"Either ... or" means that exactly one of the two parts is true.',
        "→": '"If ..., then" is false only when its first part is true and its second is false.',
    }
    sentences = [meaning for sign, meaning in meanings.items() if sign in used]
    if len(attributes) > 1:
        sentences.append(f"Two descriptions may fit the same {domain.kind}.")
    row = ", ".join(attributes)
    sentences.append(
        f"Give the {listed(attributes, 'and')} for each {place} from 1 to {items}, in the form "
        f'"1: {row}; 2: {row}; ...".'
    )
    return " ".join(sentences)


def _term(attribute: Attribute, value: str) -> _Term:
    verb = [fill(form, value) for form in attribute.verb]
    return _Term(value.replace(" ", "_"), fill(attribute.subject, value), verb)


def _statement(
    rng: Random, domain: Domain, terms: Sequence[_Term], part: Sequence[int], is_denied: bool
) -> tuple[str, str]:
    relation, x, sign = part[0], terms[part[1]], "≠" if is_denied else "="
    if relation == AT:
        place = part[2] + 1
        return f"{x.subject} {fill(domain.at[is_denied], place)}", f"{x.name} {sign} {place}"
    y, z = terms[part[2]], terms[part[3]]
    if relation == SAME:
        return f"{x.subject} {y.verb[is_denied]}", f"{x.name} {sign} {y.name}"
    if relation == LESS:
        # With "before" alone, the order of mention would be the order of the places.
        phrase, one, other = rng.choice([(domain.before, x, y), (domain.after, y, x)])
        return f"{one.subject} {fill(phrase, other.subject)}", f"{x.name} < {y.name}"
    if relation == NEXT:
        return f"{x.subject} {fill(domain.next_to, y.subject)}", f"next({x.name}, {y.name})"
    words = f"{x.subject} {fill(domain.between, y.subject, z.subject)}"
    return words, f"between({x.name}, {y.name}, {z.name})"
