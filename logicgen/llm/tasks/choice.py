"""The tasks whose answer is one of a few words."""

import functools
import itertools
import re
import unicodedata
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import pyarrow as pa

from ...errors import UsageError
from ...explanations.explain import ReasoningName, explain
from ...explanations.tables import explain_table
from ...rows.row_type import Row
from ...wording.formulas.wording import AnyWording
from ..answers.plain_text import plain, reply_of, settled
from ..answers.read_choice import TRUE_FALSE_UNKNOWN, VERDICTS, YES_OR_NO, Choice, OwnWords
from ..strict import final_answer
from .base import Mark, Rules, Task

_LONGEST_WORD = 60


class ChoiceTask(Task):
    def __init__(
        self,
        name: str,
        words: Mapping[str, str],
        reader: Choice,
        *,
        classes: str,
        leaves_out: str | None = None,
        reasoning: ReasoningName | None = None,
        also_strict: Mapping[str, str] | None = None,
    ) -> None:
        """`words` has the word for each of the reader's answers, in the order of --answers."""
        self.name, self.classes, self.leaves_out = name, classes, leaves_out
        self.words = self.answers = tuple(words.values())
        self.choices = tuple(words[answer] for answer in reader.answers)
        self.has_own_words = isinstance(reader, OwnWords)
        self._words, self._reader, self._reasoning = words, reader, reasoning
        self._strict = {_bare(word): answer for answer, word in words.items()}
        self._strict.update(also_strict or {})

    def with_words(self, words: tuple[str, ...]) -> Task:
        return self if words == self.words else _with_words(self, words)

    def fields(self, wording: AnyWording) -> dict[str, pa.DataType]:
        return {"answers": pa.string()} if self.has_own_words else {}

    def columns(self, wording: AnyWording) -> Sequence[str]:
        return ()

    def problem(self, row: Row, wording: AnyWording) -> dict[str, Any]:
        own = {"answers": ",".join(self.words)} if self.has_own_words else {}
        return {"answer": self._word_for(row), **own}

    def _word_for(self, row: Row) -> str:
        by_label = "yes" if row["label"] else "no"
        return self._words[by_label if self.classes == "label" else row["verdict"]]

    def reply(self, row: Row, wording: AnyWording, reasoning: ReasoningName | None) -> str:
        text = explain(row, wording, reasoning=reasoning or self._reasoning, task=self.name)
        return f"{text}\nAnswer: {self._word_for(row)}"

    def replies(
        self, table: pa.Table, wording: AnyWording, reasoning: ReasoningName | None
    ) -> Iterator[tuple[Row, str]]:
        for row, text in explain_table(table, wording, reasoning or self._reasoning, self.name):
            yield row, f"{text}\nAnswer: {self._word_for(row)}"

    def grade(self, completion: object, record: Row, prompt: object, rules: Rules) -> Mark | None:
        reply = reply_of(completion, prompt)
        if self.has_own_words:
            reply = unicodedata.normalize("NFC", reply)
        if rules.strict:
            answer = self._strict.get(final_answer(reply).rstrip(" .\n"))
        else:
            answer = settled(self._reader.read, reply)
        return Mark(answer, float(self._words[answer] == record["answer"])) if answer else None

    def guessing(self, records: Sequence[Row]) -> dict[str, float]:
        counts = Counter(record["answer"] for record in records)
        scores = {f'always "{word}"': counts[word] / len(records) for word in self.choices}
        return scores | {"at random": 1 / len(self.words)}


def words_in(answers: object) -> tuple[str, ...]:
    """The words of --answers, given as one text with commas or as a list."""
    words = re.split("[,，、،]", answers) if isinstance(answers, str) else answers
    if not isinstance(words, list | tuple) or not all(isinstance(word, str) for word in words):
        raise UsageError(f"--answers is {answers!r:.200}. It must be text, as in ja,nein.")
    return tuple(" ".join(word.split()) for word in words)


@functools.lru_cache(maxsize=64)
def _with_words(task: ChoiceTask, words: tuple[str, ...]) -> ChoiceTask:
    _check_words(task, words)
    named = dict(zip(task._words, words, strict=True))
    reader = OwnWords({answer: _bare(named[answer]) for answer in task._reader.answers})
    own = ChoiceTask(
        task.name,
        named,
        reader,
        classes=task.classes,
        leaves_out=task.leaves_out,
        reasoning=task._reasoning,
    )
    for word, strict in itertools.product(words, (False, True)):
        mark = own.grade(
            f"So much is clear.\nAnswer: {word}", {"answer": word}, None, Rules(strict)
        )
        if not (mark and mark.credit):
            raise _unreadable(word)
    return own


def _check_words(task: Task, words: Sequence[str]) -> None:
    if len(words) != len(task.words):
        fits = [each.name for each in _CHOICE_TASKS if len(each.words) == len(words)]
        raise UsageError(
            f"The task {task.name} has {len(task.words)} answers, but --answers gives "
            f"{len(words)}. List your words for {','.join(task.words)} in that order, with commas"
            f"{f', or pass --task {fits[0]}' if fits else ''}."
        )
    for word in words:
        if len(word) > _LONGEST_WORD or "," in word:
            raise UsageError(
                f"--answers cannot take {word[:200]!r}. Use at most {_LONGEST_WORD} characters "
                "for an answer, and no comma within one."
            )
        if not _bare(word)[:1].isalnum():
            raise _unreadable(word)
    for first, second in itertools.combinations(words, 2):
        if len({unicodedata.normalize("NFKC", _bare(w)).casefold() for w in (first, second)}) == 1:
            raise UsageError(
                f"--answers has {first!r} and {second!r}, which cannot be told apart: replies are "
                "read without regard to case, Markdown, quotes and a full stop. Choose other words."
            )


def _unreadable(word: str) -> UsageError:
    return UsageError(
        f"--answers has {word!r}, which cannot be read back from a reply, so no model could earn "
        'credit for it. Start each answer with a letter or a digit, and keep "Answer:" out of it.'
    )


def _bare(word: str) -> str:
    """As the readers see it in a reply."""
    return plain(unicodedata.normalize("NFC", word.lower())).rstrip(" .\n")


ENTAILMENT = ChoiceTask(
    "entailment",
    {"yes": "yes", "no": "no"},
    YES_OR_NO,
    classes="label",
    also_strict={"true": "yes", "entailed": "yes", "false": "no", "not entailed": "no"},
)
THREE_WAY = ChoiceTask(
    "three-way",
    {"entailed": "True", "contradicted": "False", "undetermined": "Unknown"},
    TRUE_FALSE_UNKNOWN,
    classes="verdict",
    leaves_out="inconsistent",
    reasoning="search",  # A stored countermodel does not tell False from Unknown.
)
VERDICT = ChoiceTask("verdict", {v: v for v in VERDICTS.answers}, VERDICTS, classes="verdict")
_CHOICE_TASKS = (ENTAILMENT, THREE_WAY, VERDICT)
