"""Rows as the page's script reads them. A sentence that many rows share is stored once."""

import json
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import pyarrow as pa

from ..dataset.manifest import Manifest
from ..dataset.sample import Group
from ..llm.prompts import load_prompt
from ..llm.scores.results import RowResult
from ..problem import Problem
from ..puzzle import Puzzle
from ..rows.entailment import TRIO
from ..rows.row_type import Row
from ..tasks import VERDICTS, Question, Task, pose_rows
from ..words import own_english
from .evidence import evidence_of_problem, evidence_of_puzzle
from .replies import replies_to

_FACTS = ("verdict", "tier", "strategy", "kind", "depth", "decisions")
Json = dict[str, Any]


class PageRows:
    """`task` is None for relation rows. `results` holds those of each model, by id."""

    def __init__(
        self, manifest: Manifest, task: Task | None, results: Sequence[Mapping[str, RowResult]]
    ) -> None:
        self._manifest, self._task, self._results = manifest, task, results
        names = manifest.schema.names
        self.columns = [name for name in names if name != "proof"]
        """Those to read. The stored proof is large, and is written for checkers."""
        own = manifest.kind.own_columns(names)
        self._facts = [name for name in dict.fromkeys((*_FACTS, *own)) if name in names]
        self._sentences: dict[tuple[str, str], int] = {}

    @property
    def sentences(self) -> list[tuple[str, ...]]:
        """The text and the formula of each sentence that has been given a number.

        A user's own rule also has our English for its formula, and its name.
        """
        rules = own_english(self._manifest.wording).items() if self._task else ()
        more = {(rule.text, rule.formula): (english, rule.name) for rule, english in rules}
        return [(*each, *more.get(each, ())) for each in self._sentences]

    def of(self, groups: Sequence[Group]) -> Iterator[Json]:
        """The rows by tier, with the members of a pair or a trio side by side."""
        ordered = sorted(groups, key=lambda group: group[0].get("tier") or 0)
        numbers = [number for number, group in enumerate(ordered) for _ in group]
        rows = [row for group in ordered for row in sorted(group, key=_place_in_group)]
        shown = self._posed(rows, self._task) if self._task else map(self._relation, rows)
        for row, number, own in zip(rows, numbers, shown, strict=True):
            facts = {name: row[name] for name in self._facts if row[name] not in (None, [])}
            # A plugin's column may hold NaN or an infinity, which JSON lacks.
            facts = json.loads(json.dumps(facts), parse_constant=str)
            yield {"id": row["id"], "group": number, "facts": own.pop("facts", {}) | facts, **own}

    def _relation(self, row: Row) -> Json:
        label = self._manifest.labels[row["label"]]
        facts = {"label": label, "left": row["left"], "right": row["right"]}
        return {"sentences": self._numbered([row["text"]], [""]), "answer": label, "facts": facts}

    def _posed(self, rows: Sequence[Row], task: Task) -> Iterator[Json]:
        manifest = self._manifest
        table = pa.Table.from_pylist(rows, pa.schema(map(manifest.schema.field, self.columns)))
        prompt = load_prompt(task, None, manifest.wording)
        posed = pose_rows(task, table, manifest.wording)
        for row, (problem, question), style in zip(rows, posed, prompt.styles(table), strict=True):
            if isinstance(problem, Puzzle):
                shown = self._puzzle(problem)
            else:
                shown = self._problem(row, problem, task)
            if question is not None:
                results = [each.get(row["id"]) for each in self._results]
                shown |= _asked(row, question, prompt.render(question.shown, style), results)
                shown["replies"] = list(replies_to(question, task, results))
            yield shown

    def _puzzle(self, puzzle: Puzzle) -> Json:
        sentences = self._numbered([*puzzle.premises, puzzle.question], [*puzzle.formulas, ""])
        return {"sentences": sentences, **evidence_of_puzzle(puzzle)}

    def _problem(self, row: Row, problem: Problem, task: Task) -> Json:
        texts = [*problem.premise_sentences, problem.hypothesis_sentence]
        if "premise_formulas" in row:
            formulas = [*row["premise_formulas"], row["hypothesis_formula"]]
        else:
            formulas = list(map(str, problem.formulas))
        is_three_way = TRIO.name in row or task.classes == "verdict"
        evidence = evidence_of_problem(problem, is_three_way=is_three_way)
        return {"sentences": self._numbered(texts, formulas), **evidence}

    def _numbered(self, texts: Sequence[str], formulas: Sequence[str]) -> list[int]:
        known = self._sentences
        return [known.setdefault(each, len(known)) for each in zip(texts, formulas, strict=True)]


def _place_in_group(row: Row) -> int:
    return VERDICTS.index(row["verdict"]) if row.get("verdict") in VERDICTS else 0


def _asked(row: Row, question: Question, ours: str, results: Sequence[RowResult | None]) -> Json:
    """The right answer, and each prompt with the models that are known to have seen it.

    A prompt is cut where it lists the row's premises, which the page fills in again. If the task
    withholds or adds some, the question `is_altered`, and the page shows the prompt first.
    """
    seen: dict[str, list[int]] = {}
    for model, result in enumerate(results):
        if result and result["prompt"]:
            seen.setdefault(result["prompt"], []).append(model)
    listing = "\n".join(f"{number}. {text}" for number, text in enumerate(row["premises"], 1))
    shown = list(question.shown.get("premises", ())), question.shown.get("hypothesis")
    return {
        "answer": question.answer,
        "prompts": [
            {"parts": text.split(listing) if listing else [text], "models": models}
            for text, models in (seen or {ours: []}).items()
        ],
        "is_altered": shown != (row["premises"], row.get("hypothesis")),
    }
