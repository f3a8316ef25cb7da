"""The schemas and edits that each theme allows, as tables from which compiled code draws."""

import functools
import itertools
import re
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...logic.batch import Ints, starts_of
from ...logic.formulas.batch import Shapes
from ...logic.formulas.syntax import parse_formula
from ...logic.formulas.tree import AND, IFF, INDIVIDUAL, XOR, Formula, is_literal, renamed, shape_of
from ...logic.kernel.workspace import record_type
from ...wording.formulas.choosing import ONLY, UNLESS
from ..trios import NONE, parse_all
from .edits import EDIT_NAMES, EDITS, NO_EDIT
from .forms import connectives_of, features_of, odds_of, orders, pattern_of, signings
from .schemas import CONSTRUCTS, HYPOTHESES, IDLE, LEANINGS, STEPS, THEMES, Theme

LETTERS = "abcoRSNOPQABFGH"
SLOTS = 4
"""The most symbols in a sentence."""
STEP, EDIT, HYPOTHESIS, DISTRACTOR = _PURPOSES = range(4)

_FAVOUR = 4
"""How much more often a theme takes a step that shows its construct."""
_BACKWARD = 2
_BY_ARITY = {INDIVIDUAL: "abc", 1: "ABF", 2: "RS"}
_MANNERS = {"only": ONLY, "unless": UNLESS}
_RULE = record_type("given", "first", "end", "edit")
_THEME = np.dtype(
    [(name, float) for name in ("least_clutter", "most_clutter", "nouns", "questioned")]
    + [(name, int) for name in ("manner", "people", "has_compounds")]
)


class _Rule(NamedTuple):
    purpose: int
    weight: float
    given: Formula | None
    """The sentence that it replaces, if any."""
    results: tuple[Formula, ...]
    name: str = NO_EDIT
    """That of an edit, or of a pair of hypotheses."""


class Menus(NamedTuple):
    lines: Ints
    """Each is a form, and for each slot twice its letter's number, plus 1 if it is negated."""
    rules: NDArray[Any]
    """The line that a rule is `given`, the range of the lines that it writes, and its `edit`."""
    starts: Ints
    """For each purpose and then each form of the given line, its first rule."""
    weights: NDArray[np.float64]
    """By theme and rule."""
    shapes: Ints
    """By form and signs."""
    odds: NDArray[np.float64]
    """By theme and shape. They are 0 for a shape that the theme does not allow."""
    shows: NDArray[np.bool_]
    """By theme and shape, whether such a sentence shows the theme's construct."""
    manners: Ints
    """By shape, the manner in which it can be worded with "only" or "unless", or 0."""
    connectives: Ints
    """By shape, a bit for each connective, other than those of "all" and "some"."""
    is_fact: NDArray[np.bool_]
    is_outright: NDArray[np.bool_]
    """By shape, whether it cannot stay true when one of its predicates gets the other sign."""
    themes: NDArray[Any]
    shares: NDArray[np.float64]
    """By tier, less 1, and theme. The last row stands for all higher tiers."""


def _read(purpose: int, table: str) -> Iterator[_Rule]:
    for line in filter(str.strip, table.splitlines()):
        weight, schema = line.split(maxsplit=1)
        premises, _, conclusion = schema.partition("⊢")
        results = parse_all(premises)
        givens = orders(parse_formula(conclusion)) if conclusion else [None]
        if conclusion.lstrip().startswith("∃"):  # Its subject is no mere conjunct.
            givens = givens[:1]
        ways = list(itertools.product(givens, itertools.product(*map(orders, results))))
        yield from (_Rule(purpose, int(weight) / len(ways), *way) for way in ways)


def _edits_of(form: Formula) -> Iterator[_Rule]:
    unused = {arity: iter(letters) for arity, letters in _BY_ARITY.items()}
    letters = {symbol: next(unused[symbol.arity]) for symbol in shape_of(form)[1]}
    given = renamed(form, letters.__getitem__)
    for name, (weight, change) in EDITS.items():
        results = list(change(given))
        for result in results:
            yield _Rule(EDIT, weight / len(results), given, (result,), name)


@functools.cache
def _rules() -> tuple[list[_Rule], dict[Formula, int]]:
    """All rules, by purpose and then by the form that they are given, and each form's number."""
    rules = [*_read(STEP, STEPS), *_read(DISTRACTOR, IDLE)]
    for name, text in HYPOTHESES.items():
        pair, leaning = parse_all(text), LEANINGS.get(name, 1)
        for weight, way in ((leaning, pair), (1, (*pair[1::-1], *pair[2:]))):
            rules.append(_Rule(HYPOTHESIS, weight / (1 + leaning), None, way, name=name))

    def numbered() -> dict[Formula, int]:
        sentences = (each for rule in rules for each in (*rule.results, rule.given) if each)
        forms = dict.fromkeys(pattern_of(sentence).form for sentence in sentences)
        return dict(zip(forms, itertools.count()))

    rules += [edit for form in numbered() for edit in _edits_of(form)]
    forms = numbered()
    return sorted(rules, key=lambda rule: _menu_of(rule, forms)), forms


def _menu_of(rule: _Rule, forms: dict[Formula, int]) -> int:
    form = forms[pattern_of(rule.given).form] if rule.given else 0
    return int(rule.purpose) * len(forms) + form


@functools.cache
def all_shapes() -> tuple[Shapes, Ints]:
    """Every sentence that a person might say, and its number by form and signs."""
    forms, shapes = _rules()[1], list[Formula]()
    numbers = np.full((len(forms), 1 << SLOTS), NONE, np.int32)
    for form, number in forms.items():
        for signs, shape in signings(form):
            if odds_of(shape):
                numbers[number, signs] = len(shapes)
                shapes.append(shape)
    return Shapes(shapes, range(len(shapes))), numbers


def _line(formula: Formula, forms: dict[Formula, int]) -> list[int]:
    form, letters, denied = pattern_of(formula)
    slots = [2 * LETTERS.index(letter) + sign for letter, sign in zip(letters, denied, strict=True)]
    return [forms[form], *slots, *[NONE] * (SLOTS - len(slots))]


@functools.cache
def _manner_of(shape: Formula) -> int:
    """A simple conditional says "unless" if its condition is negated, or "only" if nothing is."""
    form, _, denied = pattern_of(shape)
    simple = parse_all("∀x (A(x) → B(x)); A(a) → B(a); A(a) → B(b)")
    if form not in (pattern_of(each).form for each in simple):
        return 0
    return UNLESS if denied[0] else 0 if any(denied) else ONLY


def _is_contraposed(premise: Formula) -> bool:
    return bool(re.search(r"¬G\(\w\) →", str(premise)))


def _allowed(theme: Theme, constructs: Sequence[str]) -> set[str]:
    """A construct that was not chosen is left out, unless the theme cannot do without it."""
    left_out = set(CONSTRUCTS) - set(constructs) - {"relations"}
    left_out -= {"conditionals"} if theme.construct in _MANNERS else set()
    return {theme.construct, *theme.company.split()} - left_out


def _weight(rule: _Rule, theme: Theme, allowed: set[str]) -> float:
    if rule.purpose == HYPOTHESIS:
        return rule.weight * theme.hypotheses.get(rule.name, 0)
    features = {feature for result in rule.results for feature in features_of(result)}
    if any("o" in pattern_of(result).letters for result in rule.results):
        features.add("bystanders")
    # Whether a sentence says "neither" depends on the signs that its letters get.
    if features - allowed - {"neither"}:
        return 0
    manners = set(map(_manner_of, rule.results))
    shows = theme.construct in features or (theme.construct == "unless" and UNLESS in manners)
    is_favoured = rule.purpose == STEP and shows and theme.construct != "syllogisms"
    # Long lists of rules are nearly always read forwards, and mixed arguments often backwards.
    is_backward = rule.purpose == STEP and any(map(_is_contraposed, rule.results))
    tilt = (_BACKWARD if "or" in theme.company.split() else 1 / _BACKWARD) if is_backward else 1
    return rule.weight * tilt * (_FAVOUR if is_favoured else 1)


def _shares(constructs: Sequence[str]) -> NDArray[np.float64]:
    tiers = range(max(len(theme.shares) for theme in THEMES))
    shares = np.array([[t.shares[min(tier, len(t.shares) - 1)] for t in THEMES] for tier in tiers])
    shares = shares * np.array([theme.construct in constructs for theme in THEMES], float)
    return np.where(shares.any(axis=1, keepdims=True), shares, shares[1])


def _lines_and_records() -> tuple[Ints, NDArray[Any]]:
    rules, forms = _rules()
    lines: list[list[int]] = []
    records = []
    for rule in rules:
        given = len(lines) if rule.given else NONE
        lines += [_line(rule.given, forms)] if rule.given else []
        edit = EDIT_NAMES.index(rule.name) if rule.purpose == EDIT else 0
        records.append((given, len(lines), len(lines) + len(rule.results), edit))
        lines += (_line(result, forms) for result in rule.results)
    return np.array(lines, np.int32), np.array(records, _RULE)


def _shows(theme: Theme, shape: Formula, manner: int) -> bool:
    if theme.construct in _MANNERS:
        return manner == _MANNERS[theme.construct]
    # A syllogism shows in its hypothesis, which "all" and "some" take turns to be.
    return theme.construct in ("syllogisms", "rules", *features_of(shape))


def _record(theme: Theme) -> tuple[float, ...]:
    manner, people = _MANNERS.get(theme.construct, 0), 2 if theme.construct == "identity" else 4
    has_compounds = "compound" in theme.hypotheses
    return (*theme.clutter, theme.nouns, theme.questioned, manner, people, has_compounds)


@functools.lru_cache(maxsize=16)
def menus_for(constructs: tuple[str, ...]) -> Menus:
    (rules, forms), shapes = _rules(), all_shapes()[0].formulas
    menus = [_menu_of(rule, forms) for rule in rules]
    manners = np.array(list(map(_manner_of, shapes)), np.int32)
    manners *= np.isin(manners, [_MANNERS.get(name, 0) for name in constructs])
    themes = [(theme, _allowed(theme, constructs)) for theme in THEMES]
    is_allowed = np.array([[features_of(s) <= allowed for s in shapes] for _, allowed in themes])
    return Menus(
        *_lines_and_records(),
        starts=starts_of(np.bincount(menus, minlength=len(_PURPOSES) * len(forms))),
        weights=np.array([[_weight(rule, *theme) for rule in rules] for theme in themes], float),
        shapes=all_shapes()[1],
        odds=is_allowed * list(map(odds_of, shapes)),
        shows=np.array([list(map(functools.partial(_shows, t), shapes, manners)) for t in THEMES]),
        manners=manners,
        connectives=np.array(list(map(connectives_of, shapes)), np.int32),
        is_fact=np.array(list(map(is_literal, shapes))),
        is_outright=np.array([is_literal(s) or s.operator in (AND, XOR, IFF) for s in shapes]),
        themes=np.array(list(map(_record, THEMES)), _THEME),
        shares=_shares(constructs),
    )
