"""Prompts, from our Jinja templates or from a user's."""

import functools
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import jinja2
import jinja2.meta

from ..errors import UsageError, unknown
from ..files import TEMPLATES, StrPath
from ..settings import parse_value
from ..text_files import read_text
from ..wording.formulas.wording import AnyWording, FormulaWording
from ..wording.packs import BUILT_IN_PACKS, FIRST_PACKS
from ..wording.sandbox import Template
from .certificates.problems import problem_type
from .tasks import Task, make_task

# Of a row, a template sees only these and the symbols, so no prompt can give the label away.
_NAMES = ("premises", "hypothesis")
_CONNECTIVES = "{# connectives #}"
_GAP = "\0\n\0"  # No answer word has a line break.


@dataclass(frozen=True)
class Prompt:
    """A template as text, so that it can be pickled."""

    source: str
    path: str | None
    """None for one of ours, which needs no sandbox."""
    names: frozenset[str]
    """The variables that it reads."""
    task: Task

    def renderer(self) -> Callable[[Mapping[str, Any]], str]:
        render = _compile(self.source, self.path)
        fixed = {"task": self.task.name, "answers": list(self.task.words)}
        if self.path is not None or self.names.difference(_NAMES, fixed):
            return lambda shown: render({**shown, **fixed})

        # Ours show each sentence once and unchanged, so Jinja need only run once for each count.
        @functools.cache
        def pieces(premises: int) -> list[str]:
            text = render({"premises": [_GAP] * premises, "hypothesis": _GAP, **fixed})
            return re.split(f"({_GAP})", text)

        def fill(row: Mapping[str, Any]) -> str:
            filled = pieces(len(row["premises"])).copy()
            filled[1::2] = *row["premises"], row["hypothesis"]
            return "".join(filled)

        return fill


def template_file(name: str) -> str:
    return (TEMPLATES / "prompts" / name).read_text(encoding="utf-8")


def load_prompt(
    name: str, path: StrPath | None, wording: AnyWording, answers: object = None
) -> Prompt:
    """The template in a user's file, or else ours for the task of this name and the wording."""
    task = make_task(name, answers)
    formulas = isinstance(wording, FormulaWording)
    if path is None:
        source = template_file(f"{'formulas/' * formulas}{task.name}.jinja")
        source = source.replace(_CONNECTIVES, _connectives(wording))
        return Prompt(source, None, _names_in(source), task)
    source = read_text(parse_value(Path, path, "--prompt"))
    if formulas:  # So that an edited copy of ours still says how to read the sentences.
        source = source.replace(_CONNECTIVES, _connectives(wording))
    _compile(source, str(path))
    names, known = _names_in(source), (*_NAMES, *problem_type(wording).symbols, "task", "answers")
    for stray in sorted(names.difference(known)):
        raise UsageError(f"{path}: {unknown('variable', stray, known)}")
    for unused in sorted({"premises", "hypothesis"} - names):
        raise UsageError(f"{path} never shows the {unused}. Use the variable {unused} in it.")
    for word in task.words if task.has_own_words and "answers" not in names else ():
        if not re.search(rf"(?i)(?<![a-z]){re.escape(word)}(?![a-z])", " ".join(source.split())):
            raise UsageError(
                f"{path} never shows the answer {word!r}, so a model could not know it. Write "
                "each word of --answers in it, or use the variable answers."
            )
    return Prompt(source, str(path), names, task)


def _connectives(wording: AnyWording) -> str:
    """How to read the pack's forms. Scores rest on released prompts, so those gain no word."""
    if isinstance(wording, FormulaWording):
        return " ".join(wording.connectives)
    if wording.pack in FIRST_PACKS or wording.pack not in BUILT_IN_PACKS:
        return ""
    return template_file(f"connectives/{wording.pack}.txt").replace("\n", " ")


def _names_in(source: str) -> frozenset[str]:
    return frozenset(jinja2.meta.find_undeclared_variables(jinja2.Environment().parse(source)))


@functools.lru_cache(maxsize=8)
def _compile(source: str, path: str | None) -> Callable[[Mapping[str, object]], str]:
    if path is not None:
        return Template(source, path).text
    template = jinja2.Template(source, undefined=jinja2.StrictUndefined)
    template.globals = {}  # They would be copied for each row, and our templates use none.
    return template.render
