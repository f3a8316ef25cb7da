"""How a countermodel is written in an answer, and whether one that a reply gives is valid.

Where atoms have phrases, it lists phrases or their negations, and may leave out atoms whose values
do not matter. Otherwise it lists the true atoms, and all others are false. Its individuals are
then those that the problem names and any that the list adds, as "tall(w1)" adds w1. To add one of
whom nothing is true, it says "exists(w1)". Two names denote one individual only if the list says
so, as in "ann = w1", and what it says under one name then holds under the other.
"""

import contextlib
import functools
import re
from collections.abc import Iterable
from typing import Any

from ..logic.formulas.instances import Situation, literals_of, put
from ..logic.formulas.tree import (
    ATOM,
    EQUALS,
    INDIVIDUAL,
    Formula,
    is_quantified,
    negated,
    unsigned,
)
from ..logic.glucose import UndecidedError
from ..problem import Problem
from ..rows.formula_shapes import witnesses_for
from ..rows.formula_trees import deny, read
from ..wording.plain_text import plain
from ..words import PackWords
from .answers import final_answer

NOTHING_TRUE = "all false"
_EXISTS = "exists"  # No predicate can have this name.
# A formula with k nested quantifiers is evaluated for n to the k choices among n individuals.
_MOST_CHOICES, _USUAL_INDIVIDUALS = 2_500, 50

_HEAD = re.compile(r"(?:(?:no|not entailed)\W{1,4})?counter-? ?(?:model|example)\b ?[:–—]?")
# The next patterns read text in which a space follows every word and sign: "tall ( bob ) ; ".
_SIGN = r"(?P<no>not|¬|~|!|it is (?:not the case|not true|false) that)|it is (?:true|the case) that"
_TERMS = r"(?:\( (?P<terms>(?:\w+ ){1,6}(?:, (?:\w+ ){1,6}){0,9})\) )?"
_IDENTITY = r"(?P<left>{name})(?:= |(?P<apart>≠ |! = ))(?!true |false )(?P<right>{name})|"
_VALUE = r"(?:(?:[:=] |is )?(?P<value>true|false) )?"
_SEPARATOR = r"(?:\n \d{1,4} [.)]|[-,;&∧•.\n()\[\]]|and) "
_CLOSING = r"(?P<closing>(?:all|everything) (?:others |other atoms |else )?(?:are |is )?false) "


def symbols_of(problem: Problem) -> dict[str, Any]:
    """The template variables that say what a countermodel is written with."""
    if has_phrases(problem):
        statements = list(map(problem.words.written, atoms_of(problem)))
        return {"statements": statements, "individuals": [], "most_individuals": None}
    return {
        "statements": list(map(str, atoms_of(problem))),
        "individuals": sorted(problem.individuals),
        "most_individuals": most_individuals(problem),
    }


def has_phrases(problem: Problem) -> bool:
    """Whether the problem is one of clauses, whose atoms are written as phrases."""
    return isinstance(problem.words, PackWords)


def atoms_of(problem: Problem) -> list[Formula]:
    """An atom for each predicate, in the order of a prompt: p2 and p10, or likes(x, y)."""
    predicates = sorted(symbol for symbol in problem.symbols if symbol.arity != INDIVIDUAL)
    if has_phrases(problem):
        predicates.sort(key=lambda symbol: len(symbol.name))
    return [Formula(ATOM, name, tuple("xyz"[:arity])) for name, arity in predicates]


def most_individuals(problem: Problem) -> int:
    """This bounds the work. It leaves room for a witness of each ∃.

    That suffices unless an ∃ lies inside a ∀, so it also leaves room for the solver's own answer.
    """
    trees = [read(str(formula)) for formula in problem.formulas]
    witnesses = sum(witnesses_for(tree).number for tree in (*trees, deny(trees[-1])))
    affordable = int(_MOST_CHOICES ** (1 / max(1, *map(_nesting, problem.formulas))))
    most = max(len(problem.individuals) + witnesses, min(_USUAL_INDIVIDUALS, affordable))
    if problem.needs_search and not problem.is_entailed:
        with contextlib.suppress(UndecidedError):
            world = problem.countermodel or problem.solved().countermodel
            return max(most, len(world.individuals) if world else 0)
    return most


def countermodel_answer(problem: Problem, world: Situation | None = None) -> str:
    """The answer that gives this world, or else the problem's own countermodel."""
    world = world or problem.countermodel
    assert world
    if has_phrases(problem):
        literals = [atom if atom in world.atoms else negated(atom) for atom in atoms_of(problem)]
    else:
        seen = {*problem.individuals, *(term for atom in world.atoms for term in atom.terms)}
        idle = (Formula(ATOM, _EXISTS, (name,)) for name in world.individuals if name not in seen)
        once = (a for a in world.atoms if a.name != EQUALS or a.terms[0] < a.terms[1])
        literals = [*sorted(once), *idle]
    return f"countermodel {'; '.join(map(problem.words.written, literals)) or NOTHING_TRUE}"


def check_countermodel(problem: Problem, answer: str, *, lettered: bool = False) -> bool | None:
    """Whether a final answer is a valid countermodel, or None if it is no countermodel at all.

    If `lettered`, the answer may also call the phrases A1, A2 and so on.
    """
    head = _HEAD.match(answer)
    literals = _literals_in(_spaced(answer[head.end() :]), problem, lettered) if head else None
    if literals is None:
        return None
    if any(negated(literal) in literals for literal in literals):
        return False
    if has_phrases(problem):
        *premises, hypothesis = map(literals_of, problem.formulas)
        # A premise holds however the other atoms are set if it is also a tautology.
        holds = (any(each in literals or negated(each) in p for each in p) for p in premises)
        return literals.issuperset(map(negated, hypothesis)) and all(holds)
    atoms = set(map(unsigned, literals))
    names = {*problem.individuals, *(term for atom in atoms for term in atom.terms)}
    denial = negated(problem.hypothesis)
    if len(names) > most_individuals(problem):
        return False
    one = {name: name for name in names}  # Each individual goes by one of its names.
    for first, second in (atom.terms for atom in literals if atom.name == EQUALS):
        one = {name: one[first] if each == one[second] else each for name, each in one.items()}
    true = frozenset(put(atom, one) for atom in atoms & literals)
    world = Situation(tuple({*one.values()}) or ("anyone",), true)
    return all(atom in literals for atom in atoms if atom.name == _EXISTS) and all(
        world.holds(each, one) for each in (*literals, *problem.premises, denial)
    )


def reads_back(problem: Problem, answer: str) -> bool:
    """A user's words may differ only in what a reader of answers must overlook, such as case."""
    literals = [*(atoms := atoms_of(problem)), *map(negated, atoms)]
    texts = [*map(problem.words.written, literals), *problem.individuals]
    is_simple = not re.search(r"(?i)[^\w ¬(),]|answer", " ".join(texts))
    if is_simple and len(set(map(_spaced_name, texts))) == len(texts):
        return True  # Reading takes far longer than posing, and our own words never need it.
    return bool(check_countermodel(problem, final_answer(f"Answer: {answer}", strict=True)))


def _literals_in(text: str, problem: Problem, lettered: bool) -> set[Formula] | None:
    """The literals that make up the whole of a spaced text. None if anything else is in it."""
    spellings = _spellings(problem, lettered)
    individuals = _unambiguous((_spaced_name(name), name) for name in problem.individuals)
    item = _item_pattern(tuple(spellings), None if has_phrases(problem) else tuple(individuals))
    literals, position, is_closed = set(), 0, False
    while position < len(text):
        if not (found := item.match(text, position)):
            return None
        position, said = found.end(), found.groupdict()
        is_closed |= bool(said.get("closing"))
        if said["name"] or said.get("left"):
            literal = spellings[said["name"]] if said["name"] else Formula(ATOM, EQUALS, ("x", "y"))
            terms = said["terms"].split(", ") if said.get("terms") else []
            terms = terms if said["name"] else [said["left"], said["right"]]
            if len(terms) != len(literal.terms):
                return None
            # An added individual keeps its closing space, so no other name can equal it.
            literal = literal._replace(terms=tuple(individuals.get(t, t) for t in terms))
            is_denied = bool(said["no"]) ^ bool(said.get("apart")) ^ (said["value"] == "false")
            literals.add(negated(literal) if is_denied else literal)
    return literals if literals or is_closed else None


def _spellings(problem: Problem, lettered: bool) -> dict[str, Formula]:
    """By spaced text, the literal that a phrase stands for, or an atom of a predicate."""
    atoms = atoms_of(problem)
    if not has_phrases(problem):
        atoms.append(Formula(ATOM, _EXISTS, ("x",)))
        return _unambiguous((_spaced_name(atom.name), atom) for atom in atoms)
    literals = [*atoms, *map(negated, atoms)]
    phrases = _unambiguous((_spaced_name(problem.words.written(each)), each) for each in literals)
    others = {text.replace(" not ", "n ' t "): each for text, each in phrases.items()}
    for number, atom in enumerate(atoms if lettered else (), 1):
        others |= {f"a{number} ": atom, f"a {number} ": atom}  # The second is LaTeX's A_1.
    return others | phrases


@functools.lru_cache(maxsize=64)
def _item_pattern(
    spellings: tuple[str, ...], individuals: tuple[str, ...] | None
) -> re.Pattern[str]:
    """It matches "P", "not P", "not (P)", "P: false" or a separator. The longest phrase wins.

    Phrases have None for their `individuals`. Otherwise P may also be "a = b" or "a ≠ b".
    """
    atom, closing = f"(?P<name>{_any_of(spellings)})", ""
    if individuals is not None:
        identity = _IDENTITY.format(name=rf"{_any_of(individuals)}|\w+ (?:\d+ )?")
        atom, closing = identity + atom + _TERMS, f"|{_CLOSING}"
    literal = rf"(?:(?:{_SIGN}) (?P<open>\( )?)??(?:{atom})(?(open)\) ){_VALUE}"
    return re.compile(f"{literal}{closing}|{_SEPARATOR}")


def _any_of(texts: Iterable[str]) -> str:
    return "|".join(map(re.escape, sorted(texts, key=len, reverse=True))) or "(?!)"


def _spaced(text: str) -> str:
    """The plain text, with one space after each word and each sign. A line break is a sign."""
    tokens = re.findall(r"\w+|[^\w ]", plain(f".{text}"))[1:]
    return "".join(f"{token} " for token in tokens)


_spaced_name = functools.lru_cache(maxsize=1 << 14)(_spaced)


def _unambiguous(pairs: Iterable[tuple[str, Any]]) -> dict[str, Any]:
    """Plain text has no case and no underscore, so two symbols may share a spelling. Both go."""
    meanings: dict[str, list[Any]] = {}
    for text, meaning in pairs:
        meanings.setdefault(text, []).append(meaning)
    return {text: each[0] for text, each in meanings.items() if text and len(each) == 1}


def _nesting(formula: Formula) -> int:
    return is_quantified(formula) + max(map(_nesting, formula.parts), default=0)
