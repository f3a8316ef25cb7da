"""The task `puzzle`: give the whole solution."""

import itertools
import re
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence

from ..errors import UsageError
from ..explanations.puzzles import is_tellable, puzzle_reply
from ..explanations.trace import ReasoningName
from ..puzzle import Puzzle, answer_of
from ..rng import Random
from ..rows.puzzle_formulas import NAME
from ..rows.row_type import Row
from ..wording.plain_text import plain
from .answers import final_answer
from .base import VERDICTS, Mark, Question, Rules, Task
from .replies import Reply

_Parts = Mapping[str, int]
"""Each name that an answer gives, with its number or with _TRUE."""

_TRUE = -1
_MOST_FOR_PROGRESS = 0.5
_CELL = re.compile(r"[,;:|\n]")
# A sign of denial, doubt or choice counts as a word, so that it makes an answer unreadable.
_WORD = re.compile(r"[^\W_]+|[¬~≠≤≥?/=∨⊕⊻]|[<>](?==)|!(?=[\w=])")
NAME_IN_FORMULA = re.compile(rf"(?>{NAME.pattern})(?!\()")
_NOBODY = (["none"], ["nobody"], ["no", "one"])
_HEDGES = {"or", "not", "except", "maybe", "perhaps", "possibly", "probably"}


class PuzzleTask(Task):
    name = row_type = "puzzle"
    verdicts: Collection[str] | None = VERDICTS
    classes = "strategy"
    measures_progress = answers_in_lists = True

    def pose(self, problem: Puzzle, rng: Random) -> Question | None:
        shown = {"premises": list(problem.premises), "question": problem.question}
        return Question(shown, problem.answer, {"names": answer_of(names_of(problem))})

    def grade(self, reply: Reply, record: Row, rules: Rules) -> Mark | None:
        """Without the column `names`, only those in the right answer are known."""
        right = _right_parts(record["answer"])
        names = {*right, *_right_parts(record.get("names") or "none")}
        is_numbered = any(number != _TRUE for number in right.values())
        said = _read(final_answer(reply.text, rules.strict), names, is_numbered)
        if said is None:
            return None
        vote = frozenset(said.items())
        if said == right:
            return Mark(vote, 1.0, 1.0)
        hits = sum(said.get(name) == right.get(name) for name in names)
        # Progress is what exceeds the best answer that gives every name the same value.
        lazy = max(Counter(map(right.get, names)).values())
        progress = max(0, hits - lazy) / max(1, len(names) - lazy)
        return Mark(vote, rules.partial * _MOST_FOR_PROGRESS * progress, hits / len(names))

    def reply(self, problem: Puzzle, question: Question, reasoning: ReasoningName) -> str:
        """A reply that only checked the solution would be a lucky guess, so each is a search."""
        return f"{puzzle_reply(problem)}\nAnswer: {question.answer}"

    def for_worked_replies(self) -> Task:
        return _WorkedPuzzleTask()

    def guessing(self, problems: Sequence[Puzzle]) -> dict[str, float]:
        answers = Counter(frozenset(problem.solution) for problem in problems)
        everyone = sum(set(problem.solution) == set(names_of(problem)) for problem in problems)
        counts = {"naming everyone": everyone, "naming no one": answers[frozenset()]}
        if not all(" = " not in atom for solution in answers for atom in solution):
            counts = {}
        # The row that shows an answer to be the commonest cannot also count as a hit.
        counts["the commonest answer"] = max(answers.values()) - 1
        return {way: count / len(problems) for way, count in counts.items()}


class _WorkedPuzzleTask(PuzzleTask):
    """A bare answer to a hard puzzle would teach a model to guess, so a chat leaves it out."""

    verdicts = None
    unsuited = "have a search too long for a worked reply. --reasoning none keeps them"

    def pose(self, problem: Puzzle, rng: Random) -> Question | None:
        return super().pose(problem, rng) if is_tellable(problem) else None


def names_of(puzzle: Puzzle) -> list[str]:
    """All names, sorted, so that their order says nothing of the solution."""
    return sorted(set(NAME_IN_FORMULA.findall(" ".join(puzzle.formulas))))


def _words(text: str) -> list[str]:
    return _WORD.findall(text.casefold())


def _right_parts(answer: object) -> _Parts:
    """The parts of an answer that logicgen wrote."""
    if not isinstance(answer, str):
        raise UsageError(f"The answer to a puzzle is text, and not {answer!r}. Pass it unchanged.")
    parts: dict[str, int] = {}
    for group in () if answer == "none" else plain(answer).split("; "):
        label, _, names = group.rpartition(": ")
        number = int(label) if label.isdecimal() else _TRUE
        parts |= {" ".join(_words(name)): number for name in names.split(", ")}
    return parts


def _items(text: str, names: Collection[str]) -> Iterator[str]:
    """The words of the text, with those of each name joined."""
    longest = max((name.count(" ") + 1 for name in names), default=1)
    for words in map(_words, _CELL.split(text)):
        start = 0
        while start < len(words):
            runs = (" ".join(words[start : start + size]) for size in range(longest, 1, -1))
            yield (item := next((run for run in runs if run in names), words[start]))
            start += item.count(" ") + 1


def _read(text: str, names: Collection[str], is_numbered: bool) -> _Parts | None:
    """The parts of one answer. None if the text says anything else, or gives a name twice.

    A number holds for the names after it, as in "1: Ada, tea", unless it follows "=".
    """
    if _words(text) in _NOBODY:
        return {}
    items = list(_items(text, names))
    items = [*(_without_label(items, names) if is_numbered else items), "", ""]
    parts, number, place = dict[str, int](), _TRUE, 0
    while item := items[place]:
        following = items[place + 1]
        if item in parts:
            return None
        if item in names and following == "=" and _is_number(items[place + 2]):
            parts[item], place = int(items[place + 2]), place + 2
        elif item in names:
            parts[item] = number
        elif _is_number(item):  # Where no name has a number, it only marks an entry of a list.
            if is_numbered and _is_number(following) and following != item:
                return None
            number = int(item) if is_numbered else _TRUE
        elif item != "and":
            return None
        place += 1
    return parts or None


def _without_label(items: list[str], names: Collection[str]) -> list[str]:
    """Drop a word such as "House", if it stands before each of the numbers and nowhere else."""
    words = {item for item in items if item.isalpha()} - {*names, *_HEDGES, "and"}
    after = {following for item, following in itertools.pairwise([*items, ""]) if item in words}
    is_label = len(words) == 1 and after == set(filter(_is_number, items))
    return [item for item in items if not (is_label and item in words)]


def _is_number(item: str) -> bool:
    return item.isdecimal() and len(item) < 5


TASK = PuzzleTask()
