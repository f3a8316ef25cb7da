"""What the tasks share whose answer is one of a few words."""

import copy
import functools
import re
import unicodedata
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import ClassVar

from ..errors import UsageError
from ..explanations.trace import ReasoningName, worked_text
from ..problem import Problem
from ..rng import Random
from ..rows.row_type import Row
from ..wording.plain_text import plain
from .answers import final_answer
from .base import VERDICTS, Mark, Question, Rules, Task, sentences_of
from .replies import Reply

_WORD = re.compile(r"[^\W_][^,]{0,59}")
# What may surround a word: "(yes)", "- yes", "✅ yes".
_SURROUNDINGS = re.compile(r"\A(?:[\s(\[>✅✔✓❌\ufe0f]|- )++|(?<![\s)\].])[\s)\].✅✔✓❌\ufe0f]++\Z")
# The words around "true" in "the hypothesis is true", and around "entailed by the premises".
_SENTENCE = re.compile(r"\A(?:the hypothesis|it)(?: is| must be)? | (?:by|from) the premises\Z")
# In a prompt of another language, the last line has another marker: "Antwort: ja".
_FOREIGN_MARKER = re.compile(r"(?s)(?:.*\n)?(?:[^\s\d:]{1,30} ?){1,2}: ?(?=[^\n]*\Z)")


class ChoiceTask(Task):
    """A subclass lists its `words`, and says which of them each verdict gets."""

    verdicts: Sequence[str] = VERDICTS
    places: ClassVar[tuple[int, ...]]
    """For each of `verdicts`, the place of its answer among `words`."""
    synonyms: ClassVar[Mapping[str, Sequence[str]]] = {}
    """By word, other ways to say it, which count unless the reading is strict."""
    strict_synonyms: ClassVar[Mapping[str, Sequence[str]]] = {}
    """By word, other ways to say it, which always count."""

    def pose(self, problem: Problem, rng: Random) -> Question | None:
        answer = self.answer_by_verdict.get(problem.verdict)
        return Question(sentences_of(problem), answer, self.own_columns) if answer else None

    def grade(self, reply: Reply, record: Row, rules: Rules) -> Mark | None:
        if record["answer"] not in self.words:
            raise UsageError(
                f"The answer {record['answer']!r} is none of those of the task {self.name}. Pass "
                f'the columns of the format "prompts", made with task="{self.name}".'
            )
        word = self._word_in(final_answer(reply.text, rules.strict), rules.strict)
        return Mark(word, float(word == record["answer"])) if word else None

    def reply(self, problem: Problem, question: Question, reasoning: ReasoningName) -> str:
        return f"{worked_text(problem, self.name, reasoning)}\nAnswer: {question.answer}"

    def guessing(self, problems: Sequence[Problem]) -> dict[str, float]:
        counts = Counter(self.answer_by_verdict[problem.verdict] for problem in problems)
        scores = {f'always "{word}"': counts[word] / len(problems) for word in self.choices}
        return scores | {"at random": 1 / len(self.words)}

    def with_words(self, words: tuple[str, ...]) -> Task:
        return self if words == self.words else _with_words(self, words)

    @property
    def answer_by_verdict(self) -> dict[str | None, str]:
        return {each: self.words[n] for each, n in zip(self.verdicts, self.places, strict=True)}

    @property
    def own_columns(self) -> dict[str, str]:
        """A record names a user's words, so that it can be graded by itself."""
        return {"answers": ",".join(self.words)} if self.has_own_words else {}

    def _word_in(self, answer: str, strict: bool) -> str | None:
        """The word that makes up the whole of a final answer."""
        spellings = _spellings(self, strict)
        word = spellings.get(_SURROUNDINGS.sub("", answer)) or spellings.get(answer)
        if word or strict:
            return word
        if self.has_own_words:
            marker = _FOREIGN_MARKER.match(answer)
            return spellings.get(answer[marker.end() if marker else 0 :].removesuffix(".0"))
        # An answer may be said twice, as in "Yes, the hypothesis follows".
        parts = (part.strip(" )") for part in re.split(r"[,(]|\. ", answer.replace("-", " ")))
        words = {spellings.get(_SENTENCE.sub("", part)) for part in parts}
        return words.pop() if len(words) == 1 and not answer.startswith("-") else None


def words_in(answers: object) -> tuple[str, ...]:
    """The words of --answers, given as one text with commas or as a list."""
    words = re.split("[,，、،]", answers) if isinstance(answers, str) else answers
    if not isinstance(words, list | tuple) or not all(isinstance(word, str) for word in words):
        raise UsageError(f"--answers is {answers!r:.200}. It must be text, as in ja,nein.")
    return tuple(" ".join(word.split()) for word in words)


@functools.lru_cache(maxsize=128)
def _spellings(task: ChoiceTask, strict: bool) -> dict[str, str]:
    """The task's words, by each plain text that stands for one. A user's have no synonyms."""
    tables = [task.strict_synonyms] if strict else [task.strict_synonyms, task.synonyms]
    others = {text: word for table in tables for word in table for text in table[word]}
    return ({} if task.has_own_words else others) | {
        final_answer(word): word for word in task.words
    }


@functools.lru_cache(maxsize=64)
def _with_words(task: ChoiceTask, words: tuple[str, ...]) -> ChoiceTask:
    if len(words) != len(task.words):
        raise UsageError(
            f"The task {task.name} has {len(task.words)} answers, but --answers gives "
            f"{len(words)}. List your words for {','.join(task.words)} in that order, with commas."
        )
    read = [final_answer(f"Answer: {word}") for word in words]
    is_distinct = len({unicodedata.normalize("NFKC", each).casefold() for each in read}) == len(
        read
    )
    is_whole = read == [plain(word).rstrip(" .!") for word in words]
    if not (is_distinct and is_whole and all(map(_WORD.fullmatch, words))):
        raise UsageError(
            f"--answers {','.join(words):.200} cannot be read back from a reply. Each answer must "
            "start with a letter or a digit, have at most 60 characters, hold no comma and no "
            '"Answer:", and differ from the others in more than case, Markdown and quotes.'
        )
    own = copy.copy(task)
    own.words, own.has_own_words = words, True
    return own
