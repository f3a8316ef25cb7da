"""The task `missing`: one needed fact is withheld. Which fact would make the hypothesis follow?

Any link of a broken chain would mend it, so the last rule's condition is often a right answer.
A row is therefore asked only if the facts that look like a right answer are often wrong.
"""

import contextlib
import functools
import itertools
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from ..explanations.trace import ReasoningName, worked
from ..logic.formulas.instances import conjuncts, literals_of, symbols_in
from ..logic.formulas.tree import ATOM, EQUALS, IF, Formula, is_literal, negated, subformulas
from ..logic.formulas.worlds import Inquiry
from ..problem import Problem, names_in, uses_identity
from ..proofs.layout import tidy
from ..proofs.prover import Claims, OutOfWorkError, Prover
from ..proofs.sentences import reader_for
from ..proofs.sketch import mentions_in, signed_atoms, sketch
from ..proofs.statements import spelling
from ..rng import Random
from ..rows.row_type import Row
from ..wording.formulas.domain import VARIABLE
from ..wording.formulas.theory import Theory
from .answers import formal_answer, with_symbols
from .base import Mark, Question, Rules, Task, mean_odds, sentences_of
from .countermodels import atoms_of, has_phrases
from .replies import Reply

# A short row or a user's theory seldom has three facts of one kind, so it may have a coin's odds.
_HIGHEST_ODDS, _HIGHEST_IF_FEW, _SHORT = 1 / 3, 1 / 2, 12
_MOST_FACTS_TRIED, _MOST_JUDGED = 4, 12
_LONGEST_ANSWER = 700
_LEAD = re.compile(
    r"\A(?:the )?(?:missing |needed |withheld )?(?:fact|premise)(?: is|:) (?:that )?"
)
_ATOM = re.compile(r"[^()]*\([^()]*\)")  # As in "¬DataSteward(Ann Lee)".
# A fact that is said twice: "Ann sings (sings(ann))" or "sings(ann), i.e. Ann sings".
_TWICE = re.compile(r"(.+?)(?:\.? \((?:i\.e\.,? )?(.+)\)|,? (?:i\.e\.|that is),? (.+))")
# What a search lacks: "Premise 3 would show that Ann sings if Ann is tall."
_NEED = re.compile(r".*(?: would .* if|othing shows that) (.+)\.$")


class MissingTask(Task):
    name = "missing"
    verdicts, is_selective = ("entailed",), True
    unsuited = "are not entailed, or need no fact that is hard to guess"

    def pose(self, problem: Problem, rng: Random) -> Question | None:
        # Of "Ann sings and is tall", one half may be all that is needed. Both are withheld.
        places = (problem.core or ()) if problem.verdict == "entailed" else ()
        facts = [n for n in places if all(map(is_literal, conjuncts(problem.premises[n])))]
        facts = [n for n in facts if not _gives_a_sort(problem.premises[n], problem.theory)]
        for place in rng.sample(facts, min(len(facts), _MOST_FACTS_TRIED)):
            with contextlib.suppress(OutOfWorkError):
                if question := _withholding(problem, place, rng):
                    return question
        return None

    def grade(self, reply: Reply, record: Row, rules: Rules) -> Mark | None:
        problem = Problem.from_json(record["problem"])
        if (fact := _read(formal_answer(reply.text, rules.strict), problem)) is None:
            return None
        return Mark(fact, float(_is_right(fact, problem)))

    def reply(self, problem: Problem, question: Question, reasoning: ReasoningName) -> str:
        asked = replace(Problem.from_json(question.columns["problem"]), words=problem.words)
        search = worked(asked, "entailment").text.splitlines() if reasoning == "search" else []
        search, answer = _up_to_a_gap(search, asked) or ([], question.answer)
        fact = _read(tidy(answer), asked)
        assert fact
        said, number = problem.words.say(fact), len(asked.premises) + 1
        mended = replace(
            asked,
            premises=(*asked.premises, fact),
            premise_sentences=(*asked.premise_sentences, said),
        )
        lines = [
            *search,
            f"{'So add' if search else 'Add'} as premise {number} that {said}.",
            worked(mended, "entailment", "certificate").text,
            "The new fact is consistent with the other premises, and would not suffice alone.",
            f"Answer: {answer}",
        ]
        return "\n".join(lines)

    def guessing(self, problems: Sequence[Problem]) -> dict[str, float]:
        return {"a fact at random among the likeliest kind": mean_odds(self, problems)}


class _Judge:
    """Judges some facts as answers to one problem."""

    def __init__(self, problem: Problem, facts: Sequence[Formula]) -> None:
        self._denial = len(problem.premises)
        self._places = {fact: place for place, fact in enumerate(facts, self._denial + 1)}
        self._claims = Claims([*problem.premises, negated(problem.hypothesis), *facts], Prover())

    def is_open(self) -> bool:
        """Whether the hypothesis does not follow as it is."""
        return not self._claims.clash(range(self._denial + 1))

    def settles(self, fact: Formula) -> bool:
        clash, premises, place = self._claims.clash, range(self._denial), self._places[fact]
        is_enough = clash([*premises, self._denial, place])
        return bool(is_enough) and not (clash([self._denial, place]) or clash([*premises, place]))


class _SmallWorlds:
    """A quicker judge of guesses about a user's theory, which is grounded once for all its rows.

    It tries only small worlds in which names differ, so it may err. It never grades a reply.
    """

    def __init__(self, problem: Problem, theory: Theory) -> None:
        pairs = zip(problem.premise_sentences, problem.premises, strict=True)
        places = [(theory.places.get((text, str(each))), each) for text, each in pairs]
        self._facts = [each for place, each in places if place is None]
        self._hidden = set(range(len(theory.rules))).difference(place for place, _ in places)
        self._inquiry = Inquiry(theory.worlds, problem.individuals)
        self._denial = negated(problem.hypothesis)

    def is_open(self) -> bool:
        return self._allows(self._denial)

    def settles(self, fact: Formula) -> bool:
        return not self._allows(self._denial, fact) and self._allows(fact)

    def _allows(self, *claims: Formula) -> bool:
        return self._inquiry.is_possible([*self._facts, *claims], self._hidden)


def _gives_a_sort(fact: Formula, theory: Theory | None) -> bool:
    """Each case says that Claim 12 is a claim, so anyone would notice the lack of that fact."""
    return bool(theory and {*fact.terms} & {*theory.sorts.get(fact.name, ())})


def _is_right(fact: Formula, problem: Problem) -> bool:
    # "Ann is Bo" would settle many a question, so it is a fact only where the prompt says so.
    if is_literal(fact) and (uses_identity(*problem.formulas) or not uses_identity(fact)):
        with contextlib.suppress(OutOfWorkError):
            return _Judge(problem, [fact]).settles(fact)
    return False


def _up_to_a_gap(search: list[str], problem: Problem) -> tuple[list[str], str] | None:
    """A search for a proof, as far as its last need that is a right answer, and that answer."""
    needs = [(end, said[1]) for end, line in enumerate(search, 1) if (said := _NEED.match(line))]
    for end, need in reversed(needs[-_MOST_JUDGED:]):
        if (fact := _read(tidy(need), problem)) and _is_right(fact, problem):
            return search[:end], need
    return None


def _withholding(problem: Problem, place: int, rng: Random) -> Question | None:
    """The question without this premise, unless no single fact mends it, or a guess easily does."""
    asked = problem.without(place)
    known = set(asked.symbols)
    own = [f for f in conjuncts(problem.premises[place]) if known.issuperset(symbols_in([f]))]
    kinds = [rng.sample(kind, min(len(kind), _MOST_JUDGED)) for kind in _guesses_by_kind(asked)]
    guesses = list(dict.fromkeys(itertools.chain(own, *kinds)))
    judge = _SmallWorlds(asked, asked.theory) if asked.theory else _Judge(asked, guesses)
    settles = functools.cache(judge.settles)
    if not judge.is_open() or (fact := next(filter(settles, own), None)) is None:
        return None
    has_few = asked.theory or len(asked.premises) <= _SHORT
    odds, highest = 0.0, _HIGHEST_IF_FEW if has_few else _HIGHEST_ODDS
    for kind in kinds:
        if (odds := max(odds, sum(map(settles, kind)) / len(kind))) > highest:
            return None
    if not _is_right(fact, asked):
        return None
    # A user's phrase may not read back, and then the symbols do.
    spellings = (problem.words.say(fact), str(fact))
    answer = next((s for s in spellings if _read(formal_answer(f"Answer: {s}"), asked) == fact), "")
    shown = sentences_of(asked) | {
        "statements": list(map(asked.words.written, atoms_of(asked))),
        "individuals": sorted(asked.individuals),
        "identity": uses_identity(*asked.formulas),
        "has_phrases": has_phrases(asked),
    }
    return Question(shown, answer, {"problem": asked.to_json()}, odds) if answer else None


def _guesses_by_kind(problem: Problem) -> Iterator[list[Formula]]:
    """The facts that some premise could use, in groups that a guesser can tell apart.

    It can see where a fact names someone of the hypothesis, and whether it stands after an "if". It
    can then go by how near the fact is to the hypothesis, or by whether its predicate occurs once.
    """
    formulas = (*problem.premises, negated(problem.hypothesis))
    clauses = [clause for formula in formulas for clause in sketch(formula)]
    goals = mentions_in(formulas[-1])
    giving = [(name, not sign) for name, sign in goals]
    near = frozenset().union(*(clause for clause in clauses if not clause.isdisjoint(giving)))
    counts = Counter(name for formula in formulas for name, _ in symbols_in([formula]))
    rules = (part for each in formulas for part in subformulas(each) if part.operator == IF)
    conditions = {each for rule in rules for each in mentions_in(rule.parts[0])}
    subjects = set(names_in(problem.hypothesis))
    kinds: dict[tuple[object, ...], list[Formula]] = defaultdict(list)
    for atom, sign in _usable(problem):
        fact, opposed = (atom if sign else negated(atom)), (atom.name, not sign)
        seen = tuple(map(subjects.__contains__, atom.terms)), (atom.name, sign) in conditions
        kinds[*seen, opposed in goals, opposed in near].append(fact)
        kinds[*seen, counts[atom.name] == 1].append(fact)
    # The nearest come first, since they most often rule a question out.
    return (kinds[key] for key in sorted(kinds, key=lambda key: key[2:], reverse=True))


def _usable(problem: Problem) -> Iterator[tuple[Formula, bool]]:
    """The atoms of the formulas, with names for their variables, and the sign that a clause needs.

    What is stated adds nothing, its opposite is inconsistent, and the hypothesis is not allowed.
    """
    stated = [*itertools.chain(*map(conjuncts, problem.premises)), *literals_of(problem.hypothesis)]
    futile = {each for fact in filter(is_literal, stated) for each in (fact, negated(fact))}
    names, usable = problem.individuals, dict[tuple[Formula, bool], None]()
    for formula in (*problem.premises, negated(problem.hypothesis)):
        for sign, part in itertools.chain.from_iterable(signed_atoms(formula)):
            # No fact is about a witness, since that has no name.
            choices = (names if t[:2] == "{v" else [t] * (t in names) for t in part.terms)
            for terms in itertools.product(*choices):
                if part.name != EQUALS or terms[0] != terms[1]:
                    usable[part._replace(terms=terms), not sign] = None
    return (each for each in usable if each[0] not in futile)


def _read(answer: str, problem: Problem) -> Formula | None:
    """The statement that makes up the whole answer, if it has only the problem's predicates."""
    if len(answer := _LEAD.sub("", answer)) > _LONGEST_ANSWER:
        return None
    reader, symbols = reader_for(problem), [name for name, _ in problem.symbols]
    names = {name: spelling(problem.words.name(name)) for name in problem.individuals}

    def read(text: str) -> Formula | None:
        if _ATOM.fullmatch(text):
            return reader.read(with_symbols(text, symbols))
        # The prompt lists the names as symbols, so a sentence may be "claim_12 is approved".
        in_words = re.sub(r"\w+", lambda word: names.get(word[0], word[0]), text)
        return next(filter(None, map(reader.read, dict.fromkeys([text, in_words]))), None)

    said = read(answer)
    if said is None and (twice := _TWICE.fullmatch(answer)):
        first, second = map(read, filter(None, twice.groups()))
        said = first if first == second else None
    if said is None or any(map(VARIABLE.fullmatch, {*names_in(said)} - {*problem.individuals})):
        return None
    known = {(EQUALS, 2), *problem.symbols}
    atoms = [(part.name, len(part.terms)) for part in subformulas(said) if part.operator == ATOM]
    return said if atoms and known.issuperset(atoms) else None


TASK = MissingTask()
