"""The task `translate`: write this sentence as a formula, with these predicates."""

import contextlib
import itertools
import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence

from ..errors import UsageError
from ..explanations.trace import ReasoningName
from ..logic.formulas import tree
from ..logic.formulas.instances import cached_shape_of, conjuncts
from ..logic.formulas.notation import QUANTIFIER
from ..logic.formulas.syntax import parse_formula, parse_problem
from ..logic.formulas.tree import ATOM, INDIVIDUAL, Formula, Symbol, is_literal, subformulas
from ..problem import Problem, uses_identity
from ..proofs.prover import OutOfWorkError, Prover
from ..proofs.sketch import sketch
from ..rng import Random
from ..rows.row_type import Row
from ..words import Words
from .answers import formal_answer, with_symbols
from .base import VERDICTS, Mark, Question, Rules, Task, question_of
from .replies import Reply

Said = tuple[str, Formula]
"""A sentence and its formula."""

_FEWEST_ATOMS, _DISTRACTORS = 3, 3
_RULES_DRAWN, _RULES_COMPARED = 3, 30
_LONGEST_ANSWER, _MOST_WORK = 2_000, 100_000
# The prompt says how logicgen's own sentences use these words. A user's text may not keep to that.
_TWO_READINGS = re.compile(r"(?i)\b(?:or|either|unless|except|only|otherwise)\b")
# Notations that `solve` refuses, since a person could mean something else by them.
_NOTATIONS = (
    (r"(?:∃|\bexists)[ ^]*(?=[≥≤=!]|[<>]=)", "∃"),  # LaTeX's ∃^{≥ 2}.
    (r"(?<![\w<=-])-(?=[\w(∀∃])", "¬"),  # Prover9's -tall(x).
    (r"\^", "∧"),
    (r"∄", "¬∃"),
    (r"\bfor ?(?:all|every) ", "∀"),
    (r"\bthere exists ", "∃"),
    (r"\bnot ?=", "≠"),  # LaTeX's \not=.
)
_PLAIN = (ATOM, tree.ALL, tree.SOME, tree.AND, tree.IF)
_QUANTITIES = {
    tree.ALL: "something about every {variable}",
    tree.SOME: "that there is some {variable} of a certain kind",
    tree.AT_LEAST: "that the number of {variable} of a certain kind is at least {number}",
    tree.AT_MOST: "that the number of {variable} of a certain kind is at most {number}",
    tree.EXACTLY: "that the number of {variable} of a certain kind is exactly {number}",
}
# For each connective, what the whole does, and what its parts are called.
_CONNECTIVES = {
    tree.NOT: ("denies something", ("What it denies",)),
    tree.IF: ("has a condition and a consequence", ("The condition", "The consequence")),
    tree.IFF: ("has two sides that hold together or not at all", ("One side", "The other")),
    tree.XOR: ("has two options, of which exactly one holds", ("One option", "The other")),
    tree.OR: ("has parts of which at least one holds", ()),
    tree.AND: ("has parts that all hold", ()),
}


class TranslateTask(Task):
    name = "translate"
    verdicts, is_selective = VERDICTS, True
    unsuited = "have no sentence in words that is hard to guess"

    def pose(self, problem: Problem, rng: Random) -> Question | None:
        sentences = (*problem.premise_sentences, problem.hypothesis_sentence)
        pairs = list(zip(sentences, problem.formulas, strict=True))
        rng.shuffle(pairs)
        suited = (pair for pair in pairs if _suits(*pair, problem.words))
        chosen = _least_usual(suited) if problem.theory else _more_intricate(suited)
        if chosen is None or problem.words.pack == "symbolic":
            return None
        sentence, formula = chosen
        own, words = cached_shape_of(formula)[1], problem.words
        # A user's "staff" may be meant to cover everyone, and employee(x) would then be a trap.
        is_users = problem.theory and problem.theory.states(sentence, formula)
        others = [] if is_users else [symbol for symbol in problem.symbols if symbol not in own]
        symbols = [*own, *rng.sample(others, min(len(others), _DISTRACTORS))]
        rng.shuffle(symbols)
        shown = {
            "sentence": sentence,
            "predicates": [_entry(each, words) for each in symbols if each.arity != INDIVIDUAL],
            "names": [_entry(each, words) for each in symbols if each.arity == INDIVIDUAL],
            "kind": "" if words.pack else words.kind,
            "identity": uses_identity(*problem.formulas),
        }
        columns = {"symbols": [name for name, _ in symbols], "sort_word": words.kind}
        # A user's word may be one of the notation's, such as "implies".
        said = _read(formal_answer(f"Answer: {formula}"), columns["symbols"], words.kind)
        return Question(shown, str(formula), columns) if said and _is_same(said, formula) else None

    def grade(self, reply: Reply, record: Row, rules: Rules) -> Mark | None:
        answer, symbols, kind = record["answer"], record["symbols"], record["sort_word"]
        if not (isinstance(answer, str) and isinstance(kind, str) and hasattr(symbols, "__iter__")):
            raise UsageError(
                "The columns answer, symbols and sort_word do not describe a translation. Pass "
                'them on unchanged from the format "prompts".'
            )
        right = parse_formula(answer, "The column answer")
        if (said := _read(formal_answer(reply.text, rules.strict), list(symbols), kind)) is None:
            return None
        # To pool only the right formulas into one vote would favour them in a majority.
        return Mark(said, float(_is_same(said, right)))

    def reply(self, problem: Problem, question: Question, reasoning: ReasoningName) -> str:
        formula = parse_formula(question.answer)
        lines = _analysis(formula, "The sentence", problem.words)
        return "\n".join([*lines, f"Answer: {question.answer}"])

    def guessing(self, problems: Sequence[Problem]) -> dict[str, float]:
        """Whoever ignores the logical words can at best put the right symbols into one shape."""
        shapes: dict[tuple[int, ...], Counter[Hashable]] = defaultdict(Counter)
        for question in filter(None, (question_of(self, problem) for problem in problems)):
            arities, shape = _kind_of(parse_formula(question.answer))
            shapes[arities][shape] += 1
        # On few rows this errs on the high side, which is the safe one for a floor.
        hits = sum(max(counts.values()) for counts in shapes.values())
        return {"the commonest shape for the sentence's symbols": hits / len(problems)}


def _suits(sentence: str, formula: Formula, words: Words) -> bool:
    """Whether it is in words, has one reading, and is more than its symbols in a plain order."""
    parts = list(subformulas(formula))
    atoms = [part for part in parts if part.operator == ATOM]
    is_rich = any(len(atom.terms) > 1 for atom in atoms) or any(map(tree.counting, parts))
    is_plain = all(part.operator in _PLAIN for part in parts) and not is_rich
    if is_plain or len(atoms) + is_rich < _FEWEST_ATOMS or all(map(is_literal, conjuncts(formula))):
        return False
    if sentence == str(formula):
        return False
    return not _TWO_READINGS.search(sentence) or words.says(sentence, formula)


def _kind_of(formula: Formula) -> tuple[tuple[int, ...], Hashable]:
    """Its symbols' arities, and its shape. ¬(p ∧ q) and p → ¬q have one clause, so one shape."""
    shape, symbols = cached_shape_of(formula)
    links = (p[:3] for p in subformulas(shape) if tree.is_quantified(p) or p.terms[1:])
    return tuple(sorted(arity for _, arity in symbols)), (frozenset(sketch(shape)), tuple(links))


def _more_intricate(suited: Iterator[Said]) -> Said | None:
    """The more intricate of two, which evens out the shapes of our own strategies."""
    return max(itertools.islice(suited, 2), key=lambda pair: _twists(pair[1]), default=None)


def _least_usual(suited: Iterator[Said]) -> Said | None:
    """Of a few of a user's rules, the one whose symbols say least about its shape."""
    kinds = {pair: _kind_of(pair[1]) for pair in itertools.islice(suited, _RULES_COMPARED)}
    alike, related = Counter(kinds.values()), Counter(arities for arities, _ in kinds.values())
    odds = {pair: alike[kind] / related[kind[0]] for pair, kind in kinds.items()}
    return min(itertools.islice(odds, _RULES_DRAWN), key=odds.__getitem__, default=None)


def _twists(formula: Formula) -> int:
    return sum(part.operator not in (ATOM, tree.AND, tree.IF) for part in subformulas(formula))


def _entry(symbol: Symbol, words: Words) -> tuple[str, str]:
    """A symbol and its meaning, as in ("mentors(x, y)", "x mentors y")."""
    if symbol.arity == INDIVIDUAL:
        return symbol.name, words.name(symbol.name)
    atom = Formula(ATOM, symbol.name, tuple("xyz"[: symbol.arity]))
    return str(atom), words.say(atom)


def _is_same(said: Formula, right: Formula) -> bool:
    prover = Prover(_MOST_WORK, _MOST_WORK)
    with contextlib.suppress(OutOfWorkError):
        return said == right or (prover.follows(said, [right]) and prover.follows(right, [said]))
    return False


def _read(answer: str, symbols: Sequence[str], kind: str) -> Formula | None:
    """The formula that makes up the whole answer, if it uses any of the symbols."""
    if len(answer) > _LONGEST_ANSWER:
        return None
    for pattern, sign in _NOTATIONS:
        answer = re.sub(pattern, sign, answer)
    answer = with_symbols(answer, symbols)
    # In "∀x baker(x) → sings(x)", the last x can only be meant to be bound too.
    widened = QUANTIFIER.sub(lambda found: found[0] + ". " * (not found["to_the_end"]), answer)
    for text in (answer, widened):
        with contextlib.suppress(UsageError):
            (formula,) = parse_problem([text])
            if not any(name in symbols for name, _ in cached_shape_of(formula)[1]):
                return None
            return _without_sorts(
                formula, {re.sub(r"\W+", "_", kind.lower()), "thing"} - {*symbols}
            )
    return None


def _without_sorts(formula: Formula, sorts: set[str]) -> Formula:
    """The prompt says that "person" covers everyone, so a needless person(x) is simply true."""
    if formula.operator == ATOM:
        return tree.TRUE if formula.name in sorts and len(formula.terms) == 1 else formula
    return formula._replace(parts=tuple(_without_sorts(part, sorts) for part in formula.parts))


def _analysis(formula: Formula, subject: str, words: Words) -> Iterator[str]:
    """The formula from the outside in, down to parts that have only literals as their own."""
    operator, variable, _, parts = formula
    if is_literal(formula) or not parts:
        yield f"{subject} says that {words.say(formula)}: {formula}."
    elif tree.is_quantified(formula):
        quantity = _QUANTITIES[operator[:2]].format(variable=variable, number=operator[2:])
        sign = f"{operator}{' ' * bool(operator[2:])}{variable}"
        yield f"{subject} says {quantity}, so it starts with {sign}."
        yield from _analysis(parts[0], "The rest", words)
    else:
        does, roles = _CONNECTIVES[operator]
        yield f"{subject} {does}, so it needs {operator}."
        for place, part in enumerate(parts):
            role = roles[place] if roles else f"Part {place + 1}"
            if all(map(is_literal, part.parts)) and not tree.is_quantified(part):
                lines: Iterable[str] = [f"{role} is that {words.say(part)}: {part}."]
            else:
                lines = _analysis(part, role, words)
            yield from (f"  {line}" for line in lines)


TASK = TranslateTask()
